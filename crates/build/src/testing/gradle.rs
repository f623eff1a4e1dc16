//! Gradle's tests, from a listener that the init script adds. Its XML reports name tests as they
//! are displayed, which its filter doesn't take.

use std::path::PathBuf;

use idegate_model::Result;
use idegate_system::text;
use serde::Deserialize;

use super::Run;
use super::java::{self, Outcome};
use crate::job::{Step, blocking};

#[derive(Deserialize)]
struct Ended {
    folder: PathBuf,
    class: String,
    method: String,
    result: String,
    trace: String,
}

/// `step` runs the init script's task for tests.
pub async fn run(run: &Run, mut step: Step) -> Result<()> {
    let file = run.scratch.join("results.jsonl");
    step.arguments.push(format!("-Pidegate.results={}", file.display()).into());
    step.arguments.push(format!("-Pidegate.filter={}", java::selection(run)).into());
    let (succeeded, ()) = run.listen(step, ()).await?;
    let own = run.clone();
    let has_died = blocking(move || {
        let mut has_died = false;
        let text = text::read(&file).unwrap_or_default();
        for ended in text.lines().filter_map(|line| serde_json::from_str::<Ended>(line).ok()) {
            let outcome = match ended.result.as_str() {
                "SUCCESS" => Outcome::Passed,
                "SKIPPED" => Outcome::Skipped,
                _ => Outcome::Failed(&ended.trace),
            };
            has_died |= ended.class.starts_with("Gradle Test ");
            java::record(&own, &ended.folder, &ended.class, &ended.method, outcome);
        }
        has_died
    })
    .await?;
    // Tests that fail don't fail the task, so this is something else.
    if !succeeded && !has_died {
        run.runner_failed("gradle test");
    }
    Ok(())
}
