//! Java sources and jars with no build tool, and real javac.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;
use idegate_testkit::{Project, Sandbox, java};

const APP: &str = "package app;\n\npublic class App {\n}\n";

/// A jar that names one class. Listing types reads no more than that.
fn jar(project: &Project, file: &str, class: &str) {
    java::write_zip(&project.root.join(file), &[(format!("lib/{class}.class"), class)]);
}

/// The classes that [`jar`] made which are on the classpath, and why others may be missing.
fn classpath(client: &mut Client) -> (Vec<String>, String) {
    let found = client.call("searchJavaTypes", json!({"name": "Qz*", "matchMode": "fuzzy"}));
    let all = found.json();
    let names = all.as_array().unwrap().iter().filter_map(|own| text(own).strip_prefix("lib.Qz"));
    let mut names: Vec<String> = names.map(str::to_owned).collect();
    names.sort();
    (names, found.hints.join("\n"))
}

#[track_caller]
fn assert_classpath(client: &mut Client, expected: &[&str]) {
    let (found, note) = classpath(client);
    assert_eq!(found, expected, "{note}");
    assert!(!note.contains("Incomplete"), "{note}");
}

fn source(client: &mut Client, name: &str) -> String {
    client.call("getSourceCodeByFQN", json!({"fullyQualifiedName": name})).text()
}

#[test]
fn the_jars_in_lib_count_once_each_as_they_come_and_go() {
    let sandbox = Sandbox::new();
    let files = [("src/app/App.java", APP), (".gitignore", "*.jar\n"), (".git/HEAD", "")];
    let project = sandbox.project("p [1]", &files);
    jar(&project, "lib/deep/a.jar", "QzA");
    let sources = [("lib/QzA.java", "package lib; class QzA { /* the original */ }")];
    java::write_zip(&project.root.join("lib/deep/a-sources.jar"), &sources);
    for (target, link) in [("deep/a.jar", "lib/b.jar"), ("b.jar", "lib/c.jar"), (".", "lib/loop")] {
        symlink(target, project.root.join(link)).unwrap();
    }
    let mut client = sandbox.relay(&project);
    assert_classpath(&mut client, &["A"]);
    assert!(source(&mut client, "lib.QzA").contains("the original"));

    jar(&project, "lib/new/d.jar", "QzD");
    assert_classpath(&mut client, &["A", "D"]);
    fs::remove_file(project.root.join("lib/deep/a.jar")).unwrap();
    assert_classpath(&mut client, &["D"]);
}

#[test]
fn editors_files_name_the_jars_and_their_faults_are_placed() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", &[("src/app/App.java", APP)]);
    for (file, class) in [("lib/a", "QzA"), ("ext/b", "QzB"), ("ext/old/c", "QzC"), ("../d", "QzD")]
    {
        jar(&project, &format!("{file}.jar"), class);
    }
    project.write("../b/lib/QzB.java", "package lib; class QzB { /* attached */ }");
    let mut client = sandbox.relay(&project);
    let settings = ".vscode/settings.json";
    let with = |value| {
        format!("\u{feff}{{ // ours\r\n\"java.project.referencedLibraries\": {value},\r\n}}")
    };
    project.write(settings, with(r#"["ext\\*.jar", "../d.jar"]"#));
    assert_classpath(&mut client, &["B", "D"]);
    let detailed =
        r#"{"include": ["**/*.jar"], "exclude": ["lib/**"], "sources": {"ext/b.jar": "../b"}}"#;
    project.write(settings, with(detailed));
    assert_classpath(&mut client, &["B", "C"]);
    assert!(source(&mut client, "lib.QzB").contains("attached"));
    for broken in ["7", "[oops"] {
        project.write(settings, with(broken));
        let (found, note) = classpath(&mut client);
        assert!(found == ["A"] && note.contains("settings.json:2: "), "{found:?} {note}");
    }
    fs::remove_file(project.root.join(settings)).unwrap();

    let entries = "<classpath>\n<classpathentry kind='src' path='src'/>\n\
        <classpathentry kind='lib' path='/Renamed/ext/b.jar' sourcepath='../b'/>\n\
        <classpathentry kind='var' path='IDEGATE_HOME/../d.jar'/>\n</classpath>\n";
    project.write(".classpath", entries);
    assert_classpath(&mut client, &["B", "D"]);
    assert!(source(&mut client, "lib.QzB").contains("attached"));
    project.replace(".classpath", "../d.jar", "gone.jar");
    let (found, note) = classpath(&mut client);
    assert!(found == ["B"] && note.contains(".classpath:4: "), "{found:?} {note}");
    project.replace(".classpath", "kind='lib'", "kind=lib");
    let (found, note) = classpath(&mut client);
    assert!(found == ["A"] && note.contains(".classpath:3: "), "{found:?} {note}");
}

#[test]
fn javac_builds_the_folder_elsewhere_and_its_errors_are_placed() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let broken = "package app;\nclass Use {\n\t/* 中😀 */ Nope x = lib.Tool.make();\n}\n";
    let files = [
        ("code/app/App.java", APP),
        ("code/app/Use.java", broken),
        ("Loose.java", "record Loose() {}"),
    ];
    let project = sandbox.project("it's \"p\"", &files);
    let tool = "package lib; public class Tool { public static String make() { return null; } }";
    java::jar(&project.root.join("lib/tool.jar"), &[("lib/Tool.java", tool)]);
    let mut client = sandbox.relay(&project);
    let failed = build(&mut client, json!({}));
    let expected = json!([{
        "file": project.path("code/app/Use.java"), "line": 3, "column": 11, "code": null,
        "message": "cannot find symbol\nsymbol: class Nope\nlocation: class Use",
    }]);
    assert_eq!((&failed["errors"], &failed["failedProjects"]), (&expected, &json!(1)), "{failed}");

    // In GBK, as Eclipse saves it on a Chinese Windows.
    let mended = b"package app;\n// \xbc\xc6\xcb\xe3\xd4\xb2\xb5\xc4\xc3\xe6\xbb\xfd\nclass Use { String x = lib.Tool.make(); }\n";
    project.write("code/app/Use.java", mended);
    let built = build(&mut client, json!({}));
    assert_eq!(built["succeeded"], true, "{built}");
    let classes = std::path::PathBuf::from(text(&projects(&mut client)[0]["outputTarget"]));
    assert!(classes.starts_with(&sandbox.home) && classes.join("app/Use.class").is_file());
    assert!(classes.join("Loose.class").is_file());

    let container = "org.eclipse.jdt.launching.JRE_CONTAINER/x.StandardVMType/JavaSE-11";
    project.write(
        ".classpath",
        format!(
            "<classpath><classpathentry kind='src' path='' excluding='code/app/Use.java'/>\
             <classpathentry kind='con' path='{container}'/></classpath>"
        ),
    );
    let old = build(&mut client, json!({}));
    assert_eq!(old["errors"][0]["file"], project.path("Loose.java"), "{old}");
    fs::remove_file(project.root.join("Loose.java")).unwrap();
    assert_eq!(build(&mut client, json!({}))["succeeded"], true);
    assert!(classes.join("app/App.class").is_file() && !classes.join("app/Use.class").exists());
}
