//! Maven's tests, from the reports that Surefire writes during the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use idegate_model::Result;
use idegate_model::java::Module;
use idegate_system::files::Stamp;
use idegate_system::text;

use super::java::{self, Outcome};
use super::results::Output;
use super::{Listener, Run};
use crate::job::{Step, blocking};
use crate::places::subfolders;

const NAME: &str = "mvn test";
const DEATHS: [&str; 3] =
    ["The forked VM terminated", "There was a timeout", "There was an error in the forked process"];

/// `step` is `mvn test`. Only the tests of `modules` are counted.
pub async fn run(run: &Run, mut step: Step, modules: Vec<Module>) -> Result<()> {
    // Otherwise a module's failure keeps those that need it from being tested.
    step.arguments.push("-Dmaven.test.failure.ignore=true".into());
    let text = java::selection(run).replace('$', ".");
    if !text.is_empty() {
        let mut patterns = format!("%regex[.*{text}.*],%regex[.*#.*{text}.*]");
        if let Some((class, method)) = text.rsplit_once('.') {
            patterns += &format!(",%regex[.*{class}.class#{method}.*]");
        }
        step.arguments.push(format!("-Dtest={patterns}").into());
        let lenient = ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"];
        step.arguments.extend(lenient.map(Into::into));
    }
    let (old, modules) = blocking(move || (reports(&modules), modules)).await?;
    let (succeeded, Death(death)) = run.listen(step, Death(None)).await?;
    let own = run.clone();
    blocking(move || {
        for (file, found) in reports(&modules) {
            if old.get(&file) != Some(&found) && read(&own, &found.0, &file).is_none() {
                own.results.fail(NAME, None, &format!("{} can't be read.", file.display()));
            }
        }
    })
    .await?;
    match death {
        Some(words) => run.results.fail(NAME, None, words.text()),
        None if !succeeded => run.runner_failed(NAME),
        None => {}
    }
    Ok(())
}

/// What Maven says from when a JVM of the tests has died. That need not fail the build.
struct Death(Option<Output>);

impl Listener for Death {
    fn hear(&mut self, line: &str) {
        let Some(said) = line.strip_prefix("[ERROR] ") else { return };
        if DEATHS.iter().any(|death| said.contains(death)) {
            self.0.get_or_insert_default();
        }
        let is_noise = ["at ", "Command was"].iter().any(|own| said.trim().starts_with(own));
        self.0.iter_mut().filter(|_| !is_noise).for_each(|words| words.push(said));
    }
}

/// Each report, with its module's folder. Surefire can't be told where to write them.
fn reports(modules: &[Module]) -> BTreeMap<PathBuf, (PathBuf, Option<Stamp>)> {
    let mut found = BTreeMap::new();
    for module in modules {
        let outputs = module.test_outputs.iter().filter_map(|own| own.parent());
        let tops = outputs.map(Path::to_owned).chain([module.folder.join("target")]);
        let folders = tops.flat_map(|top| subfolders(&top));
        let folders = folders.flat_map(|folder| subfolders(&folder).chain([folder]));
        for entry in folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
            let (name, file) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            // Resources are copied among the classes, and may be reports themselves.
            let mut classes = module.outputs.iter().chain(&module.test_outputs);
            let is_report = name.starts_with("TEST-") && name.ends_with(".xml");
            if is_report && !classes.any(|own| file.starts_with(own)) {
                found.insert(file.clone(), (module.folder.clone(), Stamp::of(&file)));
            }
        }
    }
    found
}

fn read(run: &Run, folder: &Path, file: &Path) -> Option<()> {
    let text = text::read(file)?;
    let report = roxmltree::Document::parse(&text).ok()?;
    for case in report.descendants().filter(|node| node.has_tag_name("testcase")) {
        let child = |name: &str| case.children().find(|node| node.has_tag_name(name));
        let outcome = match child("failure").or(child("error")) {
            Some(own) => Outcome::Failed(own.text().or(own.attribute("message")).unwrap_or("")),
            None if child("skipped").is_some() => Outcome::Skipped,
            None => Outcome::Passed,
        };
        let attribute = |name| case.attribute(name).unwrap_or_default();
        java::record(run, folder, attribute("classname"), attribute("name"), outcome);
    }
    Some(())
}
