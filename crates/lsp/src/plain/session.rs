//! Keeps a server's view of the files true, and pulls diagnostics from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::diagnostics::{Diagnostic, Overlay, Severity};
use idegate_model::documents::{Changes, Snapshot};
use idegate_model::{Answer, Call, Cause, Code, Document, Error, Gaps, Position, Result};
use idegate_system::text::Format;
use serde_json::Value;

use super::Plain;
use super::row::{self, Project};
use super::run::{Event, Run, Texts, events};
use super::surroundings::Surroundings;
use crate::connection::Failure;
use crate::dialect::Launch;
use crate::protocol::{self, Encoding};
use crate::source::DROPPED;

const ATTEMPTS: usize = 3;

pub struct Question<'a> {
    pub file: &'a Path,
    pub overlay: &'a Overlay,
    pub project: &'a Project,
    pub surroundings: &'a Surroundings,
}

/// A call may be dropped at any wait, so each check mends what the one before it left.
#[derive(Default)]
pub struct Session {
    /// The changes up to here are known to the server, or wait in `untold`.
    seen: Option<Snapshot>,
    untold: Vec<Event>,
    /// Counts the times that we lost track of the changes.
    restarts: u64,
    /// Files that aren't UTF-8. They stay open, since a server can't read them itself.
    recoded: Texts,
    /// What was found since the last change, by file, with a fingerprint of its text and launch.
    answers: HashMap<PathBuf, (u64, Vec<Diagnostic>)>,
    run: Run,
}

impl Session {
    pub async fn check(
        &mut self,
        plain: &Arc<Plain>,
        call: &Call,
        question: Question<'_>,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        let Question { file, project, surroundings, .. } = question;
        self.catch_up(plain, call, &surroundings.snapshot).await?;
        let mut gaps = Gaps::default();
        let overlaid = overlaid(plain, call, &question, &mut gaps)?;
        let document = match overlaid.get(file) {
            Some(document) => Arc::clone(document),
            None => plain.setup.documents.read(call, file)?,
        };
        if plain.row.needs_utf8 && document.format.encoding != Format::UTF_8.encoding {
            let note = format!("{} won't compile until it is saved as UTF-8.", file.display());
            gaps.add(Cause::OutsideBuild, note);
        }
        let fingerprint =
            row::fingerprint((project.launch.fingerprint, surroundings.fingerprint, self.restarts));
        let launch = Launch { fingerprint, ..project.launch.clone() };
        let version = (fingerprint, &launch.program.path, &launch.variables, document.hash);
        let version = overlaid.is_empty().then(|| row::fingerprint(version));
        if let Some((_, found)) = self.answers.get(file).filter(|(own, _)| Some(*own) == version) {
            return Ok(Answer { value: found.clone(), gaps });
        }
        let mut texts = self.recoded.clone();
        texts.extend(overlaid);
        texts.insert(file.to_owned(), Arc::clone(&document));
        let value = self.ask(plain, call, &launch, &texts, &document).await?;
        if let Some(version) = version {
            self.answers.insert(file.to_owned(), (version, value.clone()));
        }
        Ok(Answer { value, gaps })
    }

    async fn catch_up(&mut self, plain: &Arc<Plain>, call: &Call, now: &Snapshot) -> Result<()> {
        let changes = match &self.seen {
            Some(seen) if seen.revision >= now.revision => return Ok(()),
            Some(seen) => plain.setup.documents.changes_since(seen.revision),
            None => Changes::Unknown,
        };
        let is_lost = changes == Changes::Unknown;
        let mut recoded = if is_lost { Texts::new() } else { self.recoded.clone() };
        let (before, files) = (self.seen.clone().unwrap_or_default().files, Arc::clone(&now.files));
        let look = move |plain: &Plain, call: &Call| {
            let (changed, events) = match &changes {
                Changes::Files(changed) => (changed, events(&plain.setup.roots, &before, changed)),
                Changes::Unknown => (&*files, Vec::new()),
            };
            for file in changed.iter().filter(|file| plain.row.serves(file)) {
                recoded.remove(file);
                let document = plain.setup.documents.read(call, file).ok();
                let foreign = document.filter(|own| own.format.encoding != Format::UTF_8.encoding);
                recoded.extend(foreign.map(|document| (file.clone(), document)));
            }
            Ok((recoded, events))
        };
        let (recoded, events) = plain.reading(call, look).await?;
        self.restarts += u64::from(is_lost);
        self.recoded = recoded;
        self.untold.extend(events);
        self.answers.clear();
        self.seen = Some(now.clone());
        Ok(())
    }

