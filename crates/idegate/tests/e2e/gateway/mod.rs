//! The relay, the gateway and the host as processes: protocol, routing, access and lifetime.

mod commands;
mod protocol;

use serde_json::{Value, json};

use crate::support::{Outcome, Project, Sandbox};

/// A project whose one symbol shows which workspace answered.
fn marked(sandbox: &Sandbox, name: &str) -> Project {
    sandbox.project(name, &[("marker.c", "int marker;\n")])
}

fn marker_query() -> Value {
    json!({"query": "marker"})
}

#[track_caller]
fn assert_from(outcome: &Outcome, project: &Project) {
    let text = outcome.text();
    assert!(
        text.contains(&format!(" {}:1 ", project.path("marker.c"))),
        "not from {}: {text}",
        project.path("")
    );
}
