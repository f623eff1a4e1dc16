//! The least client that a language server needs.

use std::collections::HashMap;
use std::process::Command;

use serde_json::{Value, json};

use super::pipe::Pipe;

pub struct Connection {
    pipe: Pipe,
    last_id: u64,
    /// By progress token.
    ended: HashMap<String, bool>,
}

impl Connection {
    pub fn start(command: Command) -> Self {
        Self { pipe: Pipe::start(command), last_id: 0, ended: HashMap::new() }
    }

    pub fn has_ended(&self, progress_token: &str) -> bool {
        self.ended.get(progress_token) == Some(&true)
    }

    /// Lets the server save its state, which dropping the connection doesn't.
    pub fn shut_down(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.pipe.wait_for_exit();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": parameters}));
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id && message["method"].is_null() {
                assert!(message["error"].is_null(), "the server refused {method}: {message}");
                return message["result"].take();
            }
        }
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"method": method, "params": parameters}));
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.pipe.send(&message);
    }

    pub fn receive(&mut self) -> Value {
        let message = self.pipe.receive();
        if message["method"].is_string() && !message["id"].is_null() {
            self.send(json!({"id": message["id"], "result": null}));
        }
        if let Some(token) = message["params"]["token"].as_str() {
            self.ended.insert(token.to_owned(), message["params"]["value"]["kind"] == "end");
        }
        message
    }
}
