use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::json;

use crate::tool::Tool;

#[derive(Deserialize)]
pub struct ClearAllBreakpoints {
    confirm: bool,
}

impl Tool for ClearAllBreakpoints {
    const SPEC: ToolSpec = ToolSpec {
        name: "clear_all_breakpoints",
        description: "Remove every breakpoint.",
        parameters: &[Parameter::defaulted(
            "confirm",
            Kind::Boolean,
            "false",
            "False only counts.",
        )],
        effect: Effect::Destructive,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let all = workspace.debugger.breakpoints(call).await?;
        let count = all.len();
        let message = if self.confirm {
            let ids = all.iter().map(|point| point.id).collect();
            workspace.debugger.delete_breakpoints(call, ids).await?;
            format!("Deleted all breakpoints ({count}).")
        } else {
            format!("Nothing was deleted. Pass confirm=true to delete all breakpoints ({count}).")
        };
        Reply::json(&json!({
            "deleted": if self.confirm { count } else { 0 },
            "wasDryRun": !self.confirm,
            "wouldDelete": count,
            "message": message,
        }))
    }
}
