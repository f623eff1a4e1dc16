//! Where people keep their build folders.

use std::path::{Path, PathBuf};

/// Presets and IDEs put a build folder for each configuration below these.
const NESTS: [&str; 3] = ["build", "out", "out/build"];

/// The root and the folders near it, sorted. One that holds `mark` is not looked into.
pub fn usual(root: &Path, mark: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.to_owned()];
    folders.extend(subfolders(root));
    for nest in NESTS.map(|nest| root.join(nest)) {
        if folders.contains(&nest) && !nest.join(mark).exists() {
            folders.extend(subfolders(&nest));
        }
    }
    folders.sort();
    folders
}

pub fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()))
        .map(|own| own.path())
}
