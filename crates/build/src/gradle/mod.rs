//! Gradle, through tasks that an init script adds to the build.

mod launcher;
mod report;
mod sketch;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_model::documents::Snapshot;
use idegate_model::java::Library;
use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;
use idegate_system::{files, paths, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::launcher::Launcher;
use crate::java::{Member, Model, Tool};
use crate::job::{Job, Step, blocking};
use crate::json;
use crate::testing::{self, Run};

const INIT_SCRIPT: &str = include_str!("idegate.gradle");
const MAX_REASON_CHARS: usize = 800;

/// The first of these that a folder has stands for its build.
pub const SCRIPTS: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/// Our questions use the projects while tasks run, which the configuration cache forbids. These
/// are properties, since an option that a version doesn't know is an error.
const WITHOUT_CONFIGURATION_CACHE: [&str; 2] =
    ["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false"];
const WHILE_ASKING: [&str; 4] = [
    "-Dorg.gradle.configureondemand=false",
    "-Dorg.gradle.java.installations.auto-download=false",
    "-Porg.gradle.java.installations.auto-download=false",
    "--warning-mode=none",
];
const ALWAYS: [&str; 3] = [
    "--console=plain",
    "-Dorg.gradle.isolated-projects=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
];

pub struct Gradle {
    folder: PathBuf,
    cache: PathBuf,
}

#[derive(Deserialize)]
struct Fetched {
    files: Vec<PathBuf>,
    problems: Vec<String>,
}

impl Gradle {
    pub fn new(folder: &Path, home: &Home) -> Self {
        Self { folder: folder.to_owned(), cache: home.cache.join("gradle-1") }
    }

    async fn step(&self, job: &Job, release: Option<u32>, rest: Vec<OsString>) -> Result<Step> {
        let launcher = Launcher::find(job, &self.folder, release).await?;
        let script =
            self.cache.join(format!("{:016x}.gradle", files::hash(INIT_SCRIPT.as_bytes())));
        if !fs::read(&script).is_ok_and(|bytes| bytes == INIT_SCRIPT.as_bytes()) {
            files::write_atomically(&script, INIT_SCRIPT.as_bytes())?;
        }
        let own = ALWAYS.map(OsString::from).into_iter().chain(["-I".into(), script.into()]);
        Ok(launcher.step(own.chain(rest)))
    }

    /// Runs a task of the init script, and gives all that it answered.
    async fn ask<T: DeserializeOwned>(&self, job: &Job, question: &[String]) -> Result<Vec<T>> {
        fs::create_dir_all(&self.cache)?;
        let answers = tempfile::tempdir_in(&self.cache)?;
        let mut arguments: Vec<OsString> =
            WITHOUT_CONFIGURATION_CACHE.iter().chain(&WHILE_ASKING).map(Into::into).collect();
        arguments.push(format!("-Pidegate.answers={}", answers.path().display()).into());
        arguments.extend(question.iter().map(Into::into));
        let known_errors = job.transcript.lock().findings.errors.len();
        if !job.run(self.step(job, None, arguments).await?).await? {
            return Err(self.failure(&reason(job, known_errors)));
        }
        let found: Option<Vec<T>> =
            fs::read_dir(answers.path())?.map(|file| json::load(&file.ok()?.path())).collect();
        let found = found.filter(|found| !found.is_empty());
        found.ok_or_else(|| self.failure("It ended without an answer."))
    }

    fn failure(&self, reason: &str) -> Error {
        let message = format!("Gradle could not read {}: {reason}", self.top_file().display());
        Error::new(Code::ProjectImportFailed, message)
    }
}

#[async_trait]
impl Tool for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn program(&self) -> &'static str {
        launcher::PROGRAM
    }

    fn top_file(&self) -> PathBuf {
        let mut scripts = SCRIPTS.iter().map(|name| self.folder.join(name));
        scripts.find(|file| file.is_file()).unwrap_or_else(|| self.folder.join("build.gradle"))
    }

    fn build_file_endings(&self) -> &'static [&'static str] {
        &[
            ".gradle",
            ".gradle.kts",
            ".versions.toml",
            ".lockfile",
            "/gradle.properties",
            "/gradle-wrapper.properties",
            "/gradle-daemon-jvm.properties",
            "/verification-metadata.xml",
            "/gradlew",
        ]
    }

    fn variables(&self) -> &'static [&'static str] {
        &["GRADLE_USER_HOME", "GRADLE_OPTS", "JAVA_HOME"]
    }

    fn sketch(&self, _job: &Job, snapshot: &Snapshot) -> Model {
        sketch::model(&self.folder, &self.top_file(), snapshot)
    }

    async fn read(&self, job: &Job, snapshot: &Snapshot) -> Result<Model> {
        let projects = self.ask(job, &[":idegateDescribeAll".to_owned()]).await?;
        let (mut model, logic) = blocking(|| report::model(projects)).await?;
        // A folder among the inputs stands for the names in it.
        let mut inputs = BTreeSet::from_iter(model.inputs.into_iter().chain(logic.clone()));
        for file in snapshot.files.iter() {
            let is_logic = |path: &&Path| logic.iter().any(|folder| path.starts_with(folder));
            inputs.extend(file.ancestors().take_while(is_logic).map(Path::to_owned));
        }
        if let Some(home) = launcher::user_home(&job.call.environment) {
            let names = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
            inputs.extend(names.map(|name| home.join(name)));
            inputs.extend(entries(&home.join("init.d")));
        }
        model.inputs = inputs.into_iter().collect();
        Ok(model)
    }

    async fn steps(&self, job: &Job, model: &Model, target: Option<&Member>) -> Result<Vec<Step>> {
        let task = match target {
            Some(member) => task_of(member, "idegateCompile"),
            None => ":idegateCompileAll".to_owned(),
        };
        Ok(vec![self.step(job, release(model), vec!["--continue".into(), task.into()]).await?])
    }

    async fn test(&self, run: &Run, model: &Model, target: Option<&Member>) -> Result<()> {
        let task = target.map_or(":idegateTestAll".into(), |member| task_of(member, "idegateTest"));
        let words = WITHOUT_CONFIGURATION_CACHE.into_iter().chain(["--continue", &task]);
        let step = self.step(&run.job, release(model), words.map(Into::into).collect()).await?;
        testing::gradle::run(run, step).await
    }

    /// The cache keeps each file of a version in a folder named by its checksum.
    fn sources_at_hand(&self, library: &Library) -> Option<PathBuf> {
        let [_, name, version] = coordinates(library)?;
        // A snapshot's folder may hold the files of several builds.
        let folder = library.file.ancestors().nth(2).filter(|_| !version.ends_with("SNAPSHOT"))?;
        let files = entries(folder).map(|own| own.join(format!("{name}-{version}-sources.jar")));
        folder.ends_with(version).then_some(files)?.find(|file| file.is_file())
    }

    async fn fetch_sources(
        &self,
        job: &Job,
        model: &Model,
        library: &Library,
    ) -> Result<Option<PathBuf>> {
        // Each project has repositories of its own.
        let has_it =
            |own: &&Member| own.module.libraries.iter().any(|own| own.file == library.file);
        let (Some(member), Some(parts)) = (model.members.iter().find(has_it), coordinates(library))
        else {
            return Ok(None);
        };
        let wanted = parts.join(":");
        let question = [format!("-Pidegate.library={wanted}"), task_of(member, "idegateSources")];
        let fetched: Vec<Fetched> = self.ask(job, &question).await?;
        if let Some(file) = fetched.iter().flat_map(|own| &own.files).next() {
            return Ok(Some(paths::resolve(file)));
        }
        let mut problems = fetched.iter().flat_map(|own| &own.problems);
        match problems.find(|problem| !problem.starts_with("Could not find")) {
            None => Ok(None),
            Some(problem) => {
                let problem = text::shorten(problem, MAX_REASON_CHARS);
                let message = format!("Gradle could not fetch the sources of {wanted}: {problem}");
                Err(Error::new(Code::ProjectImportFailed, message))
            }
        }
    }
}

