//! Meson, through the introspection files in its build folder.

mod info;
mod setup;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_model::settings::BuildSettings;
use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;
use idegate_system::paths;

use crate::job::{Job, Step};
use crate::output::{self, ColumnUnit};
use crate::places;
use crate::system::{BuildPlan, BuildSystem, Import, Variant};
use crate::testing::{self, Run};

const TOP_FILE: &str = "meson.build";
const DEBUG: &str = "debug";
/// Each build type, and CMake's name for it.
const BUILD_TYPES: [(&str, &str); 5] = [
    (DEBUG, DEBUG),
    ("debugoptimized", "RelWithDebInfo"),
    ("release", "release"),
    ("minsize", "MinSizeRel"),
    ("plain", "plain"),
];

pub struct Meson {
    source: PathBuf,
    /// Holds our own build folders, and our notes on all.
    cache: PathBuf,
}

struct Folder {
    path: PathBuf,
    /// In our cache, so we may start it afresh at will.
    is_ours: bool,
    build_type: String,
    notes: Vec<String>,
}

impl Meson {
    pub fn new(root: &Path, home: &Home) -> Self {
        let cache = home.workspace_cache(&[root.to_owned()]).join("meson-1");
        Self { source: root.to_owned(), cache }
    }

    fn possible_folders(&self, settings: &BuildSettings) -> Vec<PathBuf> {
        match &settings.directory {
            Some(named) => vec![named.clone()],
            None => places::usual(&self.source, info::CORE_DATA),
        }
    }

    fn users_folders(&self, settings: &BuildSettings) -> impl Iterator<Item = PathBuf> {
        let is_set_up =
            |own: &PathBuf| info::stamps(own).is_some() && info::belongs(&self.source, own);
        self.possible_folders(settings)
            .into_iter()
            .filter(is_set_up)
            .map(|own| paths::resolve(&own))
    }

    fn build_type(&self, variant: Variant<'_>) -> Result<String> {
        self.configuration_named(variant.wanted().unwrap_or(DEBUG))
    }

    fn choose_folder(&self, variant: Variant<'_>) -> Result<Folder> {
        let build_type = self.build_type(variant).map_err(|error| Error {
            code: Code::InvalidSettings,
            message: format!("`configuration` in the settings: {}", error.message),
            ..error
        })?;
        let folder =
            |path, is_ours, notes| Folder { path, is_ours, build_type: build_type.clone(), notes };
        let theirs = self.users_folders(variant.settings).map(|path| (info::options(&path), path));
        let theirs: Vec<_> = theirs.collect();
        let arguments = variant.settings.configure_arguments.iter();
        let given = arguments.filter_map(|own| own.strip_prefix("-D")?.split_once('='));
        let wanted = given.chain(variant.wanted().map(|_| ("buildtype", build_type.as_str())));
        let fitting = theirs.iter().filter(|(options, _)| {
            wanted.clone().all(|(name, value)| options.get(name).is_some_and(|own| own == value))
        });
        let best = fitting.min_by_key(|(options, path)| {
            (options.get("buildtype").is_none_or(|own| own != DEBUG), !path.ends_with("build"))
        });
        let is_active = variant.configuration.is_none()
            || self.build_type(Variant { configuration: None, ..variant }).as_ref()
                == Ok(&build_type);
        let named = variant.settings.directory.as_ref().filter(|_| is_active);
        let otherwise =
            |path: &Path, so| vec![format!("{} is configured otherwise, {so}.", path.display())];
        Ok(match (best, theirs.first(), named) {
            (Some((_, path)), ..) => folder(path.clone(), false, Vec::new()),
            (None, Some((_, path)), Some(_)) if variant.configuration.is_none() => {
                folder(path.clone(), false, otherwise(path, "and is used as it is"))
            }
            (None, Some((_, path)), _) => {
                let notes = otherwise(path, "so this was built in a folder of idegate's own");
                folder(self.cache.join(&build_type), true, notes)
            }
            (None, None, Some(named)) if info::stamps(named).is_some() => {
                let message = format!(
                    "{}, the build directory in the settings, was configured for another place.",
                    named.display()
                );
                return Err(
                    Error::new(Code::InvalidSettings, message).hint("Name another, or delete it.")
                );
            }
            (None, None, Some(named)) => folder(named.clone(), false, Vec::new()),
            (None, None, None) => folder(self.cache.join(&build_type), true, Vec::new()),
        })
    }
}

