use super::*;
use idegate_testkit::Sandbox;

fn database(file: &str, choice: u32) -> String {
    let command = format!("ccache c++ -DCHOICE={choice} -c '../{file}'");
    format!("{:#}", json!([{"directory": ".", "file": format!("../{file}"), "command": command}]))
}

#[test]
fn an_ignored_database_gives_the_flags_and_its_edits_count_at_once() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let file = "源 c++/#1 100%.cpp";
    let files = [(file, CHOOSING), ("Makefile", ""), (".gitignore", "build\n/compile_*\n")];
    let project = sandbox.project("p", &files);
    let mut client = sandbox.relay(&project);
    assert_doubts(&mut client, file, 0, "bear -- make");

    project.write("build/compile_commands.json", database(file, 1));
    assert_chooses(&mut client, file, 1);
    let windows = format!("\u{feff}{}", database(file, 2).replace('\n', "\r\n"));
    let bytes: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("build/compile_commands.json", bytes);
    assert_chooses(&mut client, file, 2);
    project.write("build/compile_commands.json", "[\n{\n\"file\" 1");
    assert_doubts(&mut client, file, 2, "build/compile_commands.json:3");

    project.write("build/a/b.json", database(&format!("../{file}"), 1));
    let link = project.root.join("compile_commands.json");
    std::os::unix::fs::symlink("build/a/b.json", link).unwrap();
    assert_chooses(&mut client, file, 1);
    project.write("build/a/b.json", database("../../elsewhere.cpp", 2));
    assert_doubts(&mut client, file, 1, "is for files outside");
}

#[test]
fn a_file_of_flags_covers_every_source_below_it() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let project = sandbox.project("p", &[("a.cpp", CHOOSING)]);
    let mut client = sandbox.relay(&project);
    assert_doubts(&mut client, "a.cpp", 0, "compile_flags.txt");

    project.write("compile_flags.txt", "\u{feff}-std=c++17\r\n-DCHOICE=1\r\n");
    assert_chooses(&mut client, "a.cpp", 1);
    project.write("new/b.c", CHOOSING);
    assert_chooses(&mut client, "new/b.c", 1);
    project.write("new/compile_flags.txt", "-D CHOICE=2");
    assert_chooses(&mut client, "new/b.c", 2);
    project.write("compile_flags.txt", "-DCHOICE=0");
    assert_chooses(&mut client, "a.cpp", 0);
}

#[test]
fn a_database_stands_in_for_cmake_until_it_is_outdated_or_when_cmake_fails() {
    let sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let broken = format!("{PREAMBLE}message(FATAL_ERROR no)\n");
    let project = sandbox.project("p", &[("CMakeLists.txt", &broken), ("a.cpp", CHOOSING)]);
    let entry = json!({"directory": project.root, "file": "a.cpp", "arguments": ["c++", "-DCHOICE=1", "a.cpp"]});
    project.write("compile_commands.json", json!([entry]).to_string());
    let mut client = sandbox.relay(&project);
    assert_chooses(&mut client, "a.cpp", 1);

    project.write("CMakeLists.txt", format!("{broken}\n"));
    assert_doubts(&mut client, "a.cpp", 1, "compile_commands.json instead");
    let mended = format!("{PREAMBLE}add_compile_definitions(CHOICE=2)\nadd_library(a a.cpp)\n");
    project.write("CMakeLists.txt", mended);
    assert_chooses(&mut client, "a.cpp", 2);
}
