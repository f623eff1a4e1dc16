//! Breakpoints and log points.

use serde_json::Value;

use super::mediator::{Answer, Mediator};

impl Mediator {
    pub async fn set_breakpoints(&self, command: &str, mut arguments: Value) -> Answer {
        for item in arguments["breakpoints"].as_array_mut().into_iter().flatten() {
            if let Some(message) = item["logMessage"].as_str() {
                item["logMessage"] = escaped(message).into();
            }
        }
        let wanted = arguments["breakpoints"].as_array().cloned().unwrap_or_default();
        let source = arguments["source"].to_string();
        let earlier = self.known.lock().breakpoints.insert(source, wanted.clone());
        // delve would amend one at the same place: with its old hit count, and as it was if the
        // new condition is bad.
        let (kept, changed): (Vec<_>, Vec<_>) =
            earlier.into_iter().flatten().partition(|item| wanted.contains(item));
        if !changed.is_empty() && kept.len() < wanted.len() {
            let mut first = arguments.clone();
            first["breakpoints"] = kept.into();
            self.ask(command, first).await?;
        }
        let mut answer = self.ask(command, arguments).await?;
        for (bound, item) in answer["breakpoints"].as_array_mut().into_iter().flatten().zip(&wanted)
        {
            if let Some(message) = bound["message"].as_str() {
                bound["message"] = reason(message, item).into();
            }
        }
        Ok(answer)
    }
}

fn reason(message: &str, item: &Value) -> String {
    if message.starts_with("could not find statement") {
        format!("Line {} has no code, and delve does not move a breakpoint.", item["line"])
    } else if message.starts_with("could not find file") {
        "The program has no code from this file, or was built elsewhere or with -trimpath.".into()
    } else if item["condition"].is_string() && message.contains(": expected ") {
        format!("The condition is no Go expression: {message}.")
    } else {
        message.to_owned()
    }
}

/// delve makes a format of the text outside the braces.
fn escaped(message: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for character in message.chars() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        text.extend((character == '%' && depth == 0).then_some('%'));
        text.push(character);
    }
    text
}

/// A log point's line as it was asked for, or `None` for other output.
pub fn logged_text(output: &str) -> Option<String> {
    let mut rest = output.strip_prefix("> [Go ")?.split_once("]: ")?.1;
    let mut text = String::new();
    // delve prints an expression's error with the wrong verb.
    while let Some((before, after)) = rest.split_once("{eval err: ") {
        let error = after.split_once("string=").and_then(|(_, error)| error.split_once(")}"));
        let Some((error, after)) = error else { break };
        text.push_str(&format!("{before}<error: {error}>"));
        rest = after.strip_prefix('}').unwrap_or(after);
    }
    Some(text + rest)
}
