use std::os::unix::fs::PermissionsExt;

use super::sessions::begin_waiting;
use super::*;
use idegate_testkit::signal;

#[test]
fn a_killed_gdb_is_named_and_the_breakpoints_survive_it() {
    let mut bench = Bench::cpp(SPINNER);
    bench.run_to("puts");
    let waiting = begin_waiting(&mut bench.client);
    signal(bench.adapters()[0], "KILL");
    let failure = bench.client.finish(waiting).failure("debugger_failed");
    assert_contains(&failure["message"], "gdb ended unexpectedly");
    assert_eq!(failure["state"], "design");
    assert_eq!(bench.ask("get_debugger_state")["state"], "design");
    assert!(bench.sandbox.pids(&bench.project.path("app")).is_empty());
    assert_eq!(bench.start(json!({}))["stop"]["line"], bench.line("puts"));

    signal(bench.adapters()[0], "STOP");
    assert_eq!(bench.ask("stop_debugging")["state"], "stopped");
    assert!(bench.adapters().is_empty());
}

#[test]
fn a_program_that_cannot_start_is_an_error_and_the_next_one_runs() {
    let mut bench = Bench::cpp("int main() { return 0; }\n");
    let app = bench.project.path("app");
    let permit = |mode| std::fs::set_permissions(&app, PermissionsExt::from_mode(mode)).unwrap();
    permit(0o644);
    bench.project.write("torn", b"\x7fELF and no more");
    for (arguments, reason) in [
        (json!({"startProgram": "app"}), "Permission denied"),
        (json!({"startProgram": "torn"}), "not in executable format"),
        (json!({"startProgram": "app", "coreFile": "main.cpp"}), "not a core dump"),
    ] {
        let failure = bench.call("start_debugging", arguments).failure("debugger_failed");
        assert_contains(&failure["message"], reason);
        assert_eq!(failure["state"], "design");
    }
    permit(0o755);
    assert_eq!(bench.start(json!({}))["exitCode"], 0);
}

#[test]
fn a_missing_gdb_names_the_command_that_installs_it() {
    let mut bench = Bench::new(Sandbox::without_tools(), "main.c", "int main() { return 0; }\n");
    let outcome = bench.call("start_debugging", json!({"startProgram": "app"}));
    assert_contains(&outcome.failure("tool_not_available")["hint"], "idegate install cpp");
    assert_eq!(bench.ask("get_debugger_state"), json!({"state": "design"}));
}
