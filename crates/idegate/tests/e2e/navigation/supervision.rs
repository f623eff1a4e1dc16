use std::os::unix::fs::PermissionsExt;

use super::*;
use idegate_testkit::{signal, wait_until};

const FILES: &[(&str, &str)] = &[("a.cpp", "void work() {}\nvoid caller0() { work(); }\n")];

fn server(client: &mut Client) -> Value {
    client.call("get_session_info", json!({})).json()["servers"][0].clone()
}

fn pid(client: &mut Client) -> u32 {
    server(client)["pid"].as_u64().unwrap() as u32
}

/// Renames the caller, so that no remembered answer will do.
fn edit(project: &Project, round: u32) {
    project.replace("a.cpp", &format!("caller{}", round - 1), &format!("caller{round}"));
}

#[test]
fn a_server_that_is_killed_hangs_or_idles_comes_back() {
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", FILES);
    let mut client = sandbox.relay(&project);
    assert_eq!(server(&mut client), Value::Null);
    assert_eq!(names(&callers(&mut client, "work")), ["caller0"]);
    let status = server(&mut client);
    assert_eq!((&status["name"], &status["state"]), (&json!("clangd"), &json!("ready")));
    assert!(status["memoryBytes"].as_u64().unwrap() > 0);

    signal(pid(&mut client), "KILL");
    edit(&project, 1);
    assert_eq!(names(&callers(&mut client, "work")), ["caller1"]);

    let frozen = pid(&mut client);
    signal(frozen, "STOP");
    edit(&project, 2);
    let hurried = json!({"query": "work", "direction": "callers", "timeoutSeconds": 3});
    let late = client.call("get_call_graph", hurried).json();
    assert_eq!((&late["timedOut"], &late["complete"]), (&json!(true), &json!(false)));
    wait_until("the frozen server is ended", || server(&mut client)["state"] == "failed");
    assert!(!sandbox.pids("clangd").contains(&frozen));
    let ask = json!({"query": "work", "direction": "callers"});
    wait_until("the back-off is over", || !client.call("get_call_graph", ask.clone()).is_error);
    assert_eq!(names(&callers(&mut client, "work")), ["caller2"]);

    sandbox.configure("[idle]\nserver_seconds = 1\n");
    edit(&project, 3);
    assert_eq!(names(&callers(&mut client, "work")), ["caller3"]);
    wait_until("the idle server is stopped", || server(&mut client)["state"] == "stopped");
    assert!(sandbox.pids("--use-dirty-headers").is_empty());
    edit(&project, 4);
    assert_eq!(names(&callers(&mut client, "work")), ["caller4"]);
}

#[test]
fn a_server_that_never_initializes_is_an_error_and_is_retried_ever_later() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    project.write("idegate.toml", SETTINGS);
    let script = sandbox.folder.join("mute-clangd");
    let text = "#!/bin/sh\n[ \"$1\" = --version ] && { echo 'clangd version 22.1.0'; exit; }\n\
        echo 'out of order' >&2\n[ -e \"$0.ran\" ] && exit 1\n: > \"$0.ran\"\nexec sleep 600\n";
    std::fs::write(&script, text).unwrap();
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.configure(&format!("[programs.clangd]\ncommand = '{}'\n", script.display()));
    let mut client = sandbox.relay(&project);
    let mut fail = || {
        let arguments = json!({"file": "a.cpp", "line": 2, "symbol": "work"});
        client.call("go_to_definition", arguments).failure("server_unavailable")
    };

    assert_says(&fail()["message"], "did not answer `initialize`");
    assert_says(&fail()["message"], "exited while starting");
    wait_until("the pause has grown", || fail()["hint"].as_str().unwrap().contains("after 2 s"));
    assert_eq!(server(&mut client)["state"], "failed");
    assert!(sandbox.run(&["logs"]).stdout.contains("out of order"));
}

#[test]
fn without_clangd_the_reply_says_what_to_install() {
    let sandbox = Sandbox::without_tools();
    let project = project(&sandbox, "p", FILES);
    let mut client = sandbox.relay(&project);
    for (tool, arguments) in [
        ("get_call_graph", json!({"query": "work"})),
        ("go_to_definition", json!({"file": "a.cpp", "line": 2, "symbol": "work"})),
    ] {
        assert_says(&client.call(tool, arguments).failure("tool_not_available")["hint"], "install");
    }
}
