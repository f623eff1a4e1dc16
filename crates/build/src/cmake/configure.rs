//! Bringing a build folder up to date, and no more often than it needs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use idegate_model::builder::BuildError;
use idegate_model::documents::Changes;
use idegate_model::settings::BuildSettings;
use idegate_model::{Code, Error, Gaps, Result};
use idegate_system::paths;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::file_api::{self, Model};
use super::folders::{Folder, MARK, Owner, build_type};
use super::plan::{self, Plan};
use super::{CMake, scripts};
use crate::inputs::{Inputs, Listing, hash_of};
use crate::job::{Job, Step, blocking};
use crate::json::{load, save};
use crate::output::{self, ColumnUnit};
use crate::system::{Import, Variant};

/// CMake reads these only when it first configures a folder.
const TOOLCHAIN_VARIABLES: [&str; 6] =
    ["CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_TOOLCHAIN_FILE"];

/// What we configure a folder with. It is kept in the folder's [`MARK`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Options {
    arguments: Vec<String>,
    variables: BTreeMap<String, String>,
    /// The hash of the preset files, if a preset is used.
    #[serde(default)]
    presets: Option<u64>,
}

/// The last configure run of ours that succeeded.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    cmake: PathBuf,
    cache_hash: Option<u64>,
    inputs: Inputs,
}

struct Configuring<'a> {
    system: &'a CMake,
    job: &'a Job,
    folder: Folder,
    cmake: PathBuf,
    /// `None` for the user's folder.
    options: Option<Options>,
}

pub async fn import(
    system: &CMake,
    job: &Job,
    variant: Variant<'_>,
    folder: Folder,
) -> Result<Import> {
    let marked: Option<Options> = load(&folder.path.join(MARK));
    let theirs = Cache::read(&folder.path).and_then(|cache| cache.executable("CMAKE_COMMAND"));
    let (cmake, options) = match (folder.owner, theirs) {
        (Owner::User, Some(cmake)) => (cmake, None),
        (owner, _) => {
            let cmake = job.services.programs.find(&job.call, "cmake").await?;
            let options =
                Options::new(system, job, variant, &folder, cmake.arguments, marked.as_ref());
            (cmake.path, (owner != Owner::User).then_some(options))
        }
    };
    let is_as_marked = options.is_none() || options == marked;
    Configuring { system, job, folder, cmake, options }.import(is_as_marked).await
}

impl Options {
    fn new(
        system: &CMake,
        job: &Job,
        variant: Variant<'_>,
        folder: &Folder,
        own: Vec<String>,
        marked: Option<&Self>,
    ) -> Self {
        let given = [own, variant.settings.configure_arguments.clone()].concat();
        let mut arguments = vec!["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON".to_owned()];
        arguments.extend(folder.preset.iter().map(|preset| format!("--preset={}", preset.name)));
        arguments.extend(given);
        let build_type = match &folder.preset {
            Some(preset) if preset.build_type.is_some() && preset.build_type == folder.wanted => {
                None
            }
            Some(_) => {
                let unnamed = BuildSettings { configuration: None, ..variant.settings.clone() };
                let variant =
                    Variant { settings: &unnamed, configuration: folder.wanted.as_deref() };
                build_type(variant).map(String::from)
            }
            None => build_type(variant).map(String::from),
        };
        let uses_preset = arguments.iter().any(|argument| argument.starts_with("--preset"));
        let presets = system.presets().hash.filter(|_| uses_preset);
        arguments.extend(build_type.map(|name| format!("-DCMAKE_BUILD_TYPE={name}")));
        let variables = match marked {
            // Only a build knows the user's environment. Navigation must not undo its choice.
            Some(marked) if !job.is_build => marked.variables.clone(),
            _ => TOOLCHAIN_VARIABLES
                .iter()
                .filter_map(|&name| Some((name.into(), job.call.environment.get(name)?.into())))
                .collect(),
        };
        Self { arguments, variables, presets }
    }
}

