//! `config.toml` in the home and `idegate.toml` in each root, merged. The workspace's wins.

mod file;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::GlobSet;
use idegate_system::home::Home;
use idegate_system::text::Encoding;
use idegate_system::{files, paths};
use parking_lot::Mutex;

pub use self::file::ProgramSettings;
use self::file::SettingsFile;
use crate::call::UNBOUNDED;
use crate::{Code, Error, Result};

pub const WORKSPACE_SETTINGS_FILE: &str = "idegate.toml";

/// Many clients give up on a call after 60 s.
const DEFAULT_TIMEOUT_SECONDS: u64 = 45;
const HOOK_TIMEOUT_SECONDS: u64 = 10;

#[derive(Clone, Debug)]
pub struct Settings {
    pub default_timeout: Duration,
    /// How long an agent is held up after an edit.
    pub hook_timeout: Duration,
    pub max_output_length: Option<usize>,
    /// What a cut reply tells its reader to raise.
    pub length_setting: &'static str,
    /// The user's changes to rows of the program table, by row name.
    pub programs: BTreeMap<String, ProgramSettings>,
    pub idle: IdleSettings,
    /// The homes of JDKs that the user names, the default first.
    pub jdks: Vec<PathBuf>,
    /// Whether a build with the feature `eval` offers `eval_csharp`.
    pub eval: bool,
    roots: Vec<RootSettings>,
    outside_roots: RootSettings,
}

