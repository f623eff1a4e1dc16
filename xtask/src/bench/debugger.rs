//! From nothing to a local's value, and a step with its locals, beside mcp-debugger and the bare
//! adapter.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use anyhow::Result;
use idegate_testkit::{Client, Finished, Project, Sandbox, node, tools};
use serde_json::{Value, json};

use super::dap::Adapter;
use super::processes::{kill_all, settle};
use super::report::{Report, Target, median, milliseconds_since, timed};
use crate::setup;
use crate::shell::sandbox;

const PEER: &str = "mcp-debugger";
const STEPS: u64 = 11;
/// Both programs count `total` up from this, by one a line, from the breakpoint's line on.
const FIRST_TOTAL: u64 = 4200;
const BREAKPOINT_LINE: u64 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Cpp,
    Python,
}

struct Setting {
    language: Language,
    project: Project,
    source: String,
    program: String,
    sandbox: Sandbox,
}

/// Stopped at the breakpoint, and reading `total` from the locals.
struct Session {
    calls: usize,
    total: Option<u64>,
    step: Box<dyn FnMut() -> Option<u64>>,
}

struct Figures {
    calls: usize,
    spawn: f64,
    step: f64,
}

pub fn run(binary: &Path, runs: usize, report: &mut Report) -> Result<()> {
    let script = setup::mcp_debugger()?;
    let contenders: [&dyn Fn(&Setting) -> Session; 3] =
        [&idegate, &|setting| mcp_debugger(setting, &script), &bare];
    for (language, name) in [(Language::Cpp, "C++"), (Language::Python, "Python")] {
        // They take turns, so that a drift in the machine's speed meets all alike.
        let round = || contenders.map(|start| measure(&Setting::new(binary, language), start));
        let rounds: Vec<_> = (0..runs).map(|_| round()).collect();
        let [ours, peer, bare] = [0, 1, 2].map(|index| Figures {
            calls: rounds[0][index].calls,
            spawn: median(rounds.iter().map(|round| round[index].spawn)),
            step: median(rounds.iter().map(|round| round[index].step)),
        });

        let work = format!("{name}, from nothing to a local");
        report.add(&work, ours.calls as f64, "calls", Target::AtMost(1.0));
        report.add(&format!("{work}: {PEER}"), peer.calls as f64, "calls", Target::None);

        // Either target will do, so both are shown only if both are missed.
        let work = format!("{name}, spawn to locals");
        let (halved, near) = match (2.0 * ours.spawn <= peer.spawn, ours.spawn <= 1.1 * bare.spawn)
        {
            (true, _) => (Target::AtLeast(2.0), Target::None),
            (false, true) => (Target::None, Target::AtMost(1.1)),
            (false, false) => (Target::AtLeast(2.0), Target::AtMost(1.1)),
        };
        report.add(&work, ours.spawn, "ms", Target::None);
        report.compare(&work, PEER, ours.spawn, peer.spawn, halved);
        report.add(&format!("{work}: bare adapter"), bare.spawn, "ms", Target::None);
        report.add(
            &format!("{work}: times the bare adapter's"),
            ours.spawn / bare.spawn,
            "×",
            near,
        );

        let work = format!("{name}, a step with locals");
        report.add(&work, ours.step, "ms", Target::None);
        report.compare(&work, PEER, ours.step, peer.step, Target::AtLeast(2.0));
        report.add(&format!("{work}: bare adapter"), bare.step, "ms", Target::None);
    }
    Ok(())
}

fn measure(setting: &Setting, start: &dyn Fn(&Setting) -> Session) -> Figures {
    let spawned = Instant::now();
    let mut session = start(setting);
    let spawn = milliseconds_since(spawned);
    assert_eq!(session.total, Some(FIRST_TOTAL));
    settle(&setting.sandbox);
    let step =
        |count| timed(&mut session.step, |total| assert_eq!(total, Some(FIRST_TOTAL + count)));
    let step = median((1..=STEPS).map(step));
    // idegate ends with its sandbox; the others leave processes behind.
    if setting.sandbox.gateway_pid().is_none() {
        kill_all(&setting.sandbox);
    }
    Figures { calls: session.calls, spawn, step }
}

