//! JSON files: the user's, and our own notes.

use std::fs;
use std::path::Path;

pub use idegate_model::json::parse;
use idegate_model::{Error, Result};
use idegate_system::files;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

pub fn save(file: &Path, value: &impl Serialize) -> Result<()> {
    Ok(files::write_atomically(file, &serde_json::to_vec(value).map_err(Error::internal)?)?)
}
