//! What a folder's own files say of its sources and libraries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use idegate_model::java::{Library, SourceFolder};
use idegate_model::{Cause, Gaps};
use idegate_system::environment::Environment;
use idegate_system::{paths, text};

use super::jars::{self, Pattern};
use super::seen::Seen;
use super::{eclipse, vscode};

const DEFAULT_JARS: &str = "lib/**/*.jar";

#[derive(Default)]
pub struct Layout {
    /// Empty where nothing names them.
    pub source_folders: Vec<SourceFolder>,
    /// Sources that are not to be compiled.
    pub excluded: Vec<Pattern>,
    pub libraries: Vec<Library>,
    /// Where the user's editor writes classes.
    pub outputs: Vec<PathBuf>,
    pub release: Option<u32>,
    /// The file that says most of this.
    pub file: Option<PathBuf>,
    pub gaps: Gaps,
    pub seen: Seen,
    /// Each library's place in `libraries`.
    places: HashMap<PathBuf, usize>,
}

impl Layout {
    pub fn of(root: &Path, environment: &Environment) -> Self {
        let mut layout = Self::default();
        let has_classpath = eclipse::read(root, environment, &mut layout);
        let names_jars = vscode::read(root, &mut layout);
        if !has_classpath && !names_jars {
            let pattern = Pattern::new(root, DEFAULT_JARS).expect("the default pattern is valid");
            layout.add_matches(&pattern, &[]);
        }
        layout
    }

    /// The text of one of the files that describe the folder.
    pub fn text_of(&mut self, file: &Path) -> Option<String> {
        self.seen.note(file).then(|| text::read(file))?.filter(|text| !text.trim().is_empty())
    }

    pub fn complain(&mut self, file: &Path, line: usize, problem: impl AsRef<str>) {
        let note = format!("{}:{line}: {}", file.display(), problem.as_ref());
        self.gaps.add(Cause::ImportFailed, note);
    }

    pub fn add_source_folder(&mut self, path: &Path, is_test: bool) {
        let path = paths::resolve(path);
        if self.source_folders.iter().all(|known| known.path != path) {
            self.source_folders.push(SourceFolder { path, is_test, is_generated: false });
        }
    }

    pub fn add_matches(&mut self, pattern: &Pattern, excluded: &[Pattern]) {
        let (jars, is_whole) = pattern.archives(&mut self.seen);
        if !is_whole {
            let note = "There are too many folders to look for jars in, so some may be missing. \
                Name fewer in `java.project.referencedLibraries` in .vscode/settings.json.";
            self.gaps.add(Cause::Limit, note);
        }
        for jar in jars.iter().filter(|jar| !excluded.iter().any(|own| own.matches(jar))) {
            self.add_library(jar, None, false);
        }
    }

    /// However many links lead to a file, it is one library.
    pub fn add_library(&mut self, written: &Path, sources: Option<PathBuf>, is_test: bool) {
        let file = paths::resolve(written);
        let place = *self.places.entry(file.clone()).or_insert_with(|| {
            self.libraries.push(Library { file, is_test, ..Library::default() });
            self.libraries.len() - 1
        });
        let library = &mut self.libraries[place];
        let beside = || jars::sources_beside(written).find(|sources| sources.is_file());
        library.is_test &= is_test;
        library.sources =
            library.sources.take().or_else(|| Some(paths::resolve(&sources.or_else(beside)?)));
    }

    pub fn attach_sources(&mut self, jar: &Path, sources: &Path) {
        if let Some(&place) = self.places.get(&paths::resolve(jar))
            && self.seen.note(sources)
        {
            self.libraries[place].sources = Some(paths::resolve(sources));
        }
    }
}

/// Whether a folder's name says that it holds tests.
pub fn is_for_tests(root: &Path, folder: &Path) -> bool {
    let below = folder.strip_prefix(root).unwrap_or(Path::new(""));
    below.iter().any(|part| part == "test" || part == "tests")
}
