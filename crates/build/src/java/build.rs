//! A Java build tool as a build system.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use async_trait::async_trait;
use idegate_model::builder::Project;
use idegate_model::documents::Snapshot;
use idegate_model::java::{Module, SourceFolder};
use idegate_model::settings::BuildSettings;
use idegate_model::{Call, Cause, Code, Gaps, Result};
use idegate_system::files;
use idegate_system::home::Home;
use parking_lot::Mutex;

use super::cache::{self, Record};
use super::sources::Fetches;
use super::{Member, Model, Tool, ends_with_any};
use crate::importer::retry_time;
use crate::inputs::{Inputs, Listing};
use crate::job::{Job, Step, blocking};
use crate::places::subfolders;
use crate::system::{BuildPlan, BuildSystem, Import, Variant};
use crate::testing::Run;

pub struct JavaBuild {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub(super) tool: Arc<dyn Tool>,
    pub(super) fetches: Fetches,
    record_file: PathBuf,
    last: Mutex<Last>,
}

#[derive(Clone, Default)]
struct Last {
    /// The last that the tool itself gave.
    model: Option<Arc<Model>>,
    jars: Arc<Vec<PathBuf>>,
    inputs: Inputs,
}

impl JavaBuild {
    pub(super) fn new(root: &Path, folder: &Path, tool: Arc<dyn Tool>, home: &Home) -> Self {
        let cache = home.workspace_cache(&[folder.to_owned()]).join("java-1").join(tool.program());
        Self {
            root: root.to_owned(),
            folder: folder.to_owned(),
            tool,
            fetches: Fetches::new(cache.join("no-sources")),
            record_file: cache.join("model.json"),
            last: Mutex::default(),
        }
    }

    pub(super) fn model(&self) -> Option<Arc<Model>> {
        self.last.lock().model.clone()
    }

    /// What can be said without running the tool: its last word, or else the build files' own.
    pub async fn stand_in(&self, job: &Job, snapshot: &Snapshot) -> Result<Arc<Model>> {
        if let Some(model) = self.model() {
            return Ok(model);
        }
        let file = self.record_file.clone();
        match blocking(move || Record::load(&file)).await? {
            Some(record) => Ok(record.model),
            None => self.sketch(job, snapshot).await,
        }
    }

    pub async fn sketch(&self, job: &Job, snapshot: &Snapshot) -> Result<Arc<Model>> {
        let (tool, job, snapshot) = (Arc::clone(&self.tool), job.clone(), snapshot.clone());
        blocking(move || Arc::new(tool.sketch(&job, &snapshot))).await
    }

    pub fn modules(&self, model: &Model) -> Vec<Module> {
        let modules = model.members.iter().map(|member| {
            let mut module = renamed(&member.module, |name| self.unique_name(name));
            for nest in &member.nests {
                for path in folders_in(&nest.path) {
                    let overlaps = |known: &SourceFolder| {
                        known.path.starts_with(&path) || path.starts_with(&known.path)
                    };
                    if !module.source_folders.iter().any(overlaps) {
                        module.source_folders.push(SourceFolder { path, ..nest.clone() });
                    }
                }
            }
            module
        });
        modules.collect()
    }

    pub fn projects(&self, model: &Model) -> Vec<Project> {
        let projects = model.members.iter().map(|member| Project {
            name: member.name.clone(),
            unique_name: self.unique_name(&member.module.name),
            file: member.build_file.clone(),
            kind: member.kind.clone(),
            is_runnable: member.is_runnable,
            output: member.output.clone(),
            sources: Vec::new(),
        });
        projects.collect()
    }

    /// A root may hold several builds, each in its own subfolder.
    fn unique_name(&self, name: &str) -> String {
        let folders = self.folder.strip_prefix(&self.root).into_iter().flatten();
        folders.map(|own| own.to_string_lossy()).chain([name.into()]).collect::<Vec<_>>().join("/")
    }

    fn key(&self, job: &Job) -> u64 {
        let Call { settings, environment, .. } = &job.call;
        let variables = self.tool.variables().iter().map(|name| environment.get(name));
        let mut jdks: Vec<_> =
            job.services.programs.jdks(&job.call).into_iter().map(|jdk| jdk.home).collect();
        jdks.sort();
        let program = settings.programs.get(self.tool.program());
        let parts = (env!("CARGO_PKG_VERSION"), program, variables.collect::<Vec<_>>(), jdks);
        files::hash(format!("{parts:?}").as_bytes())
    }

    fn record_inputs(&self, others: &[PathBuf], snapshot: &Snapshot, since: SystemTime) -> Inputs {
        let is_own = |file: &&PathBuf| self.is_build_file(file) && file.starts_with(&self.folder);
        let files = snapshot.files.iter().filter(is_own).chain(others).cloned();
        let listing = Listing::of_endings(&self.folder, self.tool.build_file_endings(), snapshot);
        let known = self.last.lock().inputs.clone();
        let inputs = Inputs::record(files, Some(listing), snapshot, since, &known);
        self.last.lock().inputs = inputs.clone();
        inputs
    }

    fn remember(&self, model: &Arc<Model>) {
        let mut last = self.last.lock();
        (last.model, last.jars) = (Some(Arc::clone(model)), Arc::new(model.jars()));
    }

