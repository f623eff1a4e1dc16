//! Rust's diagnostics, from `cargo check`: rust-analyzer misses borrow errors and many of types.

pub mod layout;
mod mirror;
mod report;
mod run;

use std::collections::{BTreeSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::call::LatestLook;
use idegate_model::diagnostics::{Diagnostic, Overlay};
use idegate_model::semantics::{ServerStatus, Unit};
use idegate_model::{Answer, Call, Cause, Code, Error, Gaps, Result};
use idegate_system::files::Stamp;
use tokio::sync::Mutex;
use tokio::time::Instant;

use self::layout::MANIFEST;
use self::mirror::Texts;
use self::report::Report;
pub use self::run::output_folder;
use self::run::{Inputs, Run};
use crate::Setup;
use crate::dialect::Provider;

/// In the workspace's cache.
pub const FOLDER: &str = "cargo-1";
/// The hook's baseline is mostly a state that was checked a moment ago.
const REPORTS_KEPT: usize = 16;

pub struct Cargo {
    setup: Arc<Setup>,
    /// Answers all but diagnostics.
    server: Arc<dyn Provider>,
    sources: LatestLook<Answer<Arc<Sources>>>,
    /// Held by the run that uses the mirror.
    finished: Arc<Mutex<VecDeque<Finished>>>,
    latest: parking_lot::Mutex<Option<Begun>>,
}

struct Begun {
    call: Call,
    started: Instant,
    /// A hash of the build scripts and procedural macros that it runs.
    scripts: u64,
    /// How many in a row were ended before it.
    abandoned: u32,
}

struct Sources {
    texts: Texts,
    /// Of the workspace's other files, which a build script may read.
    others: Inputs,
}

struct Finished {
    key: u64,
    started: Instant,
    ended: Instant,
    outcome: Result<(Arc<Report>, Inputs)>,
}

impl Finished {
    fn holds_for(&self, call: &Call) -> bool {
        match &self.outcome {
            Ok((_, inputs)) => inputs.iter().all(|(file, stamp)| Stamp::of(file) == *stamp),
            // What failed, such as a download, may work now.
            Err(_) => call.can_rely_on(self.ended, self.ended - self.started),
        }
    }

    fn report(&self) -> Result<Arc<Report>> {
        self.outcome.as_ref().map(|(report, _)| Arc::clone(report)).map_err(Error::clone)
    }
}

impl Cargo {
    pub fn new(setup: &Arc<Setup>, server: Arc<dyn Provider>) -> Self {
        let (sources, finished, latest) = Default::default();
        Self { setup: Arc::clone(setup), server, sources, finished, latest }
    }

    async fn read_sources(&self, call: &Call) -> Result<Answer<Arc<Sources>>> {
        let Answer { value: snapshot, gaps } = self.setup.documents.snapshot_for(call).await?;
        let (documents, own_call) = (Arc::clone(&self.setup.documents), call.clone());
        let reading = tokio::task::spawn_blocking(move || {
            let mut sources = Sources { texts: Texts::new(), others: Vec::new() };
            for file in snapshot.files.iter() {
                let is_source = layout::is_rust(file) || file.ends_with(MANIFEST);
                // A half-typed manifest would send Cargo to the registry.
                let view =
                    documents.disk().filter(|_| !layout::is_rust(file)).unwrap_or(&documents);
                match is_source.then(|| view.read(&own_call, file).ok()).flatten() {
                    Some(text) => drop(sources.texts.insert(file.clone(), Some(text))),
                    None => sources.others.push((file.clone(), Stamp::of(file))),
                }
            }
            Answer { value: Arc::new(sources), gaps }
        });
        call.wait_for("source files to be read", reading).await?.map_err(Error::internal)
    }

    async fn sources(&self, call: &Call, gaps: &mut Gaps) -> Result<Arc<Sources>> {
        Ok(self.sources.or_else(call, self.read_sources(call)).await?.into_value(gaps))
    }

    /// A build script or macro may hang on a mistake, and must not outlast the mending of it.
    fn end_if_overtaken(&self, call: &Call, scripts: u64) {
        if let Some(run) = &*self.latest.lock()
            && run.scripts != scripts
            // A run holds this lock. One that has finished must not count as abandoned.
            && self.finished.try_lock().is_err()
            && run.started.elapsed() > call.settings.patience(run.abandoned)
        {
            run.call.cancel();
        }
    }

    /// A run outlives the call that began it, so that the next one gets its result.
    async fn report(
        &self,
        call: &Call,
        top: &Path,
        sources: &Sources,
        overlay: &Overlay,
    ) -> Result<Arc<Report>> {
        let cargo = self.setup.programs.find(call, "cargo").await?.path;
        let mut texts = sources.texts.clone();
        let overlaid = overlay.iter().filter(|(file, _)| layout::is_rust(file));
        texts.extend(overlaid.map(|(file, text)| (file.clone(), text.clone())));
        let mut hasher = DefaultHasher::new();
        (&cargo, top).hash(&mut hasher);
        for (file, text) in texts.iter().filter_map(|(file, text)| Some((file, text.as_ref()?))) {
            (file, text.hash, text.format.encoding.name()).hash(&mut hasher);
        }
        let others = sources.others.iter().filter(|(file, _)| file.starts_with(top));
        others.for_each(|other| other.hash(&mut hasher));
        let (key, scripts) = (hasher.finish(), hash_of_code_that_runs(&texts));
        if overlay.is_empty() {
            self.end_if_overtaken(call, scripts);
        }

        call.report(format!("Running cargo check in {}", top.display()));
        let mut finished =
            call.wait_for("cargo check", Arc::clone(&self.finished).lock_owned()).await?;
        if let Some(known) = finished.iter().find(|own| own.key == key && own.holds_for(call)) {
            return known.report();
        }
        let run = Run { cargo, cache: self.setup.cache.join(FOLDER), top: top.to_owned(), texts };
        let (detached, started) = (call.detached(), Instant::now());
        let ended = self.latest.lock().take().filter(|own| own.call.is_over());
        let abandoned = ended.map_or(0, |own| own.abandoned + 1);
        *self.latest.lock() = Some(Begun { call: detached.clone(), started, scripts, abandoned });
        let running = tokio::spawn(async move {
            let outcome = run.finish(detached).await;
            finished.truncate(REPORTS_KEPT - 1);
            finished.push_front(Finished { key, started, ended: Instant::now(), outcome });
            finished[0].report()
        });
        call.wait_for("cargo check", running).await?.map_err(Error::internal)?
    }
}

#[async_trait]
impl Provider for Cargo {
    fn serves(&self, file: &Path) -> bool {
        layout::is_rust(file)
    }

    fn statuses(&self) -> Vec<ServerStatus> {
        self.server.statuses()
    }

    async fn unit(self: Arc<Self>, call: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>> {
        Arc::clone(&self.server).unit(call, file).await
    }

    async fn check(
        self: Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        match overlay.get(file) {
            Some(None) => return Ok(Answer::default()),
            Some(Some(_)) => {}
            None => drop(self.setup.documents.read(call, file)?),
        }
        let top = layout::top_of(file).ok_or_else(|| {
            let message = format!("{} has no {MANIFEST} above it.", file.display());
            Error::new(Code::Unsupported, message)
        })?;
        let mut gaps = Gaps::default();
        let sources = self.sources(call, &mut gaps).await?;
        // Or Cargo would be led through a link, and write among the real files.
        if !sources.texts.keys().any(|own| own.starts_with(&top)) {
            let message = format!("{} is no package of this workspace.", top.display());
            return Err(Error::new(Code::Unsupported, message));
        }
        let report = self.report(call, &top, &sources, overlay).await?;
        let found = report.found.get(file);
        let is_read = report.read.contains(file) || found.is_some();
        let hindrance = report.early_end.as_ref().or(report.obstacle.as_ref().filter(|_| !is_read));
        if let Some(Diagnostic { file, line, .. }) = hindrance {
            let note = format!(
                "The compiler stops at the error at {}:{line}, so the code that needs it is not checked yet.",
                file.display()
            );
            // Of a baseline, only errors count, and none would be taken for a clean file.
            if !is_read && !overlay.is_empty() {
                return Err(Error::new(Code::Unsupported, note));
            }
            gaps.add(Cause::Unresolved, note);
        } else if !is_read {
            let note = format!(
                "{} is not checked: no `mod` leads to it, with the default features on this platform.",
                file.display()
            );
            gaps.add(Cause::OutsideBuild, note);
        }
        Ok(Answer { value: found.into_iter().flatten().cloned().collect(), gaps })
    }

    /// Cargo checks all at once, so these are just the files of which there is something to say.
    async fn dependants(
        self: Arc<Self>,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>> {
        let mut gaps = Gaps::default();
        let sources = self.sources(call, &mut gaps).await?;
        let mut found = BTreeSet::new();
        for top in affected(&sources.texts, files) {
            let report = match self.report(call, &top, &sources, overlay).await {
                Err(error) if error.code == Code::ServerUnavailable => {
                    gaps.add_error(&error);
                    continue;
                }
                report => report?,
            };
            let is_unreached = |file: &&PathBuf| {
                report.obstacle.is_some()
                    && layout::is_crate_root(file)
                    && !report.read.contains(*file)
                    && layout::top_of(file).as_ref() == Some(&top)
            };
            let unreached = sources.texts.keys().filter(is_unreached);
            let faulty = report.found.keys().filter(|file| self.setup.holds(file));
            found.extend(faulty.chain(unreached).filter(|file| !files.contains(file)).cloned());
        }
        Ok(Answer { value: found.into_iter().collect(), gaps })
    }
}

fn hash_of_code_that_runs(texts: &Texts) -> u64 {
    let manifests = texts.iter().filter(|(file, _)| file.ends_with(MANIFEST));
    let macros: Vec<PathBuf> =
        manifests.filter_map(|(_, text)| layout::macros_folder(text.as_ref()?)).collect();
    let runs = |file: &Path| {
        layout::is_build_script(file) || macros.iter().any(|folder| file.starts_with(folder))
    };
    let mut hasher = DefaultHasher::new();
    for (file, text) in texts.iter().filter(|(file, _)| runs(file)) {
        (file, text.as_ref().map(|own| own.hash)).hash(&mut hasher);
    }
    hasher.finish()
}

/// The Cargo workspaces of these files, and of the packages that use theirs by path.
fn affected(texts: &Texts, files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut reached: BTreeSet<&Path> =
        files.iter().filter_map(|file| layout::package_of(file)).collect();
    let manifests = texts.keys().filter(|file| file.ends_with(MANIFEST));
    let mut others: Vec<(&Path, Vec<PathBuf>)> =
        manifests.filter_map(|file| Some((file.parent()?, layout::paths_used_by(file)))).collect();
    while let Some(index) =
        others.iter().position(|(_, used)| used.iter().any(|own| reached.contains(&**own)))
    {
        reached.insert(others.swap_remove(index).0);
    }
    let tops = reached.into_iter().filter_map(|package| layout::top_of(&package.join(MANIFEST)));
    tops.filter(|top| texts.keys().any(|file| file.starts_with(top))).collect()
}
