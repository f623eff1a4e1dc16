use std::ops::{Deref, DerefMut};

use super::subject::{Build, Subject};
use super::*;

/// A subject's program, built in a workspace of its own.
pub struct Case {
    pub subject: &'static Subject,
    bench: Bench,
}

impl Deref for Case {
    type Target = Bench;

    fn deref(&self) -> &Bench {
        &self.bench
    }
}

impl DerefMut for Case {
    fn deref_mut(&mut self) -> &mut Bench {
        &mut self.bench
    }
}

impl Case {
    pub fn new(subject: &'static Subject) -> Self {
        let sandbox = Sandbox::new();
        let (project, client) = workspace(&sandbox, subject, "it's a $project");
        Self { subject, bench: Bench { client, project, source: subject.source, sandbox } }
    }

    pub fn start_arguments(&self, mode: &str, extra: Value) -> Value {
        let mut arguments = json!({"startProgram": self.subject.start_program,
            "debugEngine": self.subject.engine, "startArguments": [mode], "restart": true,
            "waitForBreak": true, "timeoutSeconds": 200});
        extra.as_object().unwrap().iter().for_each(|(name, value)| arguments[name] = value.clone());
        arguments
    }

    /// Starts afresh, and waits for a stop or the end, unless `extra` says otherwise.
    pub fn launch(&mut self, mode: &str, extra: Value) -> Value {
        let arguments = self.start_arguments(mode, extra);
        self.call("start_debugging", arguments).json()
    }

    #[track_caller]
    pub fn launch_to(&mut self, mode: &str, mark: &str) -> Value {
        let reply = self.launch(mode, json!({"breakpoints": [self.at(mark)]}));
        self.assert_at(&reply, mark);
        reply
    }

    #[track_caller]
    pub fn assert_at(&self, reply: &Value, mark: &str) {
        let place = json!([reply["state"], reply["stop"]["file"], reply["stop"]["line"]]);
        let expected = json!(["break", self.project.path(self.source), self.line(mark)]);
        assert_eq!(place, expected, "not at {mark}: {reply}");
    }

    /// Whether `get_call_stack`'s text has a frame on the marked line.
    pub fn has_frame(&self, stack: &str, mark: &str) -> bool {
        let place = format!(" at {}:{}", self.project.path(self.source), self.line(mark));
        stack.lines().any(|frame| frame.ends_with(&place))
    }

    pub fn clear_breakpoints(&mut self) {
        self.call("clear_all_breakpoints", json!({"confirm": true})).json();
    }

    pub fn output(&mut self) -> String {
        self.call("get_program_output", json!({})).text()
    }

    pub fn host(&self) -> u32 {
        self.sandbox.host_pid(&self.project).unwrap()
    }

    /// Adapters, programs and their helpers: all but idegate itself and the language servers.
    pub fn debugging_processes(&self) -> Vec<(u32, String)> {
        let own = self.sandbox.binary.to_str().unwrap();
        let mut all = self.sandbox.processes();
        all.retain(|(_, line)| ![own, "clangd", "jdt.ls"].iter().any(|part| line.contains(part)));
        all
    }

    pub fn wait_until_nothing_is_left(&self) {
        wait_until("no adapter or program is left", || self.debugging_processes().is_empty());
    }

    /// The path of `launcher.c`'s program.
    pub fn launcher(&self) -> String {
        let tools =
            self.sandbox.project("launcher", &[("main.c", include_str!("programs/launcher.c"))]);
        run(&self.sandbox, &tools, &["gcc", "-o", "launcher", "main.c"]);
        tools.path("launcher")
    }
}

pub fn workspace(sandbox: &Sandbox, subject: &Subject, name: &str) -> (Project, Client) {
    let project = sandbox.project(name, &[(subject.source, subject.text)]);
    let mut client = sandbox.relay(&project);
    match subject.build {
        Build::Nothing | Build::OnStart(_) => {}
        Build::Command(command) => run(sandbox, &project, command),
        Build::Solution => {
            let built = client.call("build_solution", json!({"timeoutSeconds": 200})).json();
            assert_eq!(built["succeeded"], true, "{built}");
        }
    }
    (project, client)
}

pub fn run(sandbox: &Sandbox, project: &Project, command: &[&str]) {
    let mut program = sandbox.program(command[0]);
    Finished::of(program.args(&command[1..]).current_dir(&project.root)).succeeded();
}

/// The value on the line `name (type) = value`, where the type is optional.
#[track_caller]
pub fn value_of<'a>(lines: &'a str, name: &str) -> &'a str {
    let value = lines.lines().find_map(|line| {
        let rest = line.trim_start().strip_prefix(name)?;
        rest.strip_prefix(" = ").or_else(|| Some(rest.strip_prefix(" (")?.split_once(") = ")?.1))
    });
    value.unwrap_or_else(|| panic!("no {name} in\n{lines}"))
}

/// A number among the stop's locals, without any remark after it.
#[track_caller]
pub fn local(reply: &Value, name: &str) -> i64 {
    let locals = reply["stop"]["locals"].as_str().unwrap_or_else(|| panic!("no stop: {reply}"));
    let number = value_of(locals, name).split(' ').next().unwrap();
    number.parse().unwrap_or_else(|_| panic!("{name} is no number in\n{locals}"))
}

#[track_caller]
pub fn assert_ended(reply: &Value, exit_code: i32) {
    assert_eq!(
        json!([reply["state"], reply["exitCode"]]),
        json!(["stopped", exit_code]),
        "{reply}"
    );
}

#[track_caller]
pub fn assert_one_line(reason: &Value) {
    let is_brief = |text: &str| text.lines().count() == 1 && text.len() < 400;
    assert!(reason.as_str().is_some_and(is_brief), "no one-line reason: {reason}");
}
