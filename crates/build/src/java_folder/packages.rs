//! Source folders, as the package declarations of the files imply them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::documents::MAX_SOURCE_BYTES;
use idegate_system::files::Stamp;
use idegate_system::text;
use regex::Regex;

use crate::output::pattern;

/// A folder's files nearly always agree, so a few speak for all.
const FILES_ASKED: usize = 3;

static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//[^\r\n]*|/\*(?s:.*?)\*/|"(?:[^"\\]|\\.)*"|(?-u:\b)package[ \t\r\n]+(?<name>[^;{]+);|(?<end>(?-u:\b)import[ \t\r\n]|\{)"#,
    )
});

/// Remembers each file's package, as a path.
#[derive(Default)]
pub struct Packages(HashMap<PathBuf, (Stamp, PathBuf)>);

impl Packages {
    pub fn source_folders<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
        let mut by_folder: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for (folder, file) in files.filter_map(|file| Some((file.parent()?, file))) {
            by_folder.entry(folder).or_default().push(file);
        }
        let mut known = std::mem::take(&mut self.0);
        let (mut found, mut misplaced) = (BTreeSet::new(), Vec::new());
        for (folder, files) in by_folder {
            let packages = files.iter().take(FILES_ASKED);
            let packages: Vec<_> = packages.filter_map(|own| self.of(own, &mut known)).collect();
            // A file that is still empty has no package, and must not outvote its neighbours.
            let fitting = packages.iter().filter(|package| folder.ends_with(package));
            match fitting.map(|package| package.iter().count()).max() {
                Some(depth) => found.extend(folder.ancestors().nth(depth)),
                None => misplaced.push(folder),
            }
        }
        for folder in misplaced {
            if !folder.ancestors().any(|above| found.contains(above)) {
                found.insert(folder);
            }
        }
        found.into_iter().map(Path::to_owned).collect()
    }

    fn of(
        &mut self,
        file: &Path,
        known: &mut HashMap<PathBuf, (Stamp, PathBuf)>,
    ) -> Option<PathBuf> {
        let stamp = Stamp::of(file).filter(|own| (1..=MAX_SOURCE_BYTES).contains(&own.length))?;
        let package = match known.remove(file) {
            Some((old, package)) if old == stamp => package,
            _ => declared(&text::read(file)?),
        };
        if stamp.is_settled() {
            self.0.insert(file.to_owned(), (stamp, package.clone()));
        }
        Some(package)
    }
}

fn declared(source: &str) -> PathBuf {
    let mut parts = HEAD.captures_iter(source);
    let first = parts.find(|part| part.name("name").or(part.name("end")).is_some());
    let name = first.and_then(|part| part.name("name")).map_or("", |name| name.as_str());
    name.split('.').map(str::trim).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_declaration_names_the_package() {
        for (source, package) in [
            ("/* package no; */ // package no;\r@A(\"package no;\") package a . 中\n.c;", "a/中/c"),
            ("import a.B;\nclass C { String s = \"\"; } // package no;", ""),
            ("class C { /* */ }\npackage late;", ""),
        ] {
            assert_eq!(declared(source), Path::new(package), "{source}");
        }
    }
}
