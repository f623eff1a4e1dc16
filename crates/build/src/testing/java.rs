//! What Maven's and Gradle's tests share: names, and the user's line in a stack trace.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::Run;
use super::filter::longest_stretch;
use crate::output::pattern;

/// What stands for the method when a class fails as a whole.
const WHOLE_CLASS: [&str; 4] = ["", "initializationError", "classMethod", "executionError"];

static FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s+at (?:\S*/)?([^\s(/]+)\.[^.(]+\(([^():]+):([0-9]+)\)"));

pub enum Outcome<'a> {
    Passed,
    Skipped,
    /// With the stack trace.
    Failed(&'a str),
}

/// Text that the class and method of every wanted test contain, and that is special to no tool.
pub fn selection(run: &Run) -> &str {
    let before_parameters = run.filter.text().split(['(', '[', '{']).next().unwrap_or_default();
    longest_stretch(before_parameters, |own| own.is_alphanumeric() || "_.$".contains(own))
}

/// `folder` is the module's.
pub fn record(run: &Run, folder: &Path, class: &str, method: &str, outcome: Outcome<'_>) {
    let method = method.strip_suffix("()").unwrap_or(method);
    let is_whole = WHOLE_CLASS.contains(&method) || method == class;
    let name = if is_whole { class.to_owned() } else { format!("{class}.{method}") };
    let is_wanted = run.filter.matches(&name);
    match outcome {
        Outcome::Passed => run.results.pass(is_wanted.into()),
        Outcome::Skipped => run.results.skip(is_wanted.into()),
        Outcome::Failed(trace) if is_wanted || is_whole => {
            let place = FRAME.captures_iter(trace).find_map(|frame| {
                let mut path: PathBuf = frame[1].split('.').collect();
                path.set_file_name(&frame[2]);
                let files = run.sources.ending_with(&path);
                let file = files.min_by_key(|file| !file.starts_with(folder))?;
                Some((file.clone(), frame[3].parse().ok()?))
            });
            let is_said = |line: &&str| !line.starts_with("\tat ") && !line.starts_with("\t... ");
            run.results.fail(
                &name,
                place,
                &trace.lines().filter(is_said).collect::<Vec<_>>().join("\n"),
            );
        }
        Outcome::Failed(_) => {}
    }
}
