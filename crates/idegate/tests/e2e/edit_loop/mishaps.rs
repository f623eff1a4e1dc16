//! Whatever is wrong, the hook succeeds, and silence is never taken for a clean file.

use super::subject::{CALL, SIGNATURE, WIDER_SIGNATURE};
use super::*;
use idegate_testkit::signal;

#[test]
fn with_no_server_syntax_errors_are_found_and_nothing_is_called_clean() {
    for subject in [CPP, JAVA] {
        let sandbox = Sandbox::without_tools();
        sandbox.configure(PATIENT);
        let project = subject.loose(&sandbox);
        let mut client = sandbox.relay(&project);
        let user = subject.users[0];
        let mut diagnose = || {
            let found = client.call("get_diagnostics", json!({"files": [user]})).json();
            assert_eq!(found["complete"], false, "{found}");
            assert!(found["note"].as_str().unwrap().contains("idegate install"), "{found}");
            found["diagnostics"].clone()
        };
        assert_eq!(diagnose(), json!([]));

        let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
        // Without a preprocessor, little else is sure to be wrong in C++.
        let unclosed = "area(\"2)";
        assert_reports(&agent.edit(user, CALL, unclosed), &project, user, unclosed);
        assert_eq!(diagnose()[0]["line"], project.line_of(user, unclosed));
    }
}

#[test]
fn a_garbage_payload_is_met_with_silence() {
    let sandbox = Sandbox::without_tools();
    let project = CPP.loose(&sandbox);
    let edit_of = |input: Value| {
        let payload = json!({
            "session_id": "agent", "cwd": project.root, "hook_event_name": "PostToolUse",
            "tool_name": "Edit", "tool_input": input,
        });
        payload.to_string().into_bytes()
    };
    let payloads = [
        Vec::new(),
        b"\xff\xfe\x00 not JSON".to_vec(),
        b"null".to_vec(),
        b"{}".to_vec(),
        br#"{"hook_event_name": "PostToolUse", "tool_na"#.to_vec(),
        br#"{"hook_event_name": 7, "cwd": [], "tool_input": "x"}"#.to_vec(),
        vec![b'['; 5 << 20],
        edit_of(json!(null)),
        edit_of(json!({"file_path": 7})),
        edit_of(json!({"file_path": project.path("src")})),
        edit_of(json!({"file_path": project.path("notes.md")})),
    ];
    for payload in payloads {
        assert_silent(sandbox.hook(&project, &payload));
    }
}

#[test]
fn the_hook_outlives_a_dead_gateway_or_host_and_gives_up_on_a_frozen_one() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
    let break_and_mend = |agent: &mut Agent| {
        CPP.assert_reports_users(&agent.edit(CPP.library, SIGNATURE, WIDER_SIGNATURE), &project);
        assert_silent(agent.edit(CPP.library, WIDER_SIGNATURE, SIGNATURE));
    };
    break_and_mend(&mut agent);
    signal(sandbox.gateway_pid().unwrap(), "KILL");
    break_and_mend(&mut agent);
    signal(sandbox.host_pid(&project).unwrap(), "KILL");
    break_and_mend(&mut agent);

    sandbox.configure("hook_timeout = 1\n");
    let gateway = sandbox.gateway_pid().unwrap();
    signal(gateway, "STOP");
    let report = agent.edit_unannounced(CPP.library, SIGNATURE, WIDER_SIGNATURE);
    signal(gateway, "CONT");
    assert_eq!(report.lines().count(), 1, "{report}");
}
