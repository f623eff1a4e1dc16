use serde_json::{Value, json};

use super::{assert_from, marked, marker_query};
use idegate_testkit::{Client, HttpClient, Sandbox};

#[track_caller]
fn assert_refused(reply: &Value, code: i64, words: &str) {
    assert_eq!(reply["error"]["code"], code, "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(words), "{reply}");
}

#[test]
fn bad_requests_on_stdio_get_a_clear_error_and_the_next_call_works() {
    let sandbox = Sandbox::without_tools();
    let project = marked(&sandbox, "app");
    let mut client = sandbox.relay(&project);

    for (line, code, words) in [
        (&b"{\"jsonrpc\": \"2.0\", oops\n"[..], -32700, "not valid JSON"),
        (b"\xff\xfe\n", -32700, "not valid JSON"),
        (b"[1, 2]\n", -32600, "one JSON-RPC 2.0 object"),
    ] {
        client.write(line);
        assert_refused(&client.receive(|message| message["id"].is_null()), code, words);
    }
    let unknown = client.request("tools/call", json!({"name": "find_symbols"}));
    assert_refused(&unknown, -32602, "Use `find_symbol`.");
    let huge = json!({"name": "find_symbol", "arguments": {"query": "x".repeat(4 << 20)}});
    assert_refused(&client.request("tools/call", huge), -32600, "4 MiB");

    let wrong = client.call("find_symbol", json!({"query": "x", "maxResults": "many"}));
    assert_eq!(
        wrong.failure("invalid_arguments")["message"],
        "`maxResults` must be a whole number, not \"many\"."
    );
    assert_eq!(
        client.call("find_symbol", json!({"querry": "x"})).failure("invalid_arguments")["hint"],
        "Use `query`."
    );
    let long =
        client.call("find_symbol", json!({"query": "x".repeat(4097)})).failure("invalid_arguments");
    assert!(long["message"].as_str().unwrap().contains("4096"));
    let deep = client
        .call("get_call_graph", json!({"query": "x", "depth": 11}))
        .failure("invalid_arguments");
    assert_eq!(deep["message"], "`depth` must be at most 10, not 11.");

    let forgiven =
        client.call("find_symbol", json!({"query": "marker", "max_results": "3", "mood": "calm"}));
    assert_from(&forgiven, &project);
    assert!(forgiven.hints[0].starts_with("Ignored `mood`."));
}

#[test]
fn bad_requests_over_http_get_a_clear_error_and_the_next_call_works() {
    let sandbox = Sandbox::without_tools();
    let project = marked(&sandbox, "app");
    sandbox.open(&project);
    let stateless = HttpClient::stateless(&sandbox.url());
    for mut client in [stateless.clone(), stateless.with_session(json!({}))] {
        let mut malformed = client.post(b"{\"jsonrpc\": oops");
        assert_eq!(malformed.status, 400);
        assert_refused(&malformed.reply(), -32700, "not valid JSON");
        let mut huge = client.post(&vec![b' '; (4 << 20) + 1]);
        assert_eq!((huge.status, huge.text().contains("4 MiB")), (413, true));
        assert_refused(
            &client.begin("nonsense", json!({})).reply(),
            -32602,
            "The tools are list_vs_instances",
        );
        client.call("find_symbol", json!({})).failure("invalid_arguments");
        assert_from(&client.call("find_symbol", marker_query()), &project);
    }
}

#[test]
fn every_older_revision_is_spoken_and_the_catalogue_stays_small() {
    let sandbox = Sandbox::without_tools();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(sandbox.command(&["stdio"]));
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}});
        let welcome = client.request("initialize", hello)["result"].take();
        assert_eq!(welcome["protocolVersion"], revision);
        assert!((500..2000).contains(&welcome["instructions"].as_str().unwrap().len()));
        client.notify("notifications/initialized", json!({}));

        let list = client.request("tools/list", json!({}));
        assert!(list.to_string().len() < 24_000, "{} bytes", list.to_string().len());
        let tools = list["result"]["tools"].as_array().unwrap();
        assert!(
            tools.iter().all(|tool| tool["inputSchema"]["properties"]["workspace"].is_object())
        );
        let is_read_only = |name: &str| {
            tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"]["readOnlyHint"]
                == true
        };
        assert!(is_read_only("find_symbol") && is_read_only("list_vs_instances"));
        assert!(
            !["open_workspace", "build_solution", "evaluate_expression"]
                .into_iter()
                .any(is_read_only)
        );
    }
}

#[test]
fn chinese_text_survives_a_request_that_arrives_a_byte_at_a_time_and_a_reply_of_many_reads() {
    let sandbox = Sandbox::without_tools();
    let comment = format!("// {}\n", "圆的面积".repeat(20));
    let project =
        sandbox.project("项目", &[("圆.c", &format!("{}int 面积;\n", comment.repeat(900)))]);
    let mut client = sandbox.relay(&project);
    let arguments = json!({"query": "面积", "contextLines": 900, "maxChars": 200_000});
    let request = json!({"jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": {"name": "find_symbol", "arguments": arguments}});
    format!("{request}\r\n").bytes().for_each(|byte| client.write(&[byte]));
    let text = client.finish(99).text();
    assert!(text.contains(&project.path("圆.c")));
    assert_eq!(text.matches(&comment).count(), 900);
}
