//! Which words a text contains. Comments and strings count, so no language needs its own rules.

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

const IDENTIFIER_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] =
            matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..);
        byte += 1;
    }
    table
};

pub fn is_identifier_byte(byte: u8) -> bool {
    IDENTIFIER_BYTES[byte as usize]
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while !is_identifier_byte(*bytes.get(at)?) {
            at += 1;
        }
        let start = at;
        while at < bytes.len() && is_identifier_byte(bytes[at]) {
            at += 1;
        }
        Some(&text[start..at])
    })
}

/// A word that every file which declares or uses some name must contain.
pub struct Needle {
    finder: Finder<'static>,
    hash: u32,
}

impl Needle {
    /// `Circle` for `~Circle`, and `operator` for `operator==`.
    pub fn word_of(name: &str) -> &str {
        identifiers(name).next().unwrap_or(name)
    }

    pub fn for_name(name: &str) -> Self {
        let word = Self::word_of(name);
        Self { finder: Finder::new(word).into_owned(), hash: hash(word) }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        let is_edge = |at: usize| bytes.get(at).is_none_or(|&byte| !is_identifier_byte(byte));
        let length = self.finder.needle().len();
        self.finder.find_iter(bytes).any(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + length))
    }
}

/// Four bytes a word. It may claim a word that it lacks, about once in millions.
#[derive(Default, Serialize, Deserialize)]
pub struct IdentifierSet(Box<[u32]>);

impl IdentifierSet {
    pub fn of(text: &str) -> Self {
        // Most words are repeats, and dropping them early makes the sort short.
        let mut recent = [None; 1024];
        let is_new = |&hash: &u32| recent[hash as usize % 1024].replace(hash) != Some(hash);
        let words = identifiers(text).filter(|word| !word.as_bytes()[0].is_ascii_digit());
        let mut hashes: Vec<u32> = words.map(hash).filter(is_new).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes.into())
    }

    pub fn contains(&self, needle: &Needle) -> bool {
        self.0.binary_search(&needle.hash).is_ok()
    }
}

fn hash(word: &str) -> u32 {
    idegate_system::files::hash(word.as_bytes()) as u32
}
