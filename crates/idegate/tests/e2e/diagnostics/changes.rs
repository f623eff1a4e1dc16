//! Which files count as changed, seen through the faults of syntax that need no server.

use super::*;

const BROKEN: &str = "int f() {\n";

/// It has git, and no server.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::without_tools();
    let path = std::env::var_os("PATH").unwrap();
    let git = std::env::split_paths(&path).map(|own| own.join("git")).find(|own| own.is_file());
    let folder = sandbox.project("bin", &[]).root;
    std::os::unix::fs::symlink(git.unwrap(), folder.join("git")).unwrap();
    sandbox.set("PATH", folder);
    sandbox
}

#[test]
fn git_tells_what_has_changed() {
    let sandbox = sandbox();
    let files = [("old.c", BROKEN), ("staged.c", ""), ("edited é.c", ""), (".gitignore", "no.c\n")];
    let project = sandbox.project("p", &files);
    git(&sandbox, &project, &["init", "-q"]);
    let mut client = sandbox.relay(&project);
    assert_eq!(places(&project, &diagnose(&mut client, &[])), ["old.c:1"]);

    commit(&sandbox, &project);
    project.write("notes.md", BROKEN);
    assert_finds(&project, &diagnose(&mut client, &[]), &[]);

    for file in ["staged.c", "edited é.c", "new/new.c", "no.c", "script.rb"] {
        project.write(file, BROKEN);
    }
    git(&sandbox, &project, &["add", "staged.c"]);
    project.write(".git/index.lock", "");
    let reply = diagnose(&mut client, &[]);
    assert_eq!(places(&project, &reply), ["edited é.c:1", "new/new.c:1", "staged.c:1"]);
    assert_says(&reply["note"], "syntax only");
    assert_says(&reply["note"], "Not checked: script.rb");

    git(&sandbox, &project, &["worktree", "add", "-q", "../tree"]);
    let tree = sandbox.project("tree", &[("staged.c", BROKEN)]);
    assert_eq!(places(&tree, &diagnose(&mut sandbox.relay(&tree), &[])), ["staged.c:1"]);
}

#[test]
fn with_no_git_and_no_server_only_sure_faults_since_opening_are_told() {
    let sandbox = Sandbox::without_tools();
    let project = sandbox.project("p", &[("old.c", BROKEN)]);
    let mut client = sandbox.relay(&project);
    assert_finds(&project, &diagnose(&mut client, &[]), &[]);
    for (file, text) in [
        ("A.java", "class A {\n  int a = 1\n}\n"),
        (
            "Fine.java",
            "record Fine(int a) { Unknown b() { return switch (a) { default -> c; }; } }",
        ),
        ("brace.h", "#ifndef B\n#define B\nint a;\n}\n#endif\n"),
        ("comment.c", "int a; // /*\n/* b */\n/* c\nint d;\n"),
        ("string.c", "char a = '\"';\nchar *b = \"b;\n"),
        ("branches.c", "#if A\nvoid f() {\n#else\nsay \"so\nvoid g() {\n#endif\n}\n"),
        ("macros.cpp", "BEGIN_NAMESPACE(a)\nauto b = R\"(\n\"{)\";\n}\n"),
    ] {
        project.write(file, text);
    }
    let reply = diagnose(&mut client, &[]);
    assert_eq!(places(&project, &reply), ["A.java:2", "brace.h:4", "comment.c:3", "string.c:2"]);
    assert_eq!((&reply["complete"], &reply["checkedFiles"]), (&json!(false), &json!(7)));
}
