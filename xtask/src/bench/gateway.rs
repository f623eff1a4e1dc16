use std::path::Path;
use std::sync::Barrier;
use std::time::Instant;

use idegate_testkit::{Client, HttpClient, Outcome, Project, Sandbox, resident_bytes, signal};
use serde_json::{Value, json};

use super::report::{Report, Target, median, megabytes, milliseconds_since};
use crate::shell::sandbox;

const WORKSPACES: usize = 8;
const CLIENTS: usize = 32;
const CALLS_EACH: usize = 625;

pub fn run(binary: &Path, report: &mut Report) {
    sharing(&sandbox(binary), report);
    load(&sandbox(binary), report);
}

fn total_memory(sandbox: &Sandbox) -> f64 {
    megabytes(sandbox.pids(sandbox.binary.to_str().unwrap()).into_iter().map(resident_bytes).sum())
}

fn sharing(sandbox: &Sandbox, report: &mut Report) {
    let project = sandbox.googletest();
    let callers = |client: &mut Client| {
        let graph = client.call(
            "get_call_graph",
            json!({"query": "Factorial", "direction": "callers", "timeoutSeconds": 200}),
        );
        assert!(graph.text().contains("sample1_unittest.cc"));
    };
    let mut first = sandbox.relay(&project);
    callers(&mut first);
    let (memory, servers) = (total_memory(sandbox), sandbox.pids("clangd"));
    let mut second = sandbox.relay(&project);
    callers(&mut second);
    assert_eq!(sandbox.pids("clangd"), servers);
    report.add(
        "A second client on an open workspace (no new server)",
        total_memory(sandbox) - memory,
        "MB",
        Target::AtMost(10.0),
    );
    drop(second);

    // This tool does no work, so its whole round trip bounds what the way there and back adds.
    let mut http = HttpClient::stateless(&sandbox.url()).header("X-VS-Workspace", project.path(""));
    let mut session = http.clone().with_session(json!({}));
    let mut round_trip = |name: &str, call: &mut dyn FnMut(&str, Value) -> Outcome| {
        let times = (0..2000).map(|_| {
            let start = Instant::now();
            let outcome = call("get_debugger_state", json!({}));
            let time = milliseconds_since(start);
            assert_eq!(outcome.json()["state"], "design");
            time
        });
        report.add(
            &format!("Round trip to the host, {name}"),
            median(times),
            "ms",
            Target::AtMost(1.0),
        );
    };
    round_trip("through a relay", &mut |tool, arguments| first.call(tool, arguments));
    round_trip("stateless HTTP", &mut |tool, arguments| http.call(tool, arguments));
    round_trip("in an HTTP session", &mut |tool, arguments| session.call(tool, arguments));

    let host = sandbox.host_pid(&project);
    let revivals = (0..11).map(|_| {
        let gateway = sandbox.gateway_pid().unwrap();
        let start = Instant::now();
        signal(gateway, "KILL");
        assert_eq!(first.call("get_debugger_state", json!({})).json()["state"], "design");
        let time = milliseconds_since(start);
        assert!(sandbox.gateway_pid() != Some(gateway) && sandbox.host_pid(&project) == host);
        time
    });
    report.add(
        "SIGKILL of the gateway to the next answer",
        median(revivals),
        "ms",
        Target::AtMost(2000.0),
    );
}

/// Half of the clients are relays and half use HTTP. Every answer must come from its own workspace.
fn load(sandbox: &Sandbox, report: &mut Report) {
    let projects: Vec<Project> = (0..WORKSPACES)
        .map(|number| sandbox.project(&format!("p{number}"), &[("marker.c", "int marker;\n")]))
        .collect();
    projects.iter().for_each(|project| _ = sandbox.open(project));
    let url = sandbox.url();
    let checkpoint = Barrier::new(CLIENTS + 1);
    let (early_calls, start) = (CALLS_EACH / 5, Instant::now());
    let (wrong, early, late) = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS)
            .map(|number| {
                let (project, url, checkpoint) =
                    (&projects[number % WORKSPACES], &url, &checkpoint);
                scope.spawn(move || {
                    let mut call = caller(sandbox, project, url, number / WORKSPACES);
                    let expected = format!(" {}:1 ", project.path("marker.c"));
                    let wrong_in_phase = |calls: usize| {
                        let wrong = (0..calls).filter(|_| !call().text.contains(&expected)).count();
                        // Once for all to be done, and once for the memory to be read.
                        (0..2).for_each(|_| _ = checkpoint.wait());
                        wrong
                    };
                    [early_calls, CALLS_EACH - early_calls]
                        .map(wrong_in_phase)
                        .iter()
                        .sum::<usize>()
                })
            })
            .collect();
        let [early, late] = [(); 2].map(|()| {
            checkpoint.wait();
            let memory = total_memory(sandbox);
            checkpoint.wait();
            memory
        });
        (clients.into_iter().map(|client| client.join().unwrap()).sum::<usize>(), early, late)
    });
    let calls = CLIENTS * CALLS_EACH;
    let work = format!("{CLIENTS} clients on {WORKSPACES} workspaces, {calls} `find_symbol` calls");
    report.add(&format!("{work}: lost or misrouted"), wrong as f64, "calls", Target::AtMost(0.0));
    report.add(&format!("{work}: in all"), milliseconds_since(start) / 1000.0, "s", Target::None);
    report.add(
        &format!("{work}: memory of all processes after the first fifth"),
        early,
        "MB",
        Target::None,
    );
    report.add(
        &format!("{work}: growth from there to the end"),
        (late / early - 1.0) * 100.0,
        "%",
        Target::AtMost(5.0),
    );
}

fn caller(
    sandbox: &Sandbox,
    project: &Project,
    url: &str,
    kind: usize,
) -> Box<dyn FnMut() -> Outcome> {
    let query = || json!({"query": "marker"});
    let http = HttpClient::stateless(url).header("X-VS-Workspace", project.path(""));
    let mut http = match kind {
        0 => http,
        1 => http.with_session(json!({})),
        _ => {
            let mut relay = sandbox.relay(project);
            return Box::new(move || relay.call("find_symbol", query()));
        }
    };
    Box::new(move || http.call("find_symbol", query()))
}
