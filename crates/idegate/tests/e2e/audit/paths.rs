use super::*;

#[track_caller]
fn assert_plain_answers(sandbox: &Sandbox, project: &Project, user: &str, definition: &str) {
    let mut client = sandbox.relay(project);
    assert_users(&mut client, project, &[user]);
    for file in [user.to_owned(), project.path(user)] {
        let at_call = json!({"file": file, "line": 3, "symbol": "work"});
        let found = complete(client.call("go_to_definition", at_call.clone()).json());
        assert_eq!(place(project, &found), format!("{definition}:2"));
        let uses = complete(client.call("find_references", at_call).json());
        assert_eq!(places(project, &uses["references"]), [format!("{user}:3")]);
        assert!(client.call("get_file_outline", json!({"file": file})).text().contains("First"));
    }
    let callees = complete(client.call("get_call_graph", json!({"query": "first"})).json());
    assert_eq!(places(project, &callees["nodes"]), [format!("{definition}:2")]);
    let found = client.call("find_symbol", json!({"query": "work"})).text();
    assert!(found.contains(&project.path(definition)), "{found}");
}

#[test]
fn odd_characters_in_a_cmake_project_change_no_answer() {
    let (user, definition) = ("c# 源/a+b %20.cpp", "100%/工 作.cpp");
    let sandbox = Sandbox::new();
    let files = [SMALL[0], (definition, SMALL[1].1), (user, SMALL[2].1)];
    let project = project(&sandbox, "my 项目 #1 %41 c++", &files);
    assert_plain_answers(&sandbox, &project, user, definition);
}

#[test]
fn odd_characters_and_dots_in_a_compile_database_change_no_answer() {
    let (user, definition) = ("c# 源/a+b %20.cpp", "100%/工 作.cpp");
    let sandbox = Sandbox::new();
    let files = [("头 #+%/base.h", SMALL[0].1), (definition, SMALL[1].1), (user, SMALL[2].1)];
    let project = sandbox.project("my 项目 #1 %41 c++", &files);
    project.write("idegate.toml", SETTINGS);
    project.write("out/deep/.keep", "");
    let database = json!([
        {
            "directory": project.path("out/deep/.."),
            "file": format!("../{user}"),
            "command": format!("c++ \"-I../out/../头 #+%\" -c \"../{user}\""),
        },
        {
            "directory": project.path("out/deep"),
            "file": project.path(&format!("out/../{definition}")),
            "arguments": ["c++", "-I", "../../头 #+%", "-c", format!("../.././{definition}")],
        },
    ]);
    project.write("compile_commands.json", database.to_string());
    assert_plain_answers(&sandbox, &project, user, definition);
}
