//! The files that may use the types of some files.
//!
//! `a.b().c()` uses a type that it doesn't name, but only through a file that does. So they are
//! the files that name those types, those that name the types of these, and so on.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::names::is_identifier_character;
use idegate_model::{Answer, Call, Cause, Error, Result};
use idegate_system::files;

use super::sources::is_java;
use super::{Jdtls, World};

/// By file, kept while its text is the same.
pub type Words = HashMap<PathBuf, Vocabulary>;

/// Words are kept as short hashes, since a clash costs only a needless check.
pub struct Vocabulary {
    text_hash: u64,
    /// Sorted.
    written: Box<[u32]>,
    /// The types that aren't public, whose names the file's own need not tell.
    declared: Vec<u32>,
}

impl Vocabulary {
    fn of(text: &str, text_hash: u64) -> Self {
        let mut written: Vec<u32> = words(text).map(short_hash).collect();
        written.sort_unstable();
        written.dedup();
        let declared = text.lines().filter_map(|line| {
            let is_keyword = |word: &str| ["class", "interface", "enum", "record"].contains(&word);
            let is_nested = words(line).any(|word| ["static", "private", "public"].contains(&word));
            let is_comment = line.trim_start().starts_with(['*', '/']);
            let name = words(line).skip_while(|word| !is_keyword(word)).nth(1);
            name.filter(|_| !is_nested && !is_comment).map(short_hash)
        });
        Self { text_hash, written: written.into(), declared: declared.collect() }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|own| !is_identifier_character(own)).filter(|word| !word.is_empty())
}

fn short_hash(word: &str) -> u32 {
    files::hash(word.as_bytes()) as u32
}

impl Jdtls {
    /// The nearest first.
    pub(super) async fn users(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        let Answer { value: world, mut gaps } = self.look.or_else(call, self.world(call)).await?;
        let (own_call, files) = (call.clone(), files.to_vec());
        let search = tokio::task::spawn_blocking(move || {
            let words = &mut *self.words.lock();
            for (file, hash) in world.sources.files.values().filter(|(file, _)| is_java(file)) {
                if own_call.is_over() {
                    gaps.add(Cause::Deadline, "Time ran out in the search for users; call again.");
                    break;
                }
                if words.get(file).is_none_or(|known| known.text_hash != *hash)
                    && let Ok(document) = self.setup.documents.read(&own_call, file)
                {
                    words.insert(file.clone(), Vocabulary::of(&document.text, document.hash));
                }
            }
            Answer { value: reach(&world, words, &files), gaps }
        });
        call.wait_for("a class's users to be found", search).await?.map_err(Error::internal)
    }
}

fn reach(world: &World, words: &Words, files: &[PathBuf]) -> Vec<PathBuf> {
    let sources = world.sources.files.iter().filter(|(_, (file, _))| !files.contains(file));
    let mut others: Vec<(&str, &PathBuf, &Vocabulary)> =
        sources.filter_map(|(path, (file, _))| Some((&**path, file, words.get(file)?))).collect();
    let (mut reached, mut latest) = (Vec::new(), files.to_vec());
    while !latest.is_empty() {
        let types_of = |file: &PathBuf| {
            let own = short_hash(&file.file_stem().unwrap_or_default().to_string_lossy());
            words.get(file).into_iter().flat_map(|known| known.declared.clone()).chain([own])
        };
        let types: HashSet<u32> = latest.iter().flat_map(types_of).collect();
        let names_one =
            |known: &Vocabulary| types.iter().any(|own| known.written.binary_search(own).is_ok());
        latest = others.extract_if(.., |own| names_one(own.2)).map(|own| own.1.clone()).collect();
        reached.extend(latest.iter().cloned());
    }
    // A file may have declared a further type before the change, which only its package could see.
    let paths: Vec<String> = files.iter().filter_map(|own| world.layout.place_of(own).1).collect();
    let packages: HashSet<&Path> = paths.iter().filter_map(|path| package_of(path)).collect();
    others.retain(|(path, ..)| package_of(path).is_some_and(|own| packages.contains(own)));
    reached.into_iter().chain(others.into_iter().map(|own| own.1.clone())).collect()
}

/// The folders of `/project/src0/a/b/C.java` below its source folder.
fn package_of(path: &str) -> Option<&Path> {
    Path::new(path.splitn(4, '/').nth(3)?).parent()
}
