//! Bare clangd, behind the least client that it needs.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};

use idegate_testkit::{PATIENCE, Project, Sandbox, tools};
use serde_json::{Value, json};

use super::corpus::Place;

pub struct Clangd {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    last_id: u64,
    is_indexed: bool,
}

pub fn executable() -> PathBuf {
    tools().join("cpp/bin/clangd")
}

impl Clangd {
    pub fn start(sandbox: &Sandbox, project: &Project, options: &[&str]) -> Self {
        let mut command = sandbox.program(executable());
        // Left alone, it would count only physical cores.
        command.arg(format!("-j={}", std::thread::available_parallelism().unwrap())).args(options);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|m| sender.send(m))
        });
        let input = child.stdin.take().unwrap();
        let mut clangd = Self { child, input, messages, last_id: 0, is_indexed: false };
        let symbols = json!({
            "hierarchicalDocumentSymbolSupport": true,
            "symbolKind": {"valueSet": (1..=26).collect::<Vec<u8>>()},
        });
        let capabilities = json!({
            "window": {"workDoneProgress": true},
            "textDocument": {"documentSymbol": symbols},
            "workspace": {"symbol": symbols},
        });
        let root = uri(project, "");
        clangd.request("initialize", json!({"rootUri": root, "capabilities": capabilities}));
        clangd.notify("initialized", json!({}));
        clangd
    }

    pub fn open(&mut self, project: &Project, file: &str) {
        let (uri, text) = (uri(project, file), project.read(file));
        let document = json!({"uri": uri, "languageId": "cpp", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn document_symbols(&mut self, project: &Project, file: &str) -> Value {
        let document = json!({"textDocument": {"uri": uri(project, file)}});
        self.open(project, file);
        let symbols = self.request("textDocument/documentSymbol", document.clone());
        self.notify("textDocument/didClose", document);
        symbols
    }

    pub fn find(&mut self, name: &str) -> BTreeSet<Place> {
        let symbols = self.request("workspace/symbol", json!({"query": name}));
        let locations = items(&symbols).map(|symbol| &symbol["location"]);
        locations.map(|location| place(&location["uri"], &location["range"])).collect()
    }

    /// The calls of the function at a line and column of an open file.
    pub fn calls(&mut self, project: &Project, file: &str, at: (u64, u64)) -> BTreeSet<Place> {
        let position = json!({"line": at.0 - 1, "character": at.1 - 1});
        let question = json!({"textDocument": {"uri": uri(project, file)}, "position": position});
        let function = self.request("textDocument/prepareCallHierarchy", question)[0].clone();
        let callers = self.request("callHierarchy/incomingCalls", json!({"item": function}));
        let calls = items(&callers).flat_map(|caller| {
            items(&caller["fromRanges"]).map(|range| place(&caller["from"]["uri"], range))
        });
        calls.collect()
    }

    /// Indexing begins when a file is opened.
    pub fn wait_for_index(&mut self) {
        while !self.is_indexed {
            if let Some(done) = self.receive()["params"]["value"]["message"].as_str() {
                eprint!("clangd has indexed {done}\r");
            }
        }
        eprintln!();
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": parameters}));
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id && message["method"].is_null() {
                assert!(message["error"].is_null(), "clangd refused {method}: {message}");
                return message["result"].take();
            }
        }
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"method": method, "params": parameters}));
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.write_all(frame.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("clangd fell silent");
        if message["method"] == "window/workDoneProgress/create" {
            self.send(json!({"id": message["id"], "result": null}));
        }
        if message["params"]["token"] == "backgroundIndexProgress" {
            self.is_indexed = message["params"]["value"]["kind"] == "end";
        }
        message
    }
}

impl Drop for Clangd {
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

fn uri(project: &Project, file: &str) -> String {
    format!("file://{}", project.path(file))
}

fn place(uri: &Value, range: &Value) -> Place {
    let path = uri.as_str().unwrap().trim_start_matches("file://");
    (path.to_owned(), range["start"]["line"].as_u64().unwrap() + 1)
}

/// The items of an array, which may be absent.
pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
