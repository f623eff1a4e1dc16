//! What a build system has to provide, and the list of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use idegate_model::builder::{CompileCommands, Project};
use idegate_model::java::Module;
use idegate_model::settings::BuildSettings;
use idegate_model::{Gaps, Result};
use idegate_system::home::Home;

use crate::cmake::CMake;
use crate::inputs::Inputs;
use crate::job::{Job, Step};
use crate::meson::Meson;
use crate::testing::Run;

/// Every C and C++ build system, as it would stand in `root`. One whose top file exists is in use.
pub fn systems(root: &Path, home: &Home) -> Vec<Arc<dyn BuildSystem>> {
    vec![Arc::new(CMake::new(root, home)), Arc::new(Meson::new(root, home))]
}

/// One build tool in one root. It keeps no import in memory and never waits for its turn.
#[async_trait]
pub trait BuildSystem: Send + Sync {
    fn name(&self) -> &'static str;

    fn top_file(&self) -> PathBuf;

    /// Whether a file, by its name alone, may be one that an import reads.
    fn is_build_file(&self, file: &Path) -> bool;

    /// Those of the files that [`BuildSystem::is_build_file`] accepts.
    fn build_file_extensions(&self) -> &'static [&'static str];

    /// The one spelling of a configuration's name, or why it is none.
    fn configuration_named(&self, name: &str) -> Result<String>;

    /// Whether the user has configured a build folder for this root.
    fn has_users_folder(&self, settings: &BuildSettings) -> bool;

    /// A hash of what decides an import and isn't among its inputs, such as which build folders
    /// exist. Asked on every navigation call, so it may cost a few `stat`s and no more.
    fn surroundings(&self, variant: Variant<'_>) -> u64;

    /// Reads the build files, configuring first if that is needed. It is also called before each
    /// build and on each start, so it should be quick when its earlier work still holds.
    async fn import(&self, job: &Job, variant: Variant<'_>) -> Result<Import>;
}

/// Which build of a root is meant.
#[derive(Clone, Copy, Debug)]
pub struct Variant<'a> {
    pub settings: &'a BuildSettings,
    /// One that a call named, rather than the active one.
    pub configuration: Option<&'a str>,
}

impl<'a> Variant<'a> {
    /// The configuration that was asked for, by the call or else by the settings.
    pub fn wanted(self) -> Option<&'a str> {
        self.configuration.or(self.settings.configuration.as_deref())
    }
}

/// What the build files say.
pub struct Import {
    pub root: PathBuf,
    pub projects: Vec<Project>,
    pub compile_commands: Arc<CompileCommands>,
    /// `None` for a build of another language.
    pub java_modules: Option<Arc<Vec<Module>>>,
    pub configuration: Option<String>,
    /// Where the build writes.
    pub folder: PathBuf,
    pub inputs: Inputs,
    /// For one that lacks something: when to try again, though nothing here has changed.
    pub expires: Option<Instant>,
    /// Targets that the tool always has, beside the projects.
    pub standard_targets: &'static [&'static str],
    /// For the report of a build.
    pub notes: Vec<String>,
    /// Why it may not be what the project intends.
    pub gaps: Gaps,
    pub plan: Box<dyn BuildPlan>,
}

impl Import {
    /// Whether the build writes among the sources, rather than into a folder of its own.
    pub fn is_in_source(&self) -> bool {
        self.java_modules.is_some()
            || self.root.starts_with(&self.folder)
            || !self.projects.is_empty()
                && self.projects.iter().all(|own| own.file.starts_with(&self.folder))
    }
}

/// How to build what was imported.
#[async_trait]
pub trait BuildPlan: Send + Sync {
    /// `target` is a project's unique name or a standard target. A step that fails is the last.
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>>;

    /// Runs the tests of what was just built. False if it has no way to.
    async fn test(&self, _run: &Run, _import: &Import) -> Result<bool> {
        Ok(false)
    }
}
