use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;
use idegate_testkit::java::{Pom, jdk, publish};
use idegate_testkit::{Project, Sandbox, tools};

const CORE: &str = "core/src/main/java/Core.java";
const APP_TEST: &str = "app/src/test/java/AppTest.java";

/// A parent, `core`, and `app`, which needs `core`.
fn reactor(sandbox: &Sandbox, top: &str, release: u32) -> Project {
    let child = |name| Pom::new(name).parent("demo:top:1").release(release);
    let project = sandbox.project("p", &[]);
    let write = |file: &str, text: &str| project.write(&format!("{top}{file}"), text);
    write("pom.xml", &Pom::new("demo:top:1").module("core").module("app").to_string());
    write("core/pom.xml", &child("demo:core:1").to_string());
    write("app/pom.xml", &child("demo:app:1").dependency("demo:core:1").to_string());
    write(CORE, "public class Core { Object old = new Integer(1); }\n");
    write("app/src/main/java/App.java", "public class App extends Core {}\n");
    project
}

fn first_error(built: &Value) -> (&str, u64, u64, &str) {
    assert_eq!(
        (&built["succeeded"], &built["failedProjects"]),
        (&json!(false), &json!(1)),
        "{built}"
    );
    assert_eq!(built["errorCount"], 1, "{built}");
    let error = &built["errors"][0];
    let number = |name: &str| error[name].as_u64().unwrap_or(0);
    (text(&error["file"]), number("line"), number("column"), text(&error["message"]))
}

fn is_read_and_built(settings: &str, release: u32) {
    let mut sandbox = Sandbox::new();
    sandbox.set("JAVA_HOME", jdk(17)).set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    sandbox.configure(&format!("{PATIENT}{settings}"));
    let project = reactor(&sandbox, "", release);
    let mut client = sandbox.relay(&project);
    let found = projects(&mut client);
    assert_eq!(names(&mut client), ["core", "app", "top"]);
    assert_eq!(found[1]["outputTarget"], project.path("app/target/classes"));
    assert!(!project.root.join("core/target").exists(), "reading writes nothing");

    project.write(APP_TEST, "class AppTest {\n\tString s = \"中😀\" + nope;\n}\n");
    let built = build(&mut client, json!({"target": "core"}));
    assert_eq!((&built["succeeded"], &built["warningCount"]), (&json!(true), &json!(1)), "{built}");
    let message = "cannot find symbol\nsymbol: variable nope\nlocation: class AppTest";
    let built = build(&mut client, json!({"target": "app"}));
    assert_eq!(first_error(&built), (project.path(APP_TEST).as_str(), 2, 20, message));

    project.write(".mvn/maven.config", "--offline\n");
    project.replace("app/pom.xml", "<artifactId>core", "<artifactId>absent");
    let built = build(&mut client, json!({}));
    let (file, _, _, message) = first_error(&built);
    assert!(file == project.path("app/pom.xml") && message.contains("demo:absent"), "{built}");

    project.replace("app/pom.xml", "</dependencies>", "</dependenc>");
    let line = project.line_of("app/pom.xml", "</dependenc>") as u64;
    let built = build(&mut client, json!({}));
    let (file, found_line, _, _) = first_error(&built);
    assert_eq!((file, found_line), (project.path("app/pom.xml").as_str(), line), "{built}");
    let found = client.call("search_project", json!({})).json();
    assert_eq!((&found["total"], &found["complete"]), (&json!(3), &json!(false)), "{found}");
    assert!(text(&found["note"]).contains(&format!("app/pom.xml:{line}")), "{found}");
}

#[test]
fn maven_3_8_reads_and_builds_modules_that_were_never_installed() {
    is_read_and_built("[programs.mvn]\ncommand = '/usr/bin/mvn'\n", 17);
}

#[test]
fn maven_3_9_does_so_on_the_newer_jdk_that_the_project_targets() {
    let maven = tools().join("java/bin/mvn");
    is_read_and_built(&format!("[programs.mvn]\ncommand = '{}'\n", maven.display()), 21);
}