impl Setting {
    fn new(binary: &Path, language: Language) -> Self {
        let mut sandbox = sandbox(binary);
        let body = |end: &str| {
            let count = format!("    total += 1{end}\n").repeat(STEPS as usize + 1);
            format!("    total = {FIRST_TOTAL}{end}\n{count}")
        };
        let (source, program, text) = match language {
            Language::Cpp => {
                ("main.cpp", "app", format!("int main() {{\nint {}}}\n", body(";").trim_start()))
            }
            Language::Python => {
                ("main.py", "main.py", format!("def main() -> None:\n{}\nmain()\n", body("")))
            }
        };
        let project = sandbox.project("project", &[(source, &text)]);
        if language == Language::Cpp {
            let mut compiler = sandbox.program("g++");
            compiler.current_dir(&project.root).args(["-g", "-o", program, source]);
            Finished::of(&mut compiler).succeeded();
        }
        // All three run the same Python, with the same debugpy.
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [python().with_file_name("")].into_iter().chain(std::env::split_paths(&inherited));
        sandbox.set("PATH", std::env::join_paths(folders).unwrap());
        let (source, program) = (project.path(source), project.path(program));
        Self { language, project, source, program, sandbox }
    }
}

fn python() -> PathBuf {
    tools().join("python/bin/python3")
}

fn idegate(setting: &Setting) -> Session {
    let total = |reply: Value| {
        let line = reply["stop"]["locals"].as_str()?.lines().find(|line| line.contains("total"))?;
        line.split_once(" = ")?.1.split(' ').next()?.parse().ok()
    };
    let mut client = setting.sandbox.relay(&setting.project);
    let place = format!("{}:{BREAKPOINT_LINE}", setting.source);
    let arguments = json!({"startProgram": setting.program, "breakpoints": [place]});
    let first = total(client.call("start_debugging", arguments).json());
    let step = move || total(client.call("step_over", json!({})).json());
    Session { calls: 1, total: first, step: Box::new(step) }
}

fn mcp_debugger(setting: &Setting, script: &Path) -> Session {
    let mut command = setting.sandbox.program(node());
    command.arg(script).arg("stdio").current_dir(&setting.project.root).stderr(Stdio::null());
    let mut client = Client::start(command);
    let language = if setting.language == Language::Cpp { "cpp" } else { "python" };
    let created = client.call("create_debug_session", json!({"language": language})).json();
    let id = &created["sessionId"];
    let session = json!({"sessionId": id});
    let calls = [
        (
            "set_breakpoint",
            json!({"sessionId": id, "file": setting.source, "line": BREAKPOINT_LINE}),
        ),
        ("start_debugging", json!({"sessionId": id, "scriptPath": setting.program})),
        ("get_local_variables", session.clone()),
    ];
    let replies = calls.map(|(tool, arguments)| client.call(tool, arguments).json());
    let step = move || {
        client.call("step_over", session.clone()).json();
        total_among(&client.call("get_local_variables", session.clone()).json())
    };
    Session { calls: 1 + replies.len(), total: total_among(&replies[2]), step: Box::new(step) }
}

fn bare(setting: &Setting) -> Session {
    let is_python = setting.language == Language::Python;
    let (program, arguments) = if is_python {
        (python(), &["-m", "debugpy.adapter"][..])
    } else {
        let options = &["-q", "-nx", "-iex", "set debuginfod enabled off", "-i", "dap"];
        (tools().join("cpp/bin/gdb"), &options[..])
    };
    let mut command = setting.sandbox.program(program);
    command.args(arguments);
    let launch = json!({"program": setting.program, "cwd": setting.project.root});
    let breakpoints =
        json!({"source": {"path": setting.source}, "breakpoints": [{"line": BREAKPOINT_LINE}]});
    let mut adapter = Adapter::run_to(command, launch, breakpoints, is_python);
    let total = total_among(&adapter.locals());
    let step = move || {
        adapter.step();
        total_among(&adapter.locals())
    };
    Session { calls: 0, total, step: Box::new(step) }
}

fn total_among(reply: &Value) -> Option<u64> {
    let total = reply["variables"].as_array()?.iter().find(|local| local["name"] == "total")?;
    total["value"].as_str()?.parse().ok()
}
