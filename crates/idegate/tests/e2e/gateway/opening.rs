use serde_json::json;

use super::{assert_from, homeless_relay, marked, marker_query, open_roots};
use idegate_testkit::{Client, Finished, HttpClient, Project, Sandbox, wait_until};

fn git(project: &Project, arguments: &[&str]) {
    let mut git = std::process::Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "protocol.file.allow=always",
    ]);
    Finished::of(git.args(arguments).current_dir(&project.root)).succeeded();
}

fn checkout(sandbox: &Sandbox, name: &str) -> Project {
    let project = marked(sandbox, name);
    project.write("src/other.c", "int other;\n");
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        git(&project, arguments);
    }
    project
}

fn relay_in(sandbox: &Sandbox, folder: &str) -> Client {
    let mut command = sandbox.command(&["stdio"]);
    command.current_dir(sandbox.folder.join(folder));
    Client::start(command)
}

#[test]
fn relays_anywhere_in_a_checkout_share_one_workspace_and_one_in_an_application_opens_nothing() {
    for order in [["p/src", "p"], ["p", "p/src"]] {
        let sandbox = Sandbox::without_tools();
        let project = checkout(&sandbox, "p");
        sandbox.project(
            "chat",
            &[("chat.exe", ""), ("resources/main.js", ""), ("resources/app/package.json", "{}")],
        );
        let mut in_application = relay_in(&sandbox, "chat");
        in_application.call("find_symbol", marker_query()).failure("no_workspace");
        let _relays = order.map(|folder| {
            let mut relay = relay_in(&sandbox, folder);
            assert_from(&relay.call("find_symbol", marker_query()), &project);
            relay
        });
        assert_eq!(
            in_application.call("list_vs_instances", json!({})).json()["instances"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        assert_eq!(open_roots(&sandbox), [project.path("")]);
    }
}

#[test]
fn the_project_around_a_folder_is_where_idegate_toml_is_and_never_the_home_folder() {
    let mut sandbox = Sandbox::without_tools();
    let user = checkout(&sandbox, "user");
    sandbox.set("HOME", &user.root);
    let outer = checkout(&sandbox, "user/outer");
    outer.write("inner/idegate.toml", "");
    outer.write("inner/deep/marker.c", "int marker;\n");
    relay_in(&sandbox, "user").call("find_symbol", marker_query()).failure("no_workspace");
    for folder in ["user/outer/inner/deep", "user/src"] {
        relay_in(&sandbox, folder).call("find_symbol", marker_query()).text();
    }
    assert_eq!(open_roots(&sandbox), [outer.path("inner"), user.path("src")]);
}

#[test]
fn a_worktree_inside_a_checkout_is_its_own_workspace_and_a_submodule_is_not() {
    let sandbox = Sandbox::without_tools();
    let (main, library) = (checkout(&sandbox, "main"), checkout(&sandbox, "library"));
    git(&main, &["worktree", "add", "trees/fix"]);
    git(&main, &["submodule", "add", &library.path(""), "library"]);
    let tree = Project { root: main.root.join("trees/fix") };

    let mut in_main = relay_in(&sandbox, "main/library");
    let found = in_main.call("find_symbol", marker_query());
    assert_from(&found, &main);
    assert!(
        found.text.contains(&main.path("library/marker.c")) && !found.text.contains("trees/fix")
    );
    in_main
        .call("get_file_outline", json!({"file": "trees/fix/marker.c"}))
        .failure("file_not_in_solution");
    in_main
        .call("find_symbol", json!({"query": "marker", "workspace": tree.root}))
        .failure("no_workspace");

    assert_from(
        &relay_in(&sandbox, "main/trees/fix/src").call("find_symbol", marker_query()),
        &tree,
    );
    assert_eq!(open_roots(&sandbox), [main.path(""), tree.path("")]);
    git(&main, &["worktree", "remove", "trees/fix"]);
    wait_until("the removed worktree's host has left", || open_roots(&sandbox) == [main.path("")]);
    let by_header = |path| {
        HttpClient::stateless(&sandbox.url())
            .header("X-VS-Workspace", path)
            .call("find_symbol", marker_query())
    };
    by_header(tree.path("")).failure("no_workspace");
    assert!(by_header(main.path("trees/typo")).hints[0].contains("does not exist"));
    in_main
        .call("find_symbol", json!({"query": "marker", "workspace": "sibling"}))
        .failure("no_workspace");

    git(&main, &["clone", &library.path(""), "vendor"]);
    let missing = in_main.call("find_symbol", json!({"query": "absent"})).text();
    assert!(
        missing.contains(&format!(
            "Incomplete: Separate git clones were not searched: {}",
            main.path("vendor")
        )),
        "{missing}"
    );
    let opened = in_main.call("open_workspace", json!({"path": library.root}));
    assert!(opened.hints[0].starts_with(&format!("Calls still go to {}", main.path(""))));
}

#[test]
fn an_argument_opens_only_what_was_opened_before_and_not_closed_since() {
    let sandbox = Sandbox::without_tools();
    let project = checkout(&sandbox, "app");
    let naming = || json!({"query": "marker", "workspace": project.root});
    let mut client = homeless_relay(&sandbox, &[]);
    let refusal = client.call("find_symbol", naming()).failure("no_workspace");
    assert!(refusal["hint"].as_str().unwrap().contains("open_workspace"));
    let mut lost = HttpClient::stateless(&sandbox.url())
        .header("X-VS-Workspace", sandbox.home.to_str().unwrap());
    lost.call("find_symbol", marker_query()).failure("no_workspace");
    client.call("open_workspace", json!({"path": project.path("absent")})).failure("no_workspace");
    assert!(open_roots(&sandbox).is_empty());

    assert_eq!(
        lost.call("open_workspace", json!({"path": project.root})).json()["roots"],
        json!([project.root])
    );
    sandbox.run(&["stop"]).succeeded();
    assert_from(&client.call("find_symbol", naming()), &project);

    sandbox.run(&["close", "app"]).succeeded();
    sandbox.run(&["stop"]).succeeded();
    client.call("find_symbol", naming()).failure("no_workspace");
}

#[test]
fn a_damaged_list_of_workspaces_is_set_aside_and_not_lost() {
    let sandbox = Sandbox::without_tools();
    let home = sandbox.project("home", &[("workspaces.json", "{\"format\": 1, \"worksp")]);
    let project = marked(&sandbox, "app");
    sandbox.open(&project);
    assert_eq!(home.read("workspaces.unreadable.json"), "{\"format\": 1, \"worksp");
    let stored: serde_json::Value = serde_json::from_str(&home.read("workspaces.json")).unwrap();
    assert_eq!(stored, json!({"format": 1, "workspaces": [[project.root]]}));
}
