use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::debugger::DebuggerState;
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;

use super::outcome::Outcome;
use crate::tool::Tool;

#[derive(Deserialize)]
pub struct StopDebugging {}

impl Tool for StopDebugging {
    const SPEC: ToolSpec = ToolSpec {
        name: "stop_debugging",
        description: "End the debug session: kills a started program, and leaves an attached one \
            running. Breakpoints are kept.",
        parameters: &[],
        effect: Effect::Destructive,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        Reply::json(&match workspace.debugger.stop(call).await? {
            Some(halt) => Outcome::of(workspace, call, halt).await?,
            None => Outcome::plain(DebuggerState::Design, "No program was being debugged."),
        })
    }
}
