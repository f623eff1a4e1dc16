use super::*;
use idegate_testkit::{Finished, Project, Sandbox, tools};

const TOP: &str = "project('p', 'c')\nstatic_library('a', 'a.c', c_args: '-DCHOICE=1')\n\
    executable('a', 'main.c')\n";

fn meson(sandbox: &Sandbox, project: &Project, arguments: &[&str]) -> String {
    let mut meson = sandbox.program(tools().join("cpp/bin/meson"));
    meson.env("NINJA", tools().join("cpp/bin/ninja"));
    Finished::of(meson.current_dir(&project.root).args(arguments)).succeeded()
}

#[test]
fn a_meson_project_is_read_and_built_outside_its_tree() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let project =
        sandbox.project("p", &[("meson.build", TOP), ("a.c", CHOOSING), ("main.c", MAIN)]);
    let mut client = sandbox.relay(&project);
    assert_chooses(&mut client, "a.c", 1);
    project.replace("meson.build", "CHOICE=1", "CHOICE=2");
    assert_chooses(&mut client, "a.c", 2);

    project.write("a.c", "\nint a = nope;\n");
    let found = projects(&mut client);
    let program = found.iter().find(|own| own["kind"] == "executable").unwrap();
    let built = build(&mut client, json!({"target": program["uniqueName"]}));
    assert_eq!(
        (&built["succeeded"], &built["configuration"]),
        (&json!(true), &json!("debug")),
        "{built}"
    );
    assert!(std::path::Path::new(text(&program["outputTarget"])).is_file());
    let place =
        |failed: Value| (failed["errors"][0]["file"].clone(), failed["errors"][0]["line"].clone());
    assert_eq!(place(build(&mut client, json!({}))), (json!(project.path("a.c")), json!(2)));
    project.write("meson.build", format!("{TOP}nope()\n"));
    assert_eq!(
        place(build(&mut client, json!({}))),
        (json!(project.path("meson.build")), json!(4))
    );
    assert!(!project.root.join("build").exists());
}

#[test]
fn the_users_meson_folder_keeps_its_options_and_reading_downloads_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let top = "project('p', 'c')\nstatic_library('a', 'a.c')\n";
    let far = sandbox.project("far", &[("meson.build", "project('far')\n")]);
    let archive = far.root.with_extension("tar");
    Finished::of(sandbox.program("tar").args(["-cf", "far.tar", "far"])).succeeded();
    let sum = Finished::of(sandbox.program("sha256sum").arg(&archive)).succeeded();
    let wrap = format!(
        "[wrap-file]\nsource_url = file://{}\nsource_filename = far.tar\nsource_hash = {}\n",
        archive.display(),
        &sum[..64]
    );
    let files = [
        ("meson.build", top),
        ("CMakeLists.txt", "broken("),
        ("a.c", CHOOSING),
        ("subprojects/far.wrap", &wrap),
    ];
    let project = sandbox.project("p", &files);
    meson(&sandbox, &project, &["setup", "mine", "-Dc_args=-DCHOICE=1"]);
    let mut client = sandbox.relay(&project);
    assert_chooses(&mut client, "a.c", 1);
    meson(&sandbox, &project, &["configure", "mine", "-Dc_args=-DCHOICE=2"]);
    assert_chooses(&mut client, "a.c", 2);

    project.write("meson.build", format!("{top}subproject('far')\n"));
    assert_doubts(&mut client, "a.c", 2, "Only a build downloads");
    let options = meson(&sandbox, &project, &["introspect", "mine", "--buildoptions"]);
    let options: Vec<Value> = serde_json::from_str(&options).unwrap();
    assert_eq!(options.iter().find(|own| own["name"] == "wrap_mode").unwrap()["value"], "default");
    let built = build(&mut client, json!({}));
    assert_eq!(built["succeeded"], true, "{built}");
    assert!(project.root.join("subprojects/far/meson.build").exists());
    assert_chooses(&mut client, "a.c", 2);
}
