//! Which files an agent changed, and what they held before.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use idegate_model::documents::Changes;
use idegate_model::{Answer, Call, Cause, Code, Gaps, Result};

use super::ledger::{Agent, Claim, Ledger, Look, Writer};
use crate::checking::{self, Before, Change};

const MAX_CHANGES: usize = 500;
const MAX_CLAIMS: usize = 5_000;
/// A tool that is refused fires no second hook, so the first counts for this long.
const TOOL_TIME: Duration = Duration::from_secs(30);
const COMMAND_TIME: Duration = Duration::from_secs(10 * 60);
/// What git does to put others' work into the tree.
const BRING_COMMITS: [&str; 6] = ["checkout", "cherry-pick", "merge", "pull", "rebase", "switch"];

#[derive(PartialEq)]
enum Author {
    Agent,
    Another,
    Either,
}

impl Agent<'_> {
    pub fn before_edit(self, call: &Call, files: &[PathBuf]) {
        for file in self.sources(call, files.to_vec()) {
            let text = self.present(call, &file);
            self.with(|record, _| {
                if record.announced.len() >= MAX_CHANGES {
                    record.announced.clear();
                }
                record.announced.insert(file, (Instant::now(), text));
            });
        }
    }

    pub async fn edited(self, call: &Call, files: &[PathBuf]) -> Vec<Change> {
        let mut changes = Vec::new();
        for file in self.sources(call, files.to_vec()) {
            let now = self.present(call, &file);
            changes.extend(self.with(|record, ledger| {
                let announced = record.announced.remove(&file);
                let noted = record.noted.replace(&file, now.clone());
                // One edit may fire the hook twice, even under two sessions' names.
                let is_repeat = ledger.claim_on(&file, &now).is_some_and(|claim| {
                    let is_later = announced.as_ref().is_none_or(|(at, _)| claim.at >= *at);
                    claim.by == Writer::EditTool && is_later && claim.at.elapsed() < TOOL_TIME
                });
                let before = announced.map(|(_, text)| text).or(noted);
                let before = before.unwrap_or_else(|| unnoted(record.look.as_ref(), &file));
                (!is_repeat && !is_same(&before, &now)).then(|| {
                    ledger.claim(&file, &now, Writer::EditTool);
                    Change { file, before }
                })
            }));
        }
        self.fall_back_on(call, checking::LAST_COMMIT, changes).await
    }

    /// Notes every source that the last commit can't stand in for.
    pub async fn catch_up(self, call: &Call) -> Result<()> {
        let (look, last) = (self.look(call).await?, self.with(|record, _| record.look.clone()));
        let files = match self.journal_since(last.as_ref()) {
            Some(files) => files,
            None if self.has_commit(call, &look).await => self.dirty_or_noted(call).await?,
            None => look.files.to_vec(),
        };
        for file in self.sources(call, files) {
            let is_full = self.with(|record, _| record.noted.is_full());
            let text = if is_full { Before::Unknown } else { self.present(call, &file) };
            self.with(|record, _| record.noted.replace(&file, text));
        }
        self.with(|record, _| record.look = Some(look));
        Ok(())
    }

    pub async fn before_shell(self, call: &Call, command: &str) -> Result<()> {
        let running =
            self.with(|record, _| record.command.replace((Instant::now(), command.into())));
        // Noting now would pass over what the agent's other command has written so far.
        if running.is_some_and(|(at, _)| at.elapsed() < TOOL_TIME) {
            return Ok(());
        }
        self.catch_up(call).await
    }

    /// A gap of `Cause::Unresolved` says that some of the changes may be another agent's.
    pub async fn changed_by(self, call: &Call, command: &str) -> Result<Answer<Vec<Change>>> {
        let look = self.look(call).await?;
        let last = self.with(|record, _| {
            record.command = None;
            record.look.replace(look)
        });
        let files = match self.journal_since(last.as_ref()) {
            Some(files) => self.sources(call, files),
            None => self.sources(call, self.dirty_or_noted(call).await?),
        };
        if files.is_empty() {
            return Ok(Answer::default());
        }
        let mut dirty = checking::changed_files(self.workspace, call).await?.value;
        dirty.sort();
        let runs_git = words(command).any(|word| matches!(word, "git" | "gh" | "jj"));
        let commits = runs_git
            && words(command).any(|word| word == "commit")
            && !words(command).any(|word| BRING_COMMITS.contains(&word));

        let (mut changes, mut gaps) = (Vec::new(), Gaps::default());
        for file in files {
            let noted = self.with(|record, _| record.noted.replace(&file, Before::Unknown));
            // What a checkout, pull or stash brings was committed by someone, not written now.
            let is_dirty = dirty.binary_search(&file).is_ok();
            // But taking back one of one's own edits may break the others.
            let is_named =
                file.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()));
            let is_taken_back = is_named && !dirty.is_empty();
            if !is_dirty && !commits && (runs_git && !is_taken_back || noted.is_none()) {
                if runs_git && noted.is_none() {
                    let note = "Files that git set to their committed content are not checked; \
                        pass them to get_diagnostics, or build.";
                    gaps.add(Cause::Limit, note);
                }
                continue;
            }
            if changes.len() == MAX_CHANGES {
                let note = format!("Only {MAX_CHANGES} of the changed files were checked.");
                gaps.add(Cause::Limit, note);
                continue;
            }
            let now = self.present(call, &file);
            let before = noted.unwrap_or_else(|| unnoted(last.as_ref(), &file));
            let author = self.with(|record, ledger| {
                record.noted.replace(&file, now.clone());
                if is_same(&before, &now) {
                    return Author::Another;
                }
                let author = ledger.author(&file, &now, command, last.as_ref());
                match author {
                    Author::Agent => {
                        record.announced.remove(&file);
                        ledger.claim(&file, &now, Writer::Command);
                    }
                    Author::Either => ledger.claim(&file, &now, Writer::SomeCommand),
                    Author::Another => {}
                }
                author
            });
            if author == Author::Either {
                gaps.add(Cause::Unresolved, "Another agent's command ran meanwhile.");
            }
            if author != Author::Another {
                changes.push(Change { file, before });
            }
        }
        let commit = if commits { "HEAD^" } else { checking::LAST_COMMIT };
        Ok(Answer { value: self.fall_back_on(call, commit, changes).await, gaps })
    }

    /// Takes the texts that nobody noted from `commit`, and drops the files that turn out unchanged.
    async fn fall_back_on(
        self,
        call: &Call,
        commit: &str,
        mut changes: Vec<Change>,
    ) -> Vec<Change> {
        let unknown = changes.iter().filter(|change| matches!(change.before, Before::Unknown));
        let unknown: Vec<PathBuf> = unknown.map(|change| change.file.clone()).collect();
        if unknown.is_empty() {
            return changes;
        }
        let committed = checking::committed_in(self.workspace, call, commit, &unknown).await;
        let mut committed: HashMap<_, _> =
            committed.into_iter().map(|change| (change.file, change.before)).collect();
        changes.retain_mut(|change| {
            let Some(before) = committed.remove(&change.file) else { return true };
            change.before = before;
            !is_same(&change.before, &self.present(call, &change.file))
        });
        changes
    }

    async fn look(self, call: &Call) -> Result<Look> {
        let at = Instant::now();
        let snapshot = self.workspace.documents.snapshot(call).await?.value;
        Ok(Look { at, revision: snapshot.revision, files: snapshot.files })
    }

    fn journal_since(self, look: Option<&Look>) -> Option<Vec<PathBuf>> {
        match self.workspace.documents.changes_since(look?.revision) {
            Changes::Files(files) => Some(files),
            Changes::Unknown => None,
        }
    }

    async fn has_commit(self, call: &Call, look: &Look) -> bool {
        let sample = &look.files[..look.files.len().min(1)];
        let committed = checking::committed(self.workspace, call, sample).await;
        committed.iter().any(|change| !matches!(change.before, Before::Unknown))
    }

    async fn dirty_or_noted(self, call: &Call) -> Result<Vec<PathBuf>> {
        let mut files = checking::changed_files(self.workspace, call).await?.value;
        self.with(|record, _| files.extend(record.noted.files().cloned()));
        Ok(files)
    }

    fn sources(self, call: &Call, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.retain(|file| {
            checking::is_source(self.workspace, file) && !call.settings.is_excluded(file)
        });
        files.sort();
        files.dedup();
        files
    }

    fn present(self, call: &Call, file: &Path) -> Before {
        match self.workspace.documents.read(call, file) {
            Ok(document) => Before::Text(document),
            Err(error) if error.code == Code::FileNotFound => Before::Absent,
            Err(_) => Before::Unknown,
        }
    }
}

