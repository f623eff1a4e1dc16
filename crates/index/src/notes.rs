//! How the index says what an answer may lack.

use std::path::{Path, PathBuf};

use idegate_model::documents::MAX_SOURCE_BYTES;
use idegate_model::{Cause, Code, Error, Gaps};

use crate::files::Files;
use crate::identifiers::Needle;
use crate::languages::Reason;
use crate::table::Doubt;

const MAX_PLACES: usize = 5;

pub fn skipped_files(mut failures: Vec<(PathBuf, Error)>) -> Gaps {
    failures.sort_by(|one, other| one.0.cmp(&other.0));
    let (large, unreadable): (Vec<_>, Vec<_>) =
        failures.iter().partition(|(_, error)| error.code == Code::LimitExceeded);
    let mut gaps = Gaps::default();
    if let Some(files) = listed(large.iter().map(|(file, _)| file.display().to_string())) {
        let limit = MAX_SOURCE_BYTES >> 20;
        let remedy = "Search there as text, or add to `excludes` in idegate.toml.";
        gaps.add(Cause::Limit, format!("Not indexed, being over {limit} MiB: {files}. {remedy}"));
    }
    if let Some(reasons) =
        listed(unreadable.iter().map(|(_, error)| error.message.trim_end_matches('.').into()))
    {
        gaps.add(Cause::ProviderUnavailable, format!("{reasons}."));
    }
    gaps
}

/// The places that name `name` and may declare it unseen. Macros are mostly given names that are
/// declared elsewhere, so they are suspected only if it `is_missing`.
pub fn doubts_about(files: &Files, name: &str, is_missing: bool) -> Gaps {
    let needle = Needle::for_name(name);
    let tables = files
        .parsed()
        .filter(|(_, table)| !table.doubts.is_empty() && table.identifiers.contains(&needle));
    let doubts =
        tables.flat_map(|(file, table)| table.doubts.iter().map(move |doubt| (file, doubt)));
    let counts =
        |doubt: &Doubt| (is_missing || doubt.reason != Reason::Macro) && doubt.concerns(&needle);
    doubts_in(&doubts.filter(|(_, doubt)| counts(doubt)).collect::<Vec<_>>())
}

pub fn doubts_in(doubts: &[(&Path, &Doubt)]) -> Gaps {
    let mut gaps = Gaps::default();
    for (reason, before, after) in [
        (
            Reason::UnbalancedBraces,
            "Braces don't balance in",
            "so declarations there may be missing or in the wrong scope",
        ),
        (Reason::Unparsed, "Could not parse", "so a declaration there may be missing"),
        (Reason::Macro, "A macro may declare it at", "which syntax alone can't show"),
    ] {
        let places =
            doubts.iter().filter(|(_, doubt)| doubt.reason == reason).map(|(file, doubt)| {
                match doubt.line {
                    1 if reason == Reason::UnbalancedBraces => file.display().to_string(),
                    line => format!("{}:{line}", file.display()),
                }
            });
        if let Some(places) = listed(places) {
            let cause = if reason == Reason::Macro { Cause::MacroMade } else { Cause::SyntaxOnly };
            gaps.add(cause, format!("{before} {places}, {after}."));
        }
    }
    gaps
}

pub fn macros_in_outline(lines: impl Iterator<Item = u32>) -> Gaps {
    let note = |lines| format!("What the macros at line {lines} declare is not shown.");
    listed(lines.map(|line| line.to_string()))
        .map_or_else(Gaps::default, |lines| Gaps::one(Cause::MacroMade, note(lines)))
}

pub fn unbalanced_types<'a>(files: impl Iterator<Item = &'a Path>) -> Gaps {
    let note = |files| format!("Brackets don't balance in {files}, so types there may be missing.");
    listed(files.map(|file| file.display().to_string()))
        .map_or_else(Gaps::default, |files| Gaps::one(Cause::SyntaxOnly, note(files)))
}

fn listed(all: impl Iterator<Item = String>) -> Option<String> {
    idegate_system::text::some_of(all, MAX_PLACES)
}
