//! The least client that takes a debug adapter to a breakpoint and reads the locals.

use std::process::Command;

use serde_json::{Value, json};

use super::pipe::Pipe;

pub struct Adapter {
    pipe: Pipe,
    last_id: u64,
    unread: Vec<Value>,
    thread: Value,
}

impl Adapter {
    /// Returns at the first stop. gdb wants its breakpoints before `launch`, and debugpy after.
    pub fn run_to(command: Command, launch: Value, breakpoints: Value, launch_first: bool) -> Self {
        let pipe = Pipe::start(command);
        let mut adapter = Self { pipe, last_id: 0, unread: Vec::new(), thread: Value::Null };
        adapter.request("initialize", json!({"adapterID": "bench", "pathFormat": "path"}));
        if launch_first {
            adapter.send("launch", launch.clone());
        }
        adapter.receive(|message| message["event"] == "initialized");
        adapter.request("setBreakpoints", breakpoints);
        if !launch_first {
            adapter.send("launch", launch);
        }
        adapter.request("configurationDone", json!({}));
        adapter.wait_for_stop();
        adapter
    }

    pub fn step(&mut self) {
        self.request("next", json!({"threadId": self.thread}));
        self.wait_for_stop();
    }

    pub fn locals(&mut self) -> Value {
        let stack = self.request("stackTrace", json!({"threadId": self.thread, "levels": 1}));
        let scopes = self.request("scopes", json!({"frameId": stack["stackFrames"][0]["id"]}));
        let mut all = scopes["scopes"].as_array().into_iter().flatten();
        let locals = all.find(|scope| scope["name"] == "Locals").expect("no scope of locals");
        self.request("variables", json!({"variablesReference": locals["variablesReference"]}))
    }

    fn wait_for_stop(&mut self) {
        let mut stop = self.receive(|message| message["event"] == "stopped");
        self.thread = stop["body"]["threadId"].take();
    }

    fn request(&mut self, command: &str, arguments: Value) -> Value {
        let id = self.send(command, arguments);
        let mut response = self.receive(|message| message["request_seq"] == id);
        assert_eq!(response["success"], true, "the adapter refused: {response}");
        response["body"].take()
    }

    fn send(&mut self, command: &str, arguments: Value) -> u64 {
        self.last_id += 1;
        self.pipe.send(&json!({"seq": self.last_id, "type": "request", "command": command,
            "arguments": arguments}));
        self.last_id
    }

    fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index);
            }
            self.unread.push(self.pipe.receive());
        }
    }
}
