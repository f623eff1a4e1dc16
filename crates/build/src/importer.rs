//! Keeps one build system's import fresh. An import outlives the call that started it, and
//! concurrent calls share it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use idegate_model::documents::{Changes, Revision, Snapshot};
use idegate_model::{Call, Code, Error, Result, Settings};
use idegate_system::files;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::ide::IdeChoice;
use crate::inputs::{Inputs, Listing};
use crate::job::{Job, follow};
use crate::system::{BuildSystem, Import, Variant};
use crate::workspace::Services;

/// A failure may be mended outside the workspace, as by installing a library. So it is tried
/// again after this long, or later if trying takes more than a twentieth of the time.
const RETRY_AFTER: Duration = Duration::from_secs(30);
const RETRY_COST_RATIO: u32 = 20;

/// For an attempt that began at `started`, and has just failed.
pub fn retry_time(started: Instant) -> Instant {
    Instant::now() + RETRY_AFTER.max(started.elapsed() * RETRY_COST_RATIO)
}

pub struct Importer {
    root: PathBuf,
    system: Arc<dyn BuildSystem>,
    configuration: Option<String>,
    services: Services,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Kept through a failure: old flags serve better than none.
    last_good: Option<Arc<Import>>,
    attempt: Option<Attempt>,
    running: Option<Running>,
    is_building: bool,
    /// How many imports in a row were ended early.
    abandoned: u32,
}

/// The last import that ended.
struct Attempt {
    started: Instant,
    settings: Arc<Settings>,
    surroundings: u64,
    /// From before the import, so that a change during it is not lost.
    ide: IdeChoice,
    inputs: Inputs,
    /// Up to which the inputs are known to hold.
    checked: Revision,
    failure: Option<(Error, Instant)>,
}

#[derive(Clone)]
struct Running {
    call: Call,
    started: Instant,
    /// The files when it began. `None` for a build's, which only its build may end.
    snapshot: Option<Snapshot>,
    /// Closes when the import has ended.
    ended: watch::Receiver<()>,
}

/// Keeps imports out of the build folder while a build uses it.
pub struct Hold(Arc<Importer>);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.state.lock().is_building = false;
    }
}

impl Importer {
    pub fn new(
        root: PathBuf,
        system: Arc<dyn BuildSystem>,
        configuration: Option<String>,
        services: Services,
    ) -> Self {
        Self { root, system, configuration, services, state: Mutex::default() }
    }

    pub fn has_import(&self) -> bool {
        self.state.lock().last_good.is_some()
    }

    /// The best import there is, and why it may not be that of the build files as they are now.
    pub async fn fresh(
        self: &Arc<Self>,
        call: &Call,
        snapshot: &Snapshot,
    ) -> (Option<Arc<Import>>, Option<Error>) {
        let asked = Instant::now();
        loop {
            let running = {
                let mut state = self.state.lock();
                // An import that began after the call did has seen all that the call must.
                let is_recent = state.attempt.as_ref().is_some_and(|own| own.started >= asked);
                if is_recent || state.running.is_none() && self.holds(&mut state, call, snapshot) {
                    return (state.last_good.clone(), state.failure());
                }
                if state.is_building && state.running.is_none() {
                    let message = "The build files or settings changed during the running build, \
                        and are not read yet.";
                    let error = Error::new(Code::ProjectImportFailed, message);
                    return (state.last_good.clone(), Some(error.hint("Ask again when it ends.")));
                }
                self.abandon_if_overtaken(&mut state, call);
                state.running.clone().unwrap_or_else(|| {
                    let job = Job::new(call.detached(), self.services.clone());
                    self.start(&mut state, job, Some(snapshot.clone()))
                })
            };
            if let Err(error) = self.wait(call, running).await {
                return (self.state.lock().last_good.clone(), Some(error));
            }
        }
    }

