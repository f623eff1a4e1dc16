//! The debugger tools: what `every` debugger must do, and the finer points against real gdb.

mod abandoned;
mod breakpoints;
mod configurations;
mod every;
mod faults;
mod go;
mod java;
mod lldb;
mod programs;
mod python;
mod reports;
mod rust;
mod scripts;
mod sessions;
mod stepping;
mod values;

use serde_json::{Value, json};

use idegate_testkit::{Client, Finished, Outcome, Project, Sandbox, wait_until};

/// Loops until it is ended, or until a debugger clears `spinning`.
const SPINNER: &str = r#"#include <cstdio>
#include <unistd.h>
volatile bool spinning = true;
volatile long turns;
int main() {
  puts("spinning");
  fflush(stdout);
  while (spinning) {
    turns = turns + 1;
    usleep(1000);
  }
  return 0;
}
"#;

/// One source file, compiled to `app` in a folder whose name needs quoting.
pub struct Bench {
    client: Client,
    project: Project,
    source: &'static str,
    sandbox: Sandbox,
}

impl Bench {
    fn cpp(text: &str) -> Self {
        Self::new(Sandbox::new(), "main.cpp", text)
    }

    fn new(sandbox: Sandbox, source: &'static str, text: &str) -> Self {
        let project = sandbox.project("it's a $project", &[(source, text)]);
        let bench = Self { client: sandbox.relay(&project), project, source, sandbox };
        bench.compile(&["-g", "-o", "app"]);
        bench
    }

    fn compile(&self, options: &[&str]) {
        let compiler = if self.source.ends_with(".c") { "gcc" } else { "g++" };
        let mut command = std::process::Command::new(compiler);
        command.current_dir(&self.project.root).args(["-pthread", self.source]).args(options);
        Finished::of(&mut command).succeeded();
    }

    fn line(&self, text: &str) -> usize {
        self.project.line_of(self.source, text)
    }

    /// `file:line` of the first line that contains `text`.
    fn at(&self, text: &str) -> String {
        format!("{}:{}", self.source, self.line(text))
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        self.client.call(tool, arguments)
    }

    fn ask(&mut self, tool: &str) -> Value {
        self.call(tool, json!({})).json()
    }

    /// Starts `app` afresh, and waits for it to stop or end, unless `extra` says otherwise.
    fn start(&mut self, extra: Value) -> Value {
        let mut arguments = json!({"startProgram": "app", "restart": true, "waitForBreak": true,
            "timeoutSeconds": 200});
        extra.as_object().unwrap().iter().for_each(|(name, value)| arguments[name] = value.clone());
        self.call("start_debugging", arguments).json()
    }

    fn run_to(&mut self, text: &str) -> Value {
        let reply = self.start(json!({"breakpoints": [self.at(text)]}));
        assert_eq!(reply["stop"]["line"], self.line(text), "{reply}");
        reply
    }

    fn resume(&mut self) -> Value {
        self.call("continue_execution", json!({"waitForBreak": true, "timeoutSeconds": 200})).json()
    }

    fn break_at(&mut self, text: &str, mut options: Value) -> Value {
        (options["file"], options["line"]) = (self.source.into(), self.line(text).into());
        self.call("set_breakpoint", options).json()
    }

    fn evaluate(&mut self, expression: &str) -> String {
        self.call("evaluate_expression", json!({"expression": expression})).text()
    }

    fn wait_for_output(&mut self, text: &str) {
        wait_until(text, || self.call("get_program_output", json!({})).text().contains(text));
    }

    fn adapters(&self) -> Vec<u32> {
        self.sandbox.pids("-i dap")
    }
}

#[track_caller]
fn assert_contains(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "no {part:?} in {text}");
}

#[track_caller]
fn assert_lines(text: &str, expected: &[&str]) {
    for line in expected {
        assert!(text.lines().any(|own| own == *line), "no line {line:?} in\n{text}");
    }
}

/// Each is `name = value`, whatever type the report puts between the two.
#[track_caller]
fn assert_locals(reply: &Value, expected: &[&str]) {
    let locals = reply["stop"]["locals"].as_str().unwrap_or_else(|| panic!("{reply}"));
    for (name, value) in expected.iter().map(|local| local.split_once(" = ").unwrap()) {
        let (start, end) = (format!("{name} ("), format!(") = {value}"));
        let is_there = locals.lines().any(|line| line.starts_with(&start) && line.ends_with(&end));
        assert!(is_there, "no {name} = {value} in\n{locals}");
    }
}

/// As in `ps`: `R` running, `S` sleeping, `T` stopped, `t` held by a debugger.
fn process_state(pid: u32) -> char {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split_once("State:\t").unwrap().1.chars().next().unwrap()
}
