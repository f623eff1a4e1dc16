//! One debug session and the breakpoints that outlive it.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DebuggerState {
    #[default]
    Design,
    Running,
    Break,
}

#[async_trait]
pub trait Debugger: Send + Sync {
    fn state(&self) -> DebuggerState;

    /// Marks a change whenever [`Debugger::state`] changes.
    fn watch_state(&self) -> tokio::sync::watch::Receiver<DebuggerState>;

    /// The program of the live session.
    fn target(&self) -> Option<String>;
}
