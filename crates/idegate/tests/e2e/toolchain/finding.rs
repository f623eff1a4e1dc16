use serde_json::json;

use super::script;
use idegate_testkit::{Sandbox, tools};

const EMPTY: &str = "cmake_minimum_required(VERSION 3.14)\nproject(p NONE)\nadd_custom_target(t)\n";

#[test]
fn a_missing_or_unfit_tool_says_what_mends_it_and_the_mend_needs_no_restart() {
    let mut sandbox = Sandbox::without_tools();
    let (first, second) = (sandbox.folder.join("first"), sandbox.folder.join("second"));
    sandbox.set("PATH", std::env::join_paths([&first, &second]).unwrap());
    let project = sandbox.project("p", &[("CMakeLists.txt", EMPTY)]);
    let mut client = sandbox.relay(&project);

    let missing = client.call("build_solution", json!({})).failure("tool_not_available");
    assert_eq!(missing["message"], "cmake is not installed.");
    assert_eq!(missing["hint"], "Run `idegate install cpp`.");
    let info = client.call("get_session_info", json!({})).json();
    assert!(info["note"].as_str().unwrap().contains("idegate install cpp"), "{info}");

    script(&first.join("cmake"), "echo cmake version 3.9.6");
    script(&second.join("cmake"), "echo 'libuv.so.1: cannot open' >&2; exit 127");
    let unfit = client.call("search_project", json!({})).failure("tool_not_available");
    let message = unfit["message"].as_str().unwrap();
    assert!(message.contains("first/cmake is version 3.9.6, and 3.14 or later"), "{message}");
    assert!(
        message.contains("second/cmake does not run") && message.contains("libuv"),
        "{message}"
    );

    sandbox.configure("\n[programs.cmak]\ncommand = 'x'\n");
    let wrong = client.call("search_project", json!({})).failure("invalid_settings");
    assert!(wrong["message"].as_str().unwrap().contains("config.toml:2"), "{wrong}");
    assert!(wrong["hint"].as_str().unwrap().contains("`cmake`"), "{wrong}");

    sandbox.configure("[programs.cmake]\ncommand = '/no/such/cmake'\n");
    let absent = client.call("search_project", json!({})).failure("tool_not_available");
    assert!(absent["hint"].as_str().unwrap().contains("config.toml:1"), "{absent}");

    sandbox.configure("");
    std::fs::create_dir(sandbox.folder.join("nowhere")).unwrap();
    std::os::unix::fs::symlink(tools().join("cpp"), sandbox.folder.join("nowhere/cpp")).unwrap();
    assert_eq!(client.call("search_project", json!({})).json()["projects"][0]["name"], "t");
}
