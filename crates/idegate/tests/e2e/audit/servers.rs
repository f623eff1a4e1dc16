//! A server that is missing or fails never makes an empty success.

use std::os::unix::fs::PermissionsExt;

use super::*;
use idegate_testkit::{Outcome, signal, wait_until};

pub fn pid(client: &mut Client) -> u32 {
    client.call("get_session_info", json!({})).json()["servers"][0]["pid"].as_u64().unwrap() as u32
}

/// The [`searches`], and the other questions that need a server, all asked at once.
fn ask_all(client: &mut Client) -> Vec<Outcome> {
    let at_call = json!({"file": "first.cpp", "line": 3, "symbol": "work"});
    let others = [
        ("go_to_definition", at_call.clone()),
        ("find_references", at_call),
        ("get_call_graph", json!({"query": "first"})),
    ];
    let questions =
        searches().map(|(tool, arguments, _)| (tool, arguments)).into_iter().chain(others);
    let calls: Vec<u64> =
        questions.map(|(tool, arguments)| client.begin(tool, arguments)).collect();
    calls.into_iter().map(|id| client.finish(id)).collect()
}

#[track_caller]
fn assert_labelled(outcome: &Outcome, word: &str) {
    if outcome.is_error {
        assert!(
            outcome.text.contains(word) && !outcome.text.contains("internal_error"),
            "{outcome:?}"
        );
    } else {
        assert_incomplete(&outcome.json(), word);
    }
}

#[track_caller]
fn assert_index_answers(client: &mut Client) {
    let found = client.call("find_symbol", json!({"query": "work"})).text();
    assert!(found.contains("work.cpp:2") && found.contains("base.h:3"), "{found}");
    let outline = client.call("get_file_outline", json!({"file": "first.cpp"})).text();
    assert!(outline.contains("First") && outline.contains("int first()"), "{outline}");
}

#[test]
fn without_clangd_the_index_answers_and_the_rest_says_what_to_install() {
    let sandbox = Sandbox::without_tools();
    let project = project(&sandbox, "p", SMALL);
    let mut client = sandbox.relay(&project);
    assert_index_answers(&mut client);
    ask_all(&mut client).iter().for_each(|outcome| assert_labelled(outcome, "idegate install"));
}

#[test]
fn a_server_killed_in_mid_call_costs_no_result_unnoticed() {
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", SMALL);
    let mut client = sandbox.relay(&project);
    assert_users(&mut client, &project, &["first.cpp"]);

    let server = pid(&mut client);
    signal(server, "STOP");
    project.write("work.cpp", user("Second"));
    let calls = searches().map(|(tool, arguments, list)| (client.begin(tool, arguments), list));
    client.receive(|message| message["params"]["progressToken"] == calls[2].0);
    signal(server, "KILL");
    for (id, list) in calls {
        let outcome = client.finish(id);
        if outcome.is_error || entries(&outcome.json()[list]).len() != 2 {
            assert_labelled(&outcome, "clangd");
        }
    }
    wait_until("the server is back", || ask_all(&mut client).iter().all(|one| !one.is_error));
    assert_users(&mut client, &project, &["first.cpp", "work.cpp"]);
}

#[test]
fn a_server_that_exits_or_stays_mute_is_reported_by_every_tool() {
    for (behaviour, timeout, word) in [("exit 1", 220, "clangd"), ("exec sleep 600", 2, "")] {
        let sandbox = Sandbox::new();
        let project = project(&sandbox, "p", SMALL);
        let script = sandbox.folder.join("faulty-clangd");
        let version = "[ \"$1\" = --version ] && { echo 'clangd version 22.1.0'; exit; }";
        std::fs::write(&script, format!("#!/bin/sh\n{version}\n{behaviour}\n")).unwrap();
        std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
        sandbox.configure(&format!("[programs.clangd]\ncommand = '{}'\n", script.display()));
        let mut client = sandbox.relay(&project);
        client.call("search_project", json!({})).json();

        project.write("idegate.toml", format!("default_timeout = {timeout}\n"));
        ask_all(&mut client).iter().for_each(|outcome| assert_labelled(outcome, word));
        project.write("idegate.toml", SETTINGS);
        assert_index_answers(&mut client);
    }
}
