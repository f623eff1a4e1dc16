use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoint;
use crate::tool::Tool;

#[derive(Deserialize)]
pub struct ListBreakpoints {}

impl Tool for ListBreakpoints {
    const SPEC: ToolSpec = ToolSpec {
        name: "list_breakpoints",
        description: "List the breakpoints, and whether the debugger could bind each.",
        parameters: &[],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let mut described: Vec<Value> = Vec::new();
        for point in workspace.debugger.breakpoints(call).await? {
            let mut fields = breakpoint::describe(workspace, &point);
            let line_start = breakpoint::location(&point).1.map(|_| 1);
            fields["column"] = point.binding.column.filter(|&c| c > 0).or(line_start).into();
            described.push(fields);
        }
        Reply::json(&json!({"breakpoints": described, "total": described.len()}))
    }
}
