//! `startProgram` as the name of a configuration in `.vscode/launch.json`.

use super::*;

const ECHO: &str = r#"#include <cstdio>
#include <cstdlib>
#include <unistd.h>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
  printf(" %s|%s|%s|%s", getenv("A"), getenv("B"), getenv("C"), getcwd(nullptr, 0));
}
"#;

const CONFIGURATIONS: &str = r#"{
  // As the C++ extension writes it.
  "configurations": [
    {
      "name": "Run it", "type": "cppdbg", "request": "launch", "MIMode": "gdb",
      "program": "nothing", "linux": {"program": "${workspaceFolder}/app"}, "windows": {"program": "app.exe"},
      "args": ["two words", "${env:INHERITED}", "${workspaceFolderBasename}", "${other}"],
      "cwd": "${workspaceFolder}/data", "envFile": "${workspaceFolder}/.env",
      "environment": [{"name": "B", "value": "from the configuration"},],
      "preLaunchTask": "make", "miDebuggerPath": "${workspaceFolder}/own-gdb", "externalConsole": false,
      "setupCommands": [{"text": "-enable-pretty-printing"}],
    },
    {"name": "app", "type": "gdb", "target": "./app", "arguments": "'a b' ${workspaceFolder}", "stopAtEntry": true},
    {"name": "Ask", "type": "cppdbg", "program": "app", "args": ["${input:word}"]},
    {"name": "Current file", "type": "debugpy", "program": "${file}"},
    {"name": "Pick", "type": "cppdbg", "request": "attach", "processId": "${command:pickProcess}"},
    {"name": "Far", "type": "cppdbg", "program": "app", "pipeTransport": {"pipeProgram": "ssh"}},
    {"name": "Web", "type": "node", "program": "app"},
  ],
}
"#;

fn bench() -> Bench {
    let mut sandbox = Sandbox::new();
    sandbox.set("INHERITED", "from-relay");
    let bench = Bench::new(sandbox, "main.cpp", ECHO);
    let saved = format!("\u{feff}{}", CONFIGURATIONS.replace('\n', "\r\n"));
    bench.project.write(".vscode/launch.json", saved);
    bench.project.write(".env", "# note\r\nexport A=\"x # y\"\r\nB=file\r\nC=${B}! # note\r\n");
    bench.project.write("data/keep", "");
    bench
}

#[test]
fn a_configuration_says_what_to_run_and_the_call_overrides_it() {
    let mut bench = bench();
    let (root, data) = (bench.project.root.display().to_string(), bench.project.path("data"));
    let end = bench.start(json!({"startProgram": "Run it"}));
    let words = "[two words][from-relay][it's a $project][${other}]";
    assert_eq!(end["output"], format!("{words} x # y|from the configuration|file!|{data}"));
    assert_contains(&end["warnings"][0], "preLaunchTask \"make\" was not run");
    assert_eq!(end["warnings"][1], "Ignored in the configuration: miDebuggerPath.");

    let end = bench
        .start(json!({"startProgram": "Run it", "startArguments": "own", "workingDirectory": ".",
        "environmentVariablesJson": {"B": "call"}}));
    assert_eq!(end["output"], format!("[own] x # y|call|file!|{root}"));
    assert_eq!(
        bench.start(json!({"startProgram": "Ask", "startArguments": "told"}))["exitCode"],
        0
    );

    assert_contains(&bench.start(json!({}))["warnings"][0], "launch:app");
    let entered = bench.start(json!({"startProgram": "launch:app", "waitForBreak": null}));
    assert_eq!(
        (&entered["stop"]["function"], &entered["arguments"]),
        (&json!("main"), &json!(["a b", root]))
    );
    assert_eq!(bench.ask("list_breakpoints")["total"], 0);
}

#[test]
fn a_configuration_that_cannot_work_says_why() {
    let mut bench = bench();
    let refusal = |bench: &mut Bench, name: &str, code: &str| {
        bench.call("start_debugging", json!({"startProgram": name})).failure(code)
    };
    for (name, reason) in [
        ("Ask", "${input:word}"),
        ("Current file", "${file}"),
        ("Pick", "${command:pickProcess}"),
        ("Far", "pipeTransport"),
        ("Web", "`node`"),
    ] {
        assert_contains(&refusal(&mut bench, name, "unsupported")["message"], reason);
    }
    assert_contains(&refusal(&mut bench, "Run i", "file_not_found")["hint"], "startProgram=Run it");
    bench.project.write(".env", "A=1\nB=\"open\n");
    assert_contains(&refusal(&mut bench, "Run it", "invalid_settings")["message"], ".env:2");

    bench.project.replace(".vscode/launch.json", r#""name": "Web","#, r#""name": "Web""#);
    let line = bench.project.line_of(".vscode/launch.json", "Web");
    assert_contains(
        &refusal(&mut bench, "Run it", "invalid_settings")["message"],
        &format!("launch.json:{line}:"),
    );
    assert_eq!(bench.start(json!({}))["exitCode"], 0);
}
