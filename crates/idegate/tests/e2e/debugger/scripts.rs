//! `startProgram` as a Python script or module, or a Go package.

use std::process::Command;

use super::*;

fn run(client: &mut Client, program: Value) -> Value {
    let arguments = json!({"startProgram": program, "restart": true, "waitForBreak": true, "timeoutSeconds": 200});
    client.call("start_debugging", arguments).json()
}

#[test]
fn python_runs_on_the_nearest_environment() {
    let sandbox = Sandbox::new();
    let says = "import sys\nprint(sys.prefix, *sys.argv[1:])\n";
    let project = sandbox.project("p", &[("service/job.py", says)]);
    let create = |name: &str| {
        Finished::of(Command::new("python3").args([
            "-m",
            "venv",
            "--without-pip",
            &project.path(name),
        ]))
        .succeeded();
        format!("{}\n", project.path(name))
    };
    let mut client = sandbox.relay(&project);
    let chosen = create("far/away");
    project.write(
        ".vscode/settings.json",
        r#"{"python.defaultInterpreterPath": "${workspaceFolder}/far/away/bin/python",}"#,
    );
    assert_eq!(run(&mut client, Value::Null)["output"], chosen);

    let (outer, inner) = (create(".venv"), create("service/odd name"));
    project.write("tool", format!("#!/usr/bin/env python3\n{says}"));
    assert_eq!(run(&mut client, "service/job.py".into())["output"], inner);
    assert_eq!(run(&mut client, "tool".into())["output"], outer);
    assert_eq!(run(&mut client, "-m service.job".into())["output"], outer);

    let configurations = json!({"configurations": [
        {"name": "As module", "type": "debugpy", "module": "service.job", "args": "x", "python": "far/away/bin/python"},
        {"name": "From the top", "type": "python", "program": "tool", "stopOnEntry": true},
    ]});
    project.write(".vscode/launch.json", configurations.to_string());
    assert_eq!(run(&mut client, "As module".into())["output"], chosen.replace('\n', " x\n"));
    assert_eq!(run(&mut client, "From the top".into())["stop"]["line"], 2);
    let stepped = client.call("step_over", json!({})).json();
    assert_eq!(stepped["stop"]["line"], 3);

    std::fs::remove_dir_all(project.path(".venv/bin")).unwrap();
    let broken = client.call("start_debugging", json!({"startProgram": "tool", "restart": true}));
    assert_contains(&broken.failure("tool_not_available")["message"], ".venv is gone");
}

#[test]
fn a_go_file_runs_with_the_rest_of_its_package() {
    let sandbox = Sandbox::new();
    let files = [
        ("go.mod", "module example.test/p\n\ngo 1.19\n"),
        ("cmd/main.go", "package main\n\nfunc main() { println(word) }\n"),
        ("cmd/word.go", "package main\n\nconst word = \"whole\"\n"),
        ("part/part.go", "package part\n"),
    ];
    let project = sandbox.project("p", &files);
    let mut client = sandbox.relay(&project);
    for name in [json!("cmd/main.go"), Value::Null] {
        let end = run(&mut client, name);
        assert_eq!(
            (&end["program"], &end["output"]),
            (&json!(project.path("cmd")), &json!("whole\n"))
        );
    }
    let entry = json!({"name": "At entry", "type": "go", "mode": "auto", "program": "${workspaceFolder}/cmd",
        "buildFlags": "-tags=extra", "stopOnEntry": true});
    project.write(".vscode/launch.json", json!({"configurations": [entry]}).to_string());
    project.replace("cmd/word.go", "package", "//go:build extra\n\npackage");
    let entered = run(&mut client, "At entry".into());
    assert_eq!(
        (&entered["stop"]["line"], &entered["workingDirectory"]),
        (&json!(3), &json!(project.path("cmd")))
    );
    client.call("stop_debugging", json!({})).json();

    let library = client.call("start_debugging", json!({"startProgram": "part"}));
    assert_contains(&library.failure("invalid_arguments")["hint"], "_test.go");
}
