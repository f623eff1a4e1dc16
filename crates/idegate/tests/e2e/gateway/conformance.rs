//! The official MCP conformance suite, in the scenarios that suit a server with tools alone.

use super::marked;
use idegate_testkit::{Finished, Sandbox, clients, node};

fn passes(revision: &str, scenarios: &[&str]) {
    let sandbox = Sandbox::without_tools();
    sandbox.open(&marked(&sandbox, "app"));
    let url = sandbox.url();
    for scenario in scenarios {
        let mut suite = sandbox.program(node());
        suite.arg(clients().join("node_modules/@modelcontextprotocol/conformance/dist/index.js"));
        suite.args(["server", "--url", &url, "--spec-version", revision, "--scenario", scenario]);
        let Finished { code, stdout, stderr } = Finished::of(
            suite.arg("--expected-failures").arg(clients().join("conformance-exceptions.yml")),
        );
        assert!(
            code == 0 && stdout.contains("Passed: ") && !stdout.contains("Passed: 0/"),
            "{scenario}:\n{stdout}{stderr}"
        );
    }
}

#[test]
fn the_stateless_revision_conforms() {
    passes(
        "2026-07-28",
        &[
            "server-stateless",
            "tools-list",
            "caching",
            "http-header-validation",
            "dns-rebinding-protection",
            "server-sse-multiple-streams",
        ],
    );
}

#[test]
fn the_revision_with_sessions_conforms() {
    passes(
        "2025-11-25",
        &[
            "server-initialize",
            "ping",
            "tools-list",
            "logging-set-level",
            "dns-rebinding-protection",
            "server-session-lifecycle",
            "server-sse-polling",
            "server-sse-multiple-streams",
        ],
    );
}
