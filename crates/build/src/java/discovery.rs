//! Finds the Java builds: at the top of a root, or in its subfolders.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::documents::Snapshot;
use idegate_system::home::Home;
use parking_lot::Mutex;

use super::{JavaBuild, Tool};
use crate::gradle::{self, Gradle};
use crate::maven::{Maven, POM};

struct Kind {
    /// The names of the files that make a folder the top of a build.
    marks: &'static [&'static str],
    tool: fn(&Path, &Home) -> Arc<dyn Tool>,
}

/// Where a folder offers several, the first counts.
const KINDS: &[Kind] = &[
    Kind { marks: &[POM], tool: |folder, home| Arc::new(Maven::new(folder, home)) },
    Kind { marks: &gradle::SCRIPTS, tool: |folder, home| Arc::new(Gradle::new(folder, home)) },
];

/// A build file below one of these is a copy or a test's data.
const FOREIGN: [&str; 5] = ["fixtures", "node_modules", "resources", "target", "testdata"];
/// Each costs a JVM. A root with more is a collection of samples.
const MAX_BUILDS: usize = 16;

pub struct Discovery {
    home: Home,
    roots: Vec<PathBuf>,
    builds: Mutex<HashMap<(PathBuf, usize), Arc<JavaBuild>>>,
    /// The folders with a build file, and the files among which they were found.
    marked: Mutex<(Arc<Vec<PathBuf>>, BTreeSet<PathBuf>)>,
}

#[derive(Default)]
pub struct Found {
    pub builds: Vec<Arc<JavaBuild>>,
    /// A sentence on those that are too many.
    pub left_out: Option<String>,
}

impl Discovery {
    pub fn new(roots: &[PathBuf], home: &Home) -> Self {
        let (builds, marked) = Default::default();
        Self { home: home.clone(), roots: roots.to_vec(), builds, marked }
    }

    pub fn marks() -> impl Iterator<Item = &'static str> {
        KINDS.iter().flat_map(|kind| kind.marks).copied()
    }

    pub fn at_top(&self, root: &Path) -> Option<Arc<JavaBuild>> {
        self.at(root, root)
    }

    /// The outermost builds. What lies inside one is for its own build files to name.
    pub fn in_root(&self, root: &Path, snapshot: &Snapshot) -> Found {
        if let Some(build) = self.at_top(root) {
            return Found { builds: vec![build], left_out: None };
        }
        let deeper: Vec<_> =
            self.roots.iter().filter(|other| *other != root && other.starts_with(root)).collect();
        let mut tops: Vec<PathBuf> = Vec::new();
        for folder in self.marked(snapshot) {
            let Ok(own) = folder.strip_prefix(root) else { continue };
            let is_foreign = own.iter().any(|part| FOREIGN.iter().any(|name| part == *name));
            let mut holders = tops.last().into_iter().chain(deeper.iter().copied());
            if !is_foreign && !holders.any(|holder| folder.starts_with(holder)) {
                tops.push(folder);
            }
        }
        let left_out = tops.get(MAX_BUILDS).map(|first| {
            format!(
                "{} has {} separate Java builds, and those from {} on are not read. Open the one \
                that you need with open_workspace.",
                root.display(),
                tops.len(),
                first.display()
            )
        });
        let builds = tops.iter().take(MAX_BUILDS).filter_map(|top| self.at(root, top));
        Found { builds: builds.collect(), left_out }
    }

    /// Every build that has been found so far.
    pub fn known(&self) -> Vec<Arc<JavaBuild>> {
        self.builds.lock().values().cloned().collect()
    }

    fn at(&self, root: &Path, folder: &Path) -> Option<Arc<JavaBuild>> {
        let is_here = |kind: &Kind| kind.marks.iter().any(|mark| folder.join(mark).is_file());
        let kind = KINDS.iter().position(is_here)?;
        let mut builds = self.builds.lock();
        Some(Arc::clone(builds.entry((folder.to_owned(), kind)).or_insert_with(|| {
            let tool = (KINDS[kind].tool)(folder, &self.home);
            Arc::new(JavaBuild::new(root, folder, tool, &self.home))
        })))
    }

    fn marked(&self, snapshot: &Snapshot) -> BTreeSet<PathBuf> {
        let mut marked = self.marked.lock();
        if !Arc::ptr_eq(&marked.0, &snapshot.files) {
            let is_mark = |file: &&PathBuf| {
                file.file_name().is_some_and(|name| Self::marks().any(|mark| name == mark))
            };
            let folders = snapshot.files.iter().filter(is_mark).filter_map(|file| file.parent());
            *marked = (Arc::clone(&snapshot.files), folders.map(Path::to_owned).collect());
        }
        marked.1.clone()
    }
}
