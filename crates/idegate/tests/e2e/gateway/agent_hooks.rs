//! The real Claude Code and Codex break a header, in a project that only `idegate init` set up.

use serde_json::{Value, json};

use super::agents::{User, texts};
use super::model_stand_in::ModelStandIn;
use super::with_private_network;
use idegate_testkit::{Client, Finished, tools};

const DECLARATION: &str = "int area(int side);";
const BREAKING: &str = "int area(int side, int other);";
const CALLER: &str = "int dependent() { return area(2); }";

fn user_of(client: &str) -> User {
    let user = User::new();
    let clangd = tools().join("cpp/bin/clangd");
    // The budget stays below the 30 s that `init` lets a hook take.
    let settings =
        format!("hook_timeout = 25\n[programs.clangd]\ncommand = '{}'\n", clangd.display());
    user.home.write(".config/idegate/config.toml", settings);
    let lists =
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_library(p dependent.cpp)\n";
    user.project.write("CMakeLists.txt", lists);
    user.project.write("shape.h", format!("{DECLARATION}\n"));
    user.project.write("dependent.cpp", format!("#include \"shape.h\"\n{CALLER}\n"));
    Finished::of(user.command("idegate".into()).args(["init", "--client", client])).succeeded();
    user
}

/// The script's last two steps are the edit and a call of `get_diagnostics`.
fn assert_told(user: &User, model: &ModelStandIn, steps: usize) {
    assert!(user.project.read("shape.h").contains(BREAKING));
    let turns: Vec<String> = model.turns().iter().map(texts).collect();
    let reports: Vec<usize> = turns.iter().map(|turn| turn.matches(CALLER).count()).collect();
    // Told by the request after the edit, and sent back once when it stops. Claude Code repeats
    // a reminder's text within that one request.
    let (told, reminded) = reports.split_at(steps + 1);
    assert_eq!(told, [vec![0; steps - 1], vec![1, 1]].concat());
    assert!(matches!(reminded, [count] if *count > 1), "{reports:?}");
    assert!(turns[steps - 1].contains("dependent.cpp:2:"));
    assert!(turns[steps].contains(r#""checkedFiles":"#), "the MCP entry works");
}

/// Records what a user grants in Codex's `/hooks`.
fn approve_codex_hooks(user: &User) {
    let mut command = user.codex();
    command.arg("app-server");
    let mut server = Client::spawn(command);
    server.request("initialize", json!({"clientInfo": {"name": "e2e", "version": "1"}}));
    server.notify("initialized", Value::Null);
    let listed = server.request("hooks/list", json!({"cwds": [user.project.root]}));
    let hooks = listed["result"]["data"][0]["hooks"].as_array();
    let mut settings = user.home.read(".codex/config.toml");
    for hook in hooks.unwrap_or_else(|| panic!("{listed}")) {
        settings +=
            &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    user.home.write(".codex/config.toml", settings);
}

#[test]
fn claude_code_is_told_of_the_file_that_its_edit_broke() {
    with_private_network(|| {
        let user = user_of("claude-code");
        let header = user.project.path("shape.h");
        let edit = json!({"file_path": header, "old_string": DECLARATION, "new_string": BREAKING});
        let model = ModelStandIn::start(vec![
            json!({"name": "Read", "input": {"file_path": header}}),
            json!({"name": "Edit", "input": edit}),
            json!({"name": "mcp__idegate__get_diagnostics", "input": {"files": [header]}}),
        ]);
        let arguments = ["-p", "Widen area.", "--allowedTools", "Edit,mcp__idegate"];
        Finished::of(user.claude(&model).args(arguments)).succeeded();
        assert_told(&user, &model, 3);
    });
}

#[test]
fn codex_is_told_of_the_file_that_its_patch_broke() {
    with_private_network(|| {
        let user = user_of("codex");
        let patch = format!(
            "*** Begin Patch\n*** Update File: shape.h\n@@\n-{DECLARATION}\n+{BREAKING}\n*** End Patch\n"
        );
        let files = json!({"files": ["shape.h"]}).to_string();
        let model = ModelStandIn::start(vec![
            json!({"type": "tool_search_call", "execution": "client", "arguments": {"query": "diagnostics"}}),
            json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
            json!({"type": "function_call", "namespace": "mcp__idegate", "name": "get_diagnostics", "arguments": files}),
        ]);
        user.configure_codex(&model);
        approve_codex_hooks(&user);
        let mut codex = user.codex();
        codex.args(["exec", "--skip-git-repo-check", "--sandbox", "workspace-write"]);
        // Without this, the turn may begin before the server has listed its tools.
        codex.args(["-c", "mcp_servers.idegate.required=true", "Widen area."]);
        Finished::of(&mut codex).succeeded();
        assert_told(&user, &model, 3);
    });
}
