use super::*;

const CIRCLE: &str = "src/geo/Circle.java";
const FILES: &[(&str, &str)] = &[
    SETTINGS,
    (CIRCLE, "package geo;\npublic class Circle {\n  public int area() {\n    return 1;\n  }\n}\n"),
    (
        "src/geo/Shop.java",
        "package geo;\npublic class Shop {\n  public Circle sell() { return null; }\n}\n",
    ),
    // It never names `Circle`.
    (
        "src/app/Main.java",
        "package app;\nclass Main {\n  int size = new geo.Shop().sell().area();\n}\n",
    ),
    // Its own users can't be broken through it.
    (
        "src/geo/Near.java",
        "package geo;\nclass Near { void f() { new Circle(); } }\nclass Extra {}\n",
    ),
    ("src/geo/Far.java", "package geo;\nclass Far { Near near; }\n"),
    ("src/geo/Other.java", "package geo;\nclass Other { Extra extra; }\n"),
];

#[test]
fn a_class_is_checked_with_all_that_may_use_it() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);

    project.replace(CIRCLE, "return 1", "return \"one\"");
    let in_body = diagnose(&mut client, &[]);
    assert_finds(&project, &in_body, &["src/geo/Circle.java:4"]);
    assert_eq!(in_body["checkedFiles"], 1);
    assert_eq!(in_body["diagnostics"][0]["code"], "ReturnTypeMismatch");

    project
        .write("src/unit/One.java", "package unit;\npublic class One { public static int it; }\n");
    project.replace(CIRCLE, "\"one\"", "unit.One.it");
    assert_finds(&project, &diagnose(&mut client, &[]), &[]);

    project.replace(CIRCLE, "area()", "area(int scale)");
    let broken = diagnose(&mut client, &[]);
    assert_finds(&project, &broken, &["src/app/Main.java:3"]);
    assert_eq!(broken["checkedFiles"], 5);

    std::fs::remove_file(project.root.join(CIRCLE)).unwrap();
    project.write("src/geo/Near.java", "package geo;\nclass Near {}\n");
    assert_finds(
        &project,
        &diagnose(&mut client, &[]),
        &["src/app/Main.java:3", "src/geo/Other.java:2", "src/geo/Shop.java:3"],
    );

    // What a hook reads as the old texts, a deleted package among them, reaches no other answer.
    git(&sandbox, &project, &["checkout", "-q", "."]);
    project
        .write("src/app/Use.java", "package app;\nclass Use {\n  unit.One one;\n  Old old;\n}\n");
    commit(&sandbox, &project);
    let report = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "one").shell("rm -r src/unit");
    assert!(report.contains("Use.java:3:") && !report.contains("Use.java:4:"), "{report}");
    project.replace("src/app/Use.java", "Old old;", "");
    assert_finds(&project, &diagnose(&mut client, &[]), &["src/app/Use.java:3"]);
}
