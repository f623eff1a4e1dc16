//! What the tools that move the program say about where it got to.

use std::time::Duration;

use idegate_model::debugger::{DebuggerState, Ending, Halt, HaltKind, Mark};
use idegate_model::{Call, Code, Result, Workspace};
use serde::Serialize;

use super::stop_report::StopReport;
use super::wording::output_tail;

/// How long a call that doesn't wait for a stop still looks out for one.
const GLANCE: Duration = Duration::from_secs(1);
const EXIT_OUTPUT_CHARS: usize = 1500;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub state: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<StopReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl Outcome {
    pub fn plain(state: DebuggerState, message: impl Into<String>) -> Self {
        Self { state: state.name(), message: message.into(), ..Self::default() }
    }

    /// The first halt after `mark`. Running out of time is no failure: the program runs on.
    pub async fn after(
        workspace: &Workspace,
        call: &Call,
        mark: Mark,
        waits: bool,
    ) -> Result<Self> {
        let wait = if waits { call.clone() } else { call.limited_to(GLANCE) };
        call.report("Waiting for the program to stop");
        match workspace.debugger.halt_after(&wait, mark).await {
            Ok(halt) => Self::of(workspace, call, halt).await,
            Err(error) if error.code == Code::TimedOut => Ok(Self::plain(
                DebuggerState::Running,
                "The program is running. continue_execution with waitForBreak waits for its next \
                stop, and pause_execution interrupts it.",
            )),
            Err(error) => Err(error),
        }
    }

    pub async fn of(workspace: &Workspace, call: &Call, halt: Halt) -> Result<Self> {
        let ending = match halt.kind {
            HaltKind::Ended(ending) => ending,
            HaltKind::Stopped(stop) => {
                let report = StopReport::of(workspace, call, halt.mark, &stop).await;
                let now = workspace.debugger.status();
                if now.state != DebuggerState::Break || now.mark() != halt.mark {
                    let message = "The program stopped, and has left that stop since.";
                    return Ok(Self::plain(
                        now.state,
                        format!("{message} Ask get_debugger_state."),
                    ));
                }
                let outcome = Self::plain(DebuggerState::Break, report.headline());
                return Ok(Self { stop: Some(report), ..outcome });
            }
        };
        let output = output_tail(&workspace.debugger.announce(halt.mark), EXIT_OUTPUT_CHARS);
        let (message, exit_code) = match ending {
            Ending::Exited { code, signal: Some(signal) } => {
                (format!("The program was killed by {signal}."), code)
            }
            Ending::Exited { code: Some(code), .. } => {
                (format!("The program exited with code {code}."), Some(code))
            }
            Ending::Exited { code: None, .. } => ("The program ended.".into(), None),
            Ending::Terminated => ("The debug session was ended.".into(), None),
            Ending::Detached => ("Detached; the process goes on running.".into(), None),
            Ending::Failed(error) => return Err(error),
        };
        Ok(Self { state: "stopped", message, stop: None, exit_code, output: Some(output) })
    }
}
