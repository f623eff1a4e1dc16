//! Finding a library's type and reading it, on a Spring Boot web classpath.

mod jdtls;
mod scaling;

use std::fs;
use std::path::Path;
use std::time::Instant;

use idegate_testkit::{Client, Finished, Project, Sandbox, java, resident_bytes};
use serde_json::json;

use super::processes::settle;
use super::report::{Report, Target, median, megabytes, milliseconds_since, timed};

const JDK: u32 = 21;
const PACKAGE: &str = "org.springframework.web.client";
const NAME: &str = "RestTemplate";
const MAIN_FILE: &str = "src/Main.java";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Text {
    Source,
    Decompiled,
    Outline,
}

impl Text {
    fn of(text: &str) -> Self {
        assert!(text.contains("class RestTemplate") && text.contains(" getForObject("), "{text}");
        match (text.contains("@author"), text.contains("new ArrayList")) {
            (true, _) => Self::Source,
            (false, true) => Self::Decompiled,
            (false, false) => Self::Outline,
        }
    }

    fn check(self, text: &str) {
        assert_eq!(Self::of(text), self, "{text}");
    }
}

pub fn run(binary: &Path, runs: usize, report: &mut Report) {
    let folders = sandbox(binary);
    let (with_sources, without) = (plain_folder(&folders, true), plain_folder(&folders, false));
    let generated = scaling::projects(&folders);
    let jdtls = jdtls::measure(binary, &with_sources, &without);

    let mut beside = |work: &str, ours: f64, target: Target, theirs: f64, ratio: Target| {
        report.add(work, ours, "ms", target);
        report.compare(work, "jdtls", ours, theirs, ratio);
    };
    // jdtls has no outline, so that stands beside the quicker of its two ways to some text.
    for (work, project, text, theirs, ratio) in [
        ("source", &with_sources, Text::Source, jdtls.source, 25.0),
        ("an outline", &without, Text::Outline, jdtls.source.min(jdtls.decompiled), 25.0),
        ("decompiled text", &without, Text::Decompiled, jdtls.decompiled, 5.0),
    ] {
        let ours = median((0..runs).map(|_| {
            let mut sandbox = sandbox(binary);
            if text == Text::Outline {
                hide_decompiler(&mut sandbox);
            }
            spawn_to_text(&sandbox, project, |answer| text.check(answer)).1
        }));
        let work = format!("Plain folder, no cache, spawn to {work}");
        beside(&work, ours, Target::None, theirs, Target::AtLeast(ratio));
    }

    let sandbox = sandbox(binary);
    let is_source = |answer: &str| Text::Source.check(answer);
    let (mut client, _) = spawn_to_text(&sandbox, &with_sources, is_source);
    settle(&sandbox);
    for mode in ["strict", "fuzzy"] {
        let ours = warm_search(&mut client, PACKAGE, NAME, mode);
        let work = format!("Warm {mode} search");
        beside(&work, ours, Target::None, jdtls.warm_search, Target::AtLeast(20.0));
    }
    let memory = resident_megabytes(&sandbox);
    drop(client);
    let ours = restarts(&sandbox, &with_sources, runs, is_source);
    let work = "Plain folder, with a cache, spawn to source";
    beside(work, ours, Target::AtMost(300.0), jdtls.source_with_cache, Target::None);

    report.add("Memory of all processes", memory, "MB", Target::None);
    report.add("Memory: jdtls", jdtls.megabytes, "MB", Target::None);
    let ratio = jdtls.megabytes / memory;
    report.add("Memory: times less than jdtls", ratio, "×", Target::AtLeast(10.0));
    on_maven(binary, runs, report);
    scaling::run(binary, &generated, runs, report);
}

