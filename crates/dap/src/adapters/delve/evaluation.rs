//! Expressions. delve reads them, and calls or assigns only when told `call`.

use serde_json::{Value, json};

use super::mediator::{Answer, Mediator};
use crate::connection::Failure;

impl Mediator {
    pub async fn evaluate(&self, arguments: Value) -> Answer {
        let expression = arguments["expression"].as_str().unwrap_or_default();
        let expression = expression.trim().strip_prefix("call ").unwrap_or(expression);
        let frame = &arguments["frameId"];
        let answer = match self.read(expression, frame).await {
            Err(Failure::Refused(reason)) if reason.contains("without using 'call'") => {
                self.call(expression, frame).await
            }
            Err(Failure::Refused(reason)) => match assignment(expression, &reason) {
                Some((place, value)) => self.assign(place, &value, frame).await,
                None => Err(Failure::Refused(reason)),
            },
            answer => answer,
        };
        answer.map_err(|failure| match failure {
            Failure::Refused(reason) => Failure::Refused(explained(reason)),
            Failure::Closed => Failure::Closed,
        })
    }

    /// Changes nothing. In this context, delve cuts a string after 4 KiB rather than 512 bytes.
    pub async fn read(&self, expression: &str, frame: &Value) -> Answer {
        let arguments = json!({"expression": expression, "frameId": frame, "context": "clipboard"});
        let mut result = self.ask("evaluate", arguments).await?;
        self.adopt(&mut result, "result");
        Ok(result)
    }

    async fn call(&self, expression: &str, frame: &Value) -> Answer {
        let all = self.read(&format!("call {expression}"), frame).await?;
        if all["variablesReference"] == 0 {
            return Ok(json!({"result": "(no value)"}));
        }
        let results =
            self.members(json!({"variablesReference": all["variablesReference"]})).await?;
        match results.as_slice() {
            [only] if only["name"] == "~panic" => {
                let value = only["value"].as_str().unwrap_or_default();
                Err(Failure::Refused(format!("The call panicked: {value}")))
            }
            [only] => Ok(only.clone()),
            several => {
                let values: Vec<&str> =
                    several.iter().filter_map(|one| one["value"].as_str()).collect();
                Ok(json!({"result": format!("({})", values.join(", "))}))
            }
        }
    }

    async fn assign(&self, place: &str, value: &str, frame: &Value) -> Answer {
        match self.read(&format!("call {place} = {value}"), frame).await {
            Err(Failure::Refused(reason)) if can_not_call_here(&reason) => {
                self.write(place, value, frame).await?
            }
            answer => answer?,
        };
        self.read(place, frame).await
    }

    /// Assigns without running the program. `setVariable` looks names up in the innermost frame
    /// whichever was meant, so it is given only addresses and constants.
    async fn write(&self, place: &str, value: &str, frame: &Value) -> Answer {
        let value = match self.pointer_to(value, frame).await {
            Ok(pointer) => format!("*{pointer}"),
            Err(_) => self.read(value, frame).await?["result"].as_str().unwrap_or_default().into(),
        };
        if value.starts_with('"') && value != "\"\"" {
            return Err(Failure::Refused(format!("A new string takes a call. {NO_CALL}")));
        }
        let pointer = self.read(&self.pointer_to(place, frame).await?, frame).await?;
        let reference = &pointer["variablesReference"];
        self.ask(
            "setVariable",
            json!({"variablesReference": reference, "name": "", "value": value}),
        )
        .await
    }

    /// An expression that means `&place` in every frame.
    async fn pointer_to(&self, place: &str, frame: &Value) -> Result<String, Failure> {
        let pointer = self.read(&format!("&({place})"), frame).await?;
        let kind = pointer["type"].as_str().and_then(|kind| kind.strip_prefix('*'));
        let address = self.read(&format!("uintptr(&({place}))"), frame).await?;
        Ok(format!("(*{})({})", json!(kind), address["result"].as_str().unwrap_or_default()))
    }
}

const NO_CALL: &str =
    "delve calls functions only in frame 0 of a goroutine that is running, as at a breakpoint.";

fn can_not_call_here(reason: &str) -> bool {
    ["topmost stack frame", "goroutine not running"].iter().any(|words| reason.contains(words))
}

/// The place and its new value, if Go's parser gave up at an assignment's operator, as in
/// `1:3: expected 'EOF', found '+='`.
fn assignment<'a>(expression: &'a str, reason: &str) -> Option<(&'a str, String)> {
    let (column, problem) = reason.strip_prefix("1:")?.split_once(':')?;
    let operator = problem.split_once("found '")?.1.split_once('\'')?.0;
    let (place, rest) =
        expression.split_at_checked(column.parse::<usize>().ok()?.checked_sub(1)?)?;
    let (place, rest) = (place.trim(), rest.strip_prefix(operator)?.trim());
    let value = match operator {
        "=" => rest.to_owned(),
        "++" | "--" if rest.is_empty() => format!("{place} {} 1", &operator[1..]),
        "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" => {
            format!("{place} {} ({rest})", &operator[..1])
        }
        _ => return None,
    };
    Some((place, value))
}

fn explained(reason: String) -> String {
    match reason.strip_prefix("1:").and_then(|rest| rest.split_once(": ")) {
        Some((column, problem)) => format!("Syntax error at column {column}: {problem}"),
        None if can_not_call_here(&reason) => NO_CALL.into(),
        None if reason == "call stopped" => {
            "The call hit a breakpoint, and the program now stands \
            there. continue_execution finishes the call."
                .into()
        }
        None => reason,
    }
}
