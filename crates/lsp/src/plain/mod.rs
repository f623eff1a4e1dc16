//! Servers that speak plain LSP, each described by a [`Row`].
//!
//! Diagnostics are pulled: a server answers that request after all that it was told before it, so
//! the reply is about the present text, with nothing to wait out.

mod dependants;
mod go;
mod python;
mod row;
mod run;
mod session;
mod surroundings;
mod tsserver;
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

pub struct Plain {
    row: &'static Row,
    setup: Arc<Setup>,
    supervisor: Arc<Supervisor>,
    surroundings: LatestLook<Answer<Surroundings>>,
    /// One check at a time, so that none sees another's overlay.
    session: tokio::sync::Mutex<Session>,
    imports: Imports,
    /// Checks the files that this server doesn't suit, and all if it is missing.
    substitute: Option<Arc<Self>>,
    is_substitute: bool,
}

pub fn providers(setup: &Arc<Setup>) -> [Arc<dyn Provider>; 4] {
    let new = |row| Plain::new(setup, row);
    let older = Arc::new(Plain { is_substitute: true, ..new(&tsserver::ROW) });
    let tsc = Plain { substitute: Some(Arc::clone(&older)), ..new(&typescript::ROW) };
    [Arc::new(new(&python::ROW)), Arc::new(new(&go::ROW)), Arc::new(tsc), older]
}

impl Plain {
    fn new(setup: &Arc<Setup>, row: &'static Row) -> Self {
        Self {
            row,
            setup: Arc::clone(setup),
            supervisor: Supervisor::new(Arc::clone(setup), &row.dialect),
            surroundings: LatestLook::default(),
            session: tokio::sync::Mutex::default(),
            imports: Imports::default(),
            substitute: None,
            is_substitute: false,
        }
    }

    /// Who is to check a file, and how.
    async fn choose(self: Arc<Self>, call: &Call, file: &Path) -> Result<(Arc<Self>, Project)> {
        let own = self.project(call, file).await;
        if let Some(substitute) = &self.substitute
            && !own.as_ref().is_ok_and(|own| own.suits)
            && let Ok(project) = substitute.project(call, file).await
        {
            return Ok((Arc::clone(substitute), project));
        }
        Ok((self, own?))
    }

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
            let mut project = Project::new(program, (plain.row.suits)(&file));
            (plain.row.describe)(&site, &mut project)?;
            Ok(project)
        })
        .await
    }
}

#[async_trait]
impl Provider for Plain {
    fn serves(&self, file: &Path) -> bool {
        !self.is_substitute && self.row.serves(file)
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
        let (plain, project) = self.choose(call, file).await?;
        let mut gaps = Gaps::default();
        let surroundings =
            plain.surroundings.or_else(call, plain.look_around(call)).await?.into_value(&mut gaps);
        let _in_use = plain.supervisor.in_use(call);
        let awaited = format!("{} to check other files", plain.row.dialect.name);
        let mut session = call.wait_for(&awaited, plain.session.lock()).await?;
        let question = Question { file, overlay, project: &project, surroundings: &surroundings };
        let value = session.check(&plain, call, question).await?.into_value(&mut gaps);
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
