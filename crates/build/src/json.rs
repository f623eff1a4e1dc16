//! JSON as people and scripts write it, with comments and trailing commas, and our own notes.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use idegate_model::{Error, Result};
use idegate_system::files;
use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::output::pattern;

const STRING: &str = r#""(?:[^"\\]|\\.)*""#;
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)")));
static TRAILING_COMMA: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{STRING}|,(\s*[\]}}])")));

/// An error's line is that of `text`.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| {
        let text = COMMENT.replace_all(text, |found: &Captures<'_>| match found.get(1) {
            Some(comment) => comment.as_str().matches('\n').collect(),
            None => found[0].to_owned(),
        });
        let text = TRAILING_COMMA.replace_all(&text, |found: &Captures<'_>| {
            found.get(1).map_or(&found[0], |rest| rest.as_str()).to_owned()
        });
        serde_json::from_str(&text)
    })
}

pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

pub fn save(file: &Path, value: &impl Serialize) -> Result<()> {
    Ok(files::write_atomically(file, &serde_json::to_vec(value).map_err(Error::internal)?)?)
}
