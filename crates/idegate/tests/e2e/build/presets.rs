use super::*;
use idegate_testkit::{Finished, Project, Sandbox, tools};

fn project_with_presets(sandbox: &Sandbox) -> Project {
    sandbox.configure(PATIENT);
    let top =
        format!("{PREAMBLE}add_compile_definitions(CHOICE=0${{PICK}})\nadd_library(a a.cpp)\n");
    let base = json!({"version": 4, "configurePresets": [{
        "name": "base", "hidden": true, "generator": "Unix Makefiles",
        "binaryDir": "${sourceParentDir}/far/${presetName}", "cacheVariables": {"PICK": "1"},
    }]});
    let presets = json!({"version": 4, "include": ["more/base.json"], "configurePresets": [
        {"name": "default", "inherits": "base", "condition": false},
        {"name": "the other", "inherits": "base", "cacheVariables": {"PICK": "2"}},
        {"name": "dev", "inherits": ["base"]},
    ]});
    let files = [
        ("CMakeLists.txt", &*top),
        ("a.cpp", CHOOSING),
        ("more/base.json", &base.to_string()),
        ("CMakePresets.json", &presets.to_string()),
    ];
    sandbox.project("p", &files)
}

#[test]
fn a_project_that_was_never_configured_takes_its_preset() {
    let sandbox = Sandbox::new();
    let project = project_with_presets(&sandbox);
    let mut client = sandbox.relay(&project);
    assert_chooses(&mut client, "a.cpp", 1);
    project.replace("more/base.json", r#""PICK":"1""#, r#""PICK":"2""#);
    assert_chooses(&mut client, "a.cpp", 2);
    assert!(!sandbox.folder.join("far").exists(), "the preset's own folder is left to the user");

    project.replace("more/base.json", r#""PICK":"2""#, r#""CMAKE_CXX_COMPILER":"/no/c++""#);
    assert_doubts(&mut client, "a.cpp", 0, "No preset is applied");
    project.write("CMakePresets.json", "{\n\"version\" 4}");
    assert_doubts(&mut client, "a.cpp", 0, "CMakePresets.json:2");
}

#[test]
fn a_preset_can_be_named_and_its_configured_folder_is_the_users() {
    let sandbox = Sandbox::new();
    let project = project_with_presets(&sandbox);
    let mut cmake = sandbox.program(tools().join("cpp/bin/cmake"));
    Finished::of(cmake.current_dir(&project.root).args(["--preset", "the other"])).succeeded();
    let mut client = sandbox.relay(&project);
    assert_chooses(&mut client, "a.cpp", 2);
    let built = build(&mut client, json!({"configuration": "the other"}));
    assert_eq!(built["succeeded"], true, "{built}");
    assert!(sandbox.folder.join("far/the other/liba.a").exists());

    let wrong = json!({"configuration": "the othre"});
    let refused = client.call("build_solution", wrong).failure("invalid_arguments");
    assert!(text(&refused["hint"]).contains("the other"), "{refused}");
    project.write("idegate.toml", "[build]\nconfiguration = 'dev'");
    assert_chooses(&mut client, "a.cpp", 1);
}
