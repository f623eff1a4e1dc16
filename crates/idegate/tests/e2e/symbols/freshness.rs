use std::fs;

use serde_json::json;

use super::matches;
use idegate_testkit::Sandbox;

#[test]
fn the_next_call_sees_every_saved_change() {
    let sandbox = Sandbox::without_tools();
    let project = sandbox.project("fresh", &[("src/a.c", "int mark_1;\n")]);
    let mut client = sandbox.relay(&project);
    let mut check = |expected: &[&str]| {
        let found = matches(&mut client, &project, json!("mark"));
        let found: Vec<_> = found.iter().map(|line| line.replace(" [variable, C]", "")).collect();
        assert_eq!(found, expected);
    };
    check(&["mark_1 src/a.c:1"]);
    for number in 2..10 {
        project.write("src/a.c", format!("int mark_{number};\n"));
        check(&[&format!("mark_{number} src/a.c:1")]);
    }
    project.write("new/deep/b.c", "\nint mark_b;\n");
    check(&["mark_9 src/a.c:1", "mark_b new/deep/b.c:2"]);
    fs::rename(project.root.join("new"), project.root.join("src/moved")).unwrap();
    project.write("src/moved/deep/b.c", "int mark_c;\n");
    check(&["mark_9 src/a.c:1", "mark_c src/moved/deep/b.c:1"]);
    project.write(".gitignore", "deep/\n");
    check(&["mark_9 src/a.c:1"]);
    project.write(".gitignore", "");
    project.write("idegate.toml", "excludes = ['a.c']");
    check(&["mark_c src/moved/deep/b.c:1"]);
    fs::remove_dir_all(project.root.join("src")).unwrap();
    check(&[]);
}
