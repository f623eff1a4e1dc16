//! clangd's diagnostics, placed and worded for an agent.
//!
//! A message has no line number in it, so that it stays the same when lines move.

use std::sync::Arc;

use idegate_model::builder::CompileCommand;
use idegate_model::diagnostics::{Diagnostic, Overlay, Severity};
use idegate_model::{Answer, Call, Cause, Document, Position};
use idegate_system::text::shorten;

use super::{Clangd, quirks, werror};
use crate::protocol::{self, Encoding, Note, Point};

const MAX_NOTES: usize = 2;
const MAX_PART_CHARS: usize = 240;
const MAX_QUOTE_CHARS: usize = 100;

/// Advice on includes, and complaints about flags that are meant for another compiler.
const NOISE: &[&str] = &[
    "unused-includes",
    "missing-includes",
    "drv_unknown_argument",
    "drv_unsupported_opt",
    "-Wunknown-warning-option",
    "-Wunused-command-line-argument",
    "-Wignored-optimization-argument",
];

pub struct Reading<'a> {
    pub clangd: &'a Clangd,
    pub call: &'a Call,
    pub overlay: &'a Overlay,
    pub document: Arc<Document>,
    pub encoding: Encoding,
    pub command: &'a CompileCommand,
}

impl Reading<'_> {
    pub fn of(&self, said: &[protocol::Diagnostic]) -> Answer<Vec<Diagnostic>> {
        let mut found = Answer::<Vec<Diagnostic>>::default();
        for own in said.iter().filter(|own| !quirks::is_own_doing(own)) {
            let code = own.code.as_str().unwrap_or_default();
            if NOISE.iter().any(|noise| code.starts_with(noise)) {
                continue;
            }
            // These are about the command, and may mean that nothing was parsed.
            if own.is_error() && (code.starts_with("drv_") || code.starts_with("fe_")) {
                let note = format!("clangd refused some of the build's flags: {}.", own.message);
                found.gaps.add(Cause::ProviderUnavailable, note);
            } else {
                found.value.push(self.diagnostic(own, code));
            }
        }
        if found.value.iter().any(|own| self.may_be_for_want_of_msvc(own)) {
            let note = "This project is for Windows, and the headers of MSVC and the Windows SDK \
                are not on this machine. Errors that come of their absence are not real.";
            found.gaps.add(Cause::ProviderUnavailable, note);
        }
        found
    }

    /// Where another compiler is made to pass for MSVC: a header that is missing, an error in a
    /// system header, or a name like Microsoft's `_stricmp` and `strcpy_s`.
    fn may_be_for_want_of_msvc(&self, found: &Diagnostic) -> bool {
        let signs = ["file not found", "In included file", " '_", "_s'"];
        found.severity == Severity::Error
            && signs.iter().any(|sign| found.message.contains(sign))
            && self.command.arguments.iter().any(|own| own.starts_with("-D_MSC_VER="))
    }

    fn diagnostic(&self, said: &protocol::Diagnostic, code: &str) -> Diagnostic {
        let mut notes = said.notes.as_deref().unwrap_or_default();
        let (mut document, mut point) = (Arc::clone(&self.document), said.range.start);
        let mut message = said.message.lines().next().unwrap_or_default();
        if let Some(inner) = message.strip_prefix("In included file: ")
            && let Some((origin, others)) = notes.split_first()
            && let Some(header) = self.text_at(origin)
            && self.clangd.setup.holds(&header.path)
        {
            (document, point) = (header, origin.location.range.start);
            (message, notes) = (inner, others);
        }
        let message = message.trim_end_matches(" (fix available)");
        let mut message = capitalized(message.trim_end_matches(" (fixes available)"));
        for note in notes.iter().take(MAX_NOTES) {
            let stop = if message.ends_with('?') { "" } else { "." };
            message = format!("{message}{stop} {}", self.worded(note));
        }
        let severity = match said.severity {
            None | Some(1) => Severity::Error,
            Some(2) if werror::is_error(self.command, code) => Severity::Error,
            Some(2) => Severity::Warning,
            Some(3) => Severity::Information,
            Some(_) => Severity::Hint,
        };
        let Position { line, column } = self.position(&document, point);
        let code = (!code.is_empty()).then(|| code.to_owned());
        Diagnostic { file: document.path.clone(), line, column, severity, code, message }
    }

    /// With the line that it points at, such as a candidate's signature.
    fn worded(&self, note: &Note) -> String {
        let message = capitalized(&note.message);
        let Some(document) = self.text_at(note) else { return message };
        let line = self.position(&document, note.location.range.start).line;
        let quote = shorten(document.line(line).unwrap_or_default().trim(), MAX_QUOTE_CHARS);
        let name = document.path.file_name().unwrap_or_default().display();
        format!("{message} ({name}: `{quote}`)")
    }

    fn text_at(&self, note: &Note) -> Option<Arc<Document>> {
        match protocol::file_of(&note.location.uri)? {
            file if file == self.document.path => Some(Arc::clone(&self.document)),
            file => self.clangd.text_of(self.call, &file, self.overlay).ok(),
        }
    }

    fn position(&self, document: &Document, point: Point) -> Position {
        let line_start = Position { line: point.line.saturating_add(1), column: 1 };
        self.encoding.position(document, point).unwrap_or(line_start)
    }
}

fn capitalized(text: &str) -> String {
    let mut text = shorten(text, MAX_PART_CHARS);
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