    /// Imports as a part of `job`, whatever came before, and reserves the folder for its build.
    pub async fn for_build(self: &Arc<Self>, job: &Job) -> Result<(Arc<Import>, Hold)> {
        loop {
            let (running, hold) = {
                let mut state = self.state.lock();
                self.abandon_if_overtaken(&mut state, &job.call);
                match state.running.clone() {
                    Some(running) => (running, None),
                    None => {
                        state.is_building = true;
                        (self.start(&mut state, job.clone(), None), Some(Hold(Arc::clone(self))))
                    }
                }
            };
            let Some(hold) = hold else {
                // Cancelling a build is also the way to end an import that hangs.
                self.wait(&job.call, running.clone())
                    .await
                    .inspect_err(|_| running.call.cancel())?;
                continue;
            };
            // It shares the job's call, so it reports and is cancelled by itself.
            let _ = running.ended.clone().changed().await;
            if job.call.is_over() {
                return Err(Error::new(Code::Cancelled, "The build was cancelled."));
            }
            let (failure, import) = {
                let state = self.state.lock();
                (state.failure(), state.last_good.clone())
            };
            return match (failure, import) {
                (None, Some(import)) => Ok((import, hold)),
                (failure, _) => {
                    Err(failure.unwrap_or_else(|| Error::internal("Nothing was read.")))
                }
            };
        }
    }

    /// A long import may hang on a mistake, and must not outlast the mending of it.
    fn abandon_if_overtaken(&self, state: &mut State, call: &Call) {
        let Some(Running { call: own, started, snapshot: Some(then), .. }) = &state.running else {
            return;
        };
        if own.is_over() || started.elapsed() < call.settings.patience(state.abandoned) {
            return;
        }
        let is_input = |file: &PathBuf| {
            self.system.is_build_file(file)
                && file.starts_with(&self.root)
                && then.files.binary_search(file).is_ok()
        };
        let is_edited = match self.services.documents.changes_since(then.revision) {
            Changes::Files(files) => files.iter().any(is_input),
            Changes::Unknown => true,
        };
        if is_edited
            || self.variant(&own.settings).settings != self.variant(&call.settings).settings
        {
            own.cancel();
            state.abandoned += 1;
        }
    }

    async fn wait(&self, call: &Call, mut running: Running) -> Result<()> {
        let awaited = format!("{} to read {}", self.system.name(), self.root.display());
        let ended = follow(call, &running.call, running.ended.changed());
        call.wait_for(&awaited, ended).await.map(drop)
    }

    fn variant<'a>(&'a self, settings: &'a Settings) -> Variant<'a> {
        let configuration = self.configuration.as_deref();
        Variant { settings: &settings.at(&self.root).build, configuration }
    }

    fn holds(&self, state: &mut State, call: &Call, snapshot: &Snapshot) -> bool {
        let Some(attempt) = &mut state.attempt else { return false };
        let expires = state.last_good.as_ref().and_then(|import| import.expires);
        if attempt.failure.is_none() && expires.is_some_and(|time| time <= Instant::now()) {
            return false;
        }
        let changes = match attempt.checked >= snapshot.revision {
            true => Changes::Files(Vec::new()),
            false => self.services.documents.changes_since(attempt.checked),
        };
        let holds = Arc::ptr_eq(&attempt.settings, &call.settings)
            && attempt.failure.as_ref().is_none_or(|(_, retry)| Instant::now() < *retry)
            && attempt.surroundings == self.system.surroundings(self.variant(&call.settings))
            && attempt.ide == self.services.ide.choice()
            && attempt.inputs.hold(snapshot, &changes);
        if holds {
            attempt.checked = attempt.checked.max(snapshot.revision);
        }
        holds
    }

    fn start(self: &Arc<Self>, state: &mut State, job: Job, snapshot: Option<Snapshot>) -> Running {
        let ((ending, ended), started) = (watch::channel(()), Instant::now());
        let running = Running { call: job.call.clone(), started, snapshot, ended };
        state.running = Some(running.clone());
        let importer = Arc::clone(self);
        tokio::spawn(async move {
            let settings = Arc::clone(&job.call.settings);
            // A task of its own, so that a panic fails this import and leaves nobody waiting.
            let ended = tokio::spawn(Arc::clone(&importer).import(job, started)).await;
            let (import, attempt) = ended.unwrap_or_else(|panic| {
                (None, Some(Attempt::failed(started, settings, Error::internal(panic))))
            });
            let mut state = importer.state.lock();
            state.last_good = import.or(state.last_good.take());
            if attempt.is_some() {
                state.abandoned = 0;
            }
            (state.attempt, state.running) = (attempt, None);
            drop((state, ending));
        });
        running
    }

