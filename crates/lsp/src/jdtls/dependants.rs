//! The files that may use the types of some files.
//!
//! `a.b().c()` uses a type that it doesn't name, but only through a file that exposes it, as a base
//! or in a signature. So a change reaches all that name such a file's types, and so on.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use idegate_model::{Answer, Call, Cause, Error, Result};

use super::sources::is_java;
use super::vocabulary::{Vocabulary, Word, word};
use super::{Jdtls, World};

/// By file, kept while its text is the same.
pub type Words = HashMap<PathBuf, Vocabulary>;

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
    let others = world.sources.files.values().filter(|(file, _)| !files.contains(file));
    let mut unreached: Vec<_> = others.filter_map(|(file, _)| words.get_key_value(file)).collect();
    let mut untouched = unreached.clone();
    let types_of = |file: &PathBuf| {
        let own = word(&file.file_stem().unwrap_or_default().to_string_lossy());
        words.get(file).into_iter().flat_map(|known| known.declared.clone()).chain([own])
    };
    let mut types: HashSet<Word> = files.iter().flat_map(types_of).collect();
    let mut reached = Vec::new();
    while !types.is_empty() {
        let has_one = |words: &[Word]| types.iter().any(|own| words.binary_search(own).is_ok());
        let users = unreached.extract_if(.., |(_, known)| has_one(&known.written));
        reached.extend(users.map(|(file, _)| file.clone()));
        let exposing = untouched.extract_if(.., |(_, known)| has_one(&known.exposed));
        types = exposing.flat_map(|(file, _)| types_of(file)).collect();
    }
    reached
}
