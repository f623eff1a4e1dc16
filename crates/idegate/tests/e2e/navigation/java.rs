//! Navigation in Java, through real jdtls. A start is dear, so each test asks many things.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use idegate_testkit::java::{self, Pom};
use idegate_testkit::{signal, wait_until};

use super::*;

const MAIN: &str = "src/app/Main.java";
const SHAPES: &[(&str, &str)] = &[
    ("idegate.toml", SETTINGS),
    ("src/geo/Shape.java", "package geo;\npublic interface Shape {\n  double area();\n}\n"),
    (
        "src/geo/Circle.java",
        "package geo;
public class Circle implements Shape {
  public Circle(double radius) {}
  public double area() { return Unit.one(); }
  public void scale(int by) {}
  public void scale(String by) {}
}
",
    ),
    (
        "src/geo/Ring.java",
        "package geo;
public class Ring extends Circle {
  public Ring() { super(2); }
  @Override public double area() { return super.area() - 1; }
}
class Unit { static int one() { return 1; } }
",
    ),
    ("src/geo/Plot.java", "package geo;\npublic record Plot(double area) {}\n"),
    (
        MAIN,
        r#"package app;
import geo.*;
import java.util.List;
public class Main {
  double total(List<Shape> shapes) {
    return shapes.get(0).area();
  }
  void grow() {
    Circle circle = new Circle(1);
    /* 中😀 */ circle.scale(2);
    circle.scale("twice");
  }
  double land(Plot plot) { return plot.area(); }
  Shape dot = new Shape() { public double area() { return 0; } };
  String text() { return acme.Words.join("a", 2) + bare.Tool.name(); }
}
"#,
    ),
];

const WORDS: &str = "package acme;
public class Words {
  public static String join(String word) { return word; }
  /** Says it again. */
  public static String join(String word, int times) { return word.repeat(times); }
}
";

fn server(client: &mut Client) -> Value {
    client.call("get_session_info", json!({})).json()["servers"][0].clone()
}

fn references(client: &mut Client, project: &Project, arguments: Value) -> Vec<String> {
    let found = client.call("find_references", arguments).json();
    assert_eq!(found["complete"], true, "{found}");
    found["references"].as_array().unwrap().iter().map(|own| place(project, own)).collect()
}

fn relatives<'a>(hierarchy: &'a Value, kind: &str) -> Vec<&'a str> {
    hierarchy[kind].as_array().unwrap().iter().map(|own| own["name"].as_str().unwrap()).collect()
}

fn files_under(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files_under(&path) } else { BTreeSet::new() };
    entries.flat_map(|path| below(path.clone()).into_iter().chain([path])).collect()
}

/// The text from a result's position to the end of its line, as the file has it.
#[track_caller]
fn text_at(found: &Value) -> String {
    let text = std::fs::read_to_string(found["file"].as_str().expect("a place")).unwrap();
    let line = text.lines().nth(found["line"].as_u64().unwrap() as usize - 1).unwrap();
    line.chars().skip(found["column"].as_u64().unwrap() as usize - 1).collect()
}

fn definition_within(client: &mut Client, found: &Value, symbol: &str) -> Value {
    let arguments = json!({"file": found["file"], "line": found["line"], "symbol": symbol});
    client.call("go_to_definition", arguments).json()
}

