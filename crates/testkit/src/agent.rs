//! An agent's session as `idegate hook` sees it: the payloads that its client sends.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Finished, Project, Sandbox};

#[derive(Clone, Copy, Debug)]
pub enum Dialect {
    ClaudeCode,
    Codex,
}

/// Each action returns what the hooks around it told the model, which is empty for nothing.
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    project: &'a Project,
    dialect: Dialect,
    session: String,
    tool_uses: u32,
}

impl<'a> Agent<'a> {
    /// An agent for which no hook has run yet.
    pub fn new(sandbox: &'a Sandbox, project: &'a Project, dialect: Dialect, name: &str) -> Self {
        Self { sandbox, project, dialect, session: name.into(), tool_uses: 0 }
    }

    pub fn start_session(&self) -> String {
        self.fire("SessionStart", &json!({"source": "startup"}))
    }

    pub fn end_turn(&self) -> String {
        self.fire("Stop", &json!({"stop_hook_active": false}))
    }

    pub fn edit(&mut self, file: &str, old: &str, new: &str) -> String {
        let tool = self.edit_tool(file, old, new);
        self.around(&tool, || self.project.replace(file, old, new))
    }

    /// An edit in a client that has no hook before it.
    pub fn edit_unannounced(&mut self, file: &str, old: &str, new: &str) -> String {
        let tool = self.edit_tool(file, old, new);
        self.project.replace(file, old, new);
        self.after(&tool)
    }

    pub fn create(&mut self, file: &str, text: &str) -> String {
        let tool = match self.dialect {
            Dialect::ClaudeCode => {
                self.tool("Write", json!({"file_path": self.project.path(file), "content": text}))
            }
            Dialect::Codex => self.patch(&format!("*** Add File: {file}\n{}", marked('+', text))),
        };
        self.around(&tool, || self.project.write(file, text))
    }

    pub fn shell(&mut self, command: &str) -> String {
        let tool = self.shell_tool(command);
        self.around(&tool, || {
            let mut shell = self.sandbox.program("/bin/sh");
            Finished::of(shell.args(["-c", command]).current_dir(&self.project.root)).succeeded();
        })
    }

    /// The fields that the events before and after an edit share.
    pub fn edit_tool(&mut self, file: &str, old: &str, new: &str) -> Value {
        match self.dialect {
            Dialect::ClaudeCode => {
                let path = self.project.path(file);
                self.tool("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Dialect::Codex => {
                let (old, new) = (marked('-', old), marked('+', new));
                self.patch(&format!("*** Update File: {file}\n@@\n{old}{new}"))
            }
        }
    }

    pub fn shell_tool(&mut self, command: &str) -> Value {
        self.tool("Bash", json!({"command": command}))
    }

    pub fn before(&self, tool: &Value) -> String {
        self.fire("PreToolUse", tool)
    }

    pub fn after(&self, tool: &Value) -> String {
        let mut fields = tool.clone();
        fields["tool_response"] = match self.dialect {
            Dialect::ClaudeCode => json!({}),
            Dialect::Codex => json!("Exit code: 0\n"),
        };
        self.fire("PostToolUse", &fields)
    }

    fn around(&self, tool: &Value, act: impl FnOnce()) -> String {
        let early = self.before(tool);
        act();
        early + &self.after(tool)
    }

    fn patch(&mut self, body: &str) -> Value {
        let command = format!("*** Begin Patch\n{body}*** End Patch\n");
        self.tool("apply_patch", json!({"command": command}))
    }

    fn tool(&mut self, name: &str, input: Value) -> Value {
        self.tool_uses += 1;
        let id = format!("{}-{}", self.session, self.tool_uses);
        json!({"tool_name": name, "tool_input": input, "tool_use_id": id})
    }

    fn fire(&self, event: &str, fields: &Value) -> String {
        let mut payload = fields.clone();
        payload["session_id"] = self.session.as_str().into();
        payload["cwd"] = self.project.path("").into();
        payload["hook_event_name"] = event.into();
        if matches!(self.dialect, Dialect::Codex) && event != "SessionStart" {
            payload["turn_id"] = "turn".into();
        }
        let output = self.sandbox.hook(self.project, payload.to_string().as_bytes());
        if output.trim().is_empty() {
            return String::new();
        }
        let reply: Value = serde_json::from_str(&output).unwrap_or_else(|_| panic!("{output}"));
        let specific = &reply["hookSpecificOutput"];
        if event == "Stop" && reply["decision"] == "block" {
            return reply["reason"].as_str().unwrap().to_owned();
        }
        let decides = !reply["decision"].is_null() || !specific["permissionDecision"].is_null();
        assert!(!decides, "the hook interferes: {reply}");
        assert!(specific.is_null() || specific["hookEventName"] == event, "{reply}");
        specific["additionalContext"].as_str().unwrap_or_default().to_owned()
    }
}

impl Sandbox {
    /// Runs `idegate hook` in a project, and returns what it printed. It must succeed.
    pub fn hook(&self, project: &Project, payload: &[u8]) -> String {
        let mut command = self.command(&["hook"]);
        command.current_dir(&project.root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // It need not read an oversized payload to the end.
        let _ = child.stdin.take().unwrap().write_all(payload);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "the hook failed: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

fn marked(sign: char, text: &str) -> String {
    text.lines().flat_map(|line| [format!("{sign}{line}"), "\n".into()]).collect()
}
