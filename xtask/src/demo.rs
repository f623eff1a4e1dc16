//! A real MCP session on `examples/inventory`: find a function, build, stop at its bug.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use idegate_testkit::{Client, Project, Sandbox, repository};
use serde_json::{Value, json};

use crate::setup;
use crate::shell::{build, sandbox};

const SOURCE: &str = "src/order.cpp";

pub fn run() -> Result<()> {
    let binary = build()?;
    if let Err(error) = setup::languages(&binary) {
        eprintln!("Going on without all of the C++ tools: {error}");
    }
    play(&sandbox(&binary), &mut |text| println!("{text}"));
    Ok(())
}

/// Plays the demo with the C++ tools and without them, and checks what it would have shown.
pub fn check(binary: &Path) -> Result<()> {
    let mut bare = Sandbox::without_tools();
    bare.binary = binary.to_owned();
    for (sandbox, expected) in
        [(sandbox(binary), "discount (int) = 0"), (bare, "idegate install cpp")]
    {
        let mut shown = String::new();
        play(&sandbox, &mut |text| shown.push_str(text));
        ensure!(
            shown.contains("shop::Order::total") && shown.contains(expected),
            "The demo lacks `{expected}`:\n{shown}"
        );
    }
    Ok(())
}

fn play(sandbox: &Sandbox, show: &mut dyn FnMut(&str)) {
    let project = sandbox.copy(&repository().join("examples/inventory"));
    let mut session = Session { client: sandbox.relay(&project), project: &project, show };
    (session.show)(
        "A shop's total ignores its discount. An agent looks into it over `idegate stdio`.",
    );
    session.ask("find_symbol", json!({"query": "Order::total", "contextLines": 2}));
    session.ask("get_file_outline", json!({"file": "src/order.h"}));
    session.ask("get_call_graph", json!({"query": "Order::total", "direction": "callers"}));
    let breakpoint = format!("{SOURCE}:{}", project.line_of(SOURCE, "return sum - discount"));
    let stopped = session.ask("build_solution", json!({}))
        && session.ask("start_debugging", json!({"breakpoints": [breakpoint]}));
    (session.show)(match stopped {
        true => "\nOne call showed the bug: 25 percent of 2000 came to a discount of 0.",
        false => {
            "\nThe first two answers came from the embedded index. The last one says what is missing for the rest."
        }
    });
}

struct Session<'a> {
    client: Client,
    project: &'a Project,
    show: &'a mut dyn FnMut(&str),
}

impl Session<'_> {
    /// Shows a call and its reply. False if the call failed.
    fn ask(&mut self, tool: &str, arguments: Value) -> bool {
        (self.show)(&format!("\n→ {tool} {arguments}"));
        let outcome = self.client.call(tool, arguments);
        let json = serde_json::from_str::<Value>(&outcome.text).unwrap_or_default();
        let text = if json.is_object() { unfold(&json, "") } else { outcome.text };
        (self.show)(text.replace(&format!("{}/", self.project.path("")), "").trim_end());
        !outcome.is_error && json["succeeded"] != false
    }
}

/// A JSON object as a person would rather read it: a field a line, and text as text.
fn unfold(object: &Value, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    let fields = object.as_object().into_iter().flatten();
    fields.fold(String::new(), |mut text, (name, value)| {
        let _ = match value {
            Value::Object(fields) if !fields.is_empty() => {
                write!(text, "{indent}{name}:\n{}", unfold(value, &deeper))
            }
            Value::String(lines) if lines.contains('\n') => {
                writeln!(
                    text,
                    "{indent}{name}:\n{deeper}{}",
                    lines.trim_end().replace('\n', &format!("\n{deeper}"))
                )
            }
            _ => writeln!(text, "{indent}{name}: {value}"),
        };
        text
    })
}