fn on_maven(binary: &Path, runs: usize, report: &mut Report) {
    let fresh = || {
        let mut sandbox = sandbox(binary);
        // The JDK that `java::maven` runs on.
        sandbox.set("JAVA_HOME", java::jdk(17));
        hide_decompiler(&mut sandbox);
        sandbox.configure("[java]\ndownload_sources = false\n");
        let project = java::spring_boot(&sandbox);
        (sandbox, project)
    };
    // Which it is depends on what the user's local repository holds.
    let check = |answer: &str| assert_ne!(Text::of(answer), Text::Decompiled);

    // Untimed, since it may download plugins.
    let (sandbox, project) = fresh();
    spawn_to_text(&sandbox, &project, check);
    settle(&sandbox);
    let cached = restarts(&sandbox, &project, runs, check);
    report.add("Maven, with a cache, spawn to text", cached, "ms", Target::AtMost(300.0));

    let round = |_| {
        let (sandbox, project) = fresh();
        let (mut maven, list) = (java::maven(), sandbox.folder.join("classpath"));
        maven.arg(format!("{}:build-classpath", java::DEPENDENCY_PLUGIN));
        maven.arg(format!("-Dmdep.outputFile={}", list.display())).current_dir(&project.root);
        let is_listed = |_| assert!(fs::read_to_string(&list).unwrap().contains("spring-web-"));
        let theirs = timed(|| Finished::of(&mut maven).succeeded(), is_listed);
        let first = spawn_to_text(&sandbox, &project, check).1;
        sandbox.run(&["stop"]).succeeded();
        // What stays is our extension to Maven, which is compiled once for each home.
        fs::remove_dir_all(sandbox.home.join("cache/workspaces")).unwrap();
        [first, spawn_to_text(&sandbox, &project, check).1, theirs]
    };
    let times: Vec<_> = (0..runs).map(round).collect();
    let [first, later, theirs] = [0, 1, 2].map(|own| median(times.iter().map(|run| run[own])));
    report.add("Maven's own resolution", theirs, "ms", Target::None);
    for (home, ours) in [("an empty home", first), ("a used home", later)] {
        let work = format!("Maven, no cache, {home}, spawn to text");
        report.add(&work, ours, "ms", Target::None);
        report.add(&format!("{work}: more than Maven"), ours - theirs, "ms", Target::AtMost(500.0));
    }
}

fn sandbox(binary: &Path) -> Sandbox {
    let mut sandbox = crate::shell::sandbox(binary);
    sandbox.set("JAVA_HOME", java::jdk(JDK));
    sandbox
}

fn hide_decompiler(sandbox: &mut Sandbox) {
    sandbox.set("IDEGATE_TOOLS", sandbox.folder.join("nowhere"));
}

/// The classpath in `lib`, perhaps with the sources jar of the type that is asked for.
fn plain_folder(sandbox: &Sandbox, has_sources: bool) -> Project {
    let name = if has_sources { "with-sources" } else { "without-sources" };
    let project = sandbox.project(name, &[(MAIN_FILE, "class Main {}\n")]);
    let file_name = |jar: &Path| jar.file_name().unwrap().to_str().unwrap().to_owned();
    let add =
        |jar: &Path| project.write(&format!("lib/{}", file_name(jar)), fs::read(jar).unwrap());
    for jar in java::spring_boot_jars() {
        add(&jar);
        if let Some(version) = file_name(&jar.with_extension("")).strip_prefix("spring-web-")
            && has_sources
        {
            add(&java::artifact(&format!("org.springframework:spring-web:{version}:sources")));
        }
    }
    project
}

fn spawn_to_text(sandbox: &Sandbox, project: &Project, check: impl Fn(&str)) -> (Client, f64) {
    spawn_to_type(sandbox, project, PACKAGE, NAME, check)
}

/// A search and then the source, as jdtls is asked.
fn spawn_to_type(
    sandbox: &Sandbox,
    project: &Project,
    package: &str,
    name: &str,
    check: impl Fn(&str),
) -> (Client, f64) {
    let qualified = format!("{package}.{name}");
    let spawned = Instant::now();
    let mut client = sandbox.relay(project);
    let found = client.call("searchJavaTypes", json!({"name": name}));
    let source = client.call("getSourceCodeByFQN", json!({"fullyQualifiedName": qualified}));
    let time = milliseconds_since(spawned);
    assert_eq!(found.json(), json!([qualified]), "{found:?}");
    check(&source.text());
    (client, time)
}

/// Spawn to text with no process running, and the cache that the sandbox has.
fn restarts(sandbox: &Sandbox, project: &Project, runs: usize, check: impl Fn(&str)) -> f64 {
    median((0..runs).map(|_| {
        sandbox.run(&["stop"]).succeeded();
        spawn_to_text(sandbox, project, &check).1
    }))
}

fn warm_search(client: &mut Client, package: &str, name: &str, mode: &str) -> f64 {
    median((0..101).map(|_| {
        timed(
            || client.call("searchJavaTypes", json!({"name": name, "matchMode": mode})),
            |found| assert_eq!(found.json()[0], format!("{package}.{name}")),
        )
    }))
}

fn resident_megabytes(sandbox: &Sandbox) -> f64 {
    megabytes(sandbox.processes().into_iter().map(|(pid, _)| resident_bytes(pid)).sum())
}
