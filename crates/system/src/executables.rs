//! Finding executables by name, and switching between installed copies.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::environment::Environment;
use crate::files;

pub fn in_folder(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(format!("{name}{EXE_SUFFIX}"))).filter(|path| files::is_executable(path))
}

pub fn on_path(name: &str, environment: &Environment) -> Option<PathBuf> {
    environment.search_path().iter().find_map(|folder| in_folder(folder, name))
}

/// Points `link` at `folder` in one step, so that it always leads to the old folder or the new.
/// Only one process at a time may do this to a link.
pub fn switch_link(link: &Path, folder: &Path) -> io::Result<()> {
    let next = link.with_extension("next");
    let _ = fs::remove_file(&next);
    std::os::unix::fs::symlink(folder, &next)?;
    fs::rename(&next, link)
}