#[test]
fn a_plain_folder_is_navigated_into_its_libraries_and_left_as_it_was() {
    let mut sandbox = Sandbox::new();
    sandbox.set("JAVA_HOME", java::jdk(21));
    let project = sandbox.project("p", SHAPES);
    java::jar(&project.root.join("lib/words.jar"), &[("acme/Words.java", WORDS)]);
    java::write_zip(&project.root.join("lib/words-sources.jar"), &[("acme/Words.java", WORDS)]);
    let tool = r#"package bare; public class Tool { public static String name() { return "t"; } }"#;
    java::jar(&project.root.join("lib/tool.jar"), &[("bare/Tool.java", tool)]);
    let before = files_under(&project.root);
    let client = &mut sandbox.relay(&project);
    assert!(client.call("find_symbol", json!({"query": "Circle"})).text().contains("geo.Circle"));
    assert_eq!(server(client), Value::Null);

    let mut go = |line, symbol| definition(client, &project, MAIN, line, symbol);
    for (line, symbol, expected) in [
        ("get(0)", "area", "src/geo/Shape.java:3"),
        ("scale(2)", "scale", "src/geo/Circle.java:5"),
        ("twice", "scale", "src/geo/Circle.java:6"),
        ("twice", "circle", "src/app/Main.java:9"),
        ("plot.area", "area", "src/geo/Plot.java:2"),
    ] {
        let found = go(line, symbol);
        assert_eq!(
            (place(&project, &found).as_str(), &found["complete"]),
            (expected, &json!(true))
        );
    }

    // Case J4.
    let (list, join, name) = (go("total", "List"), go("text()", "join"), go("text()", "name"));
    let original = java::entry(&java::jdk(21).join("lib/src.zip"), "java.base/java/util/List.java");
    assert_eq!(std::fs::read(list["file"].as_str().unwrap()).unwrap(), original);
    assert!(text_at(&list).starts_with("List<E> extends"), "{list}");
    assert!(text_at(&join).starts_with("join(String word, int times)"), "{join}");
    assert_says(&join["documentation"], "Says it again.");
    assert!(std::fs::metadata(join["file"].as_str().unwrap()).unwrap().permissions().readonly());
    assert!(text_at(&name).starts_with("name()"), "{name}");
    assert_says(&name["file"], ".decompiled.java");
    let onward = definition_within(client, &list, "SequencedCollection");
    assert!(text_at(&onward).starts_with("SequencedCollection<E> extends"), "{onward}");
    assert_eq!(onward["complete"], true, "{onward}");
    assert_eq!(definition_within(client, &join, "repeat")["name"], "java.lang.String.repeat");
    assert_eq!(definition_within(client, &name, "String")["name"], "java.lang.String");

    let overload = json!({"file": "src/geo/Circle.java", "line": 5, "symbol": "scale"});
    let found = client.call("find_references", overload).json();
    assert_eq!((&found["total"], &found["references"][0]["column"]), (&json!(1), &json!(21)));
    assert_eq!(found["references"][0]["container"], "app.Main.grow");
    assert_eq!(references(client, &project, json!({"query": "Plot.area"})), [format!("{MAIN}:13")]);
    assert_eq!(
        references(client, &project, json!({"query": "Circle"})),
        ["src/app/Main.java:9", "src/app/Main.java:9", "src/geo/Ring.java:2"]
    );

    let graph = callers(client, "Ring.area");
    assert_eq!((names(&graph), &graph["complete"]), (vec!["app.Main.total"], &json!(true)));
    assert_eq!(node(&graph, "app.Main.total")["via"], "geo.Shape.area");
    assert_eq!(names(&callers(client, "Circle.Circle")), ["app.Main.grow", "geo.Ring.Ring"]);
    // Its class is declared in a file of another name.
    let graph = client.call("get_call_graph", json!({"query": "Circle.area"})).json();
    assert_eq!((names(&graph), &graph["complete"]), (vec!["geo.Unit.one"], &json!(true)));
    let graph = client.call("get_call_graph", json!({"query": "total"})).json();
    assert_eq!(node(&graph, "geo.Ring.area")["via"], "geo.Shape.area");
    assert_says(&node(&graph, "java.util.List.get")["signature"], "E get(int index)");

    let shape = client.call("get_type_hierarchy", json!({"typeName": "Shape"})).json();
    assert_eq!(shape["complete"], true, "{shape}");
    assert_eq!(
        relatives(&shape, "descendants"),
        ["app.Main.(anonymous)", "geo.Circle", "geo.Ring"]
    );
    let ring = client.call("get_type_hierarchy", json!({"typeName": "Ring"})).json();
    assert_eq!(relatives(&ring, "ancestors"), ["geo.Circle", "geo.Shape"]);
    assert_eq!(files_under(&project.root), before);
}

