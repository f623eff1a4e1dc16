use super::*;

const BUILD: &str = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n\
    add_library(p a.cpp b.cpp c.cpp)\ntarget_include_directories(p PRIVATE include)\n\
    target_compile_definitions(p PRIVATE SIDE=2)\n\
    target_compile_options(p PRIVATE -Wall -Werror -Wlogical-op -fno-gnu-unique)\n";

const FILES: &[(&str, &str)] = &[
    SETTINGS,
    ("CMakeLists.txt", BUILD),
    ("include/area.h", "#pragma once\nint area(int side = SIDE);\n"),
    ("include/twice.h", "#include \"area.h\"\ninline int twice() { return 2 * area(1); }\n"),
    // It relies on its includer for `Count`.
    ("include/late.h", "Count late();\ninline int early() { return 1; }\n"),
    ("a.cpp", "#include \"area.h\"\nint a() { return area(1); }\n"),
    ("b.cpp", "#include \"twice.h\"\nint b() { return twice(); }\n"),
    ("c.cpp", "using Count = int;\n#include \"late.h\"\nclass C { int only_clang_minds; };\n"),
];

#[test]
fn a_header_is_checked_with_all_that_includes_it() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    let clean = diagnose(&mut client, &["include/area.h", "include/late.h"]);
    assert_finds(&project, &clean, &[]);
    assert_eq!(clean["checkedFiles"], 6);

    project.replace("include/area.h", "int side", "int width, int height, int side");
    let broken = diagnose(&mut client, &[]);
    assert_finds(&project, &broken, &["a.cpp:2", "include/twice.h:2"]);
    assert_says(&broken["diagnostics"][0]["message"], "area.h: `int area(int width, int height");

    project.write("include/area.h", "#pragma once\nint area(int);\nUnknown a1;\nUnknown a2;\n");
    let in_header = diagnose(&mut client, &[]);
    assert_finds(&project, &in_header, &["include/area.h:3", "include/area.h:4"]);

    std::fs::remove_file(project.root.join("include/area.h")).unwrap();
    let deleted = places(&project, &diagnose(&mut client, &["include/area.h"]));
    assert!(["a.cpp:1", "include/twice.h:1"].iter().all(|own| deleted.contains(&(*own).into())));

    git(&sandbox, &project, &["checkout", "-q", "."]);
    project.write("include/late.h", "Count late();\ninline int early() { return none; }\n");
    assert_finds(&project, &diagnose(&mut client, &[]), &["include/late.h:2"]);

    // Its includer skips the body, and so sees nothing wrong.
    project.replace("include/twice.h", "area(1); }", "area(1);");
    let left_open = places(&project, &diagnose(&mut client, &["include/twice.h"]));
    assert!(left_open.iter().any(|own| own.starts_with("include/twice.h:")), "{left_open:?}");
}

#[test]
fn a_named_source_is_checked_with_the_changed_headers_that_it_includes() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    project.replace("include/twice.h", "2 * area(1)", "none");
    project.replace("include/late.h", "return 1", "return 2");
    assert_finds(&project, &diagnose(&mut client, &["b.cpp"]), &["include/twice.h:2"]);
    let apart = diagnose(&mut client, &["a.cpp"]);
    assert_finds(&project, &apart, &[]);
    assert_eq!(apart["checkedFiles"], 1);
    // What the header takes from its includer is no error.
    assert_finds(&project, &diagnose(&mut client, &["c.cpp"]), &[]);

    // Two includes away.
    git(&sandbox, &project, &["checkout", "-q", "."]);
    project.replace("include/area.h", "SIDE);\n", "SIDE);\ninline int first() { return none; }\n");
    assert_finds(&project, &diagnose(&mut client, &["b.cpp"]), &["include/area.h:3"]);

    project.replace("include/area.h", "inline int first()", "template <class T> int f(T none)");
    let doubtful = diagnose(&mut client, &["b.cpp"]);
    assert_eq!(doubtful["complete"], false);
    assert_says(&doubtful["note"], "area.h is instantiated");

    // Also where the header is checked anyway, for including a named one.
    git(&sandbox, &project, &["checkout", "-q", "."]);
    project.replace("include/twice.h", "inline", "template <class T = int>");
    let doubtful = diagnose(&mut client, &["b.cpp", "include/area.h"]);
    assert_says(&doubtful["note"], "twice.h is instantiated");
}

