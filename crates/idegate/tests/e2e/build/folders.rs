use super::*;
use crate::toolchain::script;
use idegate_testkit::{Finished, Project, Sandbox, tools};

fn configure(sandbox: &Sandbox, project: &Project, arguments: &[&str]) {
    let mut cmake = sandbox.program(tools().join("cpp/bin/cmake"));
    Finished::of(cmake.current_dir(&project.root).args(["-S", "."]).args(arguments)).succeeded();
}

#[test]
fn a_folder_that_the_user_has_is_used_as_it_is_configured() {
    let mut sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = format!(
        "{PREAMBLE}add_executable(${{NAME}} main.cpp)\nadd_library(one one.cpp)\nadd_library(two two.cpp)\n"
    );
    let files = [("CMakeLists.txt", &*top), ("main.cpp", MAIN), ("one.cpp", ""), ("two.cpp", "")];
    let project = sandbox.project("p", &files);
    let options = ["-B", "out/build/mine", "-GUnix Makefiles", "-DCMAKE_BUILD_TYPE=Release"];
    configure(&sandbox, &project, &[&options[..], &["-DNAME=first"]].concat());
    let cache = project.read("out/build/mine/CMakeCache.txt");
    // Only the cmake that configured the folder can be run.
    sandbox.configure(&format!("{PATIENT}[programs.cmake]\ncommand = '/no/such/cmake'"));
    sandbox.set("CMAKE_BUILD_PARALLEL_LEVEL", "2");
    let mut client = sandbox.relay(&project);

    assert_eq!(projects(&mut client)[0]["outputTarget"], project.path("out/build/mine/first"));
    let built = build(&mut client, json!({}));
    assert_eq!((&built["succeeded"], &built["configuration"]), (&json!(true), &json!("Release")));
    assert!(project.root.join("out/build/mine/first").exists());
    assert_eq!(project.read("out/build/mine/CMakeCache.txt"), cache);

    configure(&sandbox, &project, &["-B", "out/build/mine", "-DNAME=second"]);
    assert!(names(&mut client).contains(&"second".into()));

    project.write("one.cpp", "int a = x;\n");
    project.write("two.cpp", "\nint b = y;\n");
    let failed = build(&mut client, json!({}));
    assert_eq!(
        (&failed["failedProjects"], &failed["errorCount"]),
        (&json!(2), &json!(2)),
        "{failed}"
    );
}

#[test]
fn a_copied_folder_is_left_alone_and_a_named_one_is_made() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = "cmake_minimum_required(VERSION 3.14)\nproject(p NONE)\nadd_custom_target(t${X})\n";
    let original = sandbox.project("original", &[("CMakeLists.txt", top)]);
    configure(&sandbox, &original, &["-B", "build", "-DX=copied"]);
    let copy = Project { root: sandbox.folder.join("copy") };
    Finished::of(sandbox.program("cp").args(["-r", "original", "copy"])).succeeded();
    let mut client = sandbox.relay(&copy);
    assert_eq!(names(&mut client), ["t"]);

    copy.write("idegate.toml", "[build]\ndirectory = 'build'");
    let refused = client.call("build_solution", json!({})).failure("invalid_settings");
    assert!(text(&refused["message"]).contains("another place"), "{refused}");
    for name in ["1", "2"] {
        let settings = format!("[build]\ndirectory = 'made'\nconfigure_arguments = ['-DX={name}']");
        copy.write("idegate.toml", settings);
        assert_eq!(names(&mut client), [format!("t{name}")]);
    }
    assert_eq!(build(&mut client, json!({}))["buildDirectory"], copy.path("made"));
}

#[test]
fn a_build_takes_the_compiler_of_its_caller() {
    let mut sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = format!("{PREAMBLE}add_executable(app main.cpp)\n");
    let source = "#ifndef MINE\n#error not my compiler\n#endif\nint main() {}\n";
    let project = sandbox.project("p", &[("CMakeLists.txt", &top), ("main.cpp", source)]);
    let mut opener = sandbox.relay(&project);
    assert_eq!(names(&mut opener), ["app"]);

    let compiler = sandbox.folder.join("bin/my-c++");
    script(&compiler, "exec c++ -DMINE \"$@\"");
    sandbox.set("CXX", compiler);
    let built = build(&mut sandbox.relay(&project), json!({}));
    assert_eq!(built["succeeded"], true, "{built}");
}

#[test]
fn a_folder_with_several_configurations_builds_each() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = format!("{PREAMBLE}add_executable(app main.cpp)\n");
    let project = sandbox.project("p", &[("CMakeLists.txt", &top), ("main.cpp", MAIN)]);
    let ninja = format!("-DCMAKE_MAKE_PROGRAM={}", tools().join("cpp/bin/ninja").display());
    configure(&sandbox, &project, &["-B", "build", "-GNinja Multi-Config", &ninja]);
    let mut client = sandbox.relay(&project);
    assert_eq!(projects(&mut client)[0]["outputTarget"], project.path("build/Debug/app"));
    assert_eq!(build(&mut client, json!({"configuration": "Release"}))["configuration"], "Release");
    let is_built = |name| project.root.join("build").join(name).join("app").exists();
    assert!(is_built("Release") && !is_built("Debug"));
}
