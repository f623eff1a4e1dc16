//! C and C++, through clangd.
//!
//! Its background index stays off: it takes minutes on a large project, writes in the user's
//! tree, ignores edits on disk and keeps deleted files. Each file is parsed when it is asked about.

mod calls;
mod check;
mod cl;
mod context;
mod dependants;
mod findings;
mod flags;
mod in_place;
mod includes;
mod overrides;
mod quirks;
mod references;
mod skipped_bodies;
mod symbols;
mod tokens;
mod tree;
mod types;
mod unit;
mod werror;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::builder::CompileCommands;
use idegate_model::call::LatestLook;
use idegate_model::diagnostics::{Diagnostic, Overlay};
use idegate_model::documents::Revision;
use idegate_model::semantics::{ServerState, ServerStatus, Unit};
use idegate_model::{Answer, Call, Code, Document, Error, Gaps, Language, Result};
use parking_lot::Mutex;

use self::check::Verdicts;
use self::context::{Compilation, Contexts};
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
    overlay_supervisor: Arc<Supervisor>,
    verdicts: Verdicts,
    /// The included sources whose last check was made in place, where the next one begins.
    checked_in_place: Mutex<HashSet<PathBuf>>,
    contexts: Contexts,
    memory: Memory,
    project: LatestLook<Answer<Project>>,
}

impl Clangd {
    pub fn new(setup: Arc<Setup>) -> Self {
        let apart = Setup { cache: setup.cache.join("overlay"), ..Setup::clone(&setup) };
        Self {
            overlay_supervisor: Supervisor::new(Arc::new(apart), &quirks::OVERLAY_DIALECT),
            verdicts: Verdicts::default(),
            checked_in_place: Mutex::default(),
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

    async fn read(
        self: &Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<(Arc<Document>, Arc<Compilation>)>> {
        let Answer { value: (revision, commands), gaps } =
            self.project.or_else(call, self.project(call)).await?;
        let (clangd, own_call, file) = (Arc::clone(self), call.clone(), file.to_owned());
        let overlay = overlay.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let document = clangd.text_of(&own_call, &file, &overlay)?;
            Ok::<_, Error>((
                document,
                clangd.contexts.of(&own_call, &file, &commands, revision, &overlay),
            ))
        });
        let read = call.wait_for("included files to be read", reading).await?;
        Ok(Answer { value: read.map_err(Error::internal)??, gaps })
    }

    fn text_of(&self, call: &Call, file: &Path, overlay: &Overlay) -> Result<Arc<Document>> {
        match overlay.get(file) {
            Some(Some(document)) => Ok(Arc::clone(document)),
            _ => self.setup.documents.read(call, file),
        }
    }

    async fn open(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<ClangdUnit>> {
        let Answer { value: (document, context), gaps } =
            self.read(call, file, &Overlay::new()).await?;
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

    fn statuses(&self) -> Vec<ServerStatus> {
        let Some(mut status) = self.supervisor.status() else {
            return self.overlay_supervisor.status().into_iter().collect();
        };
        let second = self.overlay_supervisor.status();
        if let Some(second) = second.filter(|second| second.state == ServerState::Ready) {
            let bytes = [status.memory_bytes, second.memory_bytes].into_iter().flatten().sum();
            status.memory_bytes = Some(bytes);
        }
        vec![status]
    }

    async fn unit(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>> {
        let Answer { value, gaps } = self.open(call, file).await?;
        Ok(Answer { value: Arc::new(value), gaps })
    }

    async fn check(
        self: Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        self.diagnose(call, file, overlay).await
    }

    async fn dependants(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
        _: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>> {
        self.includers(call, files).await
    }

    async fn skimmed(
        self: Arc<Self>,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        self.included_among(call, file, others).await
    }
}
