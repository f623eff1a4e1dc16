//! Running commands in sight of the user.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use idegate_testkit::Sandbox;

pub fn run(command: &mut Command) -> Result<()> {
    let line = line_of(command);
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

/// What a command that must succeed prints.
pub fn read(command: &mut Command) -> Result<String> {
    let line = line_of(command);
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("`{line}` could not be started"))?;
    ensure!(output.status.success(), "`{line}` failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn line_of(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Builds `idegate` for debugging, with no optional feature, and returns its path.
pub fn build() -> Result<PathBuf> {
    run(&mut cargo(&["build", "--locked", "--workspace", "--bin", "idegate"]))?;
    Ok(target_folder()?.join(format!("debug/idegate{}", std::env::consts::EXE_SUFFIX)))
}

pub fn target_folder() -> Result<PathBuf> {
    let own = std::env::current_exe()?;
    Ok(own.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

pub fn sandbox(binary: &Path) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.binary = binary.to_owned();
    sandbox
}
