//! Running commands in sight of the user.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use idegate_testkit::Sandbox;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

pub fn run(command: &mut Command) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("`{line}` could not be started"))?;
    ensure!(status.success(), "`{line}` failed with {status}");
    Ok(())
}

pub fn succeeds(program: impl AsRef<Path>, arguments: &[&str]) -> bool {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Build scripts that watch these would run again, were they left as `cargo run` set them.
    let own = std::env::vars().map(|(name, _)| name);
    for name in
        own.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command.args(arguments);
    command
}

/// Builds `idegate` and returns its path.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let (name, folder) =
        if profile == Profile::Release { ("release", "release") } else { ("dev", "debug") };
    run(&mut cargo(&["build", "--locked", "--workspace", "--bin", "idegate", "--profile", name]))?;
    let own = std::env::current_exe()?;
    Ok(own
        .ancestors()
        .nth(2)
        .context("xtask is not in a target folder")?
        .join(folder)
        .join("idegate"))
}

pub fn sandbox(binary: &Path) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.binary = binary.to_owned();
    sandbox
}