/// How long each kind of process stays once nobody uses it.
#[derive(Clone, Copy, Debug)]
pub struct IdleSettings {
    pub server: Duration,
    pub workspace: Duration,
    pub gateway: Duration,
    /// An attached process, at a stop.
    pub attached: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct RootSettings {
    root: PathBuf,
    /// For source files that aren't Unicode. `None` detects it, file by file.
    pub encoding: Option<Encoding>,
    /// As written, to tell when they change.
    pub excludes: Vec<String>,
    exclude_globs: GlobSet,
    pub build: BuildSettings,
    pub java: JavaSettings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JavaSettings {
    /// Whether the build tool may be asked to fetch a library's sources jar.
    pub download_sources: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildSettings {
    /// Absolute.
    pub directory: Option<PathBuf>,
    /// A Visual Studio solution or project. Absolute.
    pub solution: Option<PathBuf>,
    pub configuration: Option<String>,
    /// Replaces the build tool's own build step.
    pub command: Option<Vec<String>>,
    /// Added to the configure step, such as CMake's `-D` options.
    pub configure_arguments: Vec<String>,
}

impl Settings {
    /// The settings of the deepest root that holds `path`.
    pub fn at(&self, path: &Path) -> &RootSettings {
        let holders = self.roots.iter().filter(|settings| path.starts_with(&settings.root));
        holders
            .max_by_key(|settings| settings.root.as_os_str().len())
            .unwrap_or(&self.outside_roots)
    }

    /// How long a job that outlives its call is left alone before a change to its inputs may end it.
    /// It doubles for each one `abandoned` in a row, so that a slow one still gets to its end.
    pub fn patience(&self, abandoned: u32) -> Duration {
        (self.default_timeout / 2).saturating_mul(2_u32.saturating_pow(abandoned))
    }

    /// Whether `excludes` names this file or folder, or a folder above it.
    pub fn is_excluded(&self, path: &Path) -> bool {
        let settings = self.at(path);
        !settings.exclude_globs.is_empty()
            && path
                .strip_prefix(&settings.root)
                .is_ok_and(|own| settings.exclude_globs.is_match(own))
    }

    fn merge(user: SettingsFile, roots: Vec<(PathBuf, SettingsFile)>) -> Result<Self> {
        let files = || roots.iter().map(|(_, file)| file).chain([&user]);
        let seconds = |given: Option<u64>, default| {
            Duration::from_secs(given.unwrap_or(default)).min(UNBOUNDED)
        };
        let timeout = files().find_map(|file| file.default_timeout).map(u64::from);
        let hook_timeout = files().find_map(|file| file.hook_timeout).map(u64::from);
        let idle = user.idle.clone().map(toml::Spanned::into_inner).unwrap_or_default();
        Ok(Self {
            default_timeout: seconds(timeout, DEFAULT_TIMEOUT_SECONDS),
            hook_timeout: seconds(hook_timeout, HOOK_TIMEOUT_SECONDS),
            max_output_length: files().find_map(|file| file.max_output_length).map(usize::from),
            length_setting: "the max_output_length setting",
            programs: user.programs.clone().map(toml::Spanned::into_inner).unwrap_or_default(),
            idle: IdleSettings {
                server: seconds(idle.server_seconds, 15 * 60),
                workspace: seconds(idle.workspace_seconds, 30 * 60),
                gateway: seconds(idle.gateway_seconds, 30),
                attached: seconds(idle.attached_seconds, 10 * 60),
            },
            jdks: user
                .java
                .jdks
                .iter()
                .flat_map(|homes| homes.get_ref())
                .map(|home| paths::from_text(home))
                .collect(),
            eval: user.eval.as_ref().is_some_and(|switch| *switch.get_ref()),
            outside_roots: RootSettings {
                encoding: files().find_map(|file| file.encoding).map(|name| name.0),
                ..RootSettings::default()
            },
            roots: roots
                .iter()
                .map(|(root, own)| RootSettings::merge(root, own, &user))
                .collect::<Result<_>>()?,
        })
    }
}

/// The settings of a user who wrote none.
impl Default for Settings {
    fn default() -> Self {
        Self::merge(SettingsFile::default(), Vec::new()).expect("only a root's excludes can fail")
    }
}

impl RootSettings {
    fn merge(root: &Path, own: &SettingsFile, user: &SettingsFile) -> Result<Self> {
        fn pick<T: Clone>(own: &Option<T>, user: &Option<T>) -> Option<T> {
            own.as_ref().or(user.as_ref()).cloned()
        }
        let excludes = pick(&own.excludes, &user.excludes).unwrap_or_default();
        let globs = excludes.iter().flat_map(|exclude| &exclude.globs);
        let in_root = |path: String| paths::resolve(&root.join(paths::from_text(&path)));
        let (own_build, user_build) = (&own.build, &user.build);
        Ok(Self {
            root: root.to_owned(),
            encoding: pick(&own.encoding, &user.encoding).map(|name| name.0),
            exclude_globs: GlobSet::new(globs).map_err(|_| {
                let message =
                    format!("The `excludes` for {} are too many or too complex.", root.display());
                Error::new(Code::InvalidSettings, message)
                    .hint("Name fewer, such as whole folders.")
            })?,
            excludes: excludes.iter().map(|exclude| exclude.pattern.clone()).collect(),
            java: JavaSettings {
                download_sources: pick(&own.java.download_sources, &user.java.download_sources)
                    .unwrap_or(true),
            },
            build: BuildSettings {
                directory: pick(&own_build.directory, &user_build.directory).map(in_root),
                solution: pick(&own_build.solution, &user_build.solution).map(in_root),
                configuration: pick(&own_build.configuration, &user_build.configuration),
                command: pick(&own_build.command, &user_build.command).map(|words| words.0),
                configure_arguments: pick(
                    &own_build.configure_arguments,
                    &user_build.configure_arguments,
                )
                .map(|words| words.0)
                .unwrap_or_default(),
            },
        })
    }
}

/// Reads the settings files for every call, so that an edit to them needs no restart.
#[derive(Debug)]
pub struct SettingsSource {
    user_file: PathBuf,
    roots: Vec<PathBuf>,
    editors_limit: Mutex<Option<usize>>,
    last: Mutex<Option<(Vec<u64>, Arc<Settings>)>>,
}

impl SettingsSource {
    pub fn new(user_file: PathBuf, roots: Vec<PathBuf>) -> Self {
        Self { user_file, roots, editors_limit: Mutex::new(None), last: Mutex::new(None) }
    }

    /// The user's file alone.
    pub fn of_user(home: &Home) -> Self {
        Self::new(home.config_file.clone(), Vec::new())
    }

    /// For a command with no workspace open: the user's file, and the nearest in or above `folder`.
    pub fn around(home: &Home, folder: &Path) -> Self {
        let root = folder.ancestors().find(|above| above.join(WORKSPACE_SETTINGS_FILE).is_file());
        Self::new(home.config_file.clone(), root.into_iter().map(Into::into).collect())
    }

    /// An editor's own `max_output_length`, which beats the files'.
    pub fn set_editors_limit(&self, limit: Option<usize>) {
        *self.editors_limit.lock() = limit;
    }

    /// The very same `Arc` while no file has changed. Fails with `invalid_settings`.
    pub fn current(&self) -> Result<Arc<Settings>> {
        let own_files = self.roots.iter().map(|root| root.join(WORKSPACE_SETTINGS_FILE));
        let paths: Vec<PathBuf> = [self.user_file.clone()].into_iter().chain(own_files).collect();
        let texts = paths.iter().map(|path| file::read(path)).collect::<Result<Vec<String>>>()?;
        let limit = *self.editors_limit.lock();
        let hashes = texts.iter().map(|text| files::hash(text.as_bytes()));
        let hashes: Vec<u64> = hashes.chain(limit.map(|limit| limit as u64)).collect();
        let mut last = self.last.lock();
        if let Some((_, settings)) = last.as_ref().filter(|(known, _)| *known == hashes) {
            return Ok(Arc::clone(settings));
        }
        let user = SettingsFile::parse(&paths[0], &texts[0])?;
        let roots =
            self.roots.iter().zip(paths.iter().zip(&texts).skip(1)).map(|(root, (path, text))| {
                Ok((root.clone(), SettingsFile::parse_for_workspace(path, text)?))
            });
        let mut settings = Settings::merge(user, roots.collect::<Result<_>>()?)?;
        if limit.is_some() {
            settings.max_output_length = limit;
            settings.length_setting = "the editor's setting mcpServer.maxOutputLength";
        }
        let settings = Arc::new(settings);
        *last = Some((hashes, Arc::clone(&settings)));
        Ok(settings)
    }

    /// For housekeeping that must go on while a settings file is wrong.
    pub fn current_or_last(&self) -> Arc<Settings> {
        let last = || self.last.lock().as_ref().map(|(_, settings)| Arc::clone(settings));
        self.current().ok().or_else(last).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(user: &str, own: impl AsRef<[u8]>) -> (PathBuf, Result<Arc<Settings>>) {
        let folder = tempfile::tempdir().unwrap();
        let root = paths::resolve(folder.path());
        std::fs::write(root.join("config.toml"), user).unwrap();
        std::fs::write(root.join("idegate.toml"), own).unwrap();
        let settings = SettingsSource::new(root.join("config.toml"), vec![root.clone()]).current();
        (root, settings)
    }

    #[test]
    fn the_workspace_wins_key_by_key() {
        let user = "default_timeout = 10\nencoding = 'gbk'\n[build]\nconfiguration = 'Release'";
        let own = "\u{feff}default_timeout = 20\r\n[build]\r\ndirectory = 'out'\r\ncommand = 'make \"a b\"'";
        let (root, settings) = load(user, own);
        let settings = settings.unwrap();
        assert_eq!(settings.default_timeout, Duration::from_secs(20));
        assert_eq!(settings.at(&root).encoding.unwrap().name(), "GBK");
        let expected = BuildSettings {
            directory: Some(root.join("out")),
            solution: None,
            configuration: Some("Release".into()),
            command: Some(vec!["make".into(), "a b".into()]),
            configure_arguments: vec![],
        };
        assert_eq!(settings.at(&root).build, expected);
    }

    #[test]
    fn excludes_read_as_in_gitignore() {
        let (root, settings) = load("", "excludes = ['vendor/', '/gen', '*.pb.h', 'a/*.c']");
        let excluded = |path| settings.as_ref().unwrap().is_excluded(&root.join(path));
        assert!(
            ["vendor", "x/vendor/y.c", "gen/a.c", "x/m.pb.h", "a/b.c"].into_iter().all(excluded)
        );
        assert!(!["x/gen/a.c", "vendored.c", "a/b/c.c"].into_iter().any(excluded));
    }

    #[test]
    fn a_mistake_is_reported_with_its_file_and_line() {
        for (own, expected) in [
            ("\n\ndefault_timeot = 3", "idegate.toml:3: unknown field `default_timeot`"),
            ("\nencoding = 'klingon'", "idegate.toml:2: `klingon` is not an encoding"),
            ("default_timeout = 'soon'", "idegate.toml:1: invalid type"),
            ("excludes = [\n'a',\n'[']", "idegate.toml:"),
            (
                "\n[programs.clangd]\ncommand = '/x'",
                "idegate.toml:2: `programs` is for config.toml",
            ),
        ] {
            let error = load("", own).1.unwrap_err();
            assert!(error.message.contains(expected), "{error}");
        }
    }

    #[test]
    fn the_longest_time_can_still_be_added_to_the_clock() {
        let settings = load("", format!("default_timeout = {}", i64::MAX)).1.unwrap();
        assert_eq!(settings.default_timeout, UNBOUNDED);
    }

    #[test]
    fn too_many_excludes_are_the_settings_fault() {
        let excludes = vec!["?".repeat(1_000); 150];
        let error = load("", format!("excludes = {excludes:?}")).1.unwrap_err();
        assert_eq!(error.code, Code::InvalidSettings, "{error}");
    }
}