#[test]
fn the_wrapper_runs_only_when_something_changed_or_sources_are_first_wanted() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let outside = sandbox.project("outside", &[]);
    let remote = outside.root.join("remote");
    let library = |name: &str, class: &str| {
        let source = format!("package lib; /* original */ public class {class} {{}}");
        publish(&remote, &format!("lib:{name}:1"), &[(&format!("lib/{class}.java"), &source)])
    };
    library("open", "Open");
    fs::remove_file(library("shut", "Shut").with_file_name("shut-1-sources.jar")).unwrap();
    let settings = format!(
        "<settings><localRepository>{}</localRepository><mirrors><mirror><id>own</id>\
        <mirrorOf>*</mirrorOf><url>file://{}</url></mirror></mirrors></settings>",
        outside.path("local"),
        remote.display()
    );
    outside.write("settings.xml", settings);
    let pom = Pom::new("demo:app:1").dependency("lib:open:1").test_dependency("lib:shut:1");
    // A stand-in for the real wrapper, which would download Maven.
    let wrapper =
        format!("#!/bin/sh\necho >> '{}'\nexec /usr/bin/mvn \"$@\"\n", outside.path("runs"));
    let project = sandbox.project("p", &[]);
    project.write("server/pom.xml", pom.to_string());
    project.write("server/mvnw", wrapper);
    fs::set_permissions(project.path("server/mvnw"), fs::Permissions::from_mode(0o644)).unwrap();
    project.write("server/.mvn/wrapper/maven-wrapper.properties", "");
    project.write("server/.mvn/maven.config", format!("-s\n{}\n", outside.path("settings.xml")));
    let runs = || outside.read("runs").len();
    let source = |client: &mut Client, name: &str| {
        client.call("getSourceCodeByFQN", json!({"fullyQualifiedName": name})).text()
    };

    let mut client = sandbox.relay(&project);
    assert_eq!(projects(&mut client)[0]["uniqueName"], "server/app");
    assert!(source(&mut client, "lib.Open").contains("/* original */"));
    assert!(source(&mut client, "lib.Shut").contains("class Shut"));
    let before = runs();
    drop(client);
    sandbox.run(&["stop"]).succeeded();

    let mut client = sandbox.relay(&project);
    project.write("server/src/main/java/New.java", "class New {}\n");
    assert!(source(&mut client, "lib.Open").contains("/* original */"));
    assert!(source(&mut client, "lib.Shut").contains("class Shut"));
    assert_eq!(runs(), before);
    let jar = outside.root.join("local/lib/open/1/open-1.jar");
    fs::remove_file(&jar).unwrap();
    assert_eq!(names(&mut client), ["app"]);
    assert!(jar.is_file() && runs() == before + 1);
}

#[test]
fn a_cpp_project_does_not_wait_for_the_maven_build_in_its_subfolder() {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("{PATIENT}[programs.mvn]\ncommand = '/nowhere/mvn'\n"));
    let project = reactor(&sandbox, "java/", 17);
    project.write("CMakeLists.txt", format!("{PREAMBLE}add_executable(native main.cpp)\n"));
    project.write("main.cpp", MAIN);
    let mut client = sandbox.relay(&project);
    assert_eq!(names(&mut client), ["native", "top", "core", "app"]);
    let built = build(&mut client, json!({}));
    assert!(built["succeeded"] == true && built.to_string().contains("was not built"), "{built}");
    client.call("build_solution", json!({"target": "core"})).failure("tool_not_available");
}

#[test]
fn without_maven_the_poms_give_the_modules_however_they_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("{PATIENT}[programs.mvn]\ncommand = '/nowhere/mvn'\n"));
    let project = reactor(&sandbox, "", 17);
    let top = project.read("pom.xml").replace('\n', "\r\n");
    let top = format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?><!-- 中 -->{top}");
    project.write("pom.xml", top.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.write("core/pom.xml", "<project><broken");
    let found = sandbox.relay(&project).call("search_project", json!({})).json();
    let names = found["projects"].as_array().unwrap().iter().map(|own| text(&own["name"]));
    assert_eq!(names.collect::<Vec<_>>(), ["top", "core", "app"]);
    assert!(found["complete"] == false && text(&found["note"]).contains("mvn"), "{found}");
}