    fn import_of(&self, model: Arc<Model>, inputs: Inputs) -> Import {
        let mut gaps = Gaps::default();
        model.problems.iter().for_each(|problem| gaps.add(Cause::ImportFailed, problem));
        let projects = self.projects(&model);
        let names = projects.iter().map(|project| project.unique_name.clone()).collect();
        Import {
            root: self.root.clone(),
            projects,
            compile_commands: Arc::default(),
            java_modules: Some(Arc::new(self.modules(&model))),
            configuration: None,
            folder: self.folder.clone(),
            inputs,
            expires: None,
            standard_targets: &[],
            notes: Vec::new(),
            gaps,
            plan: Box::new(Plan { tool: Arc::clone(&self.tool), model, names }),
        }
    }
}

#[async_trait]
impl BuildSystem for JavaBuild {
    fn name(&self) -> &'static str {
        self.tool.name()
    }

    fn top_file(&self) -> PathBuf {
        self.tool.top_file()
    }

    fn is_build_file(&self, file: &Path) -> bool {
        ends_with_any(file, self.tool.build_file_endings())
    }

    fn build_file_extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn configuration_named(&self, name: &str) -> Result<String> {
        Ok(name.to_owned())
    }

    fn has_users_folder(&self, _: &BuildSettings) -> bool {
        false
    }

    fn surroundings(&self, _: Variant<'_>) -> u64 {
        let (model, jars) = (self.model(), Arc::clone(&self.last.lock().jars));
        let mut hasher = DefaultHasher::new();
        cache::missing(&jars).hash(&mut hasher);
        let nests = model.iter().flat_map(|own| &own.members).flat_map(|member| &member.nests);
        nests.for_each(|nest| folders_in(&nest.path).hash(&mut hasher));
        hasher.finish()
    }

    async fn import(&self, job: &Job, _: Variant<'_>) -> Result<Import> {
        let (started, clock) = (Instant::now(), SystemTime::now());
        let (snapshot, key) = (job.services.snapshot(&job.call).await?, self.key(job));
        let _turn = job.lock(&self.record_file).await?;
        let (file, now) = (self.record_file.clone(), snapshot.clone());
        let kept = blocking(move || Record::load(&file).map(|own| (own.holds(key, &now), own)));
        match kept.await? {
            Some((true, record)) => {
                self.remember(&record.model);
                return Ok(self.import_of(record.model, record.inputs.watched_in(&snapshot)));
            }
            Some((false, record)) if self.model().is_none() => self.remember(&record.model),
            _ => {}
        }
        let error = match self.tool.read(job, &snapshot).await.map(Arc::new) {
            Ok(model) => {
                let inputs = self.record_inputs(&model.inputs, &snapshot, clock);
                self.remember(&model);
                let expires = (!model.problems.is_empty()).then(|| retry_time(started));
                if expires.is_none() {
                    let (missing, model) = (cache::missing(&model.jars()), Arc::clone(&model));
                    Record { key, inputs: inputs.clone(), model, missing }.save(&self.record_file);
                }
                return Ok(Import { expires, ..self.import_of(model, inputs) });
            }
            Err(error) if job.is_build || error.code == Code::Cancelled => return Err(error),
            Err(error) => error,
        };
        // Old jars serve better than none.
        let sketch = self.sketch(job, &snapshot).await?;
        let old = self.model().map(|old| Model { problems: Vec::new(), ..Model::clone(&old) });
        let read_before = old.iter().flat_map(|old| &old.inputs);
        let suspects: Vec<_> = sketch.inputs.iter().chain(read_before).cloned().collect();
        let inputs = self.record_inputs(&suspects, &snapshot, clock);
        let instead = match old {
            Some(_) => "The modules and dependencies are those that were last read.",
            None => "The modules are what the build files plainly say, without dependencies.",
        };
        let mut import = self.import_of(old.map_or(sketch, Arc::new), inputs);
        import.gaps.add_error(&error);
        import.gaps.add(Cause::ImportFailed, instead);
        // When the tool is missing nothing ran, so trying again costs nothing.
        let has_run = error.code == Code::ProjectImportFailed;
        Ok(Import { expires: Some(if has_run { retry_time(started) } else { started }), ..import })
    }
}

struct Plan {
    tool: Arc<dyn Tool>,
    model: Arc<Model>,
    /// Each member's unique name in the root.
    names: Vec<String>,
}

impl Plan {
    fn member(&self, target: Option<&str>) -> Option<&Member> {
        let mut members = self.names.iter().zip(&self.model.members);
        members.find(|(name, _)| Some(name.as_str()) == target).map(|(_, member)| member)
    }
}

#[async_trait]
impl BuildPlan for Plan {
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>> {
        self.tool.steps(job, &self.model, self.member(target)).await
    }

    async fn test(&self, run: &Run, _: &Import) -> Result<bool> {
        self.tool.test(run, &self.model, self.member(run.target.as_deref())).await.map(|()| true)
    }
}

pub(super) fn renamed(module: &Module, rename: impl Fn(&str) -> String) -> Module {
    let modules = module.modules.iter().map(|name| rename(name)).collect();
    Module { name: rename(&module.name), modules, ..module.clone() }
}

/// Some generators lay out a whole project in their folder.
fn folders_in(nest: &Path) -> Vec<PathBuf> {
    let sources = |folder: PathBuf| {
        let inner =
            ["src/main/java", "src/gen/java", "java", "grpc-java"].map(|own| folder.join(own));
        let inner: Vec<_> = inner.into_iter().filter(|own| own.is_dir()).collect();
        if inner.is_empty() { vec![folder] } else { inner }
    };
    let mut folders: Vec<_> = subfolders(nest).flat_map(sources).collect();
    folders.sort();
    folders
}
