use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::PATIENCE;

/// A bare MCP client on a child's standard streams, which can also send what no SDK would.
pub struct Client {
    /// Notifications and other replies that came while waiting for a reply.
    pub inbox: Vec<Value>,
    child: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    last_id: u64,
}

/// A tool's result.
#[derive(Debug)]
pub struct Outcome {
    pub text: String,
    pub is_error: bool,
    /// The content blocks after the first.
    pub hints: Vec<String>,
}

impl Client {
    pub fn start(command: Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize(json!({}));
        client
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).try_for_each(|m| sender.send(m))
        });
        Self { inbox: Vec::new(), input: child.stdin.take(), child, messages, last_id: 0 }
    }

    pub fn initialize(&mut self, meta: Value) -> Value {
        let client = json!({"name": "e2e", "version": "1"});
        let parameters = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client, "_meta": meta});
        let reply = self.request("initialize", parameters);
        self.notify("notifications/initialized", json!({}));
        reply["result"].clone()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": parameters});
        self.write(format!("{message}\n").as_bytes());
    }

    /// Sends a request without waiting for its reply.
    pub fn send(&mut self, method: &str, parameters: Value) -> u64 {
        self.last_id += 1;
        let message =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": parameters});
        self.write(format!("{message}\n").as_bytes());
        self.last_id
    }

    /// The first message, already received or still to come, that `wanted` accepts.
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.inbox.iter().position(&wanted) {
                return self.inbox.remove(index);
            }
            self.inbox.push(self.messages.recv_timeout(PATIENCE).expect("no further message"));
        }
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send(method, parameters);
        self.receive(|message| message["id"] == id)
    }

    /// Starts a tool call that asks for progress; [`Client::finish`] collects it.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({"progressToken": self.last_id + 1});
        self.send("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
    }

    pub fn finish(&mut self, id: u64) -> Outcome {
        Outcome::of(&self.receive(|message| message["id"] == id))
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        let id = self.begin(tool, arguments);
        self.finish(id)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        if std::thread::panicking() {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}

impl Outcome {
    #[track_caller]
    pub fn of(reply: &Value) -> Self {
        let blocks = reply["result"]["content"].as_array().unwrap_or_else(|| panic!("{reply}"));
        let mut texts = blocks.iter().map(|block| block["text"].as_str().unwrap().to_owned());
        let text = texts.next().unwrap();
        Self { text, is_error: reply["result"]["isError"] == true, hints: texts.collect() }
    }

    /// The text of a result that must not be a failure.
    #[track_caller]
    pub fn text(&self) -> String {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self.text.clone()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }

    /// The fields of a result that must be a failure with this code.
    #[track_caller]
    pub fn failure(&self, code: &str) -> Value {
        assert!(self.is_error, "the call succeeded: {}", self.text);
        let failure: Value = serde_json::from_str(&self.text).unwrap();
        assert_eq!(failure["error"], code, "{failure}");
        failure
    }
}
