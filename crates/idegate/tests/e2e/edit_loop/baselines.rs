//! Which errors are new, and to whom.

use super::subject::{CALL, SIGNATURE, WIDER_SIGNATURE};
use super::*;

/// Nothing runs yet, and no hook came before the edit, so the last commit is all there is.
pub fn the_first_hook_leaves_out_old_errors(
    subject: &Subject,
    sandbox: &Sandbox,
    project: &Project,
) {
    let mut agent = Agent::new(sandbox, project, Dialect::ClaudeCode, "first");
    let report = agent.edit_unannounced(subject.legacy, "// top", "// top\nint added = typo;");
    assert_reports(&report, project, subject.legacy, "int added = typo;");
    assert_lacks(&report, "long_gone");
    assert_lacks(&report, "predate");
    git(project, &["checkout", "--quiet", "."]);
}

pub fn agents_hear_only_of_their_own_errors(
    subject: &Subject,
    sandbox: &Sandbox,
    project: &Project,
) {
    let mut careless = Agent::new(sandbox, project, Dialect::ClaudeCode, "careless");
    let mut careful = Agent::new(sandbox, project, Dialect::Codex, "careful");
    assert_silent(careless.start_session() + &careful.start_session());

    let report = careless.edit(subject.library, SIGNATURE, WIDER_SIGNATURE);
    subject.assert_reports_users(&report, project);
    assert_silent(careful.shell("ls"));
    assert_silent(careful.edit(subject.users[0], "\n", "\n// A remark.\n"));
    assert_silent(careful.end_turn());
    subject.assert_reports_users(&careless.end_turn(), project);
}

#[test]
fn the_first_hook_and_two_agents_get_only_their_own_errors() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    the_first_hook_leaves_out_old_errors(&CPP, &sandbox, &project);
    agents_hear_only_of_their_own_errors(&CPP, &sandbox, &project);
}

#[test]
fn the_users_uncommitted_errors_are_not_the_agents() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    let user = CPP.users[0];
    project.replace(user, CALL, "unfinished");
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
    assert_silent(agent.start_session());
    assert_silent(agent.edit_unannounced(user, "\n", "\n// A remark.\n"));

    project.replace(CPP.users[1], CALL, "half_done");
    assert_silent(agent.shell(&format!("sed -i '1i // A remark.' {}", CPP.users[1])));
    assert_silent(agent.end_turn());
}

#[test]
fn without_a_commit_errors_may_predate_an_edit_that_no_hook_announced() {
    let sandbox = patient_sandbox();
    let project = CPP.loose(&sandbox);
    let mut blind = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "blind");
    let report = blind.edit_unannounced(CPP.legacy, "// top", "// top\n// more");
    assert_reports(&report, &project, CPP.legacy, "long_gone");
    assert!(report.contains("may predate"), "{report}");

    let mut agent = Agent::new(&sandbox, &project, Dialect::Codex, "agent");
    assert_silent(agent.start_session());
    assert_silent(agent.edit(CPP.legacy, "// top", "// top\n// still more"));
    CPP.assert_reports_users(&agent.edit(CPP.library, SIGNATURE, WIDER_SIGNATURE), &project);
    let report = agent.shell(&format!("echo 'int more = typo;' >> {}", CPP.legacy));
    assert_reports(&report, &project, CPP.legacy, "int more = typo;");
}

/// Cursor also runs the hooks of Claude Code's settings, and may run both at once.
#[test]
fn an_edit_that_fires_the_hook_in_two_dialects_is_reported_once() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "chat");
    for (file, at_once) in [(CPP.users[0], false), (CPP.users[1], true)] {
        let tool = agent.edit_tool(file, CALL, "typo");
        let as_cursor = |event: &str| {
            let payload = json!({
                "hook_event_name": event, "cursor_version": "2.4.0", "conversation_id": "chat",
                "session_id": "chat", "workspace_roots": [project.root], "tool_name": "Write",
                "tool_input": {"file_path": project.path(file)}, "tool_use_id": tool["tool_use_id"],
            });
            sandbox.hook(&project, payload.to_string().as_bytes())
        };
        assert_silent(agent.before(&tool));
        as_cursor("preToolUse");
        project.replace(file, CALL, "typo");
        let reports = std::thread::scope(|scope| {
            let first = scope.spawn(|| agent.after(&tool));
            idegate_testkit::wait_until("its turn comes", || at_once || first.is_finished());
            [as_cursor("postToolUse"), first.join().unwrap()]
        });
        let naming = reports.iter().filter(|report| report.contains(file));
        assert_eq!(naming.count(), 1, "{reports:?}");
    }
}

#[test]
fn taking_back_half_of_a_rename_is_reported() {
    let sandbox = patient_sandbox();
    let files = [
        ("compile_flags.txt", "-std=c++17\n"),
        ("k.h", "int before();\n"),
        ("main.cpp", "#include \"k.h\"\nint main() { return before(); }\n"),
    ];
    let project = sandbox.project("p", &files);
    commit(&project);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
    assert_silent(agent.start_session() + &agent.shell("sed -i s/before/after/ k.h main.cpp"));
    assert_reports(&agent.shell("git checkout --quiet k.h"), &project, "main.cpp", "after()");
}
