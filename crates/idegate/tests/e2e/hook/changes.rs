//! What an agent's tool changed, and where.

use std::fs;

use super::*;

#[test]
fn patches_move_and_delete_files_and_a_commit_hides_nothing() {
    let sandbox = patient_sandbox();
    let project = project(&sandbox);
    let mut agent = Agent::new(&sandbox, &project, Dialect::Codex, "agent");
    let patch = |body: &str| {
        let command = format!("*** Begin Patch\n{body}\n*** End Patch\n");
        json!({"tool_name": "apply_patch", "tool_input": {"command": command}})
    };

    let tool = patch("*** Update File: old.c\n*** Move to: moved.c\n@@\n+int added = typo;");
    assert_silent(agent.before(&tool));
    project.write("moved.c", format!("int added = typo;\n{}", project.read("old.c")));
    fs::remove_file(project.root.join("old.c")).unwrap();
    let report = agent.after(&tool);
    assert_reports(&report, &project, "moved.c", "int added = typo;");
    assert_lacks(&report, "long_gone");

    let tool = patch("*** Delete File: a.h");
    assert_silent(agent.before(&tool));
    fs::remove_file(project.root.join("a.h")).unwrap();
    assert_reports(&agent.after(&tool), &project, "a.c", "#include \"a.h\"");

    let commit =
        "git -c user.name=T -c user.email=t@example.invalid -c commit.gpgsign=false commit";
    let report = agent.shell(&format!("sed -i s/2/two/ b.c && {commit} -qm Change b.c"));
    assert_reports(&report, &project, "b.c", "int b = two;");
}

#[test]
fn commands_that_overlap_are_told_apart() {
    let sandbox = patient_sandbox();
    let project = project(&sandbox);
    let mut builder = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "builder");
    let mut editor = Agent::new(&sandbox, &project, Dialect::Codex, "editor");

    let (build, edit) = (builder.shell_tool("make"), editor.shell_tool("sed -i s/2/two/ ./b.c"));
    assert_silent(builder.before(&build) + &editor.before(&edit));
    assert_reports(&editor.edit("a.c", "= one", "= uno"), &project, "a.c", "uno");
    project.replace("b.c", "2", "two");
    assert_silent(builder.after(&build));
    let report = editor.after(&edit);
    assert_reports(&report, &project, "b.c", "int b = two;");
    assert_lacks(&report, "uno");

    let script = editor.shell_tool("./generate");
    assert_silent(builder.before(&build) + &editor.before(&script));
    project.replace("b.c", "two", "dos");
    for report in [builder.after(&build), editor.after(&script)] {
        assert!(report.contains("dos") && report.contains("another agent"), "{report}");
    }
    assert_silent(builder.end_turn());
}

#[test]
fn a_file_in_a_nested_worktree_is_checked_there_and_a_strangers_is_not() {
    let sandbox = patient_sandbox();
    let project = project(&sandbox);
    git(&project, &["worktree", "add", "--quiet", "trees/task"]);
    git(&project, &["clone", "--quiet", ".", "../stranger"]);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
    assert_silent(agent.edit("../stranger/a.h", "one", "uno"));
    assert_eq!(sandbox.status()["instances"], json!([]));

    let report = agent.edit("trees/task/a.h", "one", "uno");
    assert_reports(&report, &project, "trees/task/a.c", "int a = one;");
    assert!(report.contains("1 new error"), "{report}");
    assert_eq!(sandbox.status()["instances"][0]["roots"], json!([project.path("trees/task")]));
    assert_reports(&agent.end_turn(), &project, "trees/task/a.c", "int a = one;");
}
