//! Real Gradle, with its libraries from a repository that the test serves.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::*;
use idegate_testkit::{Sandbox, java, tools, wait_until};

const DAEMON: &str = "GradleDaemon";
const PROPERTIES: &str = "org.gradle.configuration-cache=true\n";

/// A sandbox with a Gradle home of its own, whose daemons end with it.
struct Machine {
    sandbox: Sandbox,
    repository: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Machine {
    /// The repository's group is `demo`. Its library `bare` has no sources.
    fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.configure(PATIENT);
        sandbox.with_own_gradle();
        let folder = sandbox.folder.join("repository");
        let classes = java::compile(&[
            ("One.java", "package lib; class One {}"),
            ("Two.java", "package lib; class Two {}"),
            ("Bare.java", "package lib; class Bare {}"),
        ]);
        for (class, version) in [("One", 1), ("One", 2), ("Two", 1), ("Bare", 1)] {
            let name = class.to_lowercase();
            let file = |end| folder.join(format!("demo/{name}/{version}/{name}-{version}{end}"));
            let own = classes.iter().filter(|(file, _)| file.contains(class));
            java::write_zip(&file(".jar"), &own.cloned().collect::<Vec<_>>());
            let pom = java::Pom::new(&format!("demo:{name}:{version}"));
            fs::write(file(".pom"), pom.to_string()).unwrap();
            let source = format!("package lib; class {class} {{ /* version {version} */ }}");
            if class != "Bare" {
                java::write_zip(&file("-sources.jar"), &[(format!("lib/{class}.java"), source)]);
            }
        }
        let (repository, requests) = serve(&folder);
        Self { sandbox, repository, requests }
    }

    fn requests_for(&self, file: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|path| path.ends_with(file)).count()
    }
}

/// Gradle caches only what comes over HTTP. Gives the URL, and the paths that were asked for.
fn serve(folder: &Path) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::new(Mutex::new(Vec::new()));
    let (folder, log) = (folder.to_owned(), Arc::clone(&requests));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
            log.lock().unwrap().push(path.to_owned());
            let body = fs::read(folder.join(&path[1..]));
            let status = if body.is_ok() { "200 OK" } else { "404 Not Found" };
            let body = body.unwrap_or_default();
            let fields = format!("Content-Length: {}\r\nConnection: close", body.len());
            let _ = write!(stream, "HTTP/1.1 {status}\r\n{fields}\r\n\r\n");
            let _ = stream.write_all(if head[0].starts_with("GET") { &body } else { &[] });
        }
    });
    (url, requests)
}

/// The types of that name, and why others may be missing.
fn search(client: &mut Client, name: &str) -> (Value, String) {
    // The first answer need not wait for Gradle; this does.
    client.call("search_project", json!({}));
    let found = client.call("searchJavaTypes", json!({"name": name}));
    (found.json(), found.hints.join("\n"))
}

fn source(client: &mut Client, name: &str) -> String {
    client.call("getSourceCodeByFQN", json!({"fullyQualifiedName": name})).text()
}

fn place(error: &Value) -> (&str, u64, u64) {
    let number = |name: &str| error[name].as_u64().unwrap_or(0);
    (text(&error["file"]), number("line"), number("column"))
}

