use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::debugger::DebuggerState;
use idegate_model::{Call, Code, Reply, Result, Workspace};
use serde::Deserialize;

use super::outcome::Outcome;
use crate::tool::Tool;

#[derive(Deserialize)]
pub struct PauseExecution {}

impl Tool for PauseExecution {
    const SPEC: ToolSpec = ToolSpec {
        name: "pause_execution",
        description: "Interrupt the debugged program, to look into a hang, deadlock or endless \
            loop. Returns the stop.",
        parameters: &[],
        effect: Effect::Idempotent,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let status = workspace.debugger.status();
        let mark = status.mark();
        let outcome = match (status.state, status.halt) {
            (DebuggerState::Running, _) => {
                // A program that ends meanwhile has a halt to tell of.
                let paused = workspace.debugger.pause(call).await;
                paused.or_else(|e| if e.code == Code::NotDebugging { Ok(()) } else { Err(e) })?;
                Outcome::after(workspace, call, mark, true).await?
            }
            (state, Some(halt)) if state == DebuggerState::Break || !status.is_announced => {
                Outcome::of(workspace, call, halt).await?
            }
            (state, _) => return Err(state.not_in_break_mode()),
        };
        Reply::json(&outcome)
    }
}
