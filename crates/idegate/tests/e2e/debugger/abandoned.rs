//! An attached process must not stay frozen once nobody attends it.

use std::process::{Command, Stdio};

use idegate_testkit::signal;

use super::sessions::Outsider;
use super::*;

fn spinning() -> (Bench, Outsider) {
    // Lets a process that is no ancestor attach, where the kernel restricts that.
    let open = "#include <sys/prctl.h>\nint allowed = prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);\n";
    let bench = Bench::cpp(&format!("{open}{SPINNER}"));
    let mut command = Command::new(bench.project.path("app"));
    let mut outsider = Outsider(command.stdout(Stdio::piped()).spawn().unwrap());
    std::io::Read::read_exact(outsider.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    (bench, outsider)
}

fn assert_released(bench: &Bench, pid: u32, reason: &str) {
    wait_until("gdb is gone", || bench.adapters().is_empty());
    wait_until("the process sleeps again", || process_state(pid) == 'S');
    let mut newcomer = bench.sandbox.relay(&bench.project);
    let reply = newcomer
        .request("tools/call", json!({"name": "get_debugger_state", "arguments": {}}))
        .to_string();
    assert!(
        reply.contains("design") && reply.contains("detached from") && reply.contains(reason),
        "{reply}"
    );
}

#[test]
fn it_is_let_go_when_the_last_client_dies() {
    let (mut bench, outsider) = spinning();
    let (pid, place) = (outsider.0.id(), bench.at("turns + 1"));
    let attached = bench.call("start_debugging", json!({"attachPid": pid, "breakpoints": [place]}));
    assert_eq!(attached.json()["state"], "break");
    let mut other = bench.sandbox.relay(&bench.project);
    assert_eq!(other.call("get_debugger_state", json!({})).json()["state"], "break");

    signal(bench.client.pid(), "KILL");
    wait_until("the relay is gone", || process_state(bench.client.pid()) == 'Z');
    assert_eq!(other.call("get_debugger_state", json!({})).json()["state"], "break");
    assert_eq!(process_state(pid), 't');

    signal(other.pid(), "KILL");
    assert_released(&bench, pid, "has gone");
}

#[test]
fn it_is_let_go_when_a_client_without_a_connection_stays_silent() {
    let (bench, outsider) = spinning();
    bench.sandbox.configure("[idle]\nattached_seconds = 1");
    let (pid, root) = (outsider.0.id(), bench.project.root.to_str().unwrap());
    let arguments = json!({"attachPid": pid, "breakpoints": [bench.at("turns + 1")]}).to_string();
    let reply = bench
        .sandbox
        .run(&["call", "start_debugging", "--json", &arguments, "--workspace", root])
        .succeeded();
    assert!(reply.contains(r#""state":"break""#), "{reply}");
    assert_released(&bench, pid, "attached_seconds");
}
