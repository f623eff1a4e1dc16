//! A tool as a build system.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use async_trait::async_trait;
use idegate_model::settings::BuildSettings;
use idegate_model::{Code, Error, Gaps, Result};

use super::{Reading, Site, Tool, project, relative};
use crate::importer::retry_time;
use crate::inputs::{Inputs, Listing};
use crate::java::ends_with_any;
use crate::job::{Job, Step, blocking};
use crate::system::{BuildPlan, BuildSystem, Import, Variant};
use crate::testing::Run;

pub struct ToolBuild {
    pub folder: PathBuf,
    pub tool: Box<dyn Tool>,
    root: PathBuf,
    top: PathBuf,
}

impl ToolBuild {
    pub(super) fn new(root: &Path, top: &Path, tool: impl Tool + 'static) -> Self {
        let folder = top.parent().unwrap_or(root).to_owned();
        Self { folder, tool: Box::new(tool), root: root.to_owned(), top: top.to_owned() }
    }

    /// The name by which all of it is a target.
    pub fn whole(&self) -> String {
        relative(&self.top, &self.root)
    }

    /// A root may hold several builds, also in one folder.
    fn unique_name(&self, name: &str) -> String {
        format!("{}:{name}", self.whole())
    }

    /// Beside CMake or Meson, the settings' configuration is theirs, and may be a preset.
    fn configuration<'a>(&self, variant: Variant<'a>) -> Option<&'a str> {
        let is_theirs =
            ["CMakeLists.txt", "meson.build"].iter().any(|own| self.root.join(own).is_file());
        if is_theirs { variant.configuration } else { variant.wanted() }
    }
}

#[async_trait]
impl BuildSystem for ToolBuild {
    fn name(&self) -> &'static str {
        self.tool.name()
    }

    fn top_file(&self) -> PathBuf {
        self.top.clone()
    }

    fn is_build_file(&self, file: &Path) -> bool {
        ends_with_any(file, self.tool.build_file_endings())
    }

    fn build_file_extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn configuration_named(&self, name: &str) -> Result<String> {
        if name.starts_with('-')
            || !name.chars().all(|own| own.is_alphanumeric() || " -_.".contains(own))
        {
            let message = format!("`{name}` is no configuration of {}.", self.name());
            return Err(Error::invalid_arguments(message).hint("Pass Debug or Release."));
        }
        Ok(name.to_owned())
    }

    fn has_users_folder(&self, _: &BuildSettings) -> bool {
        false
    }

    fn surroundings(&self, _: Variant<'_>) -> u64 {
        0
    }

    async fn import(&self, job: &Job, variant: Variant<'_>) -> Result<Import> {
        let (started, clock) = (Instant::now(), SystemTime::now());
        let snapshot = job.services.snapshot(&job.call).await?;
        let Self { root, top, folder, .. } = self;
        let configuration = self.configuration(variant);
        let site = Site { root, top, folder, configuration, snapshot: &snapshot };
        let (mut gaps, mut expires) = (Gaps::default(), None);
        let mut reading = match self.tool.read(job, site).await {
            Ok(reading) => reading,
            Err(error) if job.is_build || error.code == Code::Cancelled => return Err(error),
            // Listed all the same, so that a build of it can be asked for and tell what is wrong.
            Err(error) => {
                gaps.add_error(&error);
                let has_run = error.code == Code::ProjectImportFailed;
                expires = Some(if has_run { retry_time(started) } else { started });
                Reading::new(Vec::new(), Unread(error))
            }
        };
        let mut names = HashMap::new();
        for project in &mut reading.projects {
            let own = std::mem::take(&mut project.unique_name);
            project.unique_name = self.unique_name(&own);
            names.insert(project.unique_name.clone(), own);
        }
        if reading.projects.is_empty() {
            reading.projects.push(project(
                &self.whole(),
                top,
                &format!("{} build", self.name()),
                None,
            ));
        }

        // Outer files count too, such as a Directory.Build.props.
        let files =
            snapshot.files.iter().filter(|file| self.is_build_file(file) && file.starts_with(root));
        let files: Vec<PathBuf> = files.chain([top]).cloned().collect();
        let listing = Listing::of_endings(root, self.tool.listed_endings(), &snapshot);
        let record =
            move || Inputs::record(files, Some(listing), &snapshot, clock, &Inputs::default());
        Ok(Import {
            root: root.clone(),
            projects: reading.projects,
            compile_commands: Arc::default(),
            java_modules: None,
            configuration: reading.configuration,
            folder: reading.output.unwrap_or_else(|| folder.clone()),
            inputs: blocking(record).await?,
            expires,
            standard_targets: &[],
            notes: reading.notes,
            gaps,
            plan: Box::new(Renaming { plan: reading.plan, names }),
        })
    }
}

/// Gives a plan its own names for the targets.
struct Renaming {
    plan: Box<dyn BuildPlan>,
    names: HashMap<String, String>,
}

impl Renaming {
    fn own(&self, target: Option<&str>) -> Option<&str> {
        self.names.get(target?).map(String::as_str)
    }
}

#[async_trait]
impl BuildPlan for Renaming {
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>> {
        self.plan.steps(job, self.own(target)).await
    }

    async fn test(&self, run: &Run, import: &Import) -> Result<bool> {
        let mut own = run.clone();
        own.target = self.own(run.target.as_deref()).map(Into::into);
        self.plan.test(&own, import).await
    }
}

struct Unread(Error);

#[async_trait]
impl BuildPlan for Unread {
    async fn steps(&self, _: &Job, _: Option<&str>) -> Result<Vec<Step>> {
        Err(self.0.clone())
    }
}
