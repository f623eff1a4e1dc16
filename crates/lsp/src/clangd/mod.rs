//! C and C++, through clangd.
//!
//! Its background index stays off: it takes minutes on a large project, writes in the user's
//! tree, ignores edits on disk and keeps deleted files. Each file is parsed when it is asked about.

mod calls;
mod context;
mod flags;
mod includes;
mod overrides;
mod quirks;
mod tokens;
mod tree;
mod types;
mod unit;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::builder::CompileCommands;
use idegate_model::call::LatestLook;
use idegate_model::documents::Revision;
use idegate_model::semantics::{ServerStatus, Unit};
use idegate_model::{Answer, Call, Code, Error, Gaps, Language, Result};

use self::context::Contexts;
use self::unit::ClangdUnit;
use crate::Setup;
use crate::dialect::Provider;
use crate::open_files::Wanted;
use crate::source::{Memory, Source};
use crate::supervisor::Supervisor;

type Project = (Revision, Arc<CompileCommands>);

pub struct Clangd {
    setup: Arc<Setup>,
    supervisor: Arc<Supervisor>,
    contexts: Contexts,
    memory: Memory,
    project: LatestLook<Answer<Project>>,
}

impl Clangd {
    pub fn new(setup: Arc<Setup>) -> Self {
        Self {
            supervisor: Supervisor::new(Arc::clone(&setup), &quirks::DIALECT),
            contexts: Contexts::new(Arc::clone(&setup)),
            memory: Memory::default(),
            project: LatestLook::default(),
            setup,
        }
    }

    async fn project(&self, call: &Call) -> Result<Answer<Project>> {
        // Before a configure step is run in vain.
        self.setup.programs.find(call, quirks::DIALECT.name).await?;
        let mut gaps = Gaps::default();
        let revision =
            self.setup.documents.snapshot_for(call).await?.into_value(&mut gaps).revision;
        let commands = match self.setup.builder.compile_commands(call).await {
            Ok(commands) => commands.into_value(&mut gaps),
            Err(error) if matches!(error.code, Code::TimedOut | Code::Cancelled) => {
                return Err(error);
            }
            Err(error) => {
                gaps.add_error(&error);
                Arc::default()
            }
        };
        Ok(Answer { value: (revision, commands), gaps })
    }

    async fn open(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<ClangdUnit>> {
        let Answer { value: (revision, commands), gaps } =
            self.project.or_else(call, self.project(call)).await?;
        let (clangd, own_call, file) = (Arc::clone(&self), call.clone(), file.to_owned());
        let reading = tokio::task::spawn_blocking(move || {
            let document = clangd.setup.documents.read(&own_call, &file)?;
            Ok::<_, Error>((document, clangd.contexts.of(&own_call, &file, &commands, revision)))
        });
        let (document, context) = call
            .wait_for("included files to be read", reading)
            .await?
            .map_err(Error::internal)??;
        let wanted = Wanted { document, context: context.clone() };
        let source = Source::new(Arc::clone(&self.supervisor), &self.memory, wanted);
        Ok(Answer { value: ClangdUnit { clangd: self, source, context }, gaps })
    }
}

#[async_trait]
impl Provider for Clangd {
    fn serves(&self, file: &Path) -> bool {
        match Language::of(file) {
            Some(language) => language.servers.contains(&quirks::DIALECT.name),
            // Such as <vector>.
            None => file.extension().is_none() && !self.setup.holds(file),
        }
    }

    fn status(&self) -> Option<ServerStatus> {
        self.supervisor.status()
    }

    async fn unit(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>> {
        let Answer { value, gaps } = self.open(call, file).await?;
        Ok(Answer { value: Arc::new(value), gaps })
    }
}
