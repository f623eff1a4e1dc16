//! The least client that a language server needs.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use idegate_testkit::{PATIENCE, wait_until};
use serde_json::{Value, json};

pub struct Connection {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    last_id: u64,
    /// By progress token.
    ended: HashMap<String, bool>,
}

impl Connection {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|m| sender.send(m))
        });
        let input = child.stdin.take().unwrap();
        Self { child, input, messages, last_id: 0, ended: HashMap::new() }
    }

    pub fn has_ended(&self, progress_token: &str) -> bool {
        self.ended.get(progress_token) == Some(&true)
    }

    /// Lets the server save its state, which dropping the connection doesn't.
    pub fn shut_down(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        wait_until("the server exits", || self.child.try_wait().unwrap().is_some());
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
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.write_all(frame.as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server fell silent");
        if message["method"].is_string() && !message["id"].is_null() {
            self.send(json!({"id": message["id"], "result": null}));
        }
        if let Some(token) = message["params"]["token"].as_str() {
            self.ended.insert(token.to_owned(), message["params"]["value"]["kind"] == "end");
        }
        message
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers = output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.last()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
