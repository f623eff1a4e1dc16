//! Which Gradle runs, and on which JDK.
//!
//! Only Gradle's client is our child. Its daemon leaves our session and outlives that client, and
//! cancels the build of a client that has been ended.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::java::Jdk;
use idegate_model::{Code, Error, Result};
use idegate_system::environment::Environment;
use idegate_system::{files, home, text};
use regex::Regex;

use crate::job::{Job, Step};
use crate::output::{self, pattern};

pub const PROGRAM: &str = "gradle";
const WRAPPER: &str = if cfg!(windows) { "gradlew.bat" } else { "gradlew" };
const WRAPPER_JAR: &str = "gradle/wrapper/gradle-wrapper.jar";
const WRAPPER_PROPERTIES: &str = "gradle/wrapper/gradle-wrapper.properties";
const TOOLCHAINS: &str = "org.gradle.java.installations";

type Version = (u32, u32);

/// The first Gradle that runs on each Java, from its compatibility matrix.
const NEWEST_JAVA: [(Version, u32); 14] = [
    ((0, 0), 13),
    ((6, 3), 14),
    ((6, 7), 15),
    ((7, 0), 16),
    ((7, 3), 17),
    ((7, 5), 18),
    ((7, 6), 19),
    ((8, 3), 20),
    ((8, 5), 21),
    ((8, 8), 22),
    ((8, 10), 23),
    ((8, 14), 24),
    ((9, 1), 25),
    ((9, 4), u32::MAX),
];

static DISTRIBUTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*distributionUrl.*gradle-([0-9]+\.[0-9]+)"));

pub struct Launcher {
    program: PathBuf,
    arguments: Vec<OsString>,
    folder: PathBuf,
    environment: Environment,
}

impl Launcher {
    /// `release` is the newest Java that Gradle's own JDK has to compile.
    pub async fn find(job: &Job, folder: &Path, release: Option<u32>) -> Result<Self> {
        let call = &job.call;
        let settings = call.settings.programs.get(PROGRAM).cloned().unwrap_or_default();
        let (wrapper, jar) = (folder.join(WRAPPER), folder.join(WRAPPER_JAR));
        // Checkouts often lack the jar, since they ignore all jars.
        let is_wrapped = settings.command.is_none() && wrapper.is_file() && jar.is_file();
        let (mut program, own, version) = if is_wrapped {
            let properties = text::read(&folder.join(WRAPPER_PROPERTIES)).unwrap_or_default();
            let version = DISTRIBUTION.captures(&properties).and_then(|own| version_in(&own[1]));
            let own = settings.arguments.into_iter().flatten().chain(settings.extra_arguments);
            (wrapper, own.collect(), version)
        } else {
            let found = job.services.programs.find(call, PROGRAM).await?;
            (found.path, found.arguments, version_in(&found.version))
        };

        let mut environment = call.environment.as_ref().clone();
        let jdks = job.services.programs.jdks(call);
        let jdk = choose_jdk(&jdks, version, release);
        if let Some(jdk) = jdk {
            environment.set("JAVA_HOME", jdk.home.display().to_string());
        }
        let mut arguments: Vec<OsString> = Vec::new();
        if is_wrapped && !can_run(&program) {
            program = jdk.map(Jdk::java).ok_or_else(|| {
                Error::new(Code::ToolNotAvailable, "Gradle needs a JDK, and none was found.")
                    .hint("Set JAVA_HOME, or run `idegate install java`.")
            })?;
            arguments.extend([
                "-cp".into(),
                jar.into(),
                "org.gradle.wrapper.GradleWrapperMain".into(),
            ]);
        }
        let user_home = user_home(&environment);
        let properties = [Some(folder), user_home.as_deref()].into_iter().flatten();
        let mut properties =
            properties.filter_map(|own| text::read(&own.join("gradle.properties")));
        // Gradle doesn't look everywhere that we do. But a user who says where to look is obeyed.
        if !jdks.is_empty() && !properties.any(|text| text.contains(TOOLCHAINS)) {
            let homes: Vec<_> = jdks.iter().map(|jdk| jdk.home.to_string_lossy()).collect();
            let flag = if version.is_some_and(|version| version < (9, 0)) { "-P" } else { "-D" };
            arguments.push(format!("{flag}{TOOLCHAINS}.paths={}", homes.join(",")).into());
        }
        arguments.extend(own.into_iter().map(Into::into));
        Ok(Self { program, arguments, folder: folder.to_owned(), environment })
    }

    pub fn step(self, arguments: impl IntoIterator<Item = OsString>) -> Step {
        Step {
            program: self.program,
            arguments: self.arguments.into_iter().chain(arguments).collect(),
            folder: self.folder,
            environment: self.environment,
            readers: output::gradle(),
        }
    }
}

pub fn user_home(environment: &Environment) -> Option<PathBuf> {
    let named = environment.get("GRADLE_USER_HOME").filter(|own| !own.is_empty());
    named.map(PathBuf::from).or_else(|| Some(home::user_folder()?.join(".gradle")))
}

/// A script that came through Windows has lost its mode, or has line ends that no shell takes.
fn can_run(script: &Path) -> bool {
    files::is_executable(script)
        && (cfg!(windows) || text::read(script).is_some_and(|text| !text.contains("\r\n")))
}

fn version_in(text: &str) -> Option<Version> {
    let mut numbers = text.split(|own: char| !own.is_ascii_digit()).filter(|own| !own.is_empty());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The user's default where it will do, so that their daemon is shared. Where none fits, Gradle
/// says what is wrong.
fn choose_jdk(jdks: &[Jdk], gradle: Option<Version>, release: Option<u32>) -> Option<&Jdk> {
    let oldest = if gradle.is_some_and(|version| version >= (9, 0)) { 17 } else { 8 };
    let newest = NEWEST_JAVA.iter().rfind(|(first, _)| gradle.is_none_or(|own| own >= *first));
    let runs_it = oldest..=newest.map_or(u32::MAX, |(_, java)| *java);
    let mut fitting = jdks.iter().filter(|jdk| runs_it.contains(&jdk.feature));
    let compiles_it = fitting.clone().find(|jdk| jdk.feature >= release.unwrap_or(0));
    compiles_it.or(fitting.next()).or(jdks.first())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_jdk_gives_way_only_where_gradle_or_the_project_needs_another() {
        let chosen = |features: &[u32], gradle, release| {
            let jdk = |&feature| Jdk { home: PathBuf::new(), version: String::new(), feature };
            let jdks: Vec<Jdk> = features.iter().map(jdk).collect();
            choose_jdk(&jdks, version_in(gradle), release).unwrap().feature
        };
        assert_eq!(chosen(&[17, 25], "9.3.1", Some(11)), 17);
        assert_eq!(chosen(&[17, 25], "9.3.1", Some(21)), 25);
        assert_eq!(chosen(&[11, 21], "9.0", None), 21);
        assert_eq!(chosen(&[25, 21, 11], "6.9", None), 11);
        assert_eq!(chosen(&[25, 21], "8.10-rc-1", Some(25)), 21);
        assert_eq!(chosen(&[25], "6.9", None), 25);
    }
}
