//! Keeps a server's view of the files true, and pulls diagnostics from it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use idegate_model::diagnostics::{Diagnostic, Overlay, Severity};
use idegate_model::documents::{Changes, Snapshot};
use idegate_model::{Answer, Call, Cause, Code, Document, Error, Gaps, Position, Result};
use idegate_system::paths;
use idegate_system::text::Format;
use serde_json::{Value, json};

use super::Plain;
use super::row::{self, Project, Row};
use super::surroundings::Surroundings;
use crate::connection::Failure;
use crate::dialect::Launch;
use crate::protocol::{self, Encoding};
use crate::server::Server;
use crate::source::DROPPED;

const ATTEMPTS: usize = 3;
const CREATED: u8 = 1;
const CHANGED: u8 = 2;
const DELETED: u8 = 3;

type Texts = BTreeMap<PathBuf, Arc<Document>>;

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
    untold: Vec<(PathBuf, u8)>,
    /// Counts the times that we lost track of the changes.
    restarts: u64,
    /// Files that aren't UTF-8. They stay open, since a server can't read them itself.
    recoded: Texts,
    /// What was found since the last change, by file, with a fingerprint of its text and launch.
    answers: HashMap<PathBuf, (u64, Vec<Diagnostic>)>,
    run: Run,
}

/// What one run of the server has been told.
#[derive(Default)]
struct Run {
    server: Weak<Server>,
    open: Texts,
    version: i32,
    /// Files that it was seen not to skip.
    heeded: HashSet<PathBuf>,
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
            if !self.run.server.ptr_eq(&Arc::downgrade(&server)) {
                self.run = Run { server: Arc::downgrade(&server), ..Run::default() };
            }
            tell(&server, std::mem::take(&mut self.untold));
            self.run.open_only(plain.row, &server, texts);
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

impl Run {
    /// Closes last, since a server may unload a project that has no open file.
    fn open_only(&mut self, row: &Row, server: &Server, texts: &Texts) {
        texts.values().for_each(|document| self.open(row, server, document));
        let mut closed = Vec::new();
        for (file, _) in self.open.extract_if(.., |file, _| !texts.contains_key(file)) {
            let params = json!({"textDocument": {"uri": paths::to_uri(&file)}});
            server.connection.notify("textDocument/didClose", params);
            let kind = if file.exists() { CHANGED } else { DELETED };
            closed.push((file, kind));
        }
        // Servers pass over what happens to a file on the disk while it is open.
        tell(server, closed);
    }

    fn open(&mut self, row: &Row, server: &Server, document: &Arc<Document>) {
        let old = self.open.insert(document.path.clone(), Arc::clone(document));
        if old.as_ref().is_some_and(|old| old.hash == document.hash) {
            return;
        }
        self.version += 1;
        let mut item = json!({"uri": paths::to_uri(&document.path), "version": self.version});
        if old.is_some() {
            let params = json!({"textDocument": item, "contentChanges": [{"text": document.text}]});
            server.connection.notify("textDocument/didChange", params);
        } else {
            item["languageId"] = row.language_id(&document.path).into();
            item["text"] = document.text.as_str().into();
            server.connection.notify("textDocument/didOpen", json!({"textDocument": item}));
        }
    }

    /// `None` if the server skips this file.
    async fn pull(
        &mut self,
        row: &Row,
        server: &Server,
        document: &Document,
    ) -> Result<Option<Vec<protocol::Diagnostic>>, Failure> {
        let file = &document.path;
        let found = pull(server, file).await?;
        if let Some(error) = row.sure_error
            && found.is_empty()
            && !self.heeded.contains(file)
        {
            let broken = Document::new(file.clone(), document.text.clone() + error, Format::UTF_8);
            self.open(row, server, &Arc::new(broken));
            if pull(server, file).await?.is_empty() {
                return Ok(None);
            }
            self.heeded.insert(file.clone());
        }
        Ok(Some(found))
    }
}

async fn pull(server: &Server, file: &Path) -> Result<Vec<protocol::Diagnostic>, Failure> {
    let params = json!({"textDocument": {"uri": paths::to_uri(file)}});
    let reply = server.connection.request("textDocument/diagnostic", params).await?;
    serde_json::from_value(reply["items"].clone()).map_err(|error| Failure::Refused {
        code: 0,
        message: format!("its reply has no list of diagnostics ({error})"),
    })
}

fn tell(server: &Server, events: Vec<(PathBuf, u8)>) {
    if !events.is_empty() {
        let event =
            |(file, kind): &(PathBuf, u8)| json!({"uri": paths::to_uri(file), "type": kind});
        let changes: Vec<Value> = events.iter().map(event).collect();
        server.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }
}

/// Folders too: ty finds no module in a new folder that it wasn't told of.
fn events(roots: &[PathBuf], before: &[PathBuf], changed: &[PathBuf]) -> Vec<(PathBuf, u8)> {
    let was_there = |path: &Path| {
        let next = before.get(before.partition_point(|file| file.as_path() < path));
        next.is_some_and(|file| file.starts_with(path))
    };
    let is_below_a_root = |path: &&Path| roots.iter().all(|root| root != path);
    let paths: BTreeSet<&Path> =
        changed.iter().flat_map(|file| file.ancestors().take_while(is_below_a_root)).collect();
    let kind = |path: &Path| match (path.exists(), was_there(path)) {
        (false, _) => Some(DELETED),
        (true, false) => Some(CREATED),
        (true, true) => path.is_file().then_some(CHANGED),
    };
    paths.into_iter().filter_map(|path| Some((path.to_owned(), kind(path)?))).collect()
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