#[test]
fn every_saved_edit_is_seen_in_any_encoding_and_after_a_kill() {
    let sandbox = Sandbox::new();
    let user = "package a;\nclass User {\n  void run(Tool tool) { tool.use(1); }\n}\n";
    let project = sandbox.project("p", &[("idegate.toml", SETTINGS), ("src/a/User.java", user)]);
    let client = &mut sandbox.relay(&project);
    let go = |client: &mut Client| definition(client, &project, "src/a/User.java", "run", "use");
    let missing = go(client);
    assert_eq!((&missing["found"], &missing["complete"]), (&json!(false), &json!(false)));
    assert_says(&missing["note"], "Tool cannot be resolved");

    let tool = |round: usize| {
        format!(
            "package a;{}class Tool {{ /* 中文注释 */ void use(int n) {{}} }}",
            "\r\n".repeat(round)
        )
    };
    let gbk = |text: String| {
        let (before, after) = text.split_once("中文注释").unwrap();
        [before.as_bytes(), b"\xD6\xD0\xCE\xC4\xD7\xA2\xCA\xCD", after.as_bytes()].concat()
    };
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let versions =
        [tool(1).into_bytes(), gbk(tool(2)), utf16(tool(3)), format!("\u{feff}{}", tool(4)).into()];
    for (round, bytes) in versions.into_iter().enumerate() {
        project.write("src/a/Tool.java", bytes);
        let found = go(client);
        assert_eq!((&found["line"], &found["column"]), (&json!(round + 2), &json!(30)), "{found}");
        assert_eq!(found["complete"], true, "{found}");
    }

    // The compiler's nearest match is no answer.
    project.write("src/a/Tool.java", "package a;\nclass Tool { void use(String text) {} }");
    assert_eq!(go(client)["found"], false);
    let graph = callers(client, "Tool.use");
    assert_eq!((names(&graph).len(), &graph["unresolved"][0]["line"]), (0, &json!(3)), "{graph}");

    project.write("src/b/Base.java", "package b;\npublic class Base { public void use(int n) {} }");
    project.write("src/a/Tool.java", "package a;\nclass Tool extends b.Base {}");
    assert_eq!(place(&project, &go(client)), "src/b/Base.java:2");
    std::fs::remove_dir_all(project.root.join("src/b")).unwrap();
    assert_eq!(go(client)["found"], false);

    let status = server(client);
    assert_eq!((&status["name"], &status["state"]), (&json!("jdtls"), &json!("ready")));
    signal(status["pid"].as_u64().unwrap() as u32, "KILL");
    project.write("src/a/Tool.java", tool(1));
    assert_eq!(place(&project, &go(client)), "src/a/Tool.java:2");
    assert_ne!(server(client)["pid"], status["pid"]);

    sandbox.configure("[idle]\nserver_seconds = 1\n");
    project.write("src/a/Tool.java", tool(2));
    assert_eq!(place(&project, &go(client)), "src/a/Tool.java:3");
    wait_until("the idle server is stopped", || server(client)["state"] == "stopped");
}

#[test]
fn callers_that_the_index_cannot_see_are_listed_or_owned_up_to() {
    let sandbox = Sandbox::new();
    let base = "package a;\npublic class Base {\n  public void work() {}\n  public int getSize() { return 0; }\n}\n";
    let ignored = "package a.build;\nclass Step extends a.Base { void go() { work(); } }\n";
    let project = sandbox.project(
        "p",
        &[
            ("idegate.toml", SETTINGS),
            (".gitignore", "build/\n"),
            ("src/a/Base.java", base),
            ("src/a/build/Step.java", ignored),
        ],
    );
    let client = &mut sandbox.relay(&project);
    let graph = callers(client, "Base.work");
    assert_eq!((names(&graph), &graph["complete"]), (vec!["a.build.Step.go"], &json!(true)));
    let hierarchy = client.call("get_type_hierarchy", json!({"typeName": "Base"})).json();
    assert_eq!(relatives(&hierarchy, "descendants"), ["a.build.Step"]);

    project.write("src/a/User.kt", "package a\nclass User : Base() { fun big() = size > 9 }\n");
    let hierarchy = client.call("get_type_hierarchy", json!({"typeName": "Base"})).json();
    for answer in [hierarchy, callers(client, "Base.getSize")] {
        assert_eq!(answer["complete"], false, "{answer}");
        assert_says(&answer["note"], "User.kt");
    }
    assert_eq!(callers(client, "Base.work")["complete"], true);

    project.write("src/a/Job.java", "package a;\ninterface Job { void work(); }\n");
    std::fs::remove_file(project.root.join("src/a/User.kt")).unwrap();
    assert_eq!(callers(client, "Base.work")["complete"], true);
    project.write("src/a/Sub.java", "package a;\nclass Sub extends Base implements Job {}\n");
    assert_says(&callers(client, "Base.work")["note"], "may implement a.Job.work");

    let mode = "package a;\nenum Mode implements Job { ON { public void work() {} } }\n";
    project.write("src/a/Mode.java", mode);
    let hierarchy = client.call("get_type_hierarchy", json!({"typeName": "Job"})).json();
    assert_eq!(relatives(&hierarchy, "descendants"), ["a.Mode", "a.Sub", "a.Mode.(anonymous)"]);
}