#[test]
fn warnings_are_errors_where_the_build_makes_them_so_and_guessed_flags_are_told() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    project.write("a.cpp", "#include \"area.h\"\nint a() { int idle; return 1; }\n");
    let arguments = json!({"files": ["a.cpp", "c.cpp"], "severity": "warning"});
    let reply = client.call("get_diagnostics", arguments).json();
    assert_finds(&project, &reply, &["a.cpp:2", "c.cpp:3"]);
    let kind = |index: usize| ["severity", "code"].map(|name| &reply["diagnostics"][index][name]);
    assert_eq!(kind(0), ["error", "-Wunused-variable"]);
    assert_eq!(kind(1), ["warning", "-Wunused-private-field"]);

    let many: String = (0..30).map(|number| format!("int v{number} = unknown;\n")).collect();
    project.write("a.cpp", many);
    assert_eq!(places(&project, &diagnose(&mut client, &[])).len(), 30);

    project.write("loose.cpp", "int loose();\n");
    let guessed = diagnose(&mut client, &["loose.cpp"]);
    assert_says(&guessed["note"], "loose.cpp, so its flags were guessed");
    client.call("get_diagnostics", json!({"files": "typo.cpp"})).failure("file_not_in_solution");
}

#[test]
fn a_server_that_is_silent_is_never_clean() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    assert_finds(&project, &diagnose(&mut client, &["a.cpp"]), &[]);
    let clangd = sandbox.pids("--use-dirty-headers")[0];
    idegate_testkit::signal(clangd, "STOP");
    project.replace("include/area.h", "area(", "surface(");
    let late = client.call("get_diagnostics", json!({"timeoutSeconds": 3})).json();
    idegate_testkit::signal(clangd, "CONT");
    assert_eq!((&late["complete"], &late["checkedFiles"]), (&json!(false), &json!(0)));
    assert_says(&late["note"], "4 not checked: include/area.h");
    assert_finds(&project, &diagnose(&mut client, &[]), &["a.cpp:2", "include/twice.h:2"]);
}

#[test]
fn the_texts_from_before_an_edit_reach_no_other_answer() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", FILES);
    project.replace("a.cpp", "}\n", "}\nint old = area(\"wrong\");\n");
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "one");
    let report = agent.shell("rm include/area.h");
    assert!(report.contains("a.cpp:1:"), "{report}");

    git(&sandbox, &project, &["checkout", "-q", "."]);
    let report = agent.edit("include/area.h", "int side = SIDE", "const char *name");
    assert!(report.contains("a.cpp:2:") && !report.contains("a.cpp:3:"), "{report}");
    assert_eq!(sandbox.pids("--use-dirty-headers=false").len(), 1);
    project.replace("a.cpp", "int a()", "long a()");
    assert_finds(&project, &diagnose(&mut client, &[]), &["a.cpp:2", "include/twice.h:2"]);
}

#[test]
fn a_header_that_a_macro_names_is_read_anew_although_it_was_checked() {
    let sandbox = Sandbox::new();
    let build = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_library(p a.cpp)\n";
    let files = [
        SETTINGS,
        ("CMakeLists.txt", build),
        ("named.h", "int named();\n"),
        ("a.cpp", "#define HEADER \"named.h\"\n#include HEADER\nint a() { return named(); }\n"),
    ];
    let project = sandbox.project("p", &files);
    let mut client = sandbox.relay(&project);
    assert!(places(&project, &diagnose(&mut client, &["named.h"])).is_empty());
    project.write("named.h", "\n");
    let broken = diagnose(&mut client, &["a.cpp"]);
    assert_eq!(places(&project, &broken), ["a.cpp:3"]);
    assert_says(&broken["note"], "`#include MACRO` may lead to a changed header");
}

