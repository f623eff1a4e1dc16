//! The hook's words.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use idegate_model::Gaps;
use idegate_model::diagnostics::Diagnostic;
use idegate_system::text::shorten;

use super::faults::Fault;

/// It enters the agent's context after every edit that breaks something.
pub const MAX_HOOK_CHARS: usize = 2_000;
const MAX_NOTE_CHARS: usize = 450;
const MAX_MESSAGE_CHARS: usize = 240;
const MAX_SOURCE_CHARS: usize = 140;
/// Kept for the line that counts what was left out.
const OMISSION_CHARS: usize = 70;

pub struct Report {
    /// Paths are shown from here.
    folder: PathBuf,
    /// Each with its heading.
    lists: Vec<(String, Vec<Fault>)>,
    gaps: Gaps,
    ran_out: Option<Duration>,
}

impl Report {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), lists: Vec::new(), gaps: Gaps::default(), ran_out: None }
    }

    /// `origin` completes "2 new errors …".
    pub fn errors(&mut self, origin: &str, faults: Vec<Fault>) {
        let (unsure, new): (Vec<_>, Vec<_>) = faults.into_iter().partition(|one| one.may_predate);
        let mut add = |words: String, faults: Vec<Fault>| {
            let mut heading = format!("idegate: {words}");
            if faults.iter().any(|fault| fault.may_be_anothers) {
                heading += " (another agent's command ran meanwhile, and may be the cause)";
            }
            if faults.iter().any(|fault| fault.may_be_false) {
                heading += " (some may be false: build settings were guessed)";
            }
            if !faults.is_empty() {
                self.lists.push((heading + ":", each_file_first(faults)));
            }
        };
        add(format!("{} {origin}", counted(new.len(), "new error")), new);
        add(format!("{}, which may predate the edit", counted(unsure.len(), "error")), unsure);
    }

    pub fn notes(&mut self, gaps: Gaps) {
        self.gaps.merge(gaps);
    }

    pub fn ran_out(&mut self, budget: Duration) {
        self.ran_out = Some(budget);
    }

    pub fn text(&self) -> String {
        let note = self.gaps.note().map(|note| {
            format!("idegate: not fully checked. {}", shorten(&one_line(&note), MAX_NOTE_CHARS))
        });
        let ran_out = self.ran_out.map(|budget| {
            format!(
                "idegate: the check ran out of time ({} s) and goes on; what more it finds comes \
                with a later hook.",
                budget.as_secs()
            )
        });
        let last: Vec<String> = note.into_iter().chain(ran_out).collect();
        let mut room = MAX_HOOK_CHARS - last.iter().map(|line| length(line)).sum::<usize>();
        let mut lines = Vec::new();
        for (index, (heading, faults)) in self.lists.iter().enumerate() {
            let share = room / (self.lists.len() - index);
            let list = shorten(&self.list(heading, faults, share), share - 1);
            room -= length(&list);
            lines.push(list);
        }
        lines.extend(last);
        lines.join("\n")
    }

    fn list(&self, heading: &str, faults: &[Fault], room: usize) -> String {
        let mut text = heading.to_owned();
        for (index, fault) in faults.iter().enumerate() {
            let entry = self.entry(fault);
            if index > 0 && length(&text) + length(&entry) + OMISSION_CHARS > room {
                let rest = &faults[index..];
                let files: BTreeSet<_> =
                    rest.iter().map(|fault| &fault.sighting.diagnostic.file).collect();
                let (count, files) = (rest.len(), counted(files.len(), "file"));
                return format!("{text}\nand {count} more in {files}; get_diagnostics lists them.");
            }
            text = format!("{text}\n{entry}");
        }
        text
    }

    fn entry(&self, fault: &Fault) -> String {
        let Diagnostic { file, line, column, message, .. } = &fault.sighting.diagnostic;
        let file = file.strip_prefix(&self.folder).unwrap_or(file).display();
        let message = shorten(&one_line(message), MAX_MESSAGE_CHARS);
        let source = fault.sighting.text.as_ref().and_then(|text| text.line(*line));
        let source = source.filter(|source| !source.trim().is_empty());
        let source = source.map(|source| format!("\n    {}", around(source, *column as usize)));
        format!("{file}:{line}:{column}: {message}{}", source.unwrap_or_default())
    }
}

fn around(line: &str, column: usize) -> String {
    let line = line.trim_end();
    let latest_start = line.chars().count().saturating_sub(MAX_SOURCE_CHARS - 1);
    let start = column.saturating_sub(MAX_SOURCE_CHARS / 2).min(latest_start);
    let (cut, rest) = line.split_at(line.char_indices().nth(start).map_or(0, |(offset, _)| offset));
    let mark = if cut.trim().is_empty() { "" } else { "…" };
    shorten(&format!("{mark}{}", rest.trim_start()), MAX_SOURCE_CHARS)
}

/// One file's cascade of errors must not crowd out the other files.
fn each_file_first(faults: Vec<Fault>) -> Vec<Fault> {
    let mut counts: HashMap<PathBuf, usize> = HashMap::new();
    let rank = |fault: Fault| {
        let count = counts.entry(fault.sighting.diagnostic.file.clone()).or_default();
        *count += 1;
        (*count, fault)
    };
    let mut ranked: Vec<_> = faults.into_iter().map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, fault)| fault).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// With its line end.
fn length(text: &str) -> usize {
    text.chars().count() + 1
}
