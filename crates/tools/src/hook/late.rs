//! Checks that outlast their hook, and their delivery to the agent that made the edit.

use std::time::{Duration, Instant};

use idegate_model::{Call, Gaps};
use tokio::sync::watch;

use super::faults::{self, Fault, Outcome};
use super::ledger::{Agent, Ledger, Record};
use super::pairing::pair;
use crate::checking::Change;

const BACKGROUND_TIME: Duration = Duration::from_secs(5 * 60);
const MAX_CHANGES: usize = 1_000;

/// An agent has one, for all of its edits that are not fully checked. Dropping it ends the check.
pub struct Late {
    changes: Vec<Change>,
    /// When the first of those edits was reported to us.
    since: Instant,
    call: Call,
    outcome: watch::Receiver<Option<Outcome>>,
    /// Only one hook waits for it: a long import must not slow down every command.
    was_awaited: bool,
}

impl Drop for Late {
    fn drop(&mut self) {
        self.call.cancel();
    }
}

pub fn background(call: &Call) -> Call {
    call.detached().limited_to(BACKGROUND_TIME)
}

impl Agent<'_> {
    pub fn go_on_checking(self, call: &Call, mut changes: Vec<Change>, mut since: Instant) {
        self.with(|record, _| {
            if let Some(mut earlier) = record.late.take() {
                changes.retain(|change| earlier.changes.iter().all(|old| old.file != change.file));
                changes.append(&mut earlier.changes);
                changes.truncate(MAX_CHANGES);
                since = earlier.since;
            }
            let (call, (sender, outcome)) = (background(call), watch::channel(None));
            tokio::spawn({
                let (workspace, call, changes) = (self.workspace.clone(), call.clone(), changes.clone());
                async move { sender.send_replace(Some(faults::find(&workspace, &call, &changes).await)) }
            });
            record.late = Some(Late { changes, since, call, outcome, was_awaited: false });
        });
    }

    /// The errors that were found late and are still there, and what that check fell short of.
    pub async fn late_result(self, call: &Call, is_last_chance: bool) -> (Vec<Fault>, Gaps) {
        let awaited = self.with(|record, _| {
            let late = record.late.as_mut()?;
            let was_awaited = std::mem::replace(&mut late.was_awaited, true);
            (is_last_chance || !was_awaited).then(|| late.outcome.clone())
        });
        if let Some(mut outcome) = awaited {
            // The rest of the time is for the recheck.
            let waiting = call.limited_to(call.remaining() * 3 / 4);
            let _ = waiting.wait_for("", outcome.changed()).await;
        }
        let (outcome, found) = self.with(|record, ledger| {
            let mut outcome = collect(record, ledger).unwrap_or_default();
            let mut found = std::mem::take(&mut record.undelivered);
            found.append(&mut outcome.faults);
            (outcome, found)
        });
        let (present, mut unchecked) = faults::recheck(self.workspace, call, found).await;
        self.with(|record, _| record.undelivered.append(&mut unchecked));
        match is_last_chance {
            true => (present, Gaps::default()),
            false => (present, self.untold(&outcome.families, outcome.gaps)),
        }
    }
}

/// A finished check's outcome, less the errors that some agent has been told of meanwhile.
fn collect(record: &mut Record, others: &Ledger) -> Option<Outcome> {
    let mut outcome = record.late.as_ref()?.outcome.borrow().clone()?;
    let since = record.late.take()?.since;
    let told = others.agents.iter().flat_map(|(_, other)| &other.told).chain(&record.told);
    let told = told.filter(|(at, _)| *at >= since).map(|(_, fault)| &fault.sighting);
    let mut partners = pair(outcome.faults.iter().map(|fault| &fault.sighting), told).into_iter();
    outcome.faults.retain(|_| partners.next().flatten().is_none());
    Some(outcome)
}
