//! Which Maven runs, and on which JDK.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use idegate_model::java::Jdk;
use idegate_model::{Code, Error, Result};
use idegate_system::environment::Environment;
use idegate_system::{executables, files};

use super::PROGRAM;
use crate::job::{Job, Step};

pub const WRAPPER: &str = if cfg!(windows) { "mvnw.cmd" } else { "mvnw" };
pub const WRAPPER_PROPERTIES: &str = ".mvn/wrapper/maven-wrapper.properties";

pub struct Launcher {
    pub script: PathBuf,
    pub jdk: Jdk,
    arguments: Vec<String>,
    folder: PathBuf,
    environment: Environment,
}

impl Launcher {
    /// The project's own, unless the settings name a Maven.
    pub fn wrapper(job: &Job, folder: &Path, release: Option<u32>) -> Result<Option<Self>> {
        let own = job.call.settings.programs.get(PROGRAM).cloned().unwrap_or_default();
        let script = folder.join(WRAPPER);
        if own.command.is_some() || !script.is_file() || !folder.join(WRAPPER_PROPERTIES).is_file()
        {
            return Ok(None);
        }
        let arguments = own.arguments.into_iter().flatten().chain(own.extra_arguments).collect();
        Self::new(job, folder, release, script, arguments).map(Some)
    }

    pub async fn installed(job: &Job, folder: &Path, release: Option<u32>) -> Result<Self> {
        let program = job.services.programs.find(&job.call, PROGRAM).await?;
        Self::new(job, folder, release, program.path, program.arguments)
    }

    /// The older kinds of wrapper download a jar into the project when it isn't there.
    pub fn writes_into_project(&self) -> bool {
        let jar = ".mvn/wrapper/maven-wrapper.jar";
        let script = idegate_system::text::read(&self.script).unwrap_or_default();
        script.contains("maven-wrapper.jar") && !self.folder.join(jar).is_file()
    }

    /// On the user's default JDK, unless that is older than `release` and another is not.
    fn new(
        job: &Job,
        folder: &Path,
        release: Option<u32>,
        script: PathBuf,
        arguments: Vec<String>,
    ) -> Result<Self> {
        let jdks = job.services.programs.jdks(&job.call);
        let is_new_enough = |jdk: &&Jdk| Some(jdk.feature) >= release;
        let oldest_fitting = || jdks.iter().filter(is_new_enough).min_by_key(|jdk| jdk.feature);
        let jdk = jdks.first().filter(is_new_enough).or_else(oldest_fitting).or(jdks.first());
        let jdk = jdk.cloned().ok_or_else(|| {
            Error::new(Code::ToolNotAvailable, "Maven needs a JDK, and none was found.")
                .hint("Run `idegate install java`.")
        })?;
        let mut environment = job.call.environment.as_ref().clone();
        environment.set("JAVA_HOME", jdk.home.display().to_string());
        // Maven's script needs the basic commands, which a desktop application's PATH may lack.
        if cfg!(unix) && executables::on_path("uname", &environment).is_none() {
            let path = environment.get("PATH").into_iter().chain(["/usr/bin:/bin"]);
            environment.set("PATH", path.collect::<Vec<_>>().join(":"));
        }
        if !job.is_build {
            // A short run never earns back what the optimising compiler costs.
            let theirs = environment.get("MAVEN_OPTS").unwrap_or_default();
            environment.set("MAVEN_OPTS", format!("-XX:TieredStopAtLevel=1 {theirs}"));
        }
        Ok(Self { script, jdk, arguments, folder: folder.to_owned(), environment })
    }

    pub fn step(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Step {
        // A wrapper loses its mode in an archive, or in a commit from Windows.
        let (program, script) = match files::is_executable(&self.script) {
            true => (self.script.clone(), None),
            false => ("/bin/sh".into(), Some(self.script.clone().into())),
        };
        let theirs = self.arguments.iter().map(Into::into);
        let all = script.into_iter().chain(["--batch-mode".into()]).chain(theirs);
        Step {
            program,
            arguments: all.chain(arguments.into_iter().map(Into::into)).collect(),
            folder: self.folder.clone(),
            environment: self.environment.clone(),
            readers: Vec::new(),
        }
    }
}