const PERSON: &str = "package core;
@lombok.Data @lombok.Builder
public class Person implements java.security.Principal {
  private int age;
  private String name;
}
";

const GREETER: &str = r#"package app;
import core.Person;
class Greeter {
  String greet(Person person) { return person.getName(); }
  void rename(Person person) { person.setName("x"); }
  Person make() { return Person.builder().age(3).build(); }
  String who(java.security.Principal user) { return user.getName(); }
}
"#;

#[test]
fn maven_modules_see_each_other_and_what_lombok_generates() {
    const APP: &str = "app/src/main/java/app/Greeter.java";
    const CORE: &str = "core/src/main/java/core/Person.java";
    let sandbox = Sandbox::new();
    let core =
        Pom::new("t:core:1").parent("t:top:1").dependency("org.projectlombok:lombok:1.18.42");
    let project = sandbox.project(
        "p",
        &[
            ("idegate.toml", SETTINGS),
            (
                "pom.xml",
                &Pom::new("t:top:1").module("core").module("app").module("apart").to_string(),
            ),
            ("core/pom.xml", &core.to_string()),
            (
                "app/pom.xml",
                &Pom::new("t:app:1").parent("t:top:1").dependency("t:core:1").to_string(),
            ),
            ("apart/pom.xml", &Pom::new("t:apart:1").parent("t:top:1").to_string()),
            (CORE, PERSON),
            (APP, GREETER),
            (
                "apart/src/main/java/core/Person.java",
                "package core;\nclass Person { String getName() { return getName(); } }\n",
            ),
        ],
    );
    let before = files_under(&project.root);
    let client = &mut sandbox.relay(&project);
    for (line, symbol, declared) in
        [("greet", "getName", 5), ("make", "age", 4), ("make", "builder", 3)]
    {
        let found = definition(client, &project, APP, line, symbol);
        assert_eq!(place(&project, &found), format!("{CORE}:{declared}"));
        assert_eq!(found["complete"], true, "{found}");
    }
    // Neither the setter, nor the other module's class of that name.
    let getter = json!({"file": APP, "line": 4, "symbol": "getName"});
    assert_eq!(references(client, &project, getter), [format!("{APP}:4")]);
    assert_eq!(names(&callers(client, "Person.setName")), ["app.Greeter.rename"]);
    assert_eq!(files_under(&project.root), before);

    project.replace(CORE, " implements java.security.Principal", "");
    project.write("lombok.config", "lombok.accessors.fluent = true\n");
    project.replace(APP, "person.getName()", "person.name()");
    assert_eq!(
        place(&project, &definition(client, &project, APP, "greet", "name")),
        format!("{CORE}:5")
    );

    project.replace("core/pom.xml", "1.18.42", "1.16.20");
    let found = definition(client, &project, APP, "greet", "Person");
    assert_eq!(place(&project, &found), format!("{CORE}:3"));
    assert_says(&found["note"], "lombok-1.16.20.jar can't run in this jdtls");
}
