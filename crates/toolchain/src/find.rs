//! Finding a program that runs and is new enough.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use idegate_model::catalogue::closest;
use idegate_model::java::Jdk;
use idegate_model::programs::{Program, Programs};
use idegate_model::settings::ProgramSettings;
use idegate_model::{Call, Code, Error, Result, Settings};
use idegate_system::files::Stamp;
use idegate_system::home::Home;
use idegate_system::{paths, process, text};

use crate::table::{PROGRAMS, Row};
use crate::{jdks, places, version};

/// Generous, for a first start from a cold disk on a busy machine.
const VERSION_PATIENCE: Duration = Duration::from_secs(30);
const UNKNOWN_VERSION: &str = "unknown";

#[derive(Debug)]
pub struct Finder {
    home: Home,
    versions: version::Cache,
}

/// A version, or why the program won't do, as the rest of a sentence that begins with its path.
type Verdict = Result<String, String>;

impl Finder {
    pub fn new(home: &Home) -> Self {
        let versions = version::Cache::in_file(home.cache.join("program-versions-1.json"));
        Self { home: home.clone(), versions }
    }

    /// A finder that trusts no earlier check.
    pub fn afresh(home: &Home) -> Self {
        Self { home: home.clone(), versions: version::Cache::default() }
    }

    /// Fails with `invalid_settings` if `config.toml` changes a row that doesn't exist.
    pub fn check_settings(&self, settings: &Settings) -> Result<()> {
        let Some(wrong) = settings.programs.keys().find(|name| Row::named(name).is_none()) else {
            return Ok(());
        };
        let names: Vec<&str> = PROGRAMS.iter().map(|row| row.name).collect();
        let hint = match closest(wrong, names.iter().copied()) {
            Some(name) => format!("Use `{name}`; no restart is needed."),
            None => format!("The programs are {}.", names.join(", ")),
        };
        let message = format!("{}: idegate runs no program named `{wrong}`.", self.place_of(wrong));
        Err(Error::new(Code::InvalidSettings, message).file(&self.home.config_file).hint(hint))
    }

    /// The file and line of a key under `[programs]`.
    fn place_of(&self, name: &str) -> String {
        #[derive(serde::Deserialize)]
        struct Keys {
            programs: std::collections::BTreeMap<toml::Spanned<String>, toml::Value>,
        }
        let file = &self.home.config_file;
        let text = text::read(file).unwrap_or_default();
        let keys = toml::from_str::<Keys>(&text).map(|keys| keys.programs).unwrap_or_default();
        let offset =
            keys.keys().find(|key| key.get_ref() == name).map_or(0, |key| key.span().start);
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}:{line}", file.display())
    }

    fn candidates<'a>(
        &self,
        call: &Call,
        row: &'a Row,
        command: &'a str,
    ) -> Box<dyn Iterator<Item = PathBuf> + Send + 'a> {
        if !command.contains(['/', '\\']) {
            return Box::new(places::candidates(command, row, &self.home.tools, &call.environment));
        }
        let path = self.home.config_file.with_file_name("").join(paths::from_text(command));
        Box::new([path].into_iter())
    }

    pub(crate) async fn judge(
        &self,
        call: &Call,
        row: &Row,
        own: &ProgramSettings,
        path: &Path,
    ) -> Result<Verdict> {
        let Some(stamp) = Stamp::of(path) else { return Ok(Err("does not exist".into())) };
        let output = match self.versions.get(path, stamp) {
            Some(output) => output,
            None => {
                let mut command = process::command(path, &call.environment);
                command.args(row.version_arguments);
                let run = tokio::time::timeout(VERSION_PATIENCE, process::output(command));
                let output = match call.wait_for(&format!("{} to start", row.name), run).await? {
                    Ok(Ok(output)) => output,
                    Ok(Err(error)) => return Ok(Err(format!("does not start ({error})"))),
                    Err(_) => return Ok(Err("hangs when asked for its version".into())),
                };
                let printed = [output.stdout, output.stderr].join(&b'\n');
                let printed = text::shorten(String::from_utf8_lossy(&printed).trim(), 400);
                // With its own arguments too, the command may be a launcher such as `sh`.
                let may_be_launcher = own.command.is_some() && own.arguments.is_some();
                if output.status.success() {
                    self.versions.set(path, stamp, &printed);
                } else if !may_be_launcher {
                    let reason = printed.lines().next().map(|line| format!(": {line}"));
                    let reason = reason.unwrap_or_default();
                    return Ok(Err(format!("does not run ({}{reason})", output.status)));
                }
                printed
            }
        };
        Ok(match version::parse(&output, row.version_label) {
            Some(found) if version::numbers(&found).as_slice() < row.oldest_version => {
                let oldest = version::spell(row.oldest_version);
                Err(format!("is version {found}, and {oldest} or later is needed"))
            }
            Some(found) => Ok(found),
            None if own.command.is_some() => Ok(UNKNOWN_VERSION.into()),
            None => Err("does not say which version it is".into()),
        })
    }

    fn not_available(&self, row: &Row, own: &ProgramSettings, rejected: &[String]) -> Error {
        let name = row.name;
        let message = match (rejected, &own.command) {
            ([], None) => format!("{name} is not installed."),
            ([], Some(command)) => format!("`{command}`, set as {name}, is not installed."),
            _ => format!("No usable {name} was found: {}.", rejected.join("; ")),
        };
        let hint = match own.command {
            Some(_) => format!("Mend or remove its `command` at {}.", self.place_of(name)),
            None => format!("Run `{}`.", row.install_command()),
        };
        Error::new(Code::ToolNotAvailable, message).hint(hint)
    }
}

#[async_trait]
impl Programs for Finder {
    async fn find(&self, call: &Call, name: &str) -> Result<Program> {
        self.check_settings(&call.settings)?;
        let row = Row::named(name)
            .ok_or_else(|| Error::internal(format!("The program table has no `{name}`.")))?;
        let own = call.settings.programs.get(name).cloned().unwrap_or_default();
        let mut tried = HashSet::new();
        let mut rejected = Vec::new();
        for path in self.candidates(call, row, own.command.as_deref().unwrap_or(name)) {
            if !tried.insert(paths::resolve(&path)) {
                continue;
            }
            match self.judge(call, row, &own, &path).await? {
                Ok(version) => {
                    let usual = || row.arguments.iter().map(|&word| word.to_owned()).collect();
                    let mut arguments: Vec<String> = own.arguments.clone().unwrap_or_else(usual);
                    arguments.extend_from_slice(&own.extra_arguments);
                    return Ok(Program { name: name.into(), path, arguments, version });
                }
                Err(reason) => rejected.push(format!("{} {reason}", path.display())),
            }
        }
        Err(self.not_available(row, &own, &rejected))
    }

    fn jdks(&self, call: &Call) -> Vec<Jdk> {
        jdks::all(call, &self.home.tools)
    }
}
