//! Projects and builds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Answer, Call, Result};

/// A CMake target, a Cargo package, a Maven module and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    pub name: String,
    pub unique_name: String,
    /// The build file that defines it.
    pub file: PathBuf,
    /// In the build tool's own terms, such as `executable` or `static library`.
    pub kind: String,
    pub is_runnable: bool,
    /// What building it produces, whether or not that exists yet.
    pub output: Option<PathBuf>,
    pub sources: Vec<PathBuf>,
}

/// How the build compiles one C or C++ file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompileCommand {
    pub directory: PathBuf,
    /// The compiler first.
    pub arguments: Vec<String>,
}

/// By resolved source file.
pub type CompileCommands = HashMap<PathBuf, CompileCommand>;

#[async_trait]
pub trait Builder: Send + Sync {
    /// The solution or top build file. Runs nothing.
    fn solution(&self) -> Option<PathBuf>;

    /// As the build files are now. Configures the project if it needs that.
    async fn projects(&self, call: &Call) -> Result<Answer<Vec<Project>>>;

    /// As the build files are now. Configures the project if it needs that. Quick while nothing
    /// has changed, and then the very same `Arc`. Where the commands can't be had, the answer is
    /// empty and its gaps say why.
    async fn compile_commands(&self, call: &Call) -> Result<Answer<Arc<CompileCommands>>>;

    fn is_building(&self) -> bool;
}
