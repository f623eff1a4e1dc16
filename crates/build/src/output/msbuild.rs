//! MSBuild's messages, which it prints as they come and again at the end.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::builder::BuildError;
use idegate_system::paths;
use regex::Regex;

use super::{ColumnUnit, Findings, Reader, pattern};

static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:[0-9]+>)?(?<file>\S.*?)(?:\((?<line>[0-9]+)(?:,(?<column>[0-9]+))?[-,0-9]*\))? ?: (?:[\w ]+ )??(?<level>error|warning) ?(?<code>[A-Za-z]+[0-9]+)?: (?<message>.*?)(?: \[(?<project>[^\[\]]+?\.(?:\w+proj|slnx?))(?:::[^\]]*)?\])?$",
    )
});

pub struct MsBuild {
    folder: PathBuf,
}

impl MsBuild {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }
}

impl Reader for MsBuild {
    fn read(&mut self, line: &str, findings: &mut Findings) -> bool {
        let Some(parts) = MESSAGE.captures(line) else { return false };
        let text = |name| parts.name(name).map(|own| own.as_str());
        // Without the project, which differs for each framework that it is built for.
        let said = &line[..parts.name("message").map_or(0, |own| own.end())];
        if &parts["level"] == "warning" {
            findings.warning(said.trim());
            return true;
        }
        let file =
            Some(paths::resolve(&self.folder.join(&parts["file"]))).filter(|own| own.is_file());
        let own_project = Some(&parts["file"]).filter(|own| own.ends_with("proj"));
        findings.failed_projects.extend(own_project.or(text("project")).map(Into::into));
        let number = |name| file.as_ref().and(text(name)).and_then(|own| own.parse().ok());
        let error = BuildError {
            line: number("line"),
            column: number("column"),
            code: text("code").map(Into::into),
            message: parts["message"].to_owned(),
            file,
        };
        findings.error_in(ColumnUnit::Utf16, error);
        true
    }
}
