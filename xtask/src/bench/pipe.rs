//! A child that speaks JSON behind `Content-Length`, as language servers and debug adapters do.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use idegate_testkit::{PATIENCE, wait_until};
use serde_json::Value;

pub struct Pipe {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
}

impl Pipe {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|m| sender.send(m))
        });
        let input = child.stdin.take().unwrap();
        Self { child, input, messages }
    }

    pub fn send(&mut self, message: &Value) {
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.write_all(frame.as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("the peer fell silent")
    }

    pub fn wait_for_exit(&mut self) {
        wait_until("the peer exits", || self.child.try_wait().unwrap().is_some());
    }
}

impl Drop for Pipe {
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
