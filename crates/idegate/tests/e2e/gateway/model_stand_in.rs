//! A scripted model on loopback, in the dialects of Claude Code and of Codex. It makes the calls
//! of its script in order, and keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// Past this many, requests are refused, so that a client which never stops fails its test.
const MOST_TURNS: usize = 20;

pub struct ModelStandIn {
    pub url: String,
    turns: Arc<Mutex<Vec<Value>>>,
}

impl ModelStandIn {
    /// A step is a `tool_use` block for Claude Code, and an output item for Codex, without its id.
    pub fn start(script: Vec<Value>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let turns = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&turns);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (script, kept) = (script.clone(), Arc::clone(&kept));
                std::thread::spawn(move || answer(stream, &script, &kept));
            }
        });
        Self { url, turns }
    }

    /// The requests that offered tools: the first, and the one after each step.
    pub fn turns(&self) -> Vec<Value> {
        self.turns.lock().unwrap().clone()
    }

    /// The last request that offered tools, which holds the whole conversation.
    pub fn last_turn(&self) -> Value {
        self.turns.lock().unwrap().pop().expect("the model was never asked")
    }
}

fn answer(mut stream: TcpStream, script: &[Value], turns: &Mutex<Vec<Value>>) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let request: Value =
        serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let script = if has_tools { script } else { &[] };
    let (status, kind, body) = match head.first()? {
        _ if turns.lock().unwrap().len() >= MOST_TURNS => (400, "text/plain", String::new()),
        line if line.contains("count_tokens") => {
            (200, "application/json", json!({"input_tokens": 1}).to_string())
        }
        line if line.starts_with("POST /v1/messages") => {
            (200, "text/event-stream", as_claude(&request, script))
        }
        line if line.starts_with("POST /v1/responses") => {
            (200, "text/event-stream", as_codex(&request, script))
        }
        _ => (404, "text/plain", String::new()),
    };
    if has_tools && kind == "text/event-stream" {
        turns.lock().unwrap().push(request);
    }
    let length = body.len();
    write!(stream, "HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}").ok()
}

fn event_stream(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}

fn as_claude(request: &Value, script: &[Value]) -> String {
    let step = request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["role"] == "assistant")
        .count();
    let (block, delta, reason) = match script.get(step) {
        Some(call) => (
            json!({"type": "tool_use", "id": format!("toolu_{step}"), "name": call["name"], "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call["input"].to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": format!("msg_{step}"), "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage});
    event_stream(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

fn as_codex(request: &Value, script: &[Value]) -> String {
    let is_output =
        |item: &&Value| item["type"].as_str().is_some_and(|kind| kind.ends_with("_output"));
    let step = request["input"].as_array().unwrap().iter().filter(is_output).count();
    let item = match script.get(step).cloned() {
        Some(mut call) => {
            call["call_id"] = format!("call_{step}").into();
            call
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
        }
    };
    let response = json!({"id": format!("resp_{step}"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}});
    event_stream(&[
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ])
}
