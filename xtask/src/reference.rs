//! `docs/tools.md`, written from what the binary itself answers to `tools/list`.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use idegate_testkit::Client;
use serde_json::{Value, json};

use crate::shell::sandbox;

const PAGE: &str = "docs/tools.md";
const INTRODUCTION: &str = "\
# Tools

`cargo xtask docs` writes this page from the tool catalogue. A parameter in **bold** is required. Every tool also
takes `workspace` (see [Workspaces](workspaces.md)). [Replies](replies.md) gives the rules that all tools share.
";

pub fn write(binary: &Path) -> Result<()> {
    Ok(fs::write(PAGE, page(binary)?)?)
}

pub fn check(binary: &Path) -> Result<()> {
    ensure!(
        fs::read_to_string(PAGE)? == page(binary)?,
        "{PAGE} is out of date: run `cargo xtask docs`."
    );
    Ok(())
}

fn page(binary: &Path) -> Result<String> {
    let sandbox = sandbox(binary);
    let list = Client::start(sandbox.command(&["stdio"])).request("tools/list", json!({}));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut page = INTRODUCTION.to_owned();
    for tool in list["result"]["tools"].as_array().context("tools/list gave no tools")? {
        let reads = if tool["annotations"]["readOnlyHint"] == true { " Read-only." } else { "" };
        writeln!(page, "\n## {}\n\n{}{reads}", text(&tool["name"]), text(&tool["description"]))?;
        let schema = &tool["inputSchema"];
        let parameters = schema["properties"].as_object().into_iter().flatten();
        for (row, (name, parameter)) in
            parameters.filter(|(name, _)| *name != "workspace").enumerate()
        {
            if row == 0 {
                page.push_str("\n| Parameter | Type | Meaning |\n|---|---|---|\n");
            }
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let bold = if is_required { "**" } else { "" };
            let kind = match parameter["enum"].as_array() {
                Some(choices) => choices
                    .iter()
                    .map(|choice| format!("`{}`", text(choice)))
                    .collect::<Vec<_>>()
                    .join(", "),
                None => text(&parameter["type"]),
            };
            writeln!(
                page,
                "| {bold}`{name}`{bold} | {kind} | {} |",
                text(&parameter["description"]).replace('|', "\\|")
            )?;
        }
    }
    Ok(page)
}
