//! What routing needs to know about the file system.

use std::fs;
use std::path::{Path, PathBuf};

use idegate_model::language::is_project_file;
use idegate_model::settings::WORKSPACE_SETTINGS_FILE;
use idegate_system::checkout::Checkout;
use idegate_system::{home, paths};

use super::Disk;

/// A folder that shows no project among this many entries is taken to have none.
const MAX_ENTRIES_SEARCHED: usize = 5_000;

#[derive(Debug)]
pub struct RealDisk {
    /// Folders that hold many unrelated things, and so are never a project by themselves.
    catch_alls: Vec<PathBuf>,
    /// Clones that a build made in here are dependencies, not checkouts of the user's.
    cache: PathBuf,
}

impl RealDisk {
    pub fn new(cache: PathBuf) -> Self {
        let temporary = paths::resolve(&std::env::temp_dir());
        Self { catch_alls: home::user_folder().into_iter().chain([temporary]).collect(), cache }
    }

    /// The project around `folder`, or the folder itself, where one may be about to begin.
    pub fn project_to_set_up(&self, folder: &Path) -> Option<PathBuf> {
        self.project_around(folder).or_else(|| (!self.is_catch_all(folder)).then(|| folder.into()))
    }

    fn is_catch_all(&self, folder: &Path) -> bool {
        folder.parent().is_none() || self.catch_alls.iter().any(|known| known.starts_with(folder))
    }
}

impl Disk for RealDisk {
    fn checkout_of(&self, path: &Path) -> Option<PathBuf> {
        let mut folders = path.ancestors().take_while(|folder| !self.is_catch_all(folder));
        folders
            .find(|folder| Checkout::at(folder).is_some_and(|kind| kind != Checkout::Submodule))
            .filter(|top| !top.starts_with(&self.cache))
            .map(Into::into)
    }

    fn project_around(&self, path: &Path) -> Option<PathBuf> {
        let folder = if path.is_file() { path.parent()? } else { path };
        if !folder.is_dir() || self.is_catch_all(folder) {
            return None;
        }
        let checkout = self.checkout_of(folder);
        let mut above = folder.ancestors().take_while(|above| {
            !self.is_catch_all(above) && checkout.as_ref().is_none_or(|top| above.starts_with(top))
        });
        let configured = above.find(|above| above.join(WORKSPACE_SETTINGS_FILE).is_file());
        configured
            .map(Into::into)
            .or(checkout)
            .or_else(|| has_project_files(folder).then(|| folder.into()))
    }
}

fn has_project_files(folder: &Path) -> bool {
    let entries = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|entry| entry.path())
    };
    let both_levels = entries(folder).chain(entries(folder).flat_map(|below| entries(&below)));
    both_levels.take(MAX_ENTRIES_SEARCHED).any(|file| is_project_file(&file))
}
