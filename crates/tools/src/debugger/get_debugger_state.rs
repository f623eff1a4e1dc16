use std::time::Duration;

use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::debugger::DebuggerState;
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;

use super::outcome::Outcome;
use crate::tool::Tool;

/// The state is answered even while another call keeps the debugger busy.
const REPORT_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub struct GetDebuggerState {}

impl Tool for GetDebuggerState {
    const SPEC: ToolSpec = ToolSpec {
        name: "get_debugger_state",
        description: "The debugger's state: design (with how the last run ended), running, or \
            break (with the stop).",
        parameters: &[],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let status = workspace.debugger.status();
        let Some(halt) = status.halt.filter(|_| status.state != DebuggerState::Running) else {
            return Reply::json(&Outcome::plain(status.state, ""));
        };
        let mut outcome = Outcome::of(workspace, &call.limited_to(REPORT_TIME), halt)
            .await
            .unwrap_or_else(|failure| Outcome::plain(status.state, failure.to_string()));
        if status.state == DebuggerState::Design {
            outcome.state = status.state.name();
            outcome.output.take_if(|_| status.is_announced);
        }
        Reply::json(&outcome)
    }
}
