//! What a package's build script prints: the messages of tsc, esbuild and Vite.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::builder::BuildError;
use idegate_system::paths;
use regex::{Captures, Regex};

use super::{ColumnUnit, Findings, Reader, pattern};

/// Each form of message, how it counts columns, and from which number.
static FORMS: LazyLock<[(Regex, ColumnUnit, u32); 4]> = LazyLock::new(|| {
    let (file, line, column) = (r"(?<file>\S.*?)", "(?<line>[0-9]+)", "(?<column>[0-9]+)");
    let said = "(?<level>error|warning)(?: (?<code>TS[0-9]+))?: (?<message>.*)";
    let bundled = "(?<level>ERROR|WARNING): (?<message>.*)";
    let plugin = r"(?:\[(?<code>[^\]]+)\] )?";
    [
        (format!(r"^{file}\({line},{column}\): {said}"), ColumnUnit::Utf16, 1),
        (format!(r"^{file}:{line}:{column}(?: -|:) {said}"), ColumnUnit::Utf16, 1),
        (format!(r"^{file}:{line}:{column}: {bundled}"), ColumnUnit::Bytes, 0),
        (format!(r"^{plugin}{file} \({line}:{column}\): (?<message>.*)"), ColumnUnit::Utf16, 0),
    ]
    .map(|(form, unit, first)| (pattern(&form), unit, first))
});
static UNPLACED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^error (TS[0-9]+): (.*)"));
/// esbuild gives the place on a later line.
static HEADLINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[✘X▲] \[(ERROR|WARNING)\] (.*)"));
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(?<file>\S.*?):(?<line>[0-9]+):(?<column>[0-9]+):$"));
/// npm says whose script it begins.
static BANNER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^> (@?[^@\s]+)@\S* \S+"));
/// pnpm and Turborepo say it on each line, by folder and by name.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+?)[ :]build: (.*)"));

pub struct Scripts {
    folder: PathBuf,
    /// Each package's name and folder.
    packages: Vec<(String, PathBuf)>,
    /// The folder of the package that speaks.
    current: PathBuf,
    headline: Option<String>,
}

impl Scripts {
    pub fn new(folder: &Path, packages: Vec<(String, PathBuf)>) -> Self {
        Self { folder: folder.to_owned(), packages, current: folder.to_owned(), headline: None }
    }

    fn enter(&mut self, package: &str) -> bool {
        let is_it =
            |own: &&(String, PathBuf)| own.0 == package || own.1 == self.folder.join(package);
        let found = self.packages.iter().find(is_it);
        if let Some((_, folder)) = found {
            self.current.clone_from(folder);
        }
        found.is_some()
    }

    /// Where the speaker isn't known, only a path that one package alone has is sure.
    fn file(&self, written: &str) -> Option<PathBuf> {
        let inside = |folder: &Path| Some(folder.join(written)).filter(|file| file.is_file());
        let file = inside(&self.current).or_else(|| {
            let mut files = self.packages.iter().filter_map(|(_, folder)| inside(folder));
            files.next().filter(|_| files.next().is_none())
        });
        file.map(|file| paths::resolve(&file))
    }

    fn error(
        &self,
        parts: &Captures<'_>,
        message: &str,
        unit: ColumnUnit,
        first: u32,
        findings: &mut Findings,
    ) {
        let file = self.file(&parts["file"]);
        let number = |name: &str| file.as_ref().and(parts[name].parse::<u32>().ok());
        let holders = self.packages.iter().map(|(_, folder)| folder);
        let holder =
            holders.filter(|own| file.as_ref().is_some_and(|file| file.starts_with(own))).max();
        findings.failed_projects.insert(holder.unwrap_or(&self.current).display().to_string());
        let error = BuildError {
            line: number("line"),
            column: number("column").map(|column| column.saturating_add(1 - first)),
            code: parts.name("code").map(|code| code.as_str().to_owned()),
            message: match file {
                Some(_) => message.to_owned(),
                None => format!("{}:{}: {message}", &parts["file"], &parts["line"]),
            },
            file,
        };
        findings.error_in(unit, error);
    }
}

impl Reader for Scripts {
    fn read(&mut self, line: &str, findings: &mut Findings) -> bool {
        let prefixed = PREFIX.captures(line).filter(|parts| self.enter(&parts[1]));
        let line = prefixed.and_then(|parts| parts.get(2)).map_or(line, |own| own.as_str());
        if line.trim().is_empty() {
            return false;
        }
        if let Some(parts) = PLACE.captures(line)
            && let Some(message) = self.headline.take()
        {
            self.error(&parts, &message, ColumnUnit::Bytes, 0, findings);
            return true;
        }
        self.finish(findings);
        let mut forms = FORMS.iter();
        if let Some(parts) = BANNER.captures(line) {
            self.enter(&parts[1]);
        } else if let Some(parts) = HEADLINE.captures(line) {
            match &parts[1] {
                "ERROR" => self.headline = Some(parts[2].to_owned()),
                _ => findings.warning(line),
            }
        } else if let Some(parts) = UNPLACED.captures(line) {
            let (code, message) = (Some(parts[1].to_owned()), parts[2].to_owned());
            findings.error(BuildError { code, message, ..BuildError::default() });
        } else if let Some((parts, unit, first)) =
            forms.find_map(|(form, unit, first)| Some((form.captures(line)?, *unit, *first)))
        {
            match parts
                .name("level")
                .is_some_and(|own| own.as_str().eq_ignore_ascii_case("warning"))
            {
                true => findings.warning(line),
                false => self.error(&parts, &parts["message"], unit, first, findings),
            }
        } else {
            return false;
        }
        true
    }

    fn finish(&mut self, findings: &mut Findings) {
        if let Some(message) = self.headline.take() {
            findings.error(BuildError { message, ..BuildError::default() });
        }
    }
}