#[test]
fn a_groovy_build_gives_its_projects_classpath_sources_and_errors() {
    let machine = Machine::new();
    let settings = format!(
        "rootProject.name = 'shop'\ninclude 'app', 'core', 'bom'\nincludeBuild 'util'\n\
         dependencyResolutionManagement.repositories {{ maven {{ url = '{}' }} }}\n",
        machine.repository
    );
    let app = "plugins { id 'application' }\napplication.mainClass = 'app.App'\ndependencies {\n\
        implementation project(':core')\nimplementation fileTree('libs')\n\
        testImplementation libs.extra\n}\n";
    let core = "plugins { id 'java-library' }\n\
        dependencies { api platform(project(':bom')); api 'demo:one'; api 'demo:util' }\n";
    let bom = "plugins { id 'java-platform' }\ndependencies.constraints { api 'demo:one:1' }\n";
    let test = "app/src/test/java/app/AppTest.java";
    let project = machine.sandbox.project(
        "p",
        &[
            ("settings.gradle", &settings),
            ("gradle.properties", PROPERTIES),
            ("gradle/libs.versions.toml", "[libraries]\nextra = 'demo:two:1'\n"),
            ("app/build.gradle", app),
            ("app/src/main/java/app/App.java", "package app; class App extends util.Util {}"),
            (test, "package app;\nclass AppTest {\n\t/* 中 */ Nope x;\n}\n"),
            ("core/build.gradle", core),
            ("bom/build.gradle", bom),
            ("util/settings.gradle", ""),
            ("util/build.gradle", "plugins { id 'java-library' }\ngroup = 'demo'\n"),
            ("util/src/main/java/util/Util.java", "package util; public class Util {}"),
        ],
    );
    let mut client = machine.sandbox.relay(&project);
    assert_eq!(names(&mut client), ["shop", "app", "bom", "core", "util"]);
    let app = &projects(&mut client)[1];
    assert_eq!((&app["kind"], &app["isStartupProject"]), (&json!("application"), &json!(true)));
    assert_eq!(app["outputTarget"], project.path("app/build/libs/app.jar"));
    assert_eq!(search(&mut client, "lib.Two"), (json!(["lib.Two"]), String::new()));
    assert_eq!(machine.requests_for("-sources.jar"), 0);
    assert!(source(&mut client, "lib.One").contains("version 1"));

    project.replace("bom/build.gradle", "one:1", "one:2");
    project.replace("gradle/libs.versions.toml", "two:1", "bare:1");
    assert_eq!(search(&mut client, "lib.Two").0, json!([]));
    assert!(source(&mut client, "lib.One").contains("version 2"));
    assert!(source(&mut client, "lib.Bare").contains("class Bare"));
    assert!(source(&mut client, "lib.Bare").contains("class Bare"));
    assert_eq!(machine.requests_for("bare-1-sources.jar"), 1);
    java::write_zip(&project.root.join("app/libs/new.jar"), &[("lib/Dropped.class", "")]);
    assert_eq!(search(&mut client, "Dropped").0, json!(["lib.Dropped"]));

    assert_eq!(build(&mut client, json!({"target": "core"}))["succeeded"], true);
    let failed = build(&mut client, json!({}));
    assert_eq!(place(&failed["errors"][0]), (&*project.path(test), 3, 10), "{failed}");
    assert_eq!((&failed["errorCount"], &failed["failedProjects"]), (&json!(1), &json!(1)));
    assert!(text(&failed["errors"][0]["message"]).contains("symbol: class Nope"), "{failed}");

    project.replace("gradle/libs.versions.toml", "bare:1", "gone:1");
    let (found, note) = search(&mut client, "lib.One");
    assert!(found == json!(["lib.One"]) && note.contains("Could not find demo:gone:1"), "{note}");
    let failed = build(&mut client, json!({"target": ":app"}));
    assert!(
        text(&failed["errors"][0]["message"]).contains("Could not find demo:gone:1"),
        "{failed}"
    );

    let script = project.read("core/build.gradle");
    for (fault, column) in [("nope()\n", 0), ("int x = )\n", 9)] {
        project.write("core/build.gradle", format!("{script}{fault}"));
        let failed = build(&mut client, json!({}));
        assert_eq!(place(&failed["errors"][0]), (&*project.path("core/build.gradle"), 3, column));
        assert_eq!((&failed["errorCount"], &failed["failedProjects"]), (&json!(1), &json!(1)));
        let (found, note) = search(&mut client, "lib.One");
        assert!(found == json!(["lib.One"]) && note.contains("core/build.gradle:3: "), "{note}");
    }
}

