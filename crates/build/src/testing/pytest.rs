//! pytest on the project's own Python, with a plugin of ours.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::documents::Snapshot;
use idegate_model::{Error, Result, python};
use idegate_system::text;
use regex::Regex;
use serde::Deserialize;

use super::Run;
use super::results::ending;
use crate::job::Step;
use crate::output::pattern;

/// As a target, it means these tests alone, with no build.
pub const TARGET: &str = "pytest";
const PLUGIN: &str = include_str!("idegate_pytest.py");
const OWN_FILES: [&str; 4] = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const SHARED_FILES: [&str; 5] =
    ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const NOTHING_COLLECTED: &str = "exit status: 5";

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^(?:([^\sE>].*?|E\S.*?):([0-9]+): \w|E +File "(.+)", line ([0-9]+))"#)
});

/// Where pytest is plainly used: the root, or else folders right in it. With no other runner, files
/// that are named like tests are sign enough.
pub fn folders(root: &Path, snapshot: &Snapshot, is_alone: bool) -> Vec<PathBuf> {
    let is_test = |file: &&PathBuf| {
        let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".py"));
        name.is_some_and(|name| name.starts_with("test_") || name.ends_with("_test"))
    };
    let tests = snapshot.files.iter().filter(is_test);
    let tops: BTreeSet<_> = tests
        .filter_map(|file| Some(root.join(file.strip_prefix(root).ok()?.iter().next()?)))
        .collect();
    let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
    let is_configured = |folder: &Path| {
        let mut texts = SHARED_FILES.iter().filter_map(|name| text::read(&folder.join(name)));
        has(folder, &OWN_FILES) || texts.any(|text| text.contains("pytest"))
    };
    let has_conftest = has(root, &["conftest.py", "tests/conftest.py", "test/conftest.py"]);
    if has(root, &OWN_FILES) || !tops.is_empty() && (has_conftest || is_configured(root)) {
        return vec![root.to_owned()];
    }
    let inner: Vec<_> = tops.iter().filter(|folder| is_configured(folder)).cloned().collect();
    if inner.is_empty() && is_alone && !tops.is_empty() { vec![root.to_owned()] } else { inner }
}

#[derive(Deserialize)]
struct Event {
    name: String,
    outcome: String,
    file: String,
    line: u32,
    text: String,
}

pub async fn run(run: &Run, root: &Path, folder: &Path) -> Result<()> {
    let mut environment = run.job.call.environment.as_ref().clone();
    let program = python::interpreter(root, folder, &environment)?;
    let file = run.scratch.join("results.jsonl");
    std::fs::write(run.scratch.join("idegate_pytest.py"), PLUGIN)?;
    let theirs = environment.get("PYTHONPATH").filter(|own| !own.is_empty());
    let search = theirs.into_iter().flat_map(std::env::split_paths).chain([run.scratch.clone()]);
    let search = std::env::join_paths(search).map_err(Error::internal)?;
    environment.set("PYTHONPATH", search.to_string_lossy());
    environment.set("PYTHONDONTWRITEBYTECODE", "1");
    environment.set("IDEGATE_TEST_RESULTS", file.to_string_lossy());
    environment.set("IDEGATE_TEST_FILTER", run.filter.text());
    environment.remove("PYTEST_XDIST_WORKER");
    let cache = format!("cache_dir={}", run.scratch.join("cache").display());
    let start = ["-u", "-m", "pytest", "-p", "idegate_pytest", "-o", &cache];
    let options = ["--tb=short", "--maxfail=0", "--continue-on-collection-errors"];
    let arguments = start.into_iter().chain(options).map(Into::into).collect();
    let step = Step { program, arguments, folder: folder.into(), environment, readers: Vec::new() };
    let (succeeded, ()) = run.listen(step, ()).await?;

    // A test has several phases, and the worst decides.
    let rank = |own: &Event| ["started", "skipped", "passed", "failed"].map(|it| it == own.outcome);
    let mut tests = BTreeMap::<String, Event>::new();
    let events = text::read(&file).unwrap_or_default();
    for event in events.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        if tests.get(&event.name).is_none_or(|known| rank(&event) < rank(known)) {
            tests.insert(event.name.clone(), event);
        }
    }
    let (failed_before, tail) = (run.results.failed(), run.job.transcript.lock().tail());
    for test in tests.values() {
        match test.outcome.as_str() {
            "passed" => run.results.pass(1),
            "skipped" => run.results.skip(1),
            _ => fail(run, folder, test, &tail),
        }
    }
    if !succeeded && run.results.failed() == failed_before && !tail.ends_with(NOTHING_COLLECTED) {
        run.runner_failed(TARGET);
    }
    Ok(())
}

fn fail(run: &Run, folder: &Path, test: &Event, log: &str) {
    let frames = FRAME.captures_iter(&test.text).map(|frame| frame.extract::<2>().1);
    let frames = frames.filter(|[file, _]| !file.contains("site-packages"));
    let deepest = frames.filter_map(|[file, line]| run.sources.place(folder, file, line)).last();
    let place = deepest.or_else(|| run.sources.place(folder, &test.file, &test.line.to_string()));
    let errors = test.text.lines().filter_map(|line| line.strip_prefix("E  ")).map(str::trim);
    let message = match errors.collect::<Vec<_>>().join("\n") {
        _ if test.outcome == "started" => {
            let crash = log.find("Fatal Python error").map_or(ending(log), |start| &log[start..]);
            format!("Python ended in this test, so later tests did not run.\n{crash}")
        }
        errors if errors.is_empty() => ending(&test.text).to_owned(),
        errors => errors,
    };
    run.results.fail(&test.name, place, &message);
}