#[async_trait]
impl BuildSystem for Meson {
    fn name(&self) -> &'static str {
        "Meson"
    }

    fn top_file(&self) -> PathBuf {
        self.source.join(TOP_FILE)
    }

    fn is_build_file(&self, file: &Path) -> bool {
        [TOP_FILE, "meson.options", "meson_options.txt"].iter().any(|name| file.ends_with(name))
            || file.extension().is_some_and(|own| own == "wrap")
    }

    fn build_file_extensions(&self) -> &'static [&'static str] {
        &["build", "options", "txt", "wrap"]
    }

    fn configuration_named(&self, name: &str) -> Result<String> {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        let found = BUILD_TYPES.iter().find(|(own, other)| is(own) || is(other));
        found.map(|(own, _)| (*own).to_owned()).ok_or_else(|| {
            let hint = format!("Use {}.", BUILD_TYPES.map(|(own, _)| own).join(", "));
            Error::invalid_arguments(format!("`{name}` is not a build type of Meson.")).hint(hint)
        })
    }

    fn has_users_folder(&self, settings: &BuildSettings) -> bool {
        self.users_folders(settings).next().is_some()
    }

    fn surroundings(&self, variant: Variant<'_>) -> u64 {
        let mut hasher = DefaultHasher::new();
        let own = self.build_type(variant).map(|name| self.cache.join(name));
        for folder in self.possible_folders(variant.settings).into_iter().chain(own) {
            if let Some(stamps) = info::stamps(&folder) {
                (folder, stamps).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    async fn import(&self, job: &Job, variant: Variant<'_>) -> Result<Import> {
        let folder = self.choose_folder(variant)?;
        let _turn = job.lock(&folder.path).await?;
        setup::import(self, job, variant, folder).await
    }
}

/// Runs Ninja itself, which saves the start of Python that `meson compile` costs.
struct Plan {
    ninja: PathBuf,
    source: PathBuf,
    folder: PathBuf,
    outputs: Vec<(String, PathBuf)>,
}

#[async_trait]
impl BuildPlan for Plan {
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>> {
        let mut arguments = vec!["-C".into(), self.folder.clone().into(), "-k".into(), "0".into()];
        let own = job.call.settings.programs.get("ninja").cloned().unwrap_or_default();
        arguments
            .extend(own.arguments.into_iter().flatten().chain(own.extra_arguments).map(Into::into));
        if let Some(target) = target {
            let outputs = self.outputs.iter().filter(|(name, _)| name == target);
            let goals: Vec<&Path> = outputs.map(|(_, goal)| goal.as_path()).collect();
            arguments.push("--".into());
            arguments.extend(goals.is_empty().then(|| target.into()));
            arguments.extend(goals.into_iter().map(Into::into));
        }
        let mut environment = job.call.environment.as_ref().clone();
        environment.set("NINJA", self.ninja.display().to_string());
        let folders = [self.folder.clone(), self.source.clone()];
        Ok(vec![Step {
            program: self.ninja.clone(),
            arguments,
            folder: self.source.clone(),
            environment,
            readers: output::native(&self.source, folders, ColumnUnit::Display),
        }])
    }

    async fn test(&self, run: &Run, import: &Import) -> Result<bool> {
        let mut environment = run.job.call.environment.as_ref().clone();
        environment.set("NINJA", self.ninja.display().to_string());
        testing::meson::run(run, import, environment).await.map(|()| true)
    }
}
