//! Calls in files that name only a macro.

use super::*;

const HEADER: &str = "#pragma once
int work();
#define WORK() work()
#define CASE(name) struct name { int body(); }; int name::body()
";

#[test]
fn callers_that_share_a_name_or_change_files_are_all_found() {
    let main = "#include \"api.h\"\nint main() { return WORK(); }\n";
    let sandbox = Sandbox::new();
    let files = [("api.h", HEADER), ("a.cpp", main), ("b.cpp", main), ("c.cpp", main)];
    let project = project(&sandbox, "p", &files);
    let mut client = sandbox.relay(&project);
    let graph = complete(callers(&mut client, "work"));
    assert_eq!(call_sites(&project, &graph), ["a.cpp:2", "b.cpp:2", "c.cpp:2"]);

    run(&project, "mv", &["a.cpp", "d.cpp"]);
    project.replace("CMakeLists.txt", "a.cpp", "d.cpp");
    let graph = complete(callers(&mut client, "work"));
    assert_eq!(call_sites(&project, &graph), ["b.cpp:2", "c.cpp:2", "d.cpp:2"]);
}

#[test]
fn a_caller_that_a_macro_declares_is_found() {
    let source = "#include \"api.h\"\nCASE(Made) { return WORK(); }\n";
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", &[("api.h", HEADER), ("a.cpp", source)]);
    let graph = complete(callers(&mut sandbox.relay(&project), "work"));
    assert_eq!(names(&graph["nodes"]), ["Made::body"]);
}

#[test]
fn uses_of_a_macro_from_a_system_folder_are_found() {
    let source = "#include <api.h>\nint user() { return WORK(); }\n";
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", &[("vendor/api.h", HEADER), ("a.cpp", source)]);
    project.replace("CMakeLists.txt", "directories(.)", "directories(SYSTEM vendor)");
    let uses = complete(references(&mut sandbox.relay(&project), "WORK"));
    assert_eq!(places(&project, &uses["references"]), ["a.cpp:2"]);
}
