//! Checks changed files, and then the files that they may have broken, while there is time.

mod edits;
mod git;
mod headers;
mod order;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::{StreamExt, stream};
use idegate_model::diagnostics::{Diagnostic, Overlay};
use idegate_model::{
    Answer, Call, Cause, Code, Document, Error, Gaps, Language, Result, Workspace,
};

pub use self::git::{LAST_COMMIT, changed_files, changed_since_opening, committed, committed_in};
use crate::unread;

const FILES_AT_ONCE: usize = 3;
const FILES_NAMED: usize = 5;

#[derive(Clone)]
pub enum Before {
    Unknown,
    Absent,
    Text(Arc<Document>),
}

#[derive(Clone)]
pub struct Change {
    /// It may be gone by now.
    pub file: PathBuf,
    pub before: Before,
}

pub struct Checked {
    pub file: PathBuf,
    /// Of every severity. Some may lie in the file's headers.
    pub diagnostics: Vec<Diagnostic>,
    /// No server saw it.
    pub by_syntax: bool,
}

#[derive(Default)]
pub struct Findings {
    pub checked: Vec<Checked>,
    /// Time ran out before these.
    pub unreached: Vec<PathBuf>,
    /// No server could check these. One that the index can parse is in `checked` too.
    pub failed: Vec<(PathBuf, Error)>,
}

impl Findings {
    /// Each once, although a header's are found from every includer.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let all = self.checked.iter().flat_map(|checked| &checked.diagnostics);
        all.filter(|own| seen.insert(*own)).cloned().collect()
    }
}

/// By its name alone. Docs and data are not.
pub fn is_source(workspace: &Workspace, file: &Path) -> bool {
    workspace.diagnostics.covers(file) || has_source_name(file)
}

pub fn has_source_name(file: &Path) -> bool {
    Language::of(file).is_some() || unread::is_source(file)
}

/// Leaves out the dependants of an edit that can't have broken any. Returns at the call's deadline
/// with what it has. The providers remember their answers, so the next call gets further.
pub async fn check(
    workspace: &Workspace,
    call: &Call,
    changes: &[Change],
) -> Result<Answer<Findings>> {
    let mut round = Round::new(workspace, call);
    round.run(changes, false).await?;
    Ok(round.finish())
}

/// For files that may have broken others even before these changes, or been broken by their headers.
pub async fn check_named(
    workspace: &Workspace,
    call: &Call,
    changes: &[Change],
) -> Result<Answer<Findings>> {
    let mut round = Round::new(workspace, call);
    let search = headers::other_changes(workspace, call, changes);
    let (ran, others) = tokio::join!(round.run(changes, true), search);
    ran?;
    match headers::unchecked(&round, changes, others).await {
        Ok(headers) => {
            let headers = headers.into_value(&mut round.gaps);
            round.check_all(headers).await;
        }
        Err(error) if error.code == Code::TimedOut => {
            let note = "Time ran out before the changed headers were found; call again.";
            round.gaps.add(Cause::Deadline, note);
        }
        Err(error) => return Err(error),
    }
    Ok(round.finish())
}

struct Round<'a> {
    workspace: &'a Workspace,
    call: &'a Call,
    findings: Findings,
    gaps: Gaps,
    outside_build: usize,
}

impl<'a> Round<'a> {
    fn new(workspace: &'a Workspace, call: &'a Call) -> Self {
        let (findings, gaps) = Default::default();
        Self { workspace, call, findings, gaps, outside_build: 0 }
    }

