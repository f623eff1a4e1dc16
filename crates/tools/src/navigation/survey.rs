//! One call's look at the code, and every reason that it finds to doubt the result.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::semantics::{Coverage, Unit};
use idegate_model::{
    Answer, Call, Cause, Code, Document, Error, Gaps, Position, Result, Workspace,
};
use parking_lot::Mutex;
use serde::Serialize;

use super::{excerpt, occurrences};

/// As many as any provider parses at once.
pub const FILES_AT_ONCE: usize = 4;
const MAX_NAMED_FILES: usize = 3;

pub struct Survey<'a> {
    pub workspace: &'a Workspace,
    pub call: &'a Call,
    doubts: Mutex<Doubts>,
}

#[derive(Default)]
struct Doubts {
    gaps: Gaps,
    failure: Option<Error>,
    guessed: BTreeSet<PathBuf>,
    broken: BTreeMap<PathBuf, String>,
    unresolved: BTreeSet<Unresolved>,
}

/// A place that names a symbol, and of which the compiler can't say what it means.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unresolved {
    pub file: PathBuf,
    pub line: u32,
    pub text: String,
    pub reason: String,
}

pub struct Findings {
    pub gaps: Gaps,
    /// The first failure, other than of time, that cost a part of the answer.
    pub failure: Option<Error>,
    pub unresolved: Vec<Unresolved>,
}

impl<'a> Survey<'a> {
    pub fn new(workspace: &'a Workspace, call: &'a Call) -> Self {
        Self { workspace, call, doubts: Mutex::default() }
    }

    pub fn take<T>(&self, answer: Answer<T>) -> T {
        answer.into_value(&mut self.doubts.lock().gaps)
    }

    pub fn gap(&self, cause: Cause, note: impl Into<String>) {
        self.doubts.lock().gaps.add(cause, note);
    }

    /// For a step that the answer can do without.
    pub fn tolerate<T>(&self, outcome: Result<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let mut doubts = self.doubts.lock();
        if error.code == Code::TimedOut {
            if !doubts.gaps.has(Cause::Deadline) {
                doubts.gaps.add_error(&error);
            }
        } else if doubts.failure.as_ref().is_none_or(|first| first.code != error.code) {
            doubts.gaps.add_error(&error);
            doubts.failure.get_or_insert(error);
        }
        None
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.workspace.roots.iter().any(|root| file.starts_with(root))
    }

    pub fn read(&self, file: &Path) -> Result<Arc<Document>> {
        self.workspace.documents.read(self.call, file)
    }

    pub async fn unit(&self, file: &Path) -> Result<Arc<dyn Unit>> {
        Ok(self.take(self.workspace.semantics.unit(self.call, file).await?))
    }

    /// Notes what may make names in this file mean something else to the real build.
    pub async fn rely_on(&self, unit: &dyn Unit) -> Result<()> {
        let file = &unit.document().path;
        let errors = unit.errors(self.call).await?;
        let mut doubts = self.doubts.lock();
        if unit.coverage() == Coverage::Guessed {
            doubts.guessed.insert(file.clone());
        }
        if let Some(error) = errors.into_iter().find(|error| error.is_far_reaching) {
            doubts.broken.insert(file.clone(), error.message);
        }
        Ok(())
    }

    pub async fn why_unresolved(&self, unit: &dyn Unit, position: Position) -> Result<String> {
        let line = position.line;
        if unit.inactive_lines(self.call).await?.iter().any(|lines| lines.contains(&line)) {
            return Ok("in an inactive #if branch".into());
        }
        if occurrences::is_in_macro_definition(unit.document(), line) {
            return Ok("in a macro's definition".into());
        }
        let errors = unit.errors(self.call).await?;
        let own = errors.iter().find(|error| error.line == line);
        Ok(match (own, errors.first()) {
            (Some(error), _) => format!("on a line that doesn't compile: {}", error.message),
            (None, Some(error)) => format!(
                "dependent on a template's arguments, or on the error in line {}: {}",
                error.line, error.message
            ),
            (None, None) => "dependent on a template's arguments, or not a symbol's name".into(),
        })
    }

    pub async fn add_unresolved(&self, unit: &dyn Unit, position: Position) -> Result<()> {
        let reason = self.why_unresolved(unit, position).await?;
        let (document, line) = (unit.document(), position.line);
        let text = excerpt::line_text(document, line);
        self.doubts.lock().unresolved.insert(Unresolved {
            file: document.path.clone(),
            line,
            text,
            reason,
        });
        Ok(())
    }

    pub fn finish(self) -> Findings {
        let Doubts { mut gaps, failure, guessed, broken, unresolved } = self.doubts.into_inner();
        let shown = |file: &PathBuf| {
            let own = self.workspace.roots.iter().find_map(|root| file.strip_prefix(root).ok());
            own.unwrap_or(file).display().to_string()
        };
        if !guessed.is_empty() {
            let files = some_of(guessed.iter().map(shown));
            gaps.add(
                Cause::OutsideBuild,
                format!("Not covered by the build, and read with guessed flags: {files}."),
            );
        }
        if !broken.is_empty() {
            let files =
                some_of(broken.iter().map(|(file, error)| format!("{} ({error})", shown(file))));
            gaps.add(Cause::Unresolved, format!("Headers are missing or broken in {files}."));
        }
        Findings { gaps, failure, unresolved: unresolved.into_iter().collect() }
    }
}

fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_NAMED_FILES);
    let named = items.take(MAX_NAMED_FILES).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
