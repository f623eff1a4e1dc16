//! The three steps, which differ only in their direction.

use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::debugger::Motion;
use idegate_model::{Call, Code, Reply, Result, Workspace};
use serde::Deserialize;

use super::changes::Trail;
use super::outcome::Outcome;
use crate::tool::Tool;

#[derive(Deserialize)]
pub struct StepInto {}

#[derive(Deserialize)]
pub struct StepOver {}

#[derive(Deserialize)]
pub struct StepOut {}

impl Tool for StepInto {
    const SPEC: ToolSpec =
        spec("step_into", "Debugger: step into the call on this line. Returns the new stop.");

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        step(workspace, call, Motion::StepInto).await
    }
}

impl Tool for StepOver {
    const SPEC: ToolSpec = spec(
        "step_over",
        "Debugger: run to the next line. Returns the new stop, and which locals changed.",
    );

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        step(workspace, call, Motion::StepOver).await
    }
}

impl Tool for StepOut {
    const SPEC: ToolSpec =
        spec("step_out", "Debugger: finish this function. Returns the new stop.");

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        step(workspace, call, Motion::StepOut).await
    }
}

const fn spec(name: &'static str, description: &'static str) -> ToolSpec {
    ToolSpec { name, description, parameters: &[], effect: Effect::Executes }
}

async fn step(workspace: &Workspace, call: &Call, motion: Motion) -> Result<Reply> {
    let (debugger, memory) = (&workspace.debugger, &workspace.memory);
    let status = debugger.status();
    status.stop()?;
    memory.with(|trail: &mut Trail| trail.begin_step(status.mark(), motion));
    let mark = debugger.resume(call, motion).await.inspect_err(|error| {
        if error.code == Code::DebuggerFailed {
            memory.with(|trail: &mut Trail| trail.stay(status.mark(), debugger.status().mark()));
        }
    })?;
    Reply::json(&Outcome::after(workspace, call, mark, true).await?)
}
