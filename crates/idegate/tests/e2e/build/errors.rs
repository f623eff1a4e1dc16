use super::*;
use idegate_testkit::Sandbox;

fn place(error: &Value) -> Value {
    json!([error["file"], error["line"], error["column"]])
}

#[test]
fn compiler_linker_and_configure_errors_come_with_their_places() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = format!(
        "{PREAMBLE}add_compile_options(-Wall -Werror=return-type)\n\
         add_executable(app main.cpp)\nadd_library(lib lib.cpp old.cpp)\n"
    );
    let files = [
        ("CMakeLists.txt", &*top),
        ("main.cpp", "int main() {\r\n\t/* 中😀 */ return nope;\r\n}\r\n"),
        ("lib.cpp", "\u{feff}int f() { }\n#include \"t.h\"\nvoid g() { int unused; call(1); }\n"),
        ("t.h", "template <class T> void call(T t) { t.run(); }\n"),
    ];
    let project = sandbox.project("p q", &files);
    project.write("old.cpp", b"/* \xBC\xC6\xCB\xE3\xD4\xB2 */ int x = gone;\n");
    project.write("idegate.toml", "encoding = 'gbk'");
    let mut client = sandbox.relay(&project);

    let failed = build(&mut client, json!({}));
    assert_eq!((&failed["succeeded"], &failed["state"]), (&json!(false), &json!("failed")));
    assert_eq!(
        (&failed["failedProjects"], &failed["warningCount"]),
        (&json!(2), &json!(1)),
        "{failed}"
    );
    let error_in = |file: &str| {
        let mut errors = failed["errors"].as_array().unwrap().iter();
        errors
            .find(|error| error["file"] == project.path(file))
            .unwrap_or_else(|| panic!("{failed}"))
    };
    assert_eq!(place(error_in("main.cpp")), json!([project.path("main.cpp"), 2, 18]));
    assert_eq!(place(error_in("old.cpp")), json!([project.path("old.cpp"), 1, 19]));
    assert_eq!(error_in("lib.cpp")["code"], "-Werror=return-type");
    assert!(text(&error_in("t.h")["message"]).contains(&project.path("lib.cpp:3")), "{failed}");

    project.write("main.cpp", "int absent();\nint main() {\n  return absent();\n}\n");
    let unlinked = build(&mut client, json!({"target": "app"}));
    assert_eq!(unlinked["errorCount"], 1, "{unlinked}");
    assert_eq!(place(&unlinked["errors"][0]), json!([project.path("main.cpp"), 3, null]));
    assert!(text(&unlinked["errors"][0]["message"]).contains("absent()"));

    project.write("main.cpp", MAIN);
    project.write("CMakeLists.txt", format!("{top}find_package(Nowhere REQUIRED)\n"));
    let unconfigured = build(&mut client, json!({"target": "app"}));
    assert_eq!(
        (&unconfigured["succeeded"], &unconfigured["failedProjects"]),
        (&json!(false), &json!(1))
    );
    assert_eq!(place(&unconfigured["errors"][0]), json!([project.path("CMakeLists.txt"), 6, null]));
    assert!(text(&unconfigured["errors"][0]["message"]).contains("Nowhere"));
    assert!(client.call("get_build_output", json!({})).text().contains("CMake Error at"));

    project.write("CMakeLists.txt", &top);
    assert_eq!(build(&mut client, json!({"target": "app"}))["succeeded"], true);
}

#[test]
fn a_command_from_the_settings_builds_and_a_failure_always_has_something_to_read() {
    let mut sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    sandbox.set("FROM_THE_CALLER", "所有");
    let project = sandbox.project("p", &[("src/a.c", "int a = b;\n")]);
    let mut client = sandbox.relay(&project);
    let refused = client.call("build_solution", json!({})).failure("unsupported");
    assert!(text(&refused["hint"]).contains("command"));
    assert_eq!(client.call("search_project", json!({})).json()["complete"], false);
    let mut run = |command: &str| {
        project.write("idegate.toml", format!("[build]\ncommand = {command}"));
        client.call("build_solution", json!({}))
    };

    project.write("src/Makefile", "all:\n\tcc -c a.c\n");
    let made = run("'make -C src'").json();
    assert_eq!(place(&made["errors"][0]), json!([project.path("src/a.c"), 1, 9]), "{made}");
    run("'no-such-builder'").failure("tool_not_available");

    let flood = "['sh', '-c', 'seq -f %0999g 20000; echo $FROM_THE_CALLER went wrong >&2; exit 3']";
    let strange = run(flood).json();
    assert_eq!((&strange["succeeded"], &strange["errors"]), (&json!(false), &json!([])));
    assert!(text(&strange["logTail"]).contains("所有 went wrong"));
    let log = client.call("get_build_output", json!({})).text();
    assert!(log.chars().count() <= 20_000 && log.contains("所有 went wrong"));
    let header = log.lines().next().unwrap();
    assert!(header.contains("of 20003 lines") && header.contains("not kept"), "{header}");
    assert!(log.lines().last().unwrap().starts_with("Incomplete:"));
    client.call("build_solution", json!({"target": "x"})).failure("invalid_arguments");
}

#[test]
fn gcc_and_clang_give_the_same_columns() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let source = "\u{feff}int a = one;\n\t/* 中😀 */\tint b = two;\n";
    let project = sandbox.project("p", &[("a.cpp", source)]);
    let mut client = sandbox.relay(&project);
    let clang = idegate_testkit::tools().join("cpp/bin/clang++-22");
    for compiler in ["g++", clang.to_str().unwrap()] {
        let arguments = "'-fsyntax-only', '-fdiagnostics-color=always', 'a.cpp'";
        project.write("idegate.toml", format!("[build]\ncommand = ['{compiler}', {arguments}]"));
        let failed = build(&mut client, json!({}));
        let places: Vec<Value> = failed["errors"].as_array().unwrap().iter().map(place).collect();
        let file = project.path("a.cpp");
        assert_eq!(places, [json!([file, 1, 9]), json!([file, 2, 19])], "{compiler}: {failed}");
    }
}