#[test]
fn a_kotlin_build_runs_through_its_wrapper_with_no_java_on_the_path() {
    let mut machine = Machine::new();
    let bare = machine.sandbox.project("bin", &[]).root;
    for tool in ["uname", "xargs", "echo", "sed", "tr", "ls"] {
        symlink(Path::new("/usr/bin").join(tool), bare.join(tool)).unwrap();
    }
    machine.sandbox.set("PATH", bare).set("JAVA_HOME", "");
    let script = format!(
        "plugins {{ java }}\nrepositories {{ maven(\"{}\") }}\n\
         dependencies {{ compileOnly(\"demo:one:1\") }}\n\
         sourceSets.main {{ java.srcDir(\"code\") }}\n\
         tasks.compileJava {{ options.release = 21 }}\n",
        machine.repository
    );
    // The real wrapper would download a distribution.
    let gradle = tools().join("java/bin/gradle");
    let wrapper = format!("#!/bin/sh\necho wrapped\nexec '{}' \"$@\"\n", gradle.display());
    let project = machine.sandbox.project(
        "p",
        &[
            ("build.gradle.kts", &script),
            ("gradlew", &wrapper),
            ("gradle/wrapper/gradle-wrapper.jar", ""),
            ("idegate.toml", "[java]\ndownload_sources = false\n"),
            ("code/app/App.java", "package app; class App { java.util.SequencedMap<?, ?> map; }"),
        ],
    );
    fs::set_permissions(project.root.join("gradlew"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut client = machine.sandbox.relay(&project);
    assert_eq!(search(&mut client, "lib.One"), (json!(["lib.One"]), String::new()));
    assert!(!source(&mut client, "lib.One").contains("version 1"));
    assert_eq!(machine.requests_for("-sources.jar"), 0);

    let built = build(&mut client, json!({}));
    assert_eq!(built["succeeded"], true, "{built}");
    assert!(project.root.join("build/classes/java/main/app/App.class").is_file());
    assert!(client.call("get_build_output", json!({})).text().contains("wrapped"));

    project.write("build.gradle.kts", format!("{script}  nope()\n"));
    let failed = build(&mut client, json!({}));
    assert_eq!(place(&failed["errors"][0]), (&*project.path("build.gradle.kts"), 6, 3), "{failed}");
    assert_eq!(failed["errorCount"], 1, "{failed}");
}

#[test]
fn the_daemon_outlives_the_host_and_drops_a_cancelled_build() {
    let machine = Machine::new();
    let script = "plugins { id 'java' }\nclasses.doLast {\nfile('began').text = ''\n\
        try { Thread.sleep(600000) } finally { file('ended').text = '' }\n}\n";
    let project = machine.sandbox.project("p", &[("build.gradle", script)]);
    let mut client = machine.sandbox.relay(&project);
    assert_eq!(names(&mut client), ["p"]);
    let daemons = machine.sandbox.pids(DAEMON);
    assert_eq!(daemons.len(), 1);

    // What the user's init scripts say counts from the next call.
    let rename = "settingsEvaluated { it.rootProject.name = 'renamed' }";
    project.write("../gradle-home/init.d/name.gradle", rename);
    assert_eq!(names(&mut client), ["renamed"]);

    assert_eq!(build(&mut client, json!({"timeoutSeconds": 1}))["state"], "running");
    wait_until("the task begins", || project.root.join("began").exists());
    client.call("cancel_build", json!({})).json();
    wait_until("the task is interrupted", || project.root.join("ended").exists());

    project.write("build.gradle", "plugins { id 'java' }\n");
    assert_eq!(build(&mut client, json!({}))["succeeded"], true);
    let daemons = machine.sandbox.pids(DAEMON);
    drop(client);
    machine.sandbox.run(&["stop"]).succeeded();
    assert!(machine.sandbox.pids(DAEMON).iter().any(|pid| daemons.contains(pid)));
}

#[test]
fn without_gradle_the_usual_folders_stand_in() {
    let sandbox = Sandbox::without_tools();
    let source = ("core/src/main/java/core/Core.java", "package core; class Core {}");
    let project = sandbox.project("p", &[("settings.gradle", "include 'core'"), source]);
    let mut client = sandbox.relay(&project);
    let (found, note) = search(&mut client, "core.Core");
    assert!(found == json!(["core.Core"]) && note.contains("idegate install java"), "{note}");
    client.call("build_solution", json!({})).failure("tool_not_available");
}