impl Ledger {
    fn claim(&mut self, file: &Path, text: &Before, by: Writer) {
        if self.claims.len() >= MAX_CLAIMS {
            self.claims.clear();
        }
        let claim = Claim { hash: hash(text), at: Instant::now(), by };
        self.claims.insert(file.to_owned(), claim);
    }

    fn claim_on(&self, file: &Path, text: &Before) -> Option<&Claim> {
        self.claims.get(file).filter(|claim| claim.hash == hash(text))
    }

    /// Who changed `file` while `command` ran. The disk doesn't say, so this goes by what the other
    /// agents' hooks said.
    fn author(&self, file: &Path, now: &Before, command: &str, last: Option<&Look>) -> Author {
        let claim = self.claim_on(file, now);
        if let Some(claim) = claim.filter(|claim| last.is_none_or(|last| claim.at >= last.at)) {
            return if claim.by == Writer::SomeCommand { Author::Either } else { Author::Another };
        }
        let names_it = |command: &str| {
            file.file_name().is_some_and(|name| words(command).any(|word| name == word))
        };
        if names_it(command) {
            return Author::Agent;
        }
        let others = || self.agents.iter().map(|(_, record)| record);
        let mut edits = others().filter_map(|other| other.announced.get(file));
        let rivals: Vec<&str> = others()
            .filter_map(|other| other.command.as_ref())
            .filter(|(at, theirs)| at.elapsed() < COMMAND_TIME && theirs != command)
            .map(|(_, theirs)| theirs.as_str())
            .collect();
        if edits.any(|(at, _)| at.elapsed() < TOOL_TIME) || rivals.iter().copied().any(names_it) {
            return Author::Another;
        }
        if rivals.is_empty() { Author::Agent } else { Author::Either }
    }
}

/// A command's words and the parts of its paths.
fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "/\\'\"`;&|<>()=,".contains(c))
}

/// A file with no note was either not there at the last look, or is left to the last commit.
fn unnoted(look: Option<&Look>, file: &PathBuf) -> Before {
    match look {
        Some(look) if look.files.binary_search(file).is_err() => Before::Absent,
        _ => Before::Unknown,
    }
}

fn hash(text: &Before) -> Option<u64> {
    match text {
        Before::Text(document) => Some(document.hash),
        Before::Absent | Before::Unknown => None,
    }
}

fn is_same(one: &Before, other: &Before) -> bool {
    !matches!(one, Before::Unknown) && !matches!(other, Before::Unknown) && hash(one) == hash(other)
}
