//! Bare clangd.

use std::collections::BTreeSet;
use std::path::PathBuf;

use idegate_testkit::{Project, Sandbox, tools};
use serde_json::{Value, json};

use super::corpus::Place;
use super::lsp::Connection;

pub struct Clangd(Connection);

pub fn executable() -> PathBuf {
    tools().join("cpp/bin/clangd")
}

impl Clangd {
    pub fn start(sandbox: &Sandbox, project: &Project, options: &[&str]) -> Self {
        let mut command = sandbox.program(executable());
        // Left alone, it would count only physical cores.
        command.arg(format!("-j={}", std::thread::available_parallelism().unwrap())).args(options);
        let mut clangd = Connection::start(command);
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
        Self(clangd)
    }

    pub fn open(&mut self, project: &Project, file: &str) {
        let (uri, text) = (uri(project, file), project.read(file));
        let document = json!({"uri": uri, "languageId": "cpp", "version": 1, "text": text});
        self.0.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Sends an open file's saved text, and asks for diagnostics with no pause for more typing.
    pub fn change(&mut self, project: &Project, file: &str, version: u32) {
        let change = json!({
            "textDocument": {"uri": uri(project, file), "version": version},
            "contentChanges": [{"text": project.read(file)}],
            "wantDiagnostics": true,
        });
        self.0.notify("textDocument/didChange", change);
    }

    /// Waits for the messages of the errors in that version of the one open file.
    pub fn errors(&mut self, version: u32) -> Vec<String> {
        loop {
            let published = self.0.receive()["params"].take();
            if published["version"] == version && published["diagnostics"].is_array() {
                let errors = items(&published["diagnostics"]).filter(|it| it["severity"] == 1);
                return errors.map(|error| error["message"].to_string()).collect();
            }
        }
    }

    pub fn document_symbols(&mut self, project: &Project, file: &str) -> Value {
        let document = json!({"textDocument": {"uri": uri(project, file)}});
        self.open(project, file);
        let symbols = self.0.request("textDocument/documentSymbol", document.clone());
        self.0.notify("textDocument/didClose", document);
        symbols
    }

    pub fn find(&mut self, name: &str) -> BTreeSet<Place> {
        let symbols = self.0.request("workspace/symbol", json!({"query": name}));
        let locations = items(&symbols).map(|symbol| &symbol["location"]);
        locations.map(|location| place(&location["uri"], &location["range"])).collect()
    }

    /// The calls of the function at a line and column of an open file.
    pub fn calls(&mut self, project: &Project, file: &str, at: (u64, u64)) -> BTreeSet<Place> {
        let position = json!({"line": at.0 - 1, "character": at.1 - 1});
        let question = json!({"textDocument": {"uri": uri(project, file)}, "position": position});
        let function = self.0.request("textDocument/prepareCallHierarchy", question)[0].clone();
        let callers = self.0.request("callHierarchy/incomingCalls", json!({"item": function}));
        let calls = items(&callers).flat_map(|caller| {
            items(&caller["fromRanges"]).map(|range| place(&caller["from"]["uri"], range))
        });
        calls.collect()
    }

    /// Indexing begins when a file is opened.
    pub fn wait_for_index(&mut self) {
        while !self.0.has_ended("backgroundIndexProgress") {
            if let Some(done) = self.0.receive()["params"]["value"]["message"].as_str() {
                eprint!("clangd has indexed {done}\r");
            }
        }
        eprintln!();
    }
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
