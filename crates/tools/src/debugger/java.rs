//! Java programs.

use std::path::PathBuf;

use idegate_model::{Call, Result, Workspace};

use super::program::Found;

/// `None` for what is not Java.
pub async fn find(_: &Workspace, _: &Call, _name: Option<&str>) -> Result<Option<Found>> {
    Ok(None)
}

pub async fn source_folders(_: &Workspace, _: &Call) -> Vec<PathBuf> {
    Vec::new()
}