    async fn run(&mut self, changes: &[Change], wants_all: bool) -> Result<()> {
        let Self { workspace, call, .. } = *self;
        let mut seen = HashSet::new();
        let mut changes = changes.to_vec();
        changes.retain(|own| is_source(workspace, &own.file) && seen.insert(own.file.clone()));
        let present = changes.iter().map(|own| own.file.clone()).filter(|file| file.is_file());
        let present = present.collect();
        // Found meanwhile, so that they can be counted even if the changed files take all the time.
        let search = order::dependants(workspace, call, &changes, wants_all);
        let ((), dependants) = tokio::join!(self.check_all(present), search);
        match dependants {
            Ok(dependants) => {
                let mut files = dependants.into_value(&mut self.gaps);
                files.retain(|file| seen.insert(file.clone()));
                self.check_all(files).await;
            }
            Err(error) if error.code == Code::TimedOut => {
                let note = "Time ran out before the dependent files were found; call again.";
                self.gaps.add(Cause::Deadline, note);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn check_all(&mut self, files: Vec<PathBuf>) {
        let Self { workspace, call, .. } = *self;
        let total = files.len();
        let check = |(index, file): (usize, PathBuf)| async move {
            if call.is_over() {
                return (file, None);
            }
            call.report(format!("Checking {} ({} of {total})", file.display(), index + 1));
            let outcome = workspace.diagnostics.check(call, &file, &Overlay::new()).await;
            (file, Some(outcome))
        };
        let mut outcomes =
            stream::iter(files.into_iter().enumerate()).map(check).buffered(FILES_AT_ONCE);
        while let Some((file, outcome)) = outcomes.next().await {
            match outcome {
                Some(Ok(answer)) => self.record(file, answer),
                Some(Err(error)) if error.code == Code::FileNotFound && !file.exists() => {}
                Some(Err(error)) if !matches!(error.code, Code::TimedOut | Code::Cancelled) => {
                    self.fall_back(file, error).await;
                }
                _ => self.findings.unreached.push(file),
            }
        }
    }

    fn record(&mut self, file: PathBuf, Answer { value, mut gaps }: Answer<Vec<Diagnostic>>) {
        self.outside_build += usize::from(gaps.has(Cause::OutsideBuild));
        if self.outside_build > FILES_NAMED {
            gaps.remove(Cause::OutsideBuild);
        }
        self.gaps.merge(gaps);
        self.findings.checked.push(Checked { file, diagnostics: value, by_syntax: false });
    }

    async fn fall_back(&mut self, file: PathBuf, error: Error) {
        if Language::of(&file).is_some()
            && let Ok(document) = self.workspace.documents.read(self.call, &file)
            && let Ok(diagnostics) = self.workspace.symbols.syntax_errors(self.call, document).await
        {
            let file = file.clone();
            self.findings.checked.push(Checked { file, diagnostics, by_syntax: true });
        }
        self.findings.failed.push((file, error));
    }

    /// What was left out comes first, since a long note is cut.
    fn finish(self) -> Answer<Findings> {
        let Findings { checked, unreached, failed } = &self.findings;
        let mut gaps = Gaps::default();
        if !unreached.is_empty() {
            let (count, names) = (unreached.len(), self.names(unreached.iter().collect()));
            let note =
                format!("Time ran out with {count} not checked: {names}. Call again to go on.");
            gaps.add(Cause::Deadline, note);
        }
        let parsed: Vec<_> =
            checked.iter().filter(|own| own.by_syntax).map(|own| &own.file).collect();
        let unread: Vec<_> =
            failed.iter().map(|own| &own.0).filter(|file| !parsed.contains(file)).collect();
        if !parsed.is_empty() {
            let note = format!("Checked for plain faults of syntax only: {}.", self.names(parsed));
            gaps.add(Cause::SyntaxOnly, note);
        }
        if !unread.is_empty() {
            gaps.add(Cause::ProviderUnavailable, format!("Not checked: {}.", self.names(unread)));
        }
        let mut causes = HashSet::new();
        for (file, error) in failed {
            if !self.workspace.diagnostics.covers(file) {
                let kind = file.extension().unwrap_or_default().display();
                gaps.add(Cause::ProviderUnavailable, format!("No server checks .{kind} files."));
            } else if causes.len() < FILES_NAMED && causes.insert(&error.message) {
                gaps.add_error(error);
            }
        }
        gaps.merge(self.gaps);
        if let Some(more @ 1..) = self.outside_build.checked_sub(FILES_NAMED) {
            gaps.add(Cause::OutsideBuild, format!("Outside the build, too: {more} more."));
        }
        Answer { value: self.findings, gaps }
    }

    fn names(&self, files: Vec<&PathBuf>) -> String {
        let name = |file: &&PathBuf| self.workspace.short_path(file);
        idegate_system::text::some_of(files.iter().map(name), FILES_NAMED).unwrap_or_default()
    }
}