impl Configuring<'_> {
    async fn import(self, is_as_marked: bool) -> Result<Import> {
        let (folder, source) = (self.folder.path.clone(), self.system.source.clone());
        let record_file = self.system.record_file(&folder);
        let started = SystemTime::now();
        let snapshot = self.job.services.snapshot(&self.job.call).await?;
        let record: Record = load(&record_file).unwrap_or_default();
        let holds = is_as_marked
            && record.cmake == self.cmake
            && record.cache_hash == hash_of(&folder.join(cache::FILE))
            && record.inputs.hold(&snapshot, &Changes::Unknown);
        if holds {
            match self.read().await {
                Ok((cache, model)) if self.has_build_program(&cache) => {
                    return Ok(self.finish(&cache, model, record.inputs.watched_in(&snapshot)));
                }
                Ok(_) => {}
                Err(_) => file_api::forget(&folder),
            }
        }

        // A run that fails or is cut short leaves the folder unlike any record.
        save(&record_file, &Record { inputs: record.inputs.clone(), ..Record::default() })?;
        self.configure(is_as_marked, &record.inputs).await?;
        let (cache, mut model) = self.read().await?;
        let files = std::mem::take(&mut model.inputs);
        let cmake = self.cmake.clone();
        let record = blocking(move || {
            let own = files.iter().filter(|file| file.starts_with(&source));
            let listing = scripts::globbed_extensions(own.map(PathBuf::as_path))
                .map(|extensions| Listing::of(&source, Some(&folder), extensions, &snapshot));
            let inputs = Inputs::record(files, listing, &snapshot, started, &record.inputs);
            Record { cmake, cache_hash: hash_of(&folder.join(cache::FILE)), inputs }
        })
        .await?;
        save(&record_file, &record)?;
        Ok(self.finish(&cache, model, record.inputs))
    }

    async fn configure(&self, is_as_marked: bool, previous: &Inputs) -> Result<()> {
        let folder = &self.folder.path;
        let is_ours = self.folder.owner == Owner::Idegate;
        let cache = Cache::read(folder);
        let was_there = cache.is_some();
        let is_sound = |cache: Cache| {
            cache.belongs(&self.system.source, folder) && self.has_build_program(&cache)
        };
        // CMake keeps an option that is no longer given, so changed options need a new cache.
        let is_new = !was_there || is_ours && !(is_as_marked && cache.is_some_and(is_sound));
        if is_new && is_ours {
            let _ = fs::remove_file(folder.join(cache::FILE));
            remove(folder.join("CMakeFiles")).await?;
        }
        let findings = self.job.transcript.lock().findings.clone();
        if self.run(is_new, previous).await? {
            return Ok(());
        }
        // With no line of the project to blame but the one that checks the compiler, it may be
        // the folder: damaged, or made for a compiler that is gone.
        let blames_project = |error: BuildError| error.code.as_deref() != Some("project");
        if is_ours && was_there && !self.first_own_error().is_some_and(blames_project) {
            self.job.transcript.lock().findings = findings;
            remove(folder.clone()).await?;
            if self.run(true, previous).await? {
                return Ok(());
            }
        }
        let cause = match self.first_own_error() {
            Some(BuildError { file: Some(file), line, message, .. }) => {
                format!("{}:{}: {message}", file.display(), line.unwrap_or(1))
            }
            _ => self.job.transcript.lock().tail(),
        };
        let message =
            format!("CMake could not configure {}: {cause}", self.system.source.display());
        let hint = "Mend that, or set `configure_arguments` under [build] in idegate.toml; \
            build_solution gives all the errors.";
        Err(Error::new(Code::ProjectImportFailed, message).hint(hint))
    }

    async fn run(&self, is_new: bool, previous: &Inputs) -> Result<bool> {
        let (source, folder) = (&self.system.source, &self.folder.path);
        let unwritable = |error| {
            let message =
                format!("The build folder {} can't be written: {error}.", folder.display());
            let hint = "Set `directory` under [build] in idegate.toml to one that can.";
            Error::new(Code::InvalidSettings, message).hint(hint)
        };
        file_api::ask(folder).map_err(unwritable)?;
        let mut arguments: Vec<OsString> = match self.folder.owner {
            // CMake compares the source's path as it was first spelt.
            Owner::User => vec![folder.into()],
            _ => vec!["-S".into(), source.into(), "-B".into(), folder.into()],
        };
        let mut environment = plan::environment(self.job, &self.folder);
        if let (None, Some(preset)) = (&self.options, &self.folder.preset) {
            preset.apply_to(&mut environment);
        }
        if let Some(options) = &self.options {
            save(&folder.join(MARK), options)?;
            let mut words = self.isolation();
            if is_new {
                words.extend(self.generator(options).await?);
            } else if self.folder.owner == Owner::Idegate {
                let defaults = scripts::defaults(previous.changed_files());
                words.extend(defaults.iter().map(|name| format!("-U{name}")));
            }
            arguments.extend(words.iter().chain(&options.arguments).map(Into::into));
            options.variables.iter().for_each(|(name, value)| environment.set(name, value));
        }
        let readers = output::native(source, [folder.clone()], ColumnUnit::Display);
        let (program, folder) = (self.cmake.clone(), source.clone());
        self.job.run(Step { program, arguments, folder, environment, readers }).await
    }

    /// Ninja, unless the user chose or there is none.
    async fn generator(&self, options: &Options) -> Result<Vec<String>> {
        let arguments = &options.arguments;
        let position = arguments.iter().rposition(|argument| argument.starts_with("-G"));
        let chosen = position
            .map(|index| arguments[index..].iter().take(2).any(|own| own.contains("Ninja")));
        let from_environment = self.job.call.environment.get("CMAKE_GENERATOR");
        let preset = self.folder.preset.as_ref();
        let named = preset.and_then(|own| own.generator.as_deref()).or(from_environment);
        let is_ninja = chosen.or(named.map(|name| name.contains("Ninja")));
        if is_ninja == Some(false) || preset.is_some_and(|own| own.has_make_program) {
            return Ok(Vec::new());
        }
        let ninja = match self.job.services.programs.find(&self.job.call, "ninja").await {
            Ok(ninja) => ninja,
            Err(error) if error.code == Code::ToolNotAvailable => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        let program = format!("-DCMAKE_MAKE_PROGRAM={}", ninja.path.display());
        Ok(is_ninja.is_none().then(|| "-GNinja".to_owned()).into_iter().chain([program]).collect())
    }

    /// CMake searches the prefix that it is installed in. Ours holds the curl, OpenSSL, Python and
    /// Clang that our tools need, and the user's project must not be built with those.
    fn isolation(&self) -> Vec<String> {
        let prefix =
            self.cmake.ancestors().nth(2).filter(|own| own.starts_with(&self.system.tools));
        let both = prefix.map(|own| format!("{};{}", own.display(), paths::resolve(own).display()));
        both.map(|both| format!("-DCMAKE_SYSTEM_IGNORE_PREFIX_PATH={both}")).into_iter().collect()
    }

    fn has_build_program(&self, cache: &Cache) -> bool {
        cache.get("CMAKE_MAKE_PROGRAM").is_none()
            || cache.executable("CMAKE_MAKE_PROGRAM").is_some()
    }

    fn first_own_error(&self) -> Option<BuildError> {
        let is_own = |file: &PathBuf| file.starts_with(&self.system.source);
        let transcript = self.job.transcript.lock();
        let mut errors = transcript.findings.errors.iter().map(|finding| &finding.error);
        errors.find(|error| error.file.iter().any(is_own)).cloned()
    }

    async fn read(&self) -> Result<(Cache, Model)> {
        let Folder { path, wanted, .. } = self.folder.clone();
        let read = blocking(move || {
            let cache = Cache::read(&path).unwrap_or_default();
            file_api::read(&path, &cache, wanted.as_deref()).map(|model| (cache, model))
        });
        read.await?.map_err(|error| {
            let (cmake, folder) = (self.cmake.display(), self.folder.path.display());
            let message = format!("{cmake} left no readable code model in {folder}: {error}.");
            self.job.transcript.lock().log.push(&message);
            Error::new(Code::ProjectImportFailed, message).hint("CMake 3.14 or later is needed.")
        })
    }

    fn finish(self, cache: &Cache, model: Model, inputs: Inputs) -> Import {
        Import {
            root: self.system.source.clone(),
            projects: model.projects,
            compile_commands: Arc::new(model.compile_commands),
            java_modules: None,
            configuration: model.configuration.clone(),
            folder: self.folder.path.clone(),
            inputs,
            expires: None,
            standard_targets: plan::STANDARD_TARGETS,
            notes: self.folder.notes.clone(),
            gaps: Gaps::default(),
            plan: Box::new(Plan {
                cmake: self.cmake,
                source: self.system.source.clone(),
                folder: self.folder,
                generator: cache.generator().to_owned(),
                configuration: model.configuration.filter(|_| cache.is_multi_configuration()),
                unit: model.unit,
            }),
        }
    }
}

/// What can't be removed is for CMake to complain of.
async fn remove(folder: PathBuf) -> Result<()> {
    blocking(|| drop(fs::remove_dir_all(folder))).await
}