    async fn import(
        self: Arc<Self>,
        job: Job,
        started: Instant,
    ) -> (Option<Arc<Import>>, Option<Attempt>) {
        let (settings, clock) = (Arc::clone(&job.call.settings), SystemTime::now());
        let snapshot = match self.services.snapshot(&job.call).await {
            Ok(snapshot) => snapshot,
            Err(error) => return (None, Some(Attempt::failed(started, settings, error))),
        };
        // The call that began it may have waited since before the edit that ended the last one.
        if let Some(Running { snapshot: Some(then), .. }) = self.state.lock().running.as_mut() {
            *then = snapshot.clone();
        }
        let (variant, ide) = (self.variant(&settings), self.services.ide.choice());
        let result = self.system.import(&job, variant).await;
        let attempt = |inputs, failure| Attempt {
            started,
            settings: Arc::clone(&settings),
            surroundings: self.system.surroundings(variant),
            ide: ide.clone(),
            inputs,
            checked: snapshot.revision,
            failure,
        };
        let previous = self.state.lock().last_good.clone();
        match result {
            // A step that was cut short may have been taken for one that failed.
            _ if job.call.is_over() => (None, None),
            Ok(mut import) => {
                // Whoever holds the commands tells by the pointer that nothing changed.
                let same = previous.filter(|old| old.compile_commands == import.compile_commands);
                if let Some(old) = same {
                    import.compile_commands = Arc::clone(&old.compile_commands);
                }
                let attempt = attempt(import.inputs.clone(), None);
                (Some(Arc::new(import)), Some(attempt))
            }
            Err(error) if error.code == Code::Cancelled => (None, None),
            Err(error) if error.code == Code::ProjectImportFailed => {
                let is_full = files::is_disk_full(&self.services.locks)
                    || error.message.contains("No space left");
                let retry = if is_full { started } else { retry_time(started) };
                let inputs = self.suspects(&snapshot, clock, previous.as_deref());
                (None, Some(attempt(inputs, Some((error, retry)))))
            }
            // Nothing ran, as when the tool is missing, so trying again costs nothing.
            Err(error) => (None, Some(Attempt::failed(started, Arc::clone(&settings), error))),
        }
    }

    /// A failed import doesn't say what it read, so anything that it may have read counts.
    fn suspects(&self, snapshot: &Snapshot, started: SystemTime, old: Option<&Import>) -> Inputs {
        let is_own =
            |file: &&PathBuf| self.system.is_build_file(file) && file.starts_with(&self.root);
        let read_before = old.into_iter().flat_map(|old| old.inputs.files());
        let files = snapshot.files.iter().filter(is_own).chain(read_before).cloned();
        let extensions = self.system.build_file_extensions().iter().map(|&own| own.into());
        let listing = Listing::of(&self.root, None, extensions.collect(), snapshot);
        let known = self.state.lock().attempt.as_ref().map(|attempt| attempt.inputs.clone());
        Inputs::record(files, Some(listing), snapshot, started, &known.unwrap_or_default())
    }
}

impl State {
    fn failure(&self) -> Option<Error> {
        Some(self.attempt.as_ref()?.failure.as_ref()?.0.clone())
    }
}

impl Attempt {
    /// One that holds for nobody but those who waited for it.
    fn failed(started: Instant, settings: Arc<Settings>, error: Error) -> Self {
        let (ide, inputs, checked) = Default::default();
        Self {
            started,
            settings,
            surroundings: 0,
            ide,
            inputs,
            checked,
            failure: Some((error, started)),
        }
    }
}
