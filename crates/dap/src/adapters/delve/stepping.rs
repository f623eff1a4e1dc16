//! Stepping into the first statement of a function, and over the standard library.

use idegate_system::text;
use serde_json::{Value, json};

use super::mediator::{Answer, Mediator};
use crate::protocol::Stopped;

const RUNTIME_FILE: &str = "runtime/proc.go";

/// A `stepIn` that is under way.
pub struct StepIn {
    /// The frame as it was at the start.
    from: Value,
    /// The folder of the standard library, unless the step began in there.
    library: Option<String>,
    is_leaving_library: bool,
}

impl Mediator {
    pub async fn step_in(&self, arguments: Value) -> Answer {
        let [from, _] = self.innermost(&arguments["threadId"]).await;
        let listed = self.read(&format!("dlv sources /src/{RUNTIME_FILE}$"), &Value::Null).await;
        let listed = listed.unwrap_or_default();
        let library = listed["result"].as_str().and_then(|file| file.strip_suffix(RUNTIME_FILE));
        let library = library.filter(|folder| !is_in(&from, folder)).map(str::to_owned);
        self.known.lock().step_in = Some(StepIn { from, library, is_leaving_library: false });
        self.ask("stepIn", arguments).await
    }

    /// Whether this stop is only a part of a `stepIn`, which now goes on.
    pub async fn steps_on(&self, stopped: &Stopped) -> bool {
        let step = self.known.lock().step_in.take();
        let Some(step) = step.filter(|_| stopped.reason == "step") else { return false };
        let thread = json!(stopped.thread_id);
        let [frame, caller] = self.innermost(&thread).await;
        let has_entered = |folder: &String| is_in(&frame, folder) && !is_in(&caller, folder);
        let command = if step.is_leaving_library {
            // The rest of the line may call the user's own code.
            if frame["line"] != step.from["line"] {
                return false;
            }
            "stepIn"
        } else if step.library.as_ref().is_some_and(has_entered) {
            "stepOut"
        } else if is_at_signature(&frame) == Some(true) {
            "next"
        } else {
            return false;
        };
        let step = StepIn { is_leaving_library: command == "stepOut", ..step };
        self.known.lock().step_in = (command != "next").then_some(step);
        self.ask(command, json!({"threadId": thread})).await.is_ok()
    }

    async fn innermost(&self, thread: &Value) -> [Value; 2] {
        let stack = self.ask("stackTrace", json!({"threadId": thread, "levels": 2})).await;
        let stack = stack.unwrap_or_default();
        [0, 1].map(|depth| stack["stackFrames"][depth].clone())
    }
}

fn is_in(frame: &Value, folder: &str) -> bool {
    frame["source"]["path"].as_str().is_some_and(|file| file.starts_with(folder))
}

/// Not where the whole body is on that line too.
fn is_at_signature(frame: &Value) -> Option<bool> {
    let source = text::read(frame["source"]["path"].as_str()?.as_ref())?;
    let line = source.lines().nth(frame["line"].as_u64()?.checked_sub(1)? as usize)?;
    Some(
        line.starts_with("func ") && line.split("//").next()?.trim_end().ends_with(['{', '(', ',']),
    )
}
