use std::process::{Child, Stdio};

use super::*;
use idegate_testkit::signal;

#[test]
fn a_waiting_call_blocks_no_other_and_can_be_given_up() {
    let mut bench = Bench::cpp(SPINNER);
    assert_eq!(bench.start(json!({"waitForBreak": false}))["state"], "running");
    bench.wait_for_output("spinning");
    let busy = bench.call("start_debugging", json!({"startProgram": "app"}));
    assert_eq!(busy.failure("debugger_busy")["state"], "running");
    for tool in ["list_local_variables", "get_call_stack", "step_over"] {
        assert_eq!(bench.call(tool, json!({})).failure("not_in_break_mode")["state"], "running");
    }
    let brief = json!({"waitForBreak": true, "timeoutSeconds": 1});
    assert_eq!(bench.call("continue_execution", brief).json()["state"], "running");

    let mut other = bench.sandbox.relay(&bench.project);
    let abandoned = begin_waiting(&mut other);
    other.notify("notifications/cancelled", json!({"requestId": abandoned}));
    let waiting = begin_waiting(&mut other);
    assert_eq!(bench.ask("get_debugger_state"), json!({"state": "running"}));
    let paused = bench.ask("pause_execution");
    assert_eq!(
        (&paused["stop"]["reason"], &paused["stop"]["function"]),
        (&json!("pause"), &json!("main"))
    );
    assert_eq!(other.finish(waiting).json()["stop"], paused["stop"]);

    let waiting = begin_waiting(&mut other);
    assert_eq!(bench.ask("stop_debugging")["state"], "stopped");
    assert_eq!(other.finish(waiting).json()["state"], "stopped");
    assert!(
        bench.adapters().is_empty() && bench.sandbox.pids(&bench.project.path("app")).is_empty()
    );
    assert_eq!(bench.ask("stop_debugging")["state"], "design");
}

pub fn begin_waiting(client: &mut Client) -> u64 {
    let id =
        client.begin("continue_execution", json!({"waitForBreak": true, "timeoutSeconds": 200}));
    client.receive(|message| {
        let progress = &message["params"];
        progress["progressToken"] == id
            && progress["message"].as_str().is_some_and(|text| text.contains("Waiting"))
    });
    id
}

#[test]
fn a_stop_that_nobody_awaited_is_not_missed() {
    let mut bench = Bench::cpp(SPINNER);
    bench.start(json!({"waitForBreak": false}));
    let wait_for = |bench: &mut Bench, state: &str| {
        wait_until(state, || bench.ask("get_session_info")["state"] == state);
    };
    assert_eq!(bench.break_at("turns + 1", json!({}))["verified"], true);
    wait_for(&mut bench, "break");
    let turns = bench.evaluate("turns");
    assert_contains(&bench.resume()["message"], "did not resume");
    assert_eq!(bench.evaluate("turns"), turns);

    bench.call("clear_all_breakpoints", json!({"confirm": true})).json();
    assert_eq!(bench.ask("continue_execution")["state"], "running");
    let watch = bench.call("set_breakpoint", json!({"watch": "turns"})).json();
    assert_eq!(watch["verified"], true, "{watch}");
    wait_for(&mut bench, "break");
    let state = bench.ask("get_debugger_state");
    assert_eq!((&state["state"], &state["stop"]["reason"]), (&json!("break"), &json!("watch")));
}

const DEADLOCK: &str = r#"#include <pthread.h>
#include <signal.h>
#include <stdio.h>
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t both;
void* worker(void* unused) {
  int mine = 42;
  pthread_mutex_lock(&second);
  pthread_barrier_wait(&both);
  puts("locked");
  pthread_mutex_lock(&first);
  return unused;
}
int main(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_t thread;
  pthread_barrier_init(&both, NULL, 2);
  pthread_mutex_lock(&first);
  pthread_create(&thread, NULL, worker, NULL);
  pthread_barrier_wait(&both);
  pthread_mutex_lock(&second);
}
"#;

#[test]
fn a_deadlock_shows_in_all_threads_even_with_signals_blocked() {
    let mut bench = Bench::new(Sandbox::new(), "main.c", DEADLOCK);
    bench.start(json!({"waitForBreak": false}));
    bench.wait_for_output("locked");
    assert_eq!(bench.ask("pause_execution")["stop"]["reason"], "pause");
    let stacks = bench.call("get_call_stack", json!({"allThreads": true})).text();
    assert_lines(&stacks, &["Thread 1 (app):", "Thread 2 (app):"]);
    assert!(stacks.contains(" app!main → int at "), "{stacks}");
    let worker = bench.call("get_call_stack", json!({"threadId": 2})).text();
    let frame = worker.lines().position(|line| line.contains("app!worker")).unwrap();
    let mine = json!({"expression": "mine", "threadId": 2, "frame": frame});
    assert_eq!(bench.call("evaluate_expression", mine).text(), "mine (int) = 42");
    let unknown = bench.call("get_call_stack", json!({"threadId": 9}));
    assert_contains(&unknown.failure("invalid_arguments")["hint"], "1, 2");
    assert_eq!(bench.ask("continue_execution")["state"], "running");
    assert_eq!(bench.ask("pause_execution")["stop"]["reason"], "pause");
}

pub struct Outsider(pub Child);

impl Drop for Outsider {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn an_attached_process_outlives_the_session_and_the_host() {
    // Lets a process that is no ancestor attach, where the kernel restricts that.
    let open = "#include <sys/prctl.h>\nint allowed = prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);\n";
    let mut bench = Bench::cpp(&format!("{open}{SPINNER}"));
    let mut command = std::process::Command::new(bench.project.path("app"));
    let mut outsider = Outsider(command.stdout(Stdio::piped()).spawn().unwrap());
    std::io::Read::read_exact(outsider.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let pid = outsider.0.id();
    let attach = |bench: &mut Bench, breakpoints: Value| {
        let arguments = json!({"attachPid": pid, "breakpoints": breakpoints});
        bench.call("start_debugging", arguments).json()
    };
    let assert_runs_on = |bench: &Bench| {
        wait_until("gdb is gone", || bench.adapters().is_empty());
        wait_until("the process sleeps again", || process_state(pid) == 'S');
    };

    let attached = attach(&mut bench, Value::Null);
    assert_eq!(attached["state"], "running", "{attached}");
    assert_eq!(attached["program"], bench.project.path("app"));
    bench.break_at("return 0", json!({}));
    assert_contains(&bench.ask("stop_debugging")["message"], "Detached");
    assert_runs_on(&bench);

    let place = json!([bench.at("turns + 1")]);
    assert_eq!(attach(&mut bench, place.clone())["stop"]["reason"], "breakpoint");
    signal(bench.sandbox.status()["instances"][0]["pid"].as_u64().unwrap() as u32, "KILL");
    assert_runs_on(&bench);

    // A breakpoint left in its code would have killed it by now, or would do so on the way out.
    wait_until("the host is back", || !bench.call("get_debugger_state", json!({})).is_error);
    attach(&mut bench, place);
    bench.evaluate("spinning = false");
    bench.ask("stop_debugging");
    assert!(outsider.0.wait().unwrap().success());
}
