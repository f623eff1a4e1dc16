//! The files that include some files, at any depth.
//!
//! Directives are matched by how a path ends. That needs no flags, and holds for a file that has
//! gone or that hides another of its name. Letter case is ignored, as Windows and macOS do.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use idegate_model::builder::CompileCommands;
use idegate_model::{Answer, Call, Cause, Error, Language, Result};
use idegate_system::paths;

use super::Clangd;
use super::flags::Search;
use super::includes::Include;
use crate::dialect::Provider;

/// By the name of the included file, in lower case: how a directive's path ends, and the file that has it.
type Directives<'a> = HashMap<OsString, Vec<(&'a Path, &'a Path)>>;

impl Clangd {
    /// The nearest first.
    pub(super) async fn includers(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        let Answer { value: (revision, commands), mut gaps } =
            self.project.or_else(call, self.project(call)).await?;
        let listed = self.setup.documents.snapshot_for(call).await?.value.files;
        gaps.merge(self.doubt_templates(call, files));
        let (own_call, files) = (call.clone(), files.to_vec());
        let search = tokio::task::spawn_blocking(move || {
            let has_header = files.iter().any(|file| is_header(file));
            let forced = if has_header { forced_includes(&commands) } else { Vec::new() };
            let served = listed.iter().filter(|file| self.serves(file));
            let all: BTreeSet<&PathBuf> =
                served.chain(commands.keys()).chain(forced.iter().map(|own| &own.0)).collect();
            let scans: Vec<_> =
                self.contexts.with_scanner(&own_call, &commands, revision, |scanner| {
                    let in_time = all.iter().take_while(|_| !own_call.is_over());
                    let scan = |&file| {
                        let is_listed = listed.binary_search(file).is_ok();
                        (file, scanner.directives(&self.setup, &own_call, file, is_listed))
                    };
                    in_time.map(scan).collect()
                });
            if scans.len() < all.len() {
                gaps.add(Cause::Deadline, "Time ran out in the search for includers; call again.");
            }
            let (mut directives, mut computing) = (Directives::new(), Vec::new());
            let mut add = |path, includer| {
                let ending = ending(path);
                let name = ending.file_name().unwrap_or_default().to_ascii_lowercase();
                directives.entry(name).or_default().push((ending, includer));
            };
            for (file, scan) in &scans {
                for include in &scan.includes {
                    match include {
                        Include::Quoted(name) | Include::Angled(name) => {
                            add(Path::new(name), file.as_path());
                        }
                        Include::Computed if has_header => computing.push(file.as_path()),
                        Include::Computed => {}
                    }
                }
            }
            forced.iter().for_each(|(header, source)| add(header.as_path(), source.as_path()));
            let mut value = reach(&directives, &files, &computing);
            // A header that the build generates only passes the change on.
            value.retain(|file| listed.binary_search(file).is_ok() || commands.contains_key(file));
            Answer { value, gaps }
        });
        call.wait_for("includers to be found", search).await?.map_err(Error::internal)
    }
}

pub(super) fn is_header(file: &Path) -> bool {
    Language::of(file).is_some_and(|language| language.is_header(file))
}

/// Each header that a command includes before the first line, with that command's source.
fn forced_includes(commands: &CompileCommands) -> Vec<(PathBuf, &PathBuf)> {
    let mut found = Vec::new();
    for (source, command) in commands {
        let Search { forced, folders, .. } = Search::of(command);
        for name in forced {
            let places = folders.iter().chain([&command.directory]).map(|own| own.join(&name));
            found.extend(
                places.filter(|own| own.is_file()).map(|own| (paths::resolve(&own), source)),
            );
        }
    }
    found
}

/// What follows the last `.` or `..`.
fn ending(path: &Path) -> &Path {
    let mut rest = path.components();
    while rest.clone().any(|part| matches!(part, Component::CurDir | Component::ParentDir)) {
        rest.next();
    }
    rest.as_path()
}

fn ends_with(file: &Path, ending: &Path) -> bool {
    let mut parts = file.iter().rev();
    ending.iter().rev().all(|own| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(own)))
}

/// `computing` are the files with an `#include MACRO`, which could be any header.
fn reach(directives: &Directives, files: &[PathBuf], computing: &[&Path]) -> Vec<PathBuf> {
    let mut reached: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let mut seen: HashSet<&Path> = reached.iter().copied().collect();
    let mut next = 0;
    for doubtful in [&[], computing] {
        reached.extend(doubtful.iter().filter(|file| seen.insert(file)));
        while let Some(&file) = reached.get(next) {
            let named =
                file.file_name().and_then(|name| directives.get(&name.to_ascii_lowercase()));
            let matching = named.into_iter().flatten().filter(|(end, _)| ends_with(file, end));
            reached.extend(matching.map(|own| own.1).filter(|includer| seen.insert(includer)));
            next += 1;
        }
    }
    reached[files.len()..].iter().map(PathBuf::from).collect()
}
