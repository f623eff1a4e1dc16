//! Which functions a short session runs, as Valgrind's callgrind sees them.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use idegate_testkit::{Agent, Dialect, Sandbox, repository, wait_until};
use serde_json::json;

use crate::setup;
use crate::shell::{read, run, succeeds};

/// The commands of idegate's processes, beginning with those that run the least code.
const ROLES: [&str; 4] = ["stdio", "hook", "gateway", "host"];
const LAUNCHER: &str = r#"#!/bin/sh
exec "$VALGRIND" --quiet --tool=callgrind --trace-children=yes --demangle=no \
  --compress-strings=no --separate-recs=1 --callgrind-out-file="$PROFILES/%p" "$PROFILED" "$@"
"#;

pub fn install_valgrind() -> Result<()> {
    if succeeds("valgrind", &["--version"]) {
        return Ok(());
    }
    setup::debian_packages(&[("valgrind", "/usr/bin/valgrind")])
}

/// Their symbols, each with the first of the `ROLES` that runs it.
pub fn functions_run(binary: &Path, work: &Path) -> Result<Vec<String>> {
    let valgrind = read(Command::new("sh").args(["-c", "command -v valgrind"]))?;
    let folder = work.join("profiles");
    fs::create_dir_all(&folder)?;
    // Valgrind would follow every server and compiler.
    let mut sandbox = Sandbox::without_tools();
    sandbox.set("VALGRIND", valgrind.trim()).set("PROFILES", &folder).set("PROFILED", binary);
    sandbox.binary = work.join("launcher");
    fs::write(&sandbox.binary, LAUNCHER)?;
    run(Command::new("chmod").arg("+x").arg(&sandbox.binary))?;
    play(&sandbox);

    let profiles = fs::read_dir(folder)?.map(|entry| fs::read_to_string(entry?.path()));
    let profiles: Vec<String> = profiles.collect::<Result<_, _>>()?;
    let (mut seen, mut functions) = (HashSet::new(), Vec::new());
    for role in ROLES {
        let command = format!("{} {role}", binary.display());
        let is_of_role = |profile: &&String| {
            let line = profile.lines().find_map(|line| line.strip_prefix("cmd:"));
            line.is_some_and(|line| line.trim_start().starts_with(&command))
        };
        let lines = profiles.iter().filter(is_of_role).flat_map(|profile| profile.lines());
        let own: BTreeSet<&str> = lines.filter_map(|line| line.strip_prefix("fn=")).collect();
        ensure!(!own.is_empty(), "callgrind saw no function of `idegate {role}`.");
        functions.extend(own.into_iter().filter(|name| seen.insert(*name)).map(String::from));
    }
    Ok(functions)
}

fn play(sandbox: &Sandbox) {
    let project = sandbox.copy(&repository().join("examples/inventory"));
    let mut client = sandbox.relay(&project);
    client.request("tools/list", json!({}));
    let found = client.call("find_symbol", json!({"query": "Order::total"})).text();
    assert!(found.contains("shop::Order::total"), "{found}");
    client.call("get_file_outline", json!({"file": "src/order.h"})).text();
    let mut agent = Agent::new(sandbox, &project, Dialect::ClaudeCode, "profiled");
    agent.edit("src/order.cpp", "return sum - discount", "return (sum - discount)");
    sandbox.status();
    drop(client);
    // A process writes its profile as it ends.
    sandbox.run(&["stop"]).succeeded();
    wait_until("the processes have ended", || sandbox.processes().is_empty());
}
