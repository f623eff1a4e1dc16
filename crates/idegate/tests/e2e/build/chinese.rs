//! Real compilers that speak Chinese.

use super::*;
use idegate_testkit::java::{Pom, jdk};
use idegate_testkit::{Project, Sandbox};

fn chinese_machine() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    sandbox.set("LC_ALL", "C.UTF-8").set("LANGUAGE", "zh_CN").set("JAVA_HOME", jdk(17));
    sandbox.set("JAVA_TOOL_OPTIONS", "-Duser.language=zh -Duser.country=CN");
    sandbox
}

/// The message of the build's only error, which must be on that line of that file.
#[track_caller]
fn only_error(client: &mut Client, project: &Project, file: &str, line: u32) -> String {
    let failed = build(client, json!({}));
    let error = &failed["errors"][0];
    let found = json!([failed["succeeded"], failed["errorCount"], error["file"], error["line"]]);
    assert_eq!(found, json!([false, 1, project.path(file), line]), "{failed}");
    text(&error["message"]).to_owned()
}

#[test]
fn gcc_and_its_linker_are_understood() {
    let sandbox = chinese_machine();
    let top = format!("{PREAMBLE}add_executable(app main.cpp)\n");
    let project = sandbox.project("p", &[("CMakeLists.txt", &top), ("main.cpp", MAIN)]);
    let mut client = sandbox.relay(&project);
    for (source, word) in [
        ("\nint a = nope;\n", "尚未声明"),
        ("\n#include \"gone.h\"\n", "gone.h"),
        ("int absent();\nint main() { return absent(); }\n", "absent()"),
    ] {
        project.write("main.cpp", source);
        let message = only_error(&mut client, &project, "main.cpp", 2);
        assert!(message.contains(word), "{message}");
    }
}

#[test]
fn javac_is_understood_under_maven_and_gradle() {
    let mut sandbox = chinese_machine();
    sandbox.with_own_gradle();
    let pom = Pom::new("demo:app:1").release(17).to_string();
    let file = "src/main/java/App.java";
    for top in [("pom.xml", &*pom), ("build.gradle", "plugins { id 'java' }\n")] {
        let project = sandbox
            .project(&top.0.replace('.', "-"), &[top, (file, "class App {\n  int a = nope;\n}\n")]);
        let message = only_error(&mut sandbox.relay(&project), &project, file, 2);
        assert!(message.contains("找不到符号") && message.contains("nope"), "{message}");
    }
}
