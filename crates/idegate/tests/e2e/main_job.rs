//! An agent finds, builds and debugs googletest, through the official TypeScript SDK.

use serde_json::{Value, json};

use idegate_testkit::{Client, Project, Sandbox, clients, node};

const SAMPLE: &str = "googletest/samples/sample1.cc";

fn sdk_client(sandbox: &Sandbox, negotiation: &str, target: &[&str]) -> Client {
    let mut command = sandbox.program(node());
    command.arg(clients().join("sdk-bridge.js")).arg(negotiation).args(target);
    Client::spawn(command)
}

fn over_stdio(sandbox: &Sandbox, project: &Project, negotiation: &str) -> Client {
    let relay = [sandbox.binary.to_str().unwrap(), "stdio", "--workspace", &project.path("")];
    sdk_client(sandbox, negotiation, &relay)
}

fn build(client: &mut Client) -> Value {
    client
        .call("build_solution", json!({"target": "sample1_unittest", "timeoutSeconds": 230}))
        .json()
}

fn find_build_and_debug(client: &mut Client, project: &Project) {
    let found = client.call("find_symbol", json!({"query": "Factorial"})).text();
    for file in ["googletest/samples/sample1.h", SAMPLE] {
        let place =
            format!("{}:{}", project.path(file), project.line_of(file, "int Factorial(int n)"));
        assert!(found.contains(&place), "no {place} in {found}");
    }

    let query = json!({"query": "TestInfo::Run", "direction": "callers", "timeoutSeconds": 230});
    let graph = client.call("get_call_graph", query).json();
    let callers: Vec<&Value> =
        graph["nodes"].as_array().unwrap().iter().map(|node| &node["name"]).collect();
    assert_eq!(callers, ["testing::TestSuite::Run"], "{graph}");

    let built = build(client);
    assert_eq!(built["succeeded"], true, "{built}");

    let line = project.line_of(SAMPLE, "result *= i");
    let start =
        json!({"startProgram": "sample1_unittest", "breakpoints": [format!("{SAMPLE}:{line}")]});
    let stop = client.call("start_debugging", start).json()["stop"].take();
    assert_eq!(
        (&stop["file"], &stop["line"]),
        (&json!(project.path(SAMPLE)), &json!(line)),
        "{stop}"
    );
    for local in ["n (int) = 1", "i (int) = 1", "result (int) = 1"] {
        assert!(stop["locals"].as_str().unwrap().lines().any(|own| own == local), "{stop}");
    }
    client.call("stop_debugging", json!({})).json();

    project.replace(SAMPLE, "result *= i;", "result *= undeclared;");
    let broken = build(client);
    assert_eq!(broken["succeeded"], false, "{broken}");
    let error = &broken["errors"][0];
    assert_eq!(
        (&error["file"], &error["line"]),
        (&json!(project.path(SAMPLE)), &json!(line)),
        "{broken}"
    );
    assert!(error["message"].as_str().unwrap().contains("undeclared"));
}

fn stop_leaves_nothing(sandbox: &Sandbox) {
    assert!(!sandbox.pids("clangd").is_empty());
    sandbox.run(&["stop"]).succeeded();
    assert_eq!(sandbox.processes(), []);
}

#[test]
fn the_main_job_runs_over_stdio() {
    let sandbox = Sandbox::new();
    let project = sandbox.googletest();
    find_build_and_debug(&mut over_stdio(&sandbox, &project, "auto"), &project);
    stop_leaves_nothing(&sandbox);
}

#[test]
fn the_main_job_runs_over_http() {
    let sandbox = Sandbox::new();
    let project = sandbox.googletest();
    sandbox.open(&project);
    find_build_and_debug(&mut sdk_client(&sandbox, "legacy", &[&sandbox.url()]), &project);
    stop_leaves_nothing(&sandbox);
}

#[test]
fn the_sdk_gets_the_same_tools_in_both_eras_on_both_transports() {
    let sandbox = Sandbox::without_tools();
    let project = sandbox.project("app", &[("a.c", "int answer;\n")]);
    sandbox.open(&project);
    let mut lists = Vec::new();
    for (negotiation, revision) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let over_http = sdk_client(&sandbox, negotiation, &[&sandbox.url()]);
        for mut client in [over_stdio(&sandbox, &project, negotiation), over_http] {
            assert_eq!(client.request("revision", json!({}))["result"], revision);
            assert!(
                client
                    .call("find_symbol", json!({"query": "answer"}))
                    .text()
                    .contains("int answer;")
            );
            lists.push(client.request("tools/list", json!({}))["result"]["tools"].take());
        }
    }
    assert!(lists[0].is_array() && lists.iter().all(|list| *list == lists[0]));
}
