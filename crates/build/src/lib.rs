//! Projects, builds and compile commands, from the project's own build tool.
//!
//! A build system is one module behind [`system::BuildSystem`]. All the rest is shared: keeping
//! its import fresh (`importer`), taking turns and joining builds (`queue`), running its programs
//! (`job`) and reading what they print (`output`). Commands that the user has ready
//! (`prepared`) are the other source, and `commands` chooses between the two.

mod cmake;
mod commands;
mod compile_database;
mod edits;
mod importer;
mod inputs;
mod java_folder;
mod job;
mod json;
mod meson;
mod output;
mod places;
mod prepared;
mod queue;
mod recipe;
mod system;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::builder::{
    BuildReport, BuildRequest, BuildState, Builder, CompileCommands, LogExcerpt, LogWindow, Project,
};
use idegate_model::documents::Documents;
use idegate_model::java::{Library, Module};
use idegate_model::programs::Programs;
use idegate_model::settings::BuildSettings;
use idegate_model::{Answer, Call, Code, Gaps, Result};
use idegate_system::home::Home;
use parking_lot::Mutex;

use self::queue::Queue;
use self::workspace::Workspace;

type Commands = Arc<CompileCommands>;

/// The builder of a workspace that has no IDE.
pub struct Builds {
    workspace: Arc<Workspace>,
    queue: Queue,
    /// Each import's commands when they were last asked for, and all of them together.
    merged: Mutex<(Vec<Commands>, Commands)>,
}

impl Builds {
    pub fn new(
        roots: &[PathBuf],
        home: &Home,
        documents: Arc<dyn Documents>,
        programs: Arc<dyn Programs>,
    ) -> Self {
        let workspace = Arc::new(Workspace::new(roots, home, documents, programs));
        Self { queue: Queue::new(Arc::clone(&workspace)), workspace, merged: Mutex::default() }
    }

    fn merge(&self, parts: Vec<Commands>) -> Commands {
        if let [only] = parts.as_slice() {
            return Arc::clone(only);
        }
        let mut merged = self.merged.lock();
        if !merged.0.iter().map(Arc::as_ptr).eq(parts.iter().map(Arc::as_ptr)) {
            // Reversed, so that the first root's command for a shared file wins.
            let all = parts.iter().rev().flat_map(|part| CompileCommands::clone(part)).collect();
            *merged = (parts, Arc::new(all));
        }
        Arc::clone(&merged.1)
    }
}

#[async_trait]
impl Builder for Builds {
    fn solution(&self) -> Option<PathBuf> {
        let system_of = |root: &PathBuf| self.workspace.system_of(root, &BuildSettings::default());
        self.workspace.roots.iter().find_map(system_of).map(|system| system.top_file())
    }

    async fn projects(&self, call: &Call) -> Result<Answer<Vec<Project>>> {
        let found = self.workspace.imports(call).await?;
        if let (true, Some(error)) = (found.imports.is_empty(), found.errors.first())
            && error.code != Code::TimedOut
        {
            return Err(error.clone());
        }
        let projects = found.imports.iter().flat_map(|import| {
            import.projects.iter().map(|project| self.workspace.qualify(&import.root, project))
        });
        Ok(Answer { value: projects.collect(), gaps: found.gaps })
    }

    async fn compile_commands(&self, call: &Call) -> Result<Answer<Commands>> {
        let mut gaps = Gaps::default();
        let parts = commands::of_roots(&self.workspace, call, &mut gaps).await?;
        Ok(Answer { value: self.merge(parts), gaps })
    }

    async fn java_modules(&self, call: &Call) -> Result<Answer<Arc<Vec<Module>>>> {
        let snapshot = self.workspace.services.documents.snapshot_for(call).await?.value;
        let mut answer = Answer::<Arc<Vec<Module>>>::default();
        for root in &self.workspace.roots {
            if let Some(reading) = self.workspace.java_folders[root].read(call, &snapshot).await? {
                answer.gaps.merge(reading.gaps().clone());
                answer.value = match answer.value.is_empty() {
                    true => reading.modules,
                    false => Arc::new([&answer.value[..], &reading.modules].concat()),
                };
            }
        }
        Ok(answer)
    }

    async fn sources_of(&self, _: &Call, library: &Library) -> Result<Option<PathBuf>> {
        Ok(library.sources.clone())
    }

    fn is_building(&self) -> bool {
        self.queue.is_busy()
    }

    async fn build(&self, call: &Call, request: BuildRequest) -> Result<BuildReport> {
        self.queue.build(call, request).await
    }

    fn build_output(&self, window: LogWindow) -> Option<(BuildState, LogExcerpt)> {
        self.queue.output(window)
    }

    async fn cancel_build(&self, call: &Call) -> Result<bool> {
        self.queue.cancel(call).await
    }
}
