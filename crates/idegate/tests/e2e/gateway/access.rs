use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use super::{assert_from, homeless_relay, marked, marker_query, open_roots};
use idegate_testkit::{Finished, HttpClient, Sandbox, signal};

const NOBODY: u32 = 65534;

/// curl, run by another OS user, with its status on the last line.
fn curl_as_another_user(arguments: &[&str]) -> Finished {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    match is_root {
        true => command.uid(NOBODY).gid(NOBODY),
        false => command.args(["-n", "-u", "nobody"]),
    };
    command.args(["curl", "--silent", "--noproxy", "*", "--write-out", "\n%{http_code}"]);
    Finished::of(command.args(arguments).current_dir("/"))
}

fn initialize_as_another_user(url: &str, token: &str) -> String {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "other", "version": "1"}});
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string();
    let (accept, authorization) =
        ("Accept: application/json, text/event-stream", format!("Authorization: Bearer {token}"));
    curl_as_another_user(&[
        "-H",
        accept,
        "-H",
        &authorization,
        "-H",
        "Content-Type: application/json",
        "-d",
        &body,
        url,
    ])
    .succeeded()
}

#[test]
fn a_foreign_origin_or_host_and_another_user_are_refused_and_nothing_runs() {
    let sandbox = Sandbox::without_tools();
    let project = marked(&sandbox, "app");
    let mut relay = homeless_relay(&sandbox, &[]);
    relay.call("list_vs_instances", json!({})).json();
    let url = sandbox.url();
    let open = |client: HttpClient| {
        client.clone().begin("open_workspace", json!({"path": project.root})).status
    };

    for (name, value) in [
        ("Origin", "http://evil.example"),
        ("Origin", "http://localhost:1"),
        ("Origin", "null"),
        ("Host", "evil.example"),
    ] {
        assert_eq!(open(HttpClient::stateless(&url).header(name, value)), 403, "{name}: {value}");
    }
    let refusal = initialize_as_another_user(&url, "guess");
    assert!(refusal.ends_with("\n401") && refusal.contains("IDEGATE_TOKEN"), "{refusal}");
    assert!(
        open_roots(&sandbox).is_empty()
            && !sandbox.run(&["logs"]).stdout.contains("open_workspace")
    );

    assert_eq!(
        open(HttpClient::stateless(&url).header("Origin", url.trim_end_matches("/mcp/"))),
        200
    );
    let port = url.split([':', '/']).nth(4).unwrap().parse::<u16>().unwrap();
    assert!(
        std::net::TcpStream::connect(("127.0.0.2", port)).is_err(),
        "it listens beyond 127.0.0.1"
    );
}

#[test]
fn the_home_and_the_socket_are_private() {
    let sandbox = Sandbox::without_tools();
    fs::set_permissions(&sandbox.folder, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.relay(&marked(&sandbox, "app")).call("find_symbol", marker_query()).text();
    let mode = |path: &str| fs::metadata(sandbox.home.join(path)).unwrap().mode() & 0o777;
    assert_eq!(["", "run", "logs", "cache"].map(mode), [0o700; 4]);
    assert_eq!(["logs/calls.log", "workspaces.json"].map(mode), [0o600; 2]);
    let socket = sandbox.home.join("run/gateway.sock");
    let could_not_connect = 7;
    assert_eq!(
        curl_as_another_user(&["--unix-socket", socket.to_str().unwrap(), "http://localhost/"])
            .code,
        could_not_connect
    );
}

#[test]
fn a_token_is_required_of_everyone_outlasts_the_gateway_and_is_never_logged() {
    let token = "correct-horse-battery";
    let mut sandbox = Sandbox::without_tools();
    let project = marked(&sandbox, "app");
    sandbox.set("IDEGATE_TOKEN", token).open(&project);
    sandbox.set("IDEGATE_TOKEN", "");
    let url = sandbox.url();
    let mut relay = sandbox.relay(&project);
    assert_from(&relay.call("find_symbol", marker_query()), &project);
    signal(sandbox.gateway_pid().unwrap(), "KILL");
    relay.call("find_symbol", json!({"query": token})).text();

    let anonymous = HttpClient::stateless(&url);
    let bearing = |credentials: &str| anonymous.clone().header("Authorization", credentials);
    for mut client in [anonymous.clone(), bearing("Bearer correct-horse"), bearing(token)] {
        assert_eq!(client.begin("find_symbol", marker_query()).status, 401);
    }
    assert_from(&bearing(&format!("bearer {token}")).call("find_symbol", marker_query()), &project);
    assert!(initialize_as_another_user(&url, token).ends_with("\n200"));

    let shown = sandbox.run(&["logs"]).succeeded() + &sandbox.status().to_string();
    assert!(shown.contains("{\"query\":\"<token>\"}") && !shown.contains(token), "{shown}");

    sandbox.run(&["stop"]).succeeded();
    relay.call("find_symbol", marker_query()).text();
    assert_eq!(sandbox.status()["gateway"]["tokenRequired"], false);
    assert!(
        sandbox.set("IDEGATE_TOKEN", token).run(&["open", "app"]).stderr.contains("idegate stop")
    );
}

#[test]
fn the_gateway_keeps_no_credentials_and_a_build_gets_its_callers_environment() {
    let mut sandbox = Sandbox::new();
    let project = sandbox.project(
        "app",
        &[(
            "idegate.toml",
            "[build]\ncommand = ['sh', '-c', 'echo \"is $SECRET$IDEGATE_TOKEN.\"']",
        )],
    );
    sandbox.set("SECRET", "opener's").set("IDEGATE_TOKEN", "the-token").open(&project);
    let environment =
        fs::read(format!("/proc/{}/environ", sandbox.gateway_pid().unwrap())).unwrap();
    assert!(!String::from_utf8_lossy(&environment).contains("SECRET"));

    let mut relay = sandbox.set("SECRET", "caller's").relay(&project);
    assert_eq!(relay.call("build_solution", json!({})).json()["succeeded"], true);
    let output = relay.call("get_build_output", json!({})).text();
    assert!(output.contains("is caller's."), "{output}");
}
