//! MCP on the standard streams.
//!
//! `rmcp`'s own transport passes over a line that isn't JSON in silence, and calls every other
//! bad line "Invalid request". This one says what is wrong.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use idegate_model::{Error, Result};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Backend, Handler, MAX_REQUEST_BYTES};
use crate::Catalogue;

/// A longer line is not even searched for the id to refuse it under.
const MAX_LINE_BYTES: u64 = 64 << 20;

pub async fn serve_stdio(catalogue: Arc<Catalogue>, backend: impl Backend) -> Result<()> {
    let (sender, messages) = mpsc::channel(64);
    std::thread::spawn(move || read_messages(&sender));
    match Handler::new(catalogue, backend).serve(Stdio { messages }).await {
        Ok(service) => service.waiting().await.map(drop).map_err(Error::internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Error::internal(error)),
    }
}

struct Stdio {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Blocks while the client isn't reading, which holds up that client alone.
fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().lock().write_all(&line)
}

fn read_messages(sender: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        match (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(()),
            MAX_LINE_BYTES if !line.ends_with(b"\n") => drop(input.skip_until(b'\n')?),
            _ => {}
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match parse(line) {
            Ok(message) => sender.blocking_send(message).map_err(|_| io::ErrorKind::BrokenPipe)?,
            Err(Some(refusal)) => write_line(&refusal)?,
            Err(None) => {}
        }
    }
}

/// A line that can't be used gives the error to answer it with, if it calls for an answer.
pub(super) fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, Option<Value>> {
    let is_too_long = line.len() > MAX_REQUEST_BYTES;
    if !is_too_long && let Ok(message) = serde_json::from_slice(line) {
        return Ok(message);
    }
    let (id, code, problem) = match serde_json::from_slice::<Value>(line) {
        _ if line.is_empty() => return Err(None),
        value if is_too_long => {
            let id = value.map(|mut value| value.get_mut("id").map(Value::take)).ok().flatten();
            (
                id,
                ErrorCode::INVALID_REQUEST,
                "The request is over the limit of 4 MiB. Send less.".into(),
            )
        }
        Err(error) => {
            (None, ErrorCode::PARSE_ERROR, format!("The request is not valid JSON: {error}."))
        }
        // Neither a notification nor a response is ever answered.
        Ok(value) if value["method"].is_string() && value.get("id").is_none() => return Err(None),
        Ok(value) if value.get("result").or(value.get("error")).is_some() => return Err(None),
        Ok(value) => {
            let problem = "Expected one JSON-RPC 2.0 object with `jsonrpc`, `id`, `method` and an object as `params`.";
            (value.get("id").cloned(), ErrorCode::INVALID_REQUEST, problem.into())
        }
    };
    Err(Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": problem}})))
}