/// The newest Java that Gradle's own JDK has to compile.
fn release(model: &Model) -> Option<u32> {
    let modules = model.members.iter().map(|member| &member.module);
    modules.filter(|own| own.jdk.is_none()).filter_map(|own| own.release).max()
}

fn task_of(member: &Member, task: &str) -> String {
    format!("{}:{task}", member.module.name.trim_end_matches(':'))
}

fn coordinates(library: &Library) -> Option<[&str; 3]> {
    let mut parts = library.coordinates.as_deref()?.split(':');
    Some([parts.next()?, parts.next()?, parts.next()?])
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The first error of the run, or else the last that it printed.
fn reason(job: &Job, known_errors: usize) -> String {
    let transcript = job.transcript.lock();
    let reason = match transcript.findings.errors.get(known_errors).map(|own| &own.error) {
        Some(error) => match (&error.file, error.line) {
            (Some(file), Some(line)) => format!("{}:{line}: {}", file.display(), error.message),
            _ => error.message.clone(),
        },
        None => {
            let tail = transcript.tail();
            let is_said = |line: &&str| !line.starts_with("$ ") && !line.starts_with("\tat ");
            tail.lines().filter(is_said).collect::<Vec<_>>().join(" ")
        }
    };
    text::shorten(&reason.split_whitespace().collect::<Vec<_>>().join(" "), MAX_REASON_CHARS)
}
