use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::names::QualifiedName;
use idegate_model::symbols::Symbol;
use idegate_model::{Call, Cause, Error, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call_graph::{self, Direction};
use super::survey::{Findings, Survey};
use crate::tool::Tool;

const MAX_MATCHES: usize = 20;
const MAX_UNRESOLVED: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GetCallGraph {
    query: String,
    direction: Direction,
    max_results: usize,
    depth: u32,
}

impl Tool for GetCallGraph {
    const SPEC: ToolSpec = ToolSpec {
        name: "get_call_graph",
        description: "Who calls a function, or what it calls, with each call site. Resolved by the \
            compiler, with calls through virtual base methods.",
        parameters: &[
            Parameter::required("query", Kind::Text, "Such as area or Circle::area."),
            Parameter::defaulted(
                "direction",
                Kind::Choice(&["callees", "callers"]),
                "callees",
                "Which way.",
            ),
            Parameter::defaulted("depth", Kind::DEPTH, "1", "Levels."),
            Parameter::defaulted("maxResults", Kind::POSITIVE, "50", "Most functions."),
            Parameter::TIMEOUT_SECONDS,
        ],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let name = QualifiedName::parse(&self.query);
        if name.name.is_empty() {
            let error = Error::invalid_arguments("`query` holds no name.");
            return Err(error.hint("Pass a function's name, such as area or Circle::area."));
        }
        let survey = Survey::new(workspace, call);
        let mut symbols = survey.take(workspace.symbols.named(call, &name.name).await?);
        symbols.retain(|symbol| name.matches(symbol) && symbol.kind.is_callable());
        let roots = call_graph::roots(&survey, &symbols).await?;
        let graph =
            call_graph::walk(&survey, &roots, self.direction, self.depth, self.max_results).await;
        survey.gap(Cause::Unresolved, self.blind_spots(symbols.is_empty()));
        if graph.total > graph.nodes.len() {
            let (shown, total) = (graph.nodes.len(), graph.total);
            survey.gap(
                Cause::Limit,
                format!("Showing {shown} of {total} functions found; raise maxResults."),
            );
        }
        let Findings { mut gaps, failure, mut unresolved } = survey.finish();
        if unresolved.len() > MAX_UNRESOLVED {
            let count = unresolved.len();
            gaps.add(
                Cause::Limit,
                format!("Showing {MAX_UNRESOLVED} of {count} unresolved places."),
            );
            unresolved.truncate(MAX_UNRESOLVED);
        }
        let mut reply = json!({
            "found": !symbols.is_empty(),
            "query": self.query,
            "direction": self.direction,
            "nodes": graph.nodes,
            "unresolved": unresolved,
            "timedOut": gaps.has(Cause::Deadline),
            "error": failure.map(|failure| failure.message),
        });
        if roots.len() > 1 {
            let matches = roots.iter().filter_map(|root| {
                symbols.iter().find(|symbol| Some(&symbol.location) == root.place())
            });
            reply["matches"] = matches.take(MAX_MATCHES).map(listed).collect();
            if roots.len() > MAX_MATCHES {
                gaps.add(
                    Cause::Limit,
                    format!("{} functions match and are merged; qualify the name.", roots.len()),
                );
            }
        }
        Ok(Reply::json(&reply)?.with_gaps(gaps))
    }
}

impl GetCallGraph {
    /// Nothing yet accounts for calls that never spell a name, so no graph is called complete.
    fn blind_spots(&self, is_unknown: bool) -> &'static str {
        match self.direction {
            _ if is_unknown => {
                "The workspace declares no such function; those of libraries, and those that \
                macros make, aren't looked up by name. find_symbol finds similar names."
            }
            Direction::Callers => {
                "Only files that name the function are searched, so calls through macros, aliases \
                or pointers, and implicit calls, may be missing."
            }
            Direction::Callees => {
                "Calls through pointers, overrides of a virtual callee, and implicit calls such as \
                destructors may be missing."
            }
        }
    }
}

fn listed(symbol: &Symbol) -> Value {
    let Symbol { signature, location, .. } = symbol;
    json!({"name": symbol.qualified_name(), "signature": signature, "file": location.file, "line": location.position.line})
}
