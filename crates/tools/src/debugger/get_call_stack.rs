use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::debugger::{Frame, ThreadId};
use idegate_model::{Call, Cause, Gaps, Reply, Result, Workspace};
use idegate_system::text::shorten;
use serde::Deserialize;

use super::scope;
use super::wording::{module_name, plain_name};
use crate::tool::Tool;

const FUNCTION_CHARS: usize = 240;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GetCallStack {
    thread_id: Option<ThreadId>,
    all_threads: bool,
    max_frames: usize,
}

impl Tool for GetCallStack {
    const SPEC: ToolSpec = ToolSpec {
        name: "get_call_stack",
        description: "The stopped program's call stack (backtrace), for one thread or all.",
        parameters: &[
            scope::THREAD,
            Parameter::defaulted("allThreads", Kind::Boolean, "false", "Every thread."),
            Parameter::defaulted("maxFrames", Kind::POSITIVE, "50", "For each thread."),
        ],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let debugger = &workspace.debugger;
        let chosen = scope::thread(workspace, call, self.thread_id).await?;
        let mut threads = vec![(chosen, None)];
        if self.all_threads {
            let all = debugger.threads(call).await?.into_iter();
            threads = all.map(|thread| (thread.id, Some(thread.name))).collect();
            threads.sort_by_key(|(id, _)| (*id != chosen, *id));
        }
        let (mut lines, mut gaps) = (Vec::new(), Gaps::default());
        for (id, name) in threads {
            lines.extend(name.map(|name| format!("Thread {id} ({name}):")));
            let frames = match debugger.stack(call, id, self.max_frames + 1).await {
                Err(error) if id != chosen => {
                    gaps.add_error(&error);
                    continue;
                }
                frames => frames?,
            };
            if frames.len() > self.max_frames {
                let note = format!(
                    "Thread {id} has more than {} frames; raise maxFrames.",
                    self.max_frames
                );
                gaps.add(Cause::Limit, note);
            }
            lines.extend(frames.iter().take(self.max_frames).enumerate().map(frame_line));
        }
        Ok(Reply::text(lines.join("\n")).with_gaps(gaps))
    }
}

fn frame_line((number, frame): (usize, &Frame)) -> String {
    let function = frame.function.as_ref().map(|name| shorten(&plain_name(name), FUNCTION_CHARS));
    let name: Vec<String> = module_name(frame).into_iter().chain(function).collect();
    let mut line = format!("#{number} {}", name.join("!")).trim_end().to_owned();
    let kind = frame.return_type.as_ref().map(|kind| shorten(&plain_name(kind), FUNCTION_CHARS));
    line.extend(kind.map(|kind| format!(" → {kind}")));
    let place = frame.file.as_ref().zip(frame.line);
    line.extend(place.map(|(file, number)| format!(" at {}:{number}", file.display())));
    line
}
