//! `compile_commands.json`, as Clang's JSON Compilation Database format defines it.

use std::io;
use std::path::{Path, PathBuf};

use idegate_model::builder::{CompileCommand, CompileCommands};
use idegate_system::{paths, text};
use serde::Deserialize;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// Of several commands for one file, the first counts.
pub fn read(file: &Path) -> io::Result<CompileCommands> {
    let entries: Vec<Entry> = serde_json::from_str(&text::decode(std::fs::read(file)?, None).0)?;
    let commands = entries.into_iter().rev().filter_map(|entry| {
        let directory = file.with_file_name("").join(entry.directory);
        let arguments = entry.arguments.or_else(|| split(&entry.command?))?;
        Some((paths::resolve(&directory.join(entry.file)), CompileCommand { directory, arguments }))
    });
    Ok(commands.collect())
}

/// Splits a command line, or a part of one, as the build's shell would.
pub fn split(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
