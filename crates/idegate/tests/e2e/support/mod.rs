//! A private home for each test, projects in it, and MCP clients.
#![allow(dead_code, unused_imports)]

mod client;
mod sandbox;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::{Client, Outcome};
pub use sandbox::{Finished, Project, Sandbox};

/// Far longer than anything should take on a loaded machine: it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(240);

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// Where `cargo xtask test` installs the outside programs.
pub fn tools() -> PathBuf {
    std::env::var_os("IDEGATE_TOOLS").map_or_else(|| repository().join("target/tools"), Into::into)
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(pid: u32, name: &str) {
    let sent = std::process::Command::new("kill").args(["-s", name, &pid.to_string()]).status();
    assert!(sent.unwrap().success(), "could not send {name} to {pid}");
}