    async fn ask(
        &mut self,
        plain: &Plain,
        call: &Call,
        launch: &Launch,
        texts: &Texts,
        document: &Document,
    ) -> Result<Vec<Diagnostic>> {
        let (name, file) = (plain.row.dialect.name, document.path.display());
        let awaited = format!("{name} to check {file}");
        let mut has_died = false;
        for _ in 0..ATTEMPTS {
            let server = plain.supervisor.server_of(call, Some(launch)).await?;
            self.run.update(plain.row, &server, std::mem::take(&mut self.untold), texts);
            match call.wait_for(&awaited, self.run.pull(plain.row, &server, document)).await? {
                Ok(Some(found)) => {
                    let convert = |own| convert(own, server.encoding, document);
                    return Ok(found.into_iter().map(convert).collect());
                }
                Ok(None) => {
                    let message = format!("{name} is set to skip {file}.");
                    return Err(Error::new(Code::Unsupported, message).hint(format!(
                        "Include it in {name}'s configuration to have it checked."
                    )));
                }
                Err(Failure::Closed(reason)) if has_died => {
                    return Err(plain.supervisor.unavailable(&format!("{reason} on {file}"), 1));
                }
                Err(Failure::Closed(_)) => has_died = true,
                Err(Failure::Refused { code, .. }) if DROPPED.contains(&code) => {}
                Err(Failure::Refused { message, .. }) => {
                    let message = format!("{name} could not check {file}: {message}.");
                    return Err(Error::new(Code::ServerUnavailable, message));
                }
            }
        }
        let message = format!("{name} kept dropping the check of {file}.");
        Err(Error::new(Code::ServerUnavailable, message).hint("Call again."))
    }
}

/// The texts of the overlay that this server reads, and that differ from the disk's.
fn overlaid(plain: &Plain, call: &Call, question: &Question, gaps: &mut Gaps) -> Result<Texts> {
    let name = plain.row.dialect.name;
    let mut texts = Texts::new();
    for (file, text) in question.overlay.iter().filter(|(file, _)| plain.row.serves(file)) {
        let document = match (text, plain.setup.documents.read(call, file).ok()) {
            (None, None) => continue,
            (Some(text), Some(saved)) if text.hash == saved.hash => continue,
            (Some(_), None) if !question.project.imports_unsaved_files => {
                let message = format!("{name} can't take the deleted {} as there.", file.display());
                return Err(Error::new(Code::Unsupported, message));
            }
            (Some(text), _) => Arc::clone(text),
            (None, Some(_)) => {
                if imports(plain, call, question, file) {
                    let note = format!("{name} took {} as empty, not as absent.", file.display());
                    gaps.add(Cause::ProviderUnavailable, note);
                }
                Arc::new(Document::new(file.clone(), plain.row.blank.into(), Format::UTF_8))
            }
        };
        texts.insert(file.clone(), document);
    }
    Ok(texts)
}

/// Whether the file in question names `other` in an import.
fn imports(plain: &Plain, call: &Call, question: &Question, other: &Path) -> bool {
    let overlaid = question.overlay.get(question.file).cloned().flatten();
    let document = overlaid.or_else(|| plain.setup.documents.read(call, question.file).ok());
    let stem = other.file_stem().unwrap_or_default();
    document.is_some_and(|own| {
        (plain.row.imports)(&own.path, &own.text).iter().any(|name| stem == name.as_str())
    })
}

fn convert(found: protocol::Diagnostic, encoding: Encoding, document: &Document) -> Diagnostic {
    let start = found.range.start;
    // An error at the end of a file may lie past it.
    let on_line = Position { line: (start.line + 1).min(document.line_count()), column: 1 };
    let Position { line, column } = encoding.position(document, start).unwrap_or(on_line);
    let severity = match found.severity {
        Some(2) => Severity::Warning,
        Some(3) => Severity::Information,
        Some(4) => Severity::Hint,
        _ => Severity::Error,
    };
    let code = match found.code {
        Value::Null => None,
        Value::String(code) => Some(code),
        number => Some(number.to_string()),
    };
    // ty goes on with pages of background.
    let message = found.message.split("\n\ninfo: ").next().unwrap_or_default().to_owned();
    Diagnostic { file: document.path.clone(), line, column, severity, code, message }
}
