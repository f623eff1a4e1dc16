//! A library's sources: at hand, or fetched by the build tool that has the library.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use idegate_model::java::Library;
use idegate_model::{Call, Error, Result};
use idegate_system::{files, paths};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{JavaBuild, Model};
use crate::importer::retry_time;
use crate::job::{Job, follow};
use crate::workspace::Workspace;

/// As long as Maven itself believes that a repository lacks a file.
const MISS_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// How a fetch ended, and until when a failure stands.
type Outcome = (Result<Option<PathBuf>>, Instant);

pub struct Fetches {
    /// Holds an empty file for each library that has no sources.
    misses: PathBuf,
    by_jar: Mutex<HashMap<PathBuf, Fetch>>,
}

#[derive(Clone)]
struct Fetch {
    call: Call,
    outcome: watch::Receiver<Option<Outcome>>,
}

pub async fn sources_of(
    workspace: &Workspace,
    call: &Call,
    library: &Library,
) -> Result<Option<PathBuf>> {
    let attached = library.sources.clone().filter(|sources| sources.exists());
    if let Some(sources) = attached.or_else(|| beside(&library.file)) {
        return Ok(Some(sources));
    }
    let owners = workspace.java.known().into_iter().filter_map(|build| {
        let has_it = |model: &Arc<Model>| model.libraries().any(|own| own.file == library.file);
        Some((build.model().filter(has_it)?, build))
    });
    let owners: Vec<_> = owners.collect();
    if let Some(sources) = owners.iter().find_map(|(_, own)| own.tool.sources_at_hand(library)) {
        return Ok(Some(sources));
    }
    let may_fetch = |(model, build): &(Arc<Model>, Arc<JavaBuild>)| {
        !model.is_offline
            && library.coordinates.is_some()
            && call.settings.at(&build.root).java.download_sources
            && !build.fetches.is_miss(library)
    };
    let Some((model, build)) = owners.into_iter().find(may_fetch) else { return Ok(None) };
    let job = Job::new(call.detached(), workspace.services.clone());
    let Fetch { call: worker, mut outcome } = join_or_start(&build, job, model, library);
    let name = library.coordinates.as_deref().unwrap_or_default();
    let awaited = format!("{} to fetch the sources of {name}", build.tool.name());
    let ended = call.wait_for(&awaited, follow(call, &worker, outcome.wait_for(Option::is_some)));
    let ended = ended.await?.map_err(Error::internal)?.clone();
    ended.map_or(Ok(None), |(result, _)| result)
}

/// `a-1-sources.jar` for `a-1.jar`.
fn beside(jar: &Path) -> Option<PathBuf> {
    let sources = jar.with_file_name(format!("{}-sources.jar", jar.file_stem()?.to_str()?));
    sources.is_file().then(|| paths::resolve(&sources))
}

fn join_or_start(build: &Arc<JavaBuild>, job: Job, model: Arc<Model>, library: &Library) -> Fetch {
    let mut fetches = build.fetches.by_jar.lock();
    fetches.retain(|_, fetch| match &*fetch.outcome.borrow() {
        None => fetch.outcome.has_changed().is_ok(),
        Some((Ok(Some(sources)), _)) => sources.exists(),
        Some((_, retry)) => Instant::now() < *retry,
    });
    let start = || {
        let (ending, outcome) = watch::channel(None);
        let fetch = Fetch { call: job.call.clone(), outcome };
        let (build, library) = (Arc::clone(build), library.clone());
        tokio::spawn(async move {
            // One at a time, since each is a JVM.
            let turn = job.lock(&build.fetches.misses).await;
            let started = Instant::now();
            let result = match turn {
                Ok(_turn) => build.tool.fetch_sources(&job, &model, &library).await,
                Err(error) => Err(error),
            };
            if result == Ok(None) {
                let _ = files::write_atomically(&build.fetches.miss_file(&library), &[]);
            }
            ending.send_replace(Some((result, retry_time(started))));
        });
        fetch
    };
    fetches.entry(library.file.clone()).or_insert_with(start).clone()
}

impl Fetches {
    pub fn new(misses: PathBuf) -> Self {
        Self { misses, by_jar: Mutex::default() }
    }

    fn miss_file(&self, library: &Library) -> PathBuf {
        let hash = files::hash(library.file.as_os_str().as_encoded_bytes());
        self.misses.join(format!("{hash:016x}"))
    }

    fn is_miss(&self, library: &Library) -> bool {
        let noted = self.miss_file(library).metadata().and_then(|own| own.modified());
        noted.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < MISS_LIFE))
    }
}
