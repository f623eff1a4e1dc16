//! Libraries from Maven Central, which the system's Maven fetches.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Pom, jdk};
use crate::{Finished, tools};

pub const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
pub const JUNIT: &str = "org.junit.jupiter:junit-jupiter:5.11.4";

/// Debian's Maven on Debian's JDK, which trusts the certificates that the system does.
pub fn maven() -> Command {
    let mut command = Command::new("/usr/bin/mvn");
    command.env("JAVA_HOME", jdk(17)).env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    command.args(["--batch-mode", "--quiet"]);
    command
}

/// Where Maven keeps its downloads by default.
pub fn local_repository() -> PathBuf {
    std::env::home_dir().unwrap().join(".m2/repository")
}

/// The file of `group:name:version[:classifier][@extension]`, such as `junit:junit:4.13.2:sources`.
/// It lies alone in its folder.
pub fn artifact(coordinates: &str) -> PathBuf {
    let (parts, extension) = coordinates.split_once('@').unwrap_or((coordinates, "jar"));
    let parts: Vec<&str> = parts.split(':').collect();
    let full = [&parts[..3], &[extension], &parts[3..]].concat().join(":");
    let folder = made_once(&coordinates.replace([':', '@'], "_"), "", |folder| {
        let mut copy = maven();
        copy.arg(format!("{DEPENDENCY_PLUGIN}:copy")).arg(format!("-Dartifact={full}"));
        copy.arg(format!("-DoutputDirectory={}", folder.display()));
        Finished::of(copy.current_dir(folder)).succeeded();
    });
    folder.join(format!("{}.{extension}", parts[1..].join("-")))
}

/// Builds a small project, for the plugins that every [`Pom`] names.
pub(super) fn download_plugins() {
    let pom = Pom::new("demo:plugins:1").test_dependency("junit:junit:4.13.2").to_string();
    made_once("plugins", &pom, |folder| {
        fs::write(folder.join("pom.xml"), &pom).unwrap();
        Finished::of(maven().arg("package").current_dir(folder)).succeeded();
    });
}

/// A folder with JUnit's jars. Maven then has all that it needs to run such tests.
pub fn junit_jars() -> PathBuf {
    let pom = Pom::new("demo:junit:1").test_dependency(JUNIT);
    let pom = pom.test_dependency("org.junit.platform:junit-platform-launcher:1.11.4").to_string();
    let folder = made_once("junit", &pom, |folder| {
        fs::write(folder.join("pom.xml"), &pom).unwrap();
        fs::create_dir_all(folder.join("src/test/java")).unwrap();
        let test = "class OneTest { @org.junit.jupiter.api.Test void passes() {} }";
        fs::write(folder.join("src/test/java/OneTest.java"), test).unwrap();
        let copy = format!("{DEPENDENCY_PLUGIN}:copy-dependencies");
        Finished::of(maven().args(["test", &copy]).current_dir(folder)).succeeded();
    });
    folder.join("target/dependency")
}

/// A folder among the tools, which `make` fills unless it has done so for this very `recipe`. Only
/// one runs at a time, since Maven's local repository doesn't bear several writers.
pub(super) fn made_once(name: &str, recipe: &str, make: impl FnOnce(&Path)) -> PathBuf {
    let all = tools().join("test-jars");
    let (folder, marker) = (all.join(name), all.join(format!("{name}.done")));
    let is_done = || fs::read_to_string(&marker).is_ok_and(|done| done == recipe);
    if is_done() {
        return folder;
    }
    fs::create_dir_all(&all).unwrap();
    let lock = File::create(all.join("lock")).unwrap();
    lock.lock().unwrap();
    if !is_done() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        make(&folder);
        fs::write(&marker, recipe).unwrap();
    }
    folder
}
