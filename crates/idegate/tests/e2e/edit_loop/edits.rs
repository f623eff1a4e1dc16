//! Everyday edits. A server's start is dear, so each test takes one project through them all.

use super::subject::{CALL, SIGNATURE, WIDER_SIGNATURE};
use super::*;

const NONE: [&str; 0] = [];

fn sed(old: &str, new: &str, file: &str) -> String {
    format!("sed -i 's/{old}/{new}/' {file}")
}

fn diagnostics_follow_edits(subject: &Subject, sandbox: &Sandbox, project: &Project) {
    let client = &mut sandbox.relay(project);
    let (library, user) = (subject.library, subject.users[0]);

    // A signature changes under three files that were never opened.
    project.replace(library, SIGNATURE, WIDER_SIGNATURE);
    assert_eq!(broken_files(client, project, json!({"files": [library]})), subject.users);
    assert_eq!(broken_files(client, project, json!({})), subject.users);
    project.replace(library, WIDER_SIGNATURE, SIGNATURE);
    assert_eq!(broken_files(client, project, json!({"files": [library]})), NONE);

    // A mend that keeps the file's size is seen at once, every time.
    for _ in 0..3 {
        project.replace(user, CALL, "aera(2)");
        assert_eq!(broken_files(client, project, json!({"files": [user]})), [user]);
        let mut shell = sandbox.program("sh");
        shell.args(["-c", &sed("aera", "area", user)]).current_dir(&project.root);
        Finished::of(&mut shell).succeeded();
        assert_eq!(broken_files(client, project, json!({"files": [user]})), NONE);
    }

    let found = client.call("get_diagnostics", json!({"files": subject.legacy})).json();
    let error = &found["diagnostics"][0];
    let line = project.line_of(subject.legacy, "long_gone");
    assert_eq!((&error["line"], &error["column"]), (&json!(line), &json!(20)), "{found}");
    assert_eq!(error["severity"], "error");
    assert!(error["message"].as_str().unwrap().contains("long_gone"), "{found}");

    // A new file is used straight away; then it goes, and comes back.
    let [(declaring, declaration), (using, usage)] = subject.additions;
    project.write(declaring, declaration);
    project.write(using, usage);
    assert_eq!(broken_files(client, project, json!({"files": [using]})), NONE);
    std::fs::remove_file(project.root.join(declaring)).unwrap();
    assert_eq!(broken_files(client, project, json!({"files": [using]})), [using]);
    project.write(declaring, declaration);
    assert_eq!(broken_files(client, project, json!({})), NONE);
    git(project, &["clean", "--quiet", "--force", "-d"]);
}

fn hooks_follow_edits(subject: &Subject, sandbox: &Sandbox, project: &Project, dialect: Dialect) {
    let mut agent = Agent::new(sandbox, project, dialect, &format!("{dialect:?}"));
    let (library, legacy) = (subject.library, subject.legacy);
    assert_silent(agent.start_session());

    subject.assert_reports_users(&agent.edit(library, SIGNATURE, WIDER_SIGNATURE), project);
    assert_silent(agent.shell("ls"));
    assert_silent(agent.edit(library, WIDER_SIGNATURE, SIGNATURE));

    // An old error is not news when it moves, though its twin on another line is.
    assert_silent(agent.edit(legacy, "// top", "// top\n// more\n// and more"));
    let report = agent.edit(legacy, "return 1;", "return long_gone + 1;");
    assert_reports(&report, project, legacy, "long_gone + 1");
    assert_lacks(&report, "int old()");
    assert_silent(agent.edit(legacy, "return long_gone + 1;", "return 1;"));

    let [(declaring, declaration), (using, usage)] = subject.additions;
    assert_silent(agent.create(declaring, declaration));
    assert_silent(agent.create(using, usage));
    let report = agent.shell(&format!("rm {declaring}"));
    assert!(report.contains(&format!("{using}:")), "{report}");
    assert_silent(agent.shell(&format!("rm {using}")));

    let report = agent.shell(&sed(SIGNATURE, WIDER_SIGNATURE, library));
    subject.assert_reports_users(&report, project);

    // The reminder comes once, and leaves out what was mended meanwhile.
    let [mended, left @ ..] = subject.users;
    assert_silent(agent.edit(mended, CALL, "area(2, 3)"));
    let reminder = agent.end_turn();
    left.iter().for_each(|user| assert_reports(&reminder, project, user, CALL));
    assert_lacks(&reminder, mended);
    assert_lacks(&reminder, "long_gone");
    assert_silent(agent.end_turn());
    assert_silent(agent.shell("git checkout --quiet ."));
    assert_silent(agent.end_turn());
}

#[test]
fn cpp_diagnostics_follow_edits() {
    let sandbox = patient_sandbox();
    diagnostics_follow_edits(&CPP, &sandbox, &CPP.committed(&sandbox));
}

#[test]
fn cpp_hooks_tell_claude_code_what_it_broke() {
    let sandbox = patient_sandbox();
    hooks_follow_edits(&CPP, &sandbox, &CPP.committed(&sandbox), Dialect::ClaudeCode);
}

#[test]
fn cpp_hooks_tell_codex_what_it_broke() {
    let sandbox = patient_sandbox();
    hooks_follow_edits(&CPP, &sandbox, &CPP.committed(&sandbox), Dialect::Codex);
}

#[test]
fn java_diagnostics_follow_edits() {
    let sandbox = patient_sandbox();
    diagnostics_follow_edits(&JAVA, &sandbox, &JAVA.committed(&sandbox));
}

#[test]
fn java_hooks_tell_agents_what_they_broke() {
    let sandbox = patient_sandbox();
    let project = JAVA.committed(&sandbox);
    baselines::the_first_hook_leaves_out_old_errors(&JAVA, &sandbox, &project);
    hooks_follow_edits(&JAVA, &sandbox, &project, Dialect::Codex);
    baselines::agents_hear_only_of_their_own_errors(&JAVA, &sandbox, &project);
}
