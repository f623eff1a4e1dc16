//! Servers that speak plain LSP, each described by a [`Row`].
//!
//! Diagnostics are pulled: a server answers that request after all that it was told before it, so
//! the reply is about the present text, with nothing to wait out.

mod dependants;
mod go;
mod python;
mod row;
mod session;
mod surroundings;
mod typescript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::call::LatestLook;
use idegate_model::diagnostics::{Diagnostic, Overlay};
use idegate_model::semantics::{ServerStatus, Unit};
use idegate_model::{Answer, Call, Error, Gaps, Result};

use self::dependants::Imports;
use self::row::{Project, Row};
use self::session::{Question, Session};
use self::surroundings::Surroundings;
use crate::Setup;
use crate::dialect::Provider;
use crate::supervisor::Supervisor;

static ROWS: [&Row; 3] = [&python::ROW, &go::ROW, &typescript::ROW];

pub struct Plain {
    row: &'static Row,
    setup: Arc<Setup>,
    supervisor: Arc<Supervisor>,
    surroundings: LatestLook<Answer<Surroundings>>,
    /// One check at a time, so that none sees another's overlay.
    session: tokio::sync::Mutex<Session>,
    imports: Imports,
}

pub fn providers(setup: &Arc<Setup>) -> impl Iterator<Item = Arc<dyn Provider>> {
    ROWS.into_iter().map(|row| -> Arc<dyn Provider> {
        Arc::new(Plain {
            row,
            setup: Arc::clone(setup),
            supervisor: Supervisor::new(Arc::clone(setup), &row.dialect),
            surroundings: LatestLook::default(),
            session: tokio::sync::Mutex::default(),
            imports: Imports::default(),
        })
    })
}

impl Plain {
    /// Runs what blocks on the disk.
    async fn reading<T: Send + 'static>(
        self: &Arc<Self>,
        call: &Call,
        work: impl FnOnce(&Self, &Call) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (plain, own_call) = (Arc::clone(self), call.clone());
        let reading = tokio::task::spawn_blocking(move || work(&plain, &own_call));
        call.wait_for("source files to be read", reading).await?.map_err(Error::internal)?
    }

    async fn look_around(self: &Arc<Self>, call: &Call) -> Result<Answer<Surroundings>> {
        let Answer { value: snapshot, mut gaps } = self.setup.documents.snapshot_for(call).await?;
        self.reading(call, move |plain, _| {
            let found = Surroundings::of(plain.row, &plain.setup.roots, snapshot);
            Ok(Answer { value: found.into_value(&mut gaps), gaps })
        })
        .await
    }

    async fn project(self: &Arc<Self>, call: &Call, file: &Path) -> Result<Project> {
        let program = self.setup.programs.find(call, self.row.dialect.name).await?;
        let toolchain = match self.row.toolchain {
            Some(name) => Some(self.setup.programs.find(call, name).await?),
            None => None,
        };
        let file = file.to_owned();
        self.reading(call, move |plain, _| {
            let roots = &plain.setup.roots;
            let root = roots.iter().find(|root| file.starts_with(root)).unwrap_or(&roots[0]);
            let site = row::Site {
                root,
                file: &file,
                environment: &plain.setup.background.environment,
                toolchain: toolchain.as_ref(),
            };
            let mut project = Project::new(program);
            (plain.row.describe)(&site, &mut project)?;
            Ok(project)
        })
        .await
    }
}

#[async_trait]
impl Provider for Plain {
    fn serves(&self, file: &Path) -> bool {
        self.row.serves(file)
    }

    fn status(&self) -> Option<ServerStatus> {
        self.supervisor.status()
    }

    async fn unit(self: Arc<Self>, _: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>> {
        Err(crate::unserved(file))
    }

    async fn check(
        self: Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        if overlay.get(file).is_some_and(Option::is_none) {
            return Ok(Answer::default());
        }
        let project = self.project(call, file).await?;
        let mut gaps = Gaps::default();
        let surroundings =
            self.surroundings.or_else(call, self.look_around(call)).await?.into_value(&mut gaps);
        let _in_use = self.supervisor.in_use(call);
        let awaited = format!("{} to check other files", self.row.dialect.name);
        let mut session = call.wait_for(&awaited, self.session.lock()).await?;
        let question = Question { file, overlay, project: &project, surroundings: &surroundings };
        let value = session.check(&self, call, question).await?.into_value(&mut gaps);
        gaps.merge(project.gaps_for(&value));
        Ok(Answer { value, gaps })
    }

    async fn dependants(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        let Answer { value: snapshot, mut gaps } = self.setup.documents.snapshot_for(call).await?;
        let changed = files.to_vec();
        self.reading(call, move |plain, call| {
            let found = plain.imports.dependants(plain, call, &snapshot.files, &changed);
            Ok(Answer { value: found.into_value(&mut gaps), gaps })
        })
        .await
    }
}
