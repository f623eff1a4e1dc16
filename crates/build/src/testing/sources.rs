//! From what a runner prints to the user's own files.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_system::paths;

pub type Place = (PathBuf, u32);

pub struct Sources {
    files: Arc<Vec<PathBuf>>,
    by_name: HashMap<OsString, Vec<usize>>,
}

impl Sources {
    pub fn new(files: Arc<Vec<PathBuf>>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, file) in files.iter().enumerate() {
            by_name.entry(file.file_name().unwrap_or_default().to_owned()).or_default().push(index);
        }
        Self { files, by_name }
    }

    pub fn all(&self) -> &[PathBuf] {
        &self.files
    }

    /// `None` unless it is a file of the workspace.
    pub fn place(&self, folder: &Path, written: &str, line: &str) -> Option<Place> {
        let file = paths::resolve(&folder.join(written));
        self.files.binary_search(&file).ok()?;
        Some((file, line.parse().ok()?))
    }

    pub fn ending_with<'a>(&'a self, end: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let indices = end.file_name().and_then(|name| self.by_name.get(name)).into_iter().flatten();
        indices.map(|&index| &self.files[index]).filter(move |file| file.ends_with(end))
    }
}