#[test]
fn a_changed_header_template_is_not_called_clean() {
    let sandbox = Sandbox::new();
    let files = [
        SETTINGS,
        ("compile_flags.txt", "-std=c++17\n"),
        ("t.h", "template <class T> int g(T t) { return t.x; }\n"),
        ("a.cpp", "#include \"t.h\"\nint a() { return g(1); }\n"),
    ];
    let project = sandbox.project("p", &files);
    let reply = diagnose(&mut sandbox.relay(&project), &["t.h"]);
    assert_eq!(reply["complete"], false);
    assert_says(&reply["note"], "is instantiated");
}

#[test]
fn a_source_that_another_includes_is_judged_as_it_stands_there() {
    let sandbox = Sandbox::new();
    let build = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_library(p all.cpp)\n\
        target_compile_options(p PRIVATE -Wall -Werror)\n";
    let all = "#include \"first.cpp\"\r\n#define SIDE 2\r\n#include \"sub/part.cpp\"\r\n\
        #include \"last.cpp\"\r\n";
    let files = [
        SETTINGS,
        ("CMakeLists.txt", build),
        ("all.cpp", all),
        (
            "first.cpp",
            "struct Late;\nstatic int first() { return 1; }\nint a() { return first(); }\n",
        ),
        ("sub/first.cpp", "#error Not the one that is meant.\n"),
        ("sub/part.cpp", "int part() {\n  int sum = 0;\n  return sum;\n}\n"),
        ("last.cpp", "struct Late { int size; };\nint last() { return part(); }\n"),
    ];
    let project = sandbox.project("p", &files);
    commit(&sandbox, &project);
    let mut client = sandbox.relay(&project);
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "one");
    let part = "sub/part.cpp";
    // Clean alone before the edit, and yet these are no errors, now or beside real ones.
    assert_eq!(agent.edit(part, "= 0", "= first() * SIDE"), "");
    let report = agent.edit(part, "  return sum", "  sum += none;\n  return sum + last()");
    assert!(report.contains("2 new errors") && report.contains("part.cpp:3:10:"), "{report}");
    assert_finds(&project, &diagnose(&mut client, &[]), &["sub/part.cpp:3", "sub/part.cpp:4"]);

    let mut finds = |file: &str, text: &str, expected: &[&str]| {
        project.write(file, text);
        assert_finds(&project, &diagnose(&mut client, &[part]), expected);
    };
    let relying = "int part() { return first() + SIDE; }\n";
    finds(part, &format!("{relying}static_assert(__LINE__ == 2, \"\");"), &[]);
    // What precedes it is read anew.
    finds("all.cpp", &all.replace("SIDE", "WIDTH"), &["sub/part.cpp:1"]);
    finds("all.cpp", all, &[]);
    // A template is instantiated at the end of the unit, where `Late` is whole.
    let template = "template <class T> int size(T *t) { return t->size; }\n\
        int late(Late *late) { return size(late); }\n";
    finds(part, &format!("{relying}{template}"), &[]);
    // A second inclusion may be the only one that fails.
    finds(part, "int part(int[SIDE]), part();\nstatic_assert(SIDE == 2, \"\");\n", &[]);
    let again = "#undef SIDE\n#define SIDE 3\n#include \"sub/part.cpp\"\n";
    finds("all.cpp", &format!("{all}{again}"), &["sub/part.cpp:2"]);
    // The build leaves it out.
    finds("all.cpp", "#if 0\n#include \"sub/part.cpp\"\n#endif\n", &[]);
}
