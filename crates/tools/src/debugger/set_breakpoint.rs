use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::debugger::{BreakpointSpec, Place};
use idegate_model::{Call, Error, Reply, Result, Workspace};
use serde::Deserialize;

use super::breakpoint;
use crate::tool::Tool;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetBreakpoint {
    file: Option<String>,
    line: Option<u32>,
    function: Option<String>,
    watch: Option<String>,
    condition: Option<String>,
    hit_count: Option<u32>,
    log_message: Option<String>,
}

impl Tool for SetBreakpoint {
    const SPEC: ToolSpec = ToolSpec {
        name: "set_breakpoint",
        description: "Set or replace a breakpoint on a line or function, a watchpoint, or a log \
            point. Works before and during a run, and outlives it.",
        parameters: &[
            Parameter::optional("file", Kind::Text, "Source file."),
            Parameter::optional("line", Kind::POSITIVE, "1-based."),
            Parameter::optional("function", Kind::Text, "Instead of file and line."),
            Parameter::optional("watch", Kind::Text, "Or: stop when this expression changes."),
            Parameter::optional("condition", Kind::Text, "Only when this is true."),
            Parameter::optional("hitCount", Kind::POSITIVE, "Only from this hit on."),
            Parameter::optional("logMessage", Kind::Text, "Print this, with {expr}, and go on."),
        ],
        effect: Effect::Idempotent,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let place = match (self.file, self.line, self.function, self.watch) {
            (Some(file), Some(line), None, None) => {
                breakpoint::line_place(workspace, call, &file, line).await?
            }
            (None, None, Some(function), None) => Place::Function(function.trim().into()),
            (None, None, None, Some(expression)) => Place::Watch(expression.trim().into()),
            _ => {
                return Err(Error::invalid_arguments("A breakpoint needs exactly one place.")
                    .hint("Pass `file` and `line`, or `function`, or `watch`."));
            }
        };
        let Self { condition, hit_count, log_message, .. } = self;
        let spec = BreakpointSpec { place, condition, hit_count, log_message };
        let set = workspace.debugger.set_breakpoint(call, spec).await?;
        Reply::json(&breakpoint::describe(workspace, &set))
    }
}
