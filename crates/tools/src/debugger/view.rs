//! What is read of a stop: its stack, and the locals of the frame that matters.

use idegate_model::debugger::{Frame, Mark, Scope, Stop, StopReason, Variable};
use idegate_model::{Call, Result, Workspace};

use super::changes::{Sighting, Trail};
use super::wording::is_users_file;

/// Searched for the user's own code.
pub const FRAMES: usize = 100;
const MOST_LOCALS: usize = 100;

pub struct View {
    pub frames: Result<Vec<Frame>>,
    pub shown: usize,
    pub locals: Result<Vec<Variable>>,
    pub changed: Option<String>,
}

impl View {
    pub async fn of(workspace: &Workspace, call: &Call, mark: Mark, stop: &Stop) -> Self {
        let debugger = &workspace.debugger;
        let frames = debugger.stack(call, stop.thread, FRAMES).await;
        let shown = frames.as_ref().map_or(0, |frames| shown_frame(workspace, frames, stop.reason));
        let locals =
            debugger.locals(call, Scope { thread: stop.thread, frame: shown }, MOST_LOCALS).await;
        let changed = match (&frames, &locals) {
            (Ok(frames), Ok(locals)) if !frames.is_empty() && debugger.status().mark() == mark => {
                let sighting = Sighting {
                    thread: stop.thread,
                    frames: frames[shown..].to_vec(),
                    is_stack_cut: frames.len() == FRAMES,
                    locals: locals.clone(),
                    are_locals_cut: locals.len() == MOST_LOCALS,
                    is_returning: is_returning(workspace, call, &frames[shown]),
                };
                workspace.memory.with(|trail: &mut Trail| trail.visit(mark, sighting))
            }
            _ => None,
        };
        Self { frames, shown, locals, changed }
    }
}

/// Keeps what an expression did from being put down to the next step.
pub async fn after_evaluating(workspace: &Workspace, call: &Call, expression: &str) {
    let rest = ["==", "!="].iter().fold(expression.to_owned(), |text, test| text.replace(test, ""));
    if !["=", "(", "++", "--", "del "].iter().any(|effect| rest.contains(effect)) {
        return;
    }
    workspace.memory.with(Trail::forget);
    let status = workspace.debugger.status();
    if let Ok(stop) = status.stop().cloned()
        && !call.is_over()
    {
        View::of(workspace, call, status.mark(), &stop).await;
    }
}

/// One step can lead from the end of a call into the next call from the same place.
fn is_returning(workspace: &Workspace, call: &Call, frame: &Frame) -> bool {
    let file = frame.file.as_ref().filter(|file| file.is_absolute());
    let document = file.and_then(|file| workspace.documents.read(call, file).ok());
    let line = document.as_ref().zip(frame.line).and_then(|(text, line)| text.line(line));
    line.is_some_and(|line| {
        let mut words = line.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_');
        line.starts_with('}') || words.next() == Some("return")
    })
}

pub fn is_users(workspace: &Workspace, frame: &Frame) -> bool {
    frame.file.as_ref().is_some_and(|file| is_users_file(workspace, file))
}

/// Where the user asked to be, if there is source to show. Else their own innermost frame.
fn shown_frame(workspace: &Workspace, frames: &[Frame], reason: StopReason) -> usize {
    let has_source = |frame: &Frame| {
        frame.file.as_ref().is_some_and(|file| file.is_absolute() && file.is_file())
    };
    let was_asked_for = matches!(reason, StopReason::Breakpoint | StopReason::Step);
    if was_asked_for && frames.first().is_some_and(has_source) {
        return 0;
    }
    let own = frames.iter().position(|frame| is_users(workspace, frame));
    own.or_else(|| frames.iter().position(has_source)).unwrap_or(0)
}
