//! Reading a stopped program. Frame ids and variable references are fetched anew in each call,
//! since evaluating a function call may spoil them.

use std::collections::VecDeque;

use idegate_model::debugger::{Expansion, Frame, Scope, Thread, ThreadId, Variable};
use idegate_model::{Call, Code, Error, Result};
use serde_json::json;

use super::Session;
use crate::protocol::{self, Source, StackFrame};

impl Session {
    pub async fn threads(&self, call: &Call) -> Result<Vec<Thread>> {
        let threads: Vec<protocol::Thread> =
            self.list(call, "threads", json!({}), "threads").await?;
        Ok(threads.into_iter().map(|protocol::Thread { id, name }| Thread { id, name }).collect())
    }

    pub async fn stack(&self, call: &Call, thread: ThreadId, most: usize) -> Result<Vec<Frame>> {
        let frames = self.frames(call, thread, 0, most).await?;
        let modules = &self.listener.heard.lock().modules;
        let convert = |frame: StackFrame| Frame {
            function: frame.name.filter(|name| !name.trim_matches('?').is_empty()),
            return_type: frame.return_type,
            module: modules.get(&frame.module_id.to_string()).cloned(),
            // Without a line, gdb gives the library as the source.
            file: frame.source.filter(|_| frame.line > 0).and_then(Source::file),
            line: (frame.line > 0).then_some(frame.line),
        };
        Ok(frames.into_iter().take(most).map(convert).collect())
    }

    pub async fn locals(&self, call: &Call, scope: Scope, most: usize) -> Result<Vec<Variable>> {
        let frame = json!({"frameId": self.frame_id(call, scope).await?});
        let scopes: Vec<protocol::Scope> = self.list(call, "scopes", frame, "scopes").await?;
        let mut locals = Vec::new();
        for scope in scopes.iter().filter(|scope| scope.is_local()) {
            let room = most - locals.len();
            let variables = self.variables(call, scope.variables_reference, 0, room).await?;
            locals.extend(variables.into_iter().map(Variable::from));
        }
        Ok(locals)
    }

    pub async fn evaluate(
        &self,
        call: &Call,
        scope: Scope,
        expression: &str,
        expansion: Expansion,
    ) -> Result<Variable> {
        let (frame, context) = (self.frame_id(call, scope).await?, self.adapter.evaluation_context);
        let arguments = json!({"expression": expression, "frameId": frame, "context": context});
        let pending = self.cancellable("evaluate", arguments);
        let result = self.response(call, pending, Code::EvaluationFailed).await?;
        let result: protocol::Variable = self.decode(result)?;
        let reference = result.variables_reference;
        let mut root = Variable { name: expression.into(), ..result.into() };

        // Level by level, so that one deep member can't use up the room of its siblings.
        let mut room = expansion.most;
        let mut queue = VecDeque::from([(Vec::<usize>::new(), reference)]);
        while let Some((path, reference)) = queue.pop_front() {
            if reference <= 0 || path.len() >= expansion.depth {
                continue;
            }
            let parent = path.iter().fold(&mut root, |parent, &index| &mut parent.children[index]);
            if room == 0 {
                parent.has_more = true;
                continue;
            }
            let start = if path.is_empty() { expansion.start } else { 0 };
            let mut children = self.variables(call, reference, start, room + 1).await?;
            parent.has_more = children.len() > room;
            children.truncate(room);
            room -= children.len();
            for (index, child) in children.into_iter().enumerate() {
                queue.push_back(([&path[..], &[index]].concat(), child.variables_reference));
                parent.children.push(child.into());
            }
        }
        Ok(root)
    }

    pub(super) async fn frame_id(&self, call: &Call, scope: Scope) -> Result<i64> {
        let frames = self.frames(call, scope.thread, scope.frame, 1).await?;
        frames.first().map(|frame| frame.id).ok_or_else(|| {
            let message = format!("Thread {} has no frame {}.", scope.thread, scope.frame);
            Error::invalid_arguments(message).state("break").hint("get_call_stack numbers them.")
        })
    }

    async fn frames(
        &self,
        call: &Call,
        thread: ThreadId,
        start: usize,
        most: usize,
    ) -> Result<Vec<StackFrame>> {
        let arguments = json!({"threadId": thread, "startFrame": start, "levels": most});
        self.list(call, "stackTrace", arguments, "stackFrames").await
    }

    async fn variables(
        &self,
        call: &Call,
        reference: i64,
        start: usize,
        most: usize,
    ) -> Result<Vec<protocol::Variable>> {
        // To an adapter, a count of 0 means all.
        if most == 0 {
            return Ok(Vec::new());
        }
        let (arguments, skipped) = if self.adapter.pages_variables {
            (json!({"variablesReference": reference, "start": start, "count": most}), 0)
        } else {
            (json!({"variablesReference": reference}), start)
        };
        let variables = self.list(call, "variables", arguments, "variables").await?;
        Ok(variables.into_iter().skip(skipped).take(most).collect())
    }
}
