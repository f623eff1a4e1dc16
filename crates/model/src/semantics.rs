//! What only a compiler knows.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

#[async_trait]
pub trait Semantics: Send + Sync {
    /// The servers that have been started in this workspace.
    fn servers(&self) -> Vec<ServerStatus>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerStatus {
    pub name: String,
    pub state: ServerState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_bytes: Option<u64>,
    /// What it is busy with, or why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    Starting,
    Ready,
    /// It was idle, and comes back when needed.
    Stopped,
    Failed,
}
