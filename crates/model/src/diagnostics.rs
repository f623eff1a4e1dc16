//! What is wrong with a file, as a compiler sees it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde::Serialize;

use crate::{Answer, Call, Document, Result};

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Diagnostic {
    /// Where the fault is, which may be a header of the file that was checked.
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
    pub severity: Severity,
    pub code: Option<String>,
    pub message: String,
}

/// Other texts for some files, such as those from before an edit. `None` for a file that is to be
/// taken as not there.
pub type Overlay = BTreeMap<PathBuf, Option<Arc<Document>>>;

#[async_trait]
pub trait Diagnostics: Send + Sync {
    /// Whether it is in a language that some server checks, installed or not.
    fn covers(&self, file: &Path) -> bool;

    /// All that is wrong with `file`, given the files as they are now and `overlay` over them. No
    /// other call sees the overlay. An empty answer means that the server found nothing in this very
    /// text: a server that is missing, dead, late or silent is an error. The gaps say why the
    /// findings may be false or too few, as with guessed flags.
    async fn check(
        &self,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>>;

    /// The workspace's other files whose diagnostics may depend on one of `files`, which need not
    /// exist any more. It may name too many, and its gaps say where it may name too few.
    /// Under `overlay`, the overlaid files themselves may be missing.
    async fn dependants(
        &self,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>>;

    /// Those of `others` whose errors would break `file`, and yet may not show when it is checked.
    /// Its gaps say what checking them too would still miss.
    async fn skimmed(
        &self,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>>;
}
