//! `find_symbol` and `get_file_outline`, on a machine with no other tool.

mod freshness;
mod java;
mod outline;
mod search;

use serde_json::{Value, json};

use idegate_testkit::{Client, Project};

/// The reply, with paths from the project's root.
fn reply(client: &mut Client, project: &Project, tool: &str, arguments: Value) -> String {
    client.call(tool, arguments).text().replace(&format!("{}/", project.root.display()), "")
}

/// Each match as `name [kind, language] file:line`, then the `Incomplete:` line if there is one.
fn matches(client: &mut Client, project: &Project, arguments: Value) -> Vec<String> {
    let arguments = if arguments.is_string() { json!({"query": arguments}) } else { arguments };
    let text = reply(client, project, "find_symbol", arguments);
    let lines =
        text.lines().filter(|line| line.starts_with("── ") || line.starts_with("Incomplete:"));
    lines.map(|line| line.replace("── ", "").replace(" ──", "")).collect()
}
