//! Where one server may differ from the others.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use idegate_model::diagnostics::{Diagnostic, Overlay};
use idegate_model::programs::Program;
use idegate_model::semantics::{ServerStatus, Unit};
use idegate_model::{Answer, Call, Result};
use idegate_system::rpc::Connection;
use serde_json::{Map, Value};
use tokio::process::Command;

/// Answers for the files of some languages.
#[async_trait]
pub trait Provider: Send + Sync {
    fn serves(&self, file: &Path) -> bool;

    /// Of the servers that have been needed.
    fn statuses(&self) -> Vec<ServerStatus>;

    async fn unit(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>>;

    /// As in `Diagnostics`.
    async fn check(
        self: Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>>;

    /// As in `Diagnostics`, for files that it serves.
    async fn dependants(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>>;

    /// As in `Diagnostics`.
    async fn skimmed(
        self: Arc<Self>,
        _: &Call,
        _file: &Path,
        _others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        Ok(Answer::default())
    }
}

/// How a server is run and kept up to date.
pub struct Dialect {
    /// Its row in the program table.
    pub name: &'static str,
    pub initialize_timeout: Duration,
    /// Adds to the row's arguments. The folder is empty, and the server's own while it runs.
    pub prepare: fn(&mut Command, &Path),
    /// Whether an open file may go from the first text to the second by `didChange`. If not, it
    /// is closed and opened anew.
    pub follows_change: fn(&str, &str) -> bool,
}

/// What one run of a server is started with.
#[derive(Clone, PartialEq, Eq)]
pub struct Launch {
    pub program: Program,
    /// Added to the environment.
    pub variables: Vec<(&'static str, OsString)>,
    /// Parameters of `initialize`, besides or instead of the usual ones.
    pub parameters: Map<String, Value>,
    /// What `workspace/configuration` is answered from.
    pub settings: Value,
    /// Stands for whatever else the server reads only once.
    pub fingerprint: u64,
}

impl From<Program> for Launch {
    fn from(program: Program) -> Self {
        Self {
            program,
            variables: Vec::new(),
            parameters: Map::new(),
            settings: Value::Null,
            fingerprint: 0,
        }
    }
}

/// All that a file's meaning depends on, besides its own text.
pub trait Context: Send + Sync {
    /// Changes whenever any of that does.
    fn fingerprint(&self) -> u64;

    fn language_id(&self) -> &'static str;

    /// The other files that the server reads for this one.
    fn dependencies(&self) -> &HashSet<PathBuf>;

    /// True also of a file that may be a dependency, where they can't all be told.
    fn may_depend_on(&self, file: &Path) -> bool {
        self.dependencies().contains(file)
    }

    /// False where the texts are not meant to be those on disk.
    fn is_on_disk(&self) -> bool {
        true
    }

    /// Tells the server what it must know before the file is opened.
    fn announce(&self, connection: &Connection, scratch: &Path) -> Result<()>;
}
