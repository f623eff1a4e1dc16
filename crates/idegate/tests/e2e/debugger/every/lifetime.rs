//! How sessions begin and end, and what they leave behind.

use std::fs;
use std::process::{Child, Command, Stdio};

use idegate_testkit::signal;

use super::case::{assert_ended, local, run, value_of, workspace};
use super::subject::Build;
use super::*;

/// D10.
pub fn killed(mut case: Case) {
    case.launch_to("spin", "@spin");
    let step = case.client.begin("step_over", json!({}));
    case.wait_for_output("spinning");
    let (host, all) = (case.host(), case.debugging_processes());
    let is_adapter = |(pid, line): &&(u32, String)| {
        line.contains(case.subject.adapter) && parent(*pid) == Some(host)
    };
    signal(all.iter().find(is_adapter).unwrap_or_else(|| panic!("no adapter: {all:?}")).0, "KILL");
    let failure = case.client.finish(step).failure("debugger_failed");
    assert_contains(&failure["message"], case.subject.debugger);
    assert_eq!(failure["state"], "design");
    assert_eq!(case.ask("get_debugger_state")["state"], "design");
    case.wait_until_nothing_is_left();
    let again = case.launch("spin", json!({"restart": false}));
    case.assert_at(&again, "@spin");
}

struct Outsider(Child);

impl Drop for Outsider {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// D7.
pub fn attach(mut case: Case) {
    if let Build::OnStart(command) = case.subject.build {
        run(&case.sandbox, &case.project, command);
    }
    let mut command = Command::new(case.launcher());
    command.args([&case.project.path("app"), "spin"]).current_dir(&case.project.root);
    let mut outsider = Outsider(command.stdout(Stdio::piped()).spawn().unwrap());
    std::io::Read::read_exact(outsider.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let pid = outsider.0.id();
    let attach = |case: &mut Case, breakpoints: Value| {
        let arguments = json!({"attachPid": pid, "debugEngine": case.subject.engine,
            "breakpoints": breakpoints, "timeoutSeconds": 200});
        case.call("start_debugging", arguments).json()
    };
    let assert_runs_on = |case: &Case| {
        case.wait_until_nothing_is_left();
        wait_until("the process sleeps again", || {
            assert_ne!(process_state(pid), 'Z', "the process was killed");
            process_state(pid) == 'S'
        });
    };

    let attached = attach(&mut case, Value::Null);
    assert_eq!(attached["state"], "running", "{attached}");
    assert_eq!(attached["program"], case.project.path("app"));
    assert_contains(&attached["debugEngine"], case.subject.debugger);
    assert_eq!(case.ask("pause_execution")["stop"]["reason"], "pause");
    assert_contains(&case.ask("stop_debugging")["message"], "Detached");
    assert_runs_on(&case);

    let place = json!([case.at("@turn")]);
    let hit = attach(&mut case, place);
    case.assert_at(&hit, "@turn");
    signal(case.host(), "KILL");
    assert_runs_on(&case);

    // A breakpoint left in its code kills it on its next turns.
    let sleeps = || status_field(pid, "voluntary_ctxt_switches").unwrap().parse::<u64>().unwrap();
    let before = sleeps();
    wait_until("it goes round again", || sleeps() > before + 5 || process_state(pid) == 'Z');
    case.project.write("quit", "");
    let status = outsider.0.wait().unwrap();
    assert!(status.success(), "{status}");
}

/// D9: all of idegate runs where `personality` fails.
pub fn container(mut case: Case) {
    let mut command = case.sandbox.program(case.launcher());
    command.arg(&case.sandbox.binary).args(["stdio", "--workspace", &case.project.path("")]);
    // A relay would bring the gateway back, so the first one has to go before the gateway does.
    case.client = Client::spawn(Command::new("true"));
    case.sandbox.run(&["stop"]);
    wait_until("idegate is gone", || case.sandbox.processes().is_empty());
    case.client = Client::start(command);

    let started = case.launch_to("factorial", "@done");
    assert_eq!(started["warnings"], json!([]));
    let all = case.debugging_processes();
    let program = all.iter().find(|(_, line)| line.ends_with(" factorial ")).unwrap().0;
    let personality = fs::read_to_string(format!("/proc/{program}/personality")).unwrap();
    assert_eq!(personality, "00000000\n", "randomisation was switched off after all");
    assert_ended(&case.resume(), 20);
    assert_eq!(case.output().trim_end(), "round 1\nround 2\nround 3\nround 4\nround 5\nresult 120");
}

pub fn two_workspaces(mut case: Case) {
    let (project, mut other) = workspace(&case.sandbox, case.subject, "other");
    let start = |mark| case.start_arguments("factorial", json!({"breakpoints": [case.at(mark)]}));
    let (own_start, other_start) = (start("@call"), start("@done"));
    let starting = other.begin("start_debugging", other_start);
    let own = case.call("start_debugging", own_start).json();
    let theirs = other.finish(starting).json();
    case.assert_at(&own, "@call");
    assert_eq!(theirs["stop"]["file"], project.path(case.source), "{theirs}");
    assert_eq!((local(&own, "result"), local(&theirs, "result")), (1, 120));

    case.evaluate("result = 9");
    assert_eq!(case.output().trim_end(), "round 1");
    case.clear_breakpoints();
    assert_eq!(case.ask("stop_debugging")["state"], "stopped");
    assert_eq!(other.call("list_breakpoints", json!({})).json()["total"], 1);
    let result = other.call("evaluate_expression", json!({"expression": "result"})).text();
    assert_eq!(value_of(&result, "result"), "120");
    assert_ended(&other.call("continue_execution", json!({"waitForBreak": true})).json(), 20);
}

/// Sessions end in turn by `stop_debugging`, by running out, and by a restart.
pub fn many_starts(mut case: Case) {
    // The relay opens the workspace in the background, and a call waits for that.
    case.ask("get_debugger_state");
    let host = case.host();
    let descriptors = || fs::read_dir(format!("/proc/{host}/fd")).unwrap().count();
    let mut after_first = None;
    for round in 0..case.subject.starts {
        case.launch_to("factorial", "@done");
        match round % 3 {
            0 => assert_eq!(case.ask("stop_debugging")["state"], "stopped"),
            1 => assert_ended(&case.resume(), 20),
            _ => {}
        }
        after_first.get_or_insert_with(descriptors);
    }
    case.ask("stop_debugging");
    case.wait_until_nothing_is_left();
    wait_until("the descriptors are closed", || Some(descriptors()) <= after_first);
    wait_until("the children are reaped", || {
        let all = fs::read_dir("/proc").unwrap().flatten();
        let mut pids = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let is_dead = |pid| status_field(pid, "State").is_some_and(|state| state.starts_with('Z'));
        !pids.any(|pid| parent(pid) == Some(host) && is_dead(pid))
    });
}

fn parent(pid: u32) -> Option<u32> {
    status_field(pid, "PPid")?.parse().ok()
}

fn status_field(pid: u32, name: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(":\t"))?.to_owned())
}
