//! Telling git's clones, worktrees and submodules apart, without running git.

use std::path::Path;

use crate::{paths, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkout {
    Clone,
    Worktree,
    /// A part of the checkout around it.
    Submodule,
}

impl Checkout {
    /// `None` unless `folder` is the top of one.
    pub fn at(folder: &Path) -> Option<Self> {
        let marker = folder.join(".git");
        if marker.metadata().ok()?.is_file() {
            // The file names the git folder, which lies among its owner's worktrees or modules.
            let link = text::read(&marker).unwrap_or_default();
            let store = paths::from_text(link.trim_start_matches("gitdir:").trim());
            if store.parent().is_some_and(|parent| parent.ends_with("worktrees")) {
                return Some(Self::Worktree);
            }
            if store.iter().any(|part| part == "modules") {
                return Some(Self::Submodule);
            }
        }
        // A clone that was added as a submodule afterwards keeps its own git folder.
        let is_listed = folder.ancestors().skip(1).any(|top| {
            let modules = text::read(&top.join(".gitmodules")).unwrap_or_default();
            let mut entries = modules.lines().filter_map(|line| line.split_once('='));
            entries.any(|(key, value)| {
                key.trim() == "path" && top.join(value.trim().trim_matches('"')) == folder
            })
        });
        Some(if is_listed { Self::Submodule } else { Self::Clone })
    }
}
