use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::json;

use crate::tool::Tool;

#[derive(Deserialize)]
pub struct CancelBuild {}

impl Tool for CancelBuild {
    const SPEC: ToolSpec = ToolSpec {
        name: "cancel_build",
        description: "Stop the running build or test run.",
        parameters: &[],
        effect: Effect::Destructive,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let cancelled = workspace.builder.cancel_build(call).await?;
        let message = match (cancelled, workspace.builder.is_building()) {
            (true, true) => "The build was cancelled, and the next in the queue has begun.",
            (true, false) => "The build was cancelled.",
            (false, _) => "No build was running.",
        };
        Reply::json(&json!({"cancelled": cancelled, "message": message}))
    }
}
