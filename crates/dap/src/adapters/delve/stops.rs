//! Why the program stopped or ended, and in which goroutine.

use serde_json::{Value, json};

use super::mediator::{Answer, Mediator};
use crate::connection::Failure;
use crate::protocol::Stopped;

/// Searched for the panic that ended a core file's program.
const MOST_GOROUTINES: usize = 50;
const MOST_FRAMES: usize = 30;

impl Mediator {
    /// Without the runtime's own, and each named by the function that it is in.
    pub async fn goroutines(&self) -> Answer {
        let mut answer = self.ask("threads", json!({})).await?;
        for thread in answer["threads"].as_array_mut().into_iter().flatten() {
            let name = thread["name"].as_str().unwrap_or_default();
            if let Some((_, function)) = name.split_once("] ") {
                let function = function.split(" (Thread ").next().unwrap_or(function);
                thread["name"] = format!("goroutine in {function}").into();
            }
        }
        if self.known.lock().has_unlisted_goroutines
            && let Some(Value::String(name)) = answer.pointer_mut("/threads/0/name")
        {
            name.push_str("; delve lists only the first 1,024 goroutines, and there are more");
        }
        Ok(answer)
    }

    /// The body of the `stopped` event.
    pub async fn explain(&self, stopped: Stopped) -> Value {
        let Stopped {
            mut reason, mut description, mut text, thread_id, hit_breakpoint_ids, ..
        } = stopped;
        let mut thread = thread_id.unwrap_or_default();
        // The event's own text is cut after 70 characters.
        match description.as_deref() {
            Some("panic") => text = self.string("(*msgs).arg.(data)", &Value::Null).await.or(text),
            Some("fatal error") => text = self.string("s", &Value::Null).await.or(text),
            Some("runtime error") if text.as_ref().is_some_and(|text| is_about_condition(text)) => {
                reason = "breakpoint".into();
                description = Some("A breakpoint's condition could not be evaluated".into());
            }
            _ => {}
        }
        if reason == "entry" {
            (reason, description) = ("other".into(), Some("The core file's last moment".into()));
            if let Some((culprit, what, message)) = self.crash().await {
                (thread, reason, description, text) =
                    (culprit, "exception".into(), Some(what.into()), message);
            }
        }
        // The scheduler finds a deadlock, and a pause may find only the runtime at work.
        if thread == 0 || reason == "pause" {
            let users = self.goroutine_ids().await;
            if !users.contains(&thread) {
                thread = users.first().copied().unwrap_or(thread);
            }
        }
        json!({"reason": reason, "description": description, "text": text, "threadId": thread,
            "hitBreakpointIds": hit_breakpoint_ids})
    }

    /// The body of the `exited` event. delve tells the status only as the reason for a refusal.
    pub async fn exit(&self) -> Value {
        let asked = self.ask("stackTrace", json!({"threadId": 1})).await;
        let Err(Failure::Refused(reason)) = asked else { return json!({}) };
        let status = reason.split_once("has exited with status ");
        match status.and_then(|(_, status)| status.parse::<i64>().ok()) {
            Some(signal @ ..0) => json!({"exitCode": 128 - signal, "signal": signal_name(-signal)}),
            status => json!({"exitCode": status}),
        }
    }

    async fn goroutine_ids(&self) -> Vec<i64> {
        let answer = self.ask("threads", json!({})).await.unwrap_or_default();
        answer["threads"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|thread| thread["id"].as_i64())
            .collect()
    }

    /// The goroutine that panicked or failed, which of the two, and its message.
    async fn crash(&self) -> Option<(i64, &'static str, Option<String>)> {
        for thread in self.goroutine_ids().await.into_iter().take(MOST_GOROUTINES) {
            let asked = self.ask("stackTrace", json!({"threadId": thread, "levels": MOST_FRAMES}));
            let stack = asked.await.unwrap_or_default();
            for frame in stack["stackFrames"].as_array().into_iter().flatten() {
                let (what, message) = match frame["name"].as_str() {
                    Some("runtime.gopanic") => ("panic", "runtime.curg._panic.arg.(data)"),
                    Some("runtime.throw" | "runtime.fatal") => ("fatal error", "s"),
                    _ => continue,
                };
                return Some((thread, what, self.string(message, &frame["id"]).await));
            }
        }
        None
    }

    async fn string(&self, expression: &str, frame: &Value) -> Option<String> {
        let value = self.read(expression, frame).await.ok()?;
        let text = value["result"].as_str().filter(|text| !text.starts_with("(unreadable"))?;
        Some(serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()))
    }
}

fn is_about_condition(error: &str) -> bool {
    error.contains("error evaluating expression") || error.contains("condition expression")
}

/// The numbers that are the same on every Unix.
fn signal_name(number: i64) -> String {
    let name = match number {
        1 => "SIGHUP",
        2 => "SIGINT",
        3 => "SIGQUIT",
        6 => "SIGABRT",
        9 => "SIGKILL",
        11 => "SIGSEGV",
        13 => "SIGPIPE",
        15 => "SIGTERM",
        _ => return format!("signal {number}"),
    };
    name.into()
}
