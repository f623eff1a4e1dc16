//! What the host remembers of each agent, within bounds.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use idegate_model::documents::Revision;
use idegate_model::{Cause, Gaps, Workspace};

use super::faults::Fault;
use super::late::Late;
use super::pairing::pair;
use crate::checking::Before;

const MAX_AGENTS: usize = 32;
/// For the texts noted for one agent, and for all. Past them, the last commit stands in.
const MAX_AGENT_BYTES: usize = 12 << 20;
const MAX_BYTES: usize = 36 << 20;
const OVERHEAD_BYTES: usize = 256;
const MAX_TOLD: usize = 100;

#[derive(Default)]
pub struct Ledger {
    /// The one heard from last is last.
    pub agents: Vec<(String, Record)>,
    /// The latest change to each file that an agent has answered for.
    pub claims: HashMap<PathBuf, Claim>,
}

pub struct Claim {
    /// Of the text. `None` for a deletion.
    pub hash: Option<u64>,
    pub at: Instant,
    pub by: Writer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    EditTool,
    Command,
    /// One of several that overlapped.
    SomeCommand,
}

#[derive(Default)]
pub struct Record {
    pub look: Option<Look>,
    /// Files as the agent last knew them, where that may differ from the last commit.
    pub noted: Texts,
    /// Files that an edit tool is about to change, as they were then.
    pub announced: HashMap<PathBuf, (Instant, Before)>,
    /// The shell command that is under way.
    pub command: Option<(Instant, String)>,
    pub late: Option<Late>,
    /// Found late, and yet to be rechecked and delivered.
    pub undelivered: Vec<Fault>,
    /// Since the agent's turn began.
    pub told: Vec<(Instant, Fault)>,
    told_causes: Vec<(Cause, &'static str)>,
}

/// When the whole workspace was last noted for an agent.
#[derive(Clone)]
pub struct Look {
    pub at: Instant,
    pub revision: Revision,
    pub files: Arc<Vec<PathBuf>>,
}

#[derive(Default)]
pub struct Texts {
    by_file: HashMap<PathBuf, Before>,
    bytes: usize,
}

impl Texts {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_file.keys()
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= MAX_AGENT_BYTES
    }

    /// Gives the text that was noted until now. That one goes even if the new one finds no room.
    pub fn replace(&mut self, file: &Path, text: Before) -> Option<Before> {
        let weight = |text: &Before| match text {
            Before::Text(document) => document.text.len() + OVERHEAD_BYTES,
            Before::Absent | Before::Unknown => OVERHEAD_BYTES,
        };
        let old = self.by_file.remove(file);
        self.bytes -= old.as_ref().map_or(0, weight);
        if !self.is_full() && !matches!(text, Before::Unknown) {
            self.bytes += weight(&text);
            self.by_file.insert(file.to_owned(), text);
        }
        old
    }
}

#[derive(Clone, Copy)]
pub struct Agent<'a> {
    pub workspace: &'a Workspace,
    pub id: &'a str,
}

impl Agent<'_> {
    /// The ledger holds the other agents meanwhile.
    pub fn with<R>(self, work: impl FnOnce(&mut Record, &mut Ledger) -> R) -> R {
        self.workspace.memory.with(|ledger: &mut Ledger| {
            let known = ledger.agents.iter().position(|(id, _)| id == self.id);
            let mut record = known.map(|index| ledger.agents.remove(index).1).unwrap_or_default();
            let result = work(&mut record, ledger);
            ledger.agents.push((self.id.to_owned(), record));
            if ledger.agents.len() > MAX_AGENTS {
                ledger.agents.remove(0);
            }
            let mut bytes = 0;
            for (_, record) in ledger.agents.iter_mut().rev() {
                bytes += record.noted.bytes;
                if bytes > MAX_BYTES {
                    record.noted = Texts::default();
                }
            }
            result
        })
    }

    /// An error that may be old is not worth telling twice.
    pub fn drop_repeats(self, faults: &mut Vec<Fault>) {
        self.with(|record, _| {
            let told = record.told.iter().map(|(_, fault)| &fault.sighting);
            let mut partners = pair(faults.iter().map(|fault| &fault.sighting), told).into_iter();
            faults.retain(|fault| partners.next().flatten().is_none() || !fault.may_predate);
        });
    }

    /// Keeps these for the end of the turn.
    pub fn tell(self, faults: &[Fault]) {
        if faults.is_empty() {
            return;
        }
        self.with(|record, _| {
            let known = record.told.iter().map(|(_, fault)| &fault.sighting);
            let mut again = pair(known, faults.iter().map(|fault| &fault.sighting)).into_iter();
            record.told.retain(|_| again.next().flatten().is_none());
            let faults = faults.iter().take(MAX_TOLD);
            record.told.extend(faults.map(|fault| (Instant::now(), fault.clone())));
            record.told.drain(..record.told.len().saturating_sub(MAX_TOLD));
        });
    }

    /// Gives the errors that were surely this agent's, and forgets them, so none comes up twice.
    pub fn end_turn(self) -> Vec<Fault> {
        self.with(|record, _| {
            record.announced.clear();
            record.command = None;
            let told = record.told.drain(..).map(|(_, fault)| fault);
            told.filter(|fault| !fault.may_predate && !fault.may_be_anothers).collect()
        })
    }

    /// Leaves the gaps that this agent has yet to hear of for these families of languages.
    pub fn untold(self, families: &BTreeSet<&'static str>, mut gaps: Gaps) -> Gaps {
        const LASTING: [Cause; 7] = [
            Cause::Limit,
            Cause::Loading,
            Cause::ProviderUnavailable,
            Cause::ImportFailed,
            Cause::OutsideBuild,
            Cause::SyntaxOnly,
            Cause::Unresolved,
        ];
        self.with(|record, _| {
            for cause in LASTING {
                let known = record.told_causes.len();
                for family in families.iter().copied().chain([""]) {
                    if gaps.has(cause) && !record.told_causes.contains(&(cause, family)) {
                        record.told_causes.push((cause, family));
                    }
                }
                if record.told_causes.len() == known {
                    gaps.remove(cause);
                }
            }
        });
        gaps
    }
}
