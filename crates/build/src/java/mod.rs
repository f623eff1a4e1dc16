//! What Maven and Gradle share. Each is a [`Tool`]; a [`JavaBuild`] makes a build system of one,
//! with a cache, a stand-in for when it fails, and the fetching of sources.

mod build;
mod cache;
mod modules;
mod sources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::Result;
use idegate_model::documents::Snapshot;
use idegate_model::java::{Library, Module, SourceFolder};
use serde::{Deserialize, Serialize};

pub use self::build::JavaBuild;
pub use self::modules::Modules;
pub use self::sources::sources_of;
use crate::discovery::{Family, all_below};
use crate::gradle::{Gradle, SCRIPTS};
use crate::job::{Job, Step};
use crate::maven::{Maven, POM};
use crate::testing::Run;

pub static FAMILY: Family<JavaBuild> = Family {
    name: "Java",
    marks: &[POM, SCRIPTS[0], SCRIPTS[1], SCRIPTS[2], SCRIPTS[3]],
    is_foreign: |_| false,
    claim: all_below,
    open: |root, top, home| {
        let folder = top.parent().unwrap_or(root);
        let tool: Arc<dyn Tool> = match top.ends_with(POM) {
            true => Arc::new(Maven::new(folder, home)),
            false => Arc::new(Gradle::new(folder, home)),
        };
        JavaBuild::new(root, folder, tool, home)
    },
};

/// One Java build tool in one folder. It remembers nothing and never waits for its turn.
#[async_trait]
pub trait Tool: Send + Sync {
    fn name(&self) -> &'static str;

    /// Its row in the program table.
    fn program(&self) -> &'static str;

    fn top_file(&self) -> PathBuf;

    /// How the paths of its build files end, such as `/pom.xml`. When one of these below its
    /// folder changes, appears or goes, the build is read again.
    fn build_file_endings(&self) -> &'static [&'static str];

    /// The environment variables that may change what it reads.
    fn variables(&self) -> &'static [&'static str];

    /// What the build files plainly say, even broken ones. Runs nothing, and may block on the disk.
    fn sketch(&self, job: &Job, snapshot: &Snapshot) -> Model;

    /// Runs the tool. Build files that it refuses are a `project_import_failed`, with its reason.
    async fn read(&self, job: &Job, snapshot: &Snapshot) -> Result<Model>;

    /// Compiles everything, or one member with what it needs. A step that fails is the last.
    async fn steps(&self, job: &Job, model: &Model, target: Option<&Member>) -> Result<Vec<Step>>;

    /// Runs the tests of everything, or of one member.
    async fn test(&self, run: &Run, model: &Model, target: Option<&Member>) -> Result<()>;

    /// Sources that the tool has already, elsewhere than beside the jar. Runs nothing.
    fn sources_at_hand(&self, _library: &Library) -> Option<PathBuf> {
        None
    }

    /// Downloads a library's sources. `None` means that it has none, which is remembered for long;
    /// a failure is remembered briefly.
    async fn fetch_sources(
        &self,
        job: &Job,
        model: &Model,
        library: &Library,
    ) -> Result<Option<PathBuf>>;
}

/// What a tool says of its build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    pub members: Vec<Member>,
    /// Other files that decide it, such as the user's settings. They need not exist.
    pub inputs: Vec<PathBuf>,
    /// Whole sentences on what is missing. A model that has any is read again after a while.
    pub problems: Vec<String>,
    /// The user has told the tool to download nothing.
    pub is_offline: bool,
}

/// A module, and the project that it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Member {
    /// Its names need be unique only in this build.
    pub module: Module,
    /// What people call it.
    pub name: String,
    pub build_file: PathBuf,
    pub kind: String,
    pub output: Option<PathBuf>,
    pub is_runnable: bool,
    /// Each subfolder of these is a source folder, from when the build has made it.
    pub nests: Vec<SourceFolder>,
}

impl Model {
    fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.members.iter().flat_map(|member| &member.module.libraries)
    }

    /// Each once.
    fn jars(&self) -> Vec<PathBuf> {
        let processors = self.members.iter().flat_map(|member| &member.module.processors);
        let jars: BTreeSet<_> = self.libraries().map(|own| &own.file).chain(processors).collect();
        jars.into_iter().cloned().collect()
    }
}

pub fn ends_with_any(file: &Path, endings: &[impl AsRef<str>]) -> bool {
    let path = file.as_os_str().as_encoded_bytes();
    let is_same = |(own, wanted): (&u8, &u8)| own == wanted || (*own, *wanted) == (b'\\', b'/');
    endings.iter().map(|ending| ending.as_ref().as_bytes()).any(|ending| {
        path.len() >= ending.len() && path.iter().rev().zip(ending.iter().rev()).all(is_same)
    })
}
