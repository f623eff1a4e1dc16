//! Installing what the tests, the demo and the benchmarks run against. Every step is quick when
//! its work is already done.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use idegate_testkit::{clients, node, tools};

use crate::shell::{run, sandbox, succeeds};

/// Debian packages, each with a file that shows it to be installed.
const DEBIAN_PACKAGES: &[(&str, &str)] = &[
    ("g++", "/usr/bin/g++"),
    ("make", "/usr/bin/make"),
    ("git", "/usr/bin/git"),
    ("curl", "/usr/bin/curl"),
    ("procps", "/bin/kill"),
    ("iproute2", "/bin/ip"),
    ("googletest", "/usr/src/googletest/CMakeLists.txt"),
];

pub fn for_tests(binary: &Path) -> Result<()> {
    debian_packages(DEBIAN_PACKAGES)?;
    languages(binary)?;
    mcp_clients()
}

pub fn languages(binary: &Path) -> Result<()> {
    run(&mut sandbox(binary).command(&["install", "cpp"]))
}

pub fn rust_components() -> Result<()> {
    if succeeds("cargo", &["fmt", "--version"]) && succeeds("cargo", &["clippy", "--version"]) {
        return Ok(());
    }
    run(Command::new("rustup").args(["component", "add", "rustfmt", "clippy"]))
}

pub fn debian_packages(packages: &[(&str, &str)]) -> Result<()> {
    let missing = packages.iter().filter(|(_, file)| !Path::new(file).exists());
    let missing: Vec<&str> = missing.map(|&(name, _)| name).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !succeeds("apt-get", &["--version"]) {
        bail!(
            "The tests run on Debian and its relatives, and need its packages {}.",
            missing.join(", ")
        );
    }
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--no-install-recommends"]).args(missing))
}

/// Makes `tools()/name` a conda environment with these packages.
pub fn conda_environment(name: &str, packages: &[&str]) -> Result<()> {
    let prefix = tools().join(name);
    unless_done(&prefix.join(".installed"), &packages.join(" "), || {
        let manager = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find(|name| succeeds(name, &["--version"]));
        let manager = manager.context("Install micromamba, mamba or conda, and run this again.")?;
        let _ = fs::remove_dir_all(&prefix);
        let options = [
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ];
        run(Command::new(manager).args(options).arg(&prefix).args(packages))
    })
}

fn mcp_clients() -> Result<()> {
    // The conformance suite needs Node.js 22.
    conda_environment("test-node", &["nodejs=22"])?;
    let lockfile = fs::read_to_string(clients().join("package-lock.json"))?;
    unless_done(&clients().join("node_modules/.installed"), &lockfile, || run(npm()?.arg("ci")))
}

/// npm, in the clients' folder.
pub fn npm() -> Result<Command> {
    let mut command = Command::new(node().with_file_name("npm"));
    command.current_dir(clients()).env("PATH", path_with_node()?);
    Ok(command)
}

fn path_with_node() -> Result<OsString> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = [node().with_file_name("")].into_iter().chain(std::env::split_paths(&inherited));
    Ok(std::env::join_paths(folders)?)
}

/// Runs `step` unless `marker` says that it has already succeeded for this very `recipe`.
pub fn unless_done(marker: &Path, recipe: &str, step: impl FnOnce() -> Result<()>) -> Result<()> {
    if fs::read_to_string(marker).is_ok_and(|done| done == recipe) {
        return Ok(());
    }
    step()?;
    Ok(fs::write(marker, recipe)?)
}
