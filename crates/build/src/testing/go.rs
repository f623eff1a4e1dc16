//! `go test -json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::Result;
use regex::Regex;
use serde::Deserialize;

use super::results::{Output, ending};
use super::sources::Place;
use super::{Listener, Run};
use crate::job::Step;
use crate::output::pattern;

static FRAMING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:=== [A-Z]+ |--- [A-Z]+: |(?:FAIL|PASS)$)"));
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(\S.*?\.go):([0-9]+)"));
static CRASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:panic|fatal error): "));

/// The arguments of each `go test` that may be needed, before its packages. The second is for a
/// filter that fits only a subtest: Go finds those only by running their parents.
pub fn attempts(run: &Run) -> Vec<Vec<String>> {
    // Go's cache doesn't know all that a test depends on.
    let all: Vec<String> = ["test", "-json", "-count=1"].map(Into::into).into();
    let filter = run.filter.text();
    if filter.is_empty() {
        return vec![all];
    }
    let pieces: Vec<_> = filter.split('*').map(regex::escape).collect();
    let narrow = [all.clone(), vec![format!("-run={}", pieces.join(".*"))]].concat();
    let is_from_top = filter.starts_with("Test") && pieces.len() == 1;
    if is_from_top { vec![narrow] } else { vec![narrow, all] }
}

/// Whether there was any result.
pub async fn run(run: &Run, step: Step) -> Result<bool> {
    let before = run.results.total();
    let (folder, packages) = (step.folder.clone(), BTreeMap::new());
    let events = Events { run: run.clone(), folder, packages, has_blamed: false };
    let (succeeded, events) = run.listen(step, events).await?;
    let is_unfinished = events.packages.values().any(|package| !package.tests.is_empty());
    if !succeeded && (!events.has_blamed || is_unfinished) {
        run.runner_failed("go test");
    }
    Ok(run.results.total() > before)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
    /// Instead of the package, in what the compiler or vet says.
    import_path: String,
    failed_build: String,
}

struct Events {
    run: Run,
    folder: PathBuf,
    packages: BTreeMap<String, Package>,
    has_blamed: bool,
}

#[derive(Default)]
struct Package {
    tests: BTreeMap<String, Test>,
    output: Output,
}

#[derive(Default)]
struct Test {
    /// The action that ended it.
    end: String,
    output: Output,
}

impl Listener for Events {
    fn hear(&mut self, line: &str) {
        let Ok(event) = serde_json::from_str::<Event>(line) else { return };
        let key = if event.package.is_empty() { event.import_path } else { event.package };
        let package = self.packages.entry(key.clone()).or_default();
        let said = event.output.trim_end();
        match (event.action.as_str(), event.test) {
            ("output", _) if FRAMING.is_match(said) => {}
            ("output", Some(test)) => package.tests.entry(test).or_default().output.push(said),
            ("output" | "build-output", None) => package.output.push(said),
            ("run", Some(test)) => drop(package.tests.insert(test, Test::default())),
            ("fail", Some(test)) => package.tests.entry(test).or_default().end = event.action,
            ("pass" | "skip", Some(test)) => {
                package.tests.insert(test, Test { end: event.action, ..Test::default() });
            }
            ("pass" | "skip" | "fail", None) => {
                let mut package = self.packages.remove(&key).unwrap_or_default();
                if let Some(build) = self.packages.get(&event.failed_build) {
                    package.output = build.output.clone();
                }
                self.has_blamed |= event.action == "fail";
                self.judge(&key, &package, event.action == "fail");
            }
            _ => {}
        }
    }

    fn shown(line: &str) -> Option<String> {
        serde_json::from_str::<Event>(line).ok().map(|event| event.output.trim_end().to_owned())
    }
}

impl Events {
    /// A test that has subtests counts only if it failed on its own account.
    fn judge(&self, path: &str, package: &Package, has_failed: bool) {
        let Run { results, filter, .. } = &self.run;
        let is_bad = |test: &Test| test.end != "pass" && test.end != "skip";
        let outputs = package.tests.values().map(|test| &test.output).chain([&package.output]);
        // A panic is printed under whichever test was named last.
        let crash =
            outputs.map(Output::text).find_map(|own| Some(&own[CRASH.find(own)?.start()..]));
        for (name, test) in &package.tests {
            let prefix = format!("{name}/");
            let below = package.tests.range(prefix.clone()..);
            let mut below = below.take_while(|(own, _)| own.starts_with(&prefix)).peekable();
            let is_counted = usize::from(below.peek().is_none() && filter.matches(name));
            let is_passed_up = below.any(|(_, own)| is_bad(own));
            let whole = test.output.text();
            let own = CRASH.find(whole).map_or(whole, |crash| &whole[..crash.start()]);
            let is_crash =
                test.end.is_empty() || crash.is_some() && (own.is_empty() || own != whole);
            let is_wanted = filter.matches(name) || filter.text().starts_with(&prefix);
            match test.end.as_str() {
                "pass" => results.pass(is_counted),
                "skip" => results.skip(is_counted),
                _ if is_passed_up && (own.is_empty() || test.end.is_empty()) => {}
                _ if is_crash && !is_passed_up => {
                    let crash = crash.unwrap_or(package.output.text());
                    let said = "The program ended in this test, so later tests did not run.";
                    let place = self.place(path, crash).or_else(|| self.place(path, own));
                    results.fail(
                        name,
                        place,
                        &format!("{said}\n{own}\n{crash}").replace("\n\n", "\n"),
                    );
                }
                _ if is_wanted => results.fail(name, self.place(path, own), ending(own)),
                _ => {}
            }
        }
        if has_failed && !package.tests.values().any(is_bad) {
            let output = crash.unwrap_or(ending(package.output.text()));
            results.fail(path, self.place(path, output), output);
        }
    }

    /// Go doesn't tell a log from an error, and the error is usually last. A stack's top is first.
    fn place(&self, package: &str, output: &str) -> Option<Place> {
        let mut places = PLACE.captures_iter(output).filter_map(|parts| {
            let written = Path::new(&parts[1]);
            if written.components().count() > 1 {
                return self.run.sources.place(&self.folder, &parts[1], &parts[2]);
            }
            // A bare name is in the package's folder, which ends as its import path does.
            let likeness = |file: &&PathBuf| {
                let pairs = file.iter().rev().skip(1).zip(package.rsplit('/'));
                let shared = pairs.take_while(|(folder, part)| folder == part).count();
                (shared, std::cmp::Reverse(file.components().count()))
            };
            let files = self.run.sources.ending_with(written);
            let file = files.filter(|file| file.starts_with(&self.folder)).max_by_key(likeness)?;
            Some((file.clone(), parts[2].parse().ok()?))
        });
        if CRASH.is_match(output) { places.next() } else { places.last() }
    }
}
