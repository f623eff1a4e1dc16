//! CMake's own errors and warnings: a heading, then an indented text.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::builder::BuildError;
use idegate_system::paths;
use regex::Regex;

use super::{Findings, MAX_MESSAGE_CHARS, Reader, pattern};

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^CMake (?:Deprecation )?(?:(?<error>Error)|Warning)(?: \([a-z_]+\))?(?: (?:at|in) (?<file>.+?)(?::(?<line>[0-9]+))?(?: \((?<command>[^()]+)\))?)?:(?: (?<text>.*))?$",
    )
});
static CALLER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^  (?<file>.+):(?<line>[0-9]+) \((?<command>[^()]+)\)$"));

pub struct Messages {
    source: PathBuf,
    open: Option<BuildError>,
    is_in_call_stack: bool,
}

impl Messages {
    pub fn new(source: &Path) -> Self {
        Self { source: source.to_owned(), open: None, is_in_call_stack: false }
    }

    fn place(&self, parts: &regex::Captures<'_>) -> BuildError {
        let file = parts.name("file").map(|file| paths::resolve(&self.source.join(file.as_str())));
        BuildError {
            file: file.filter(|file| file.is_file()),
            line: parts.name("line").and_then(|digits| digits.as_str().parse().ok()),
            code: parts.name("command").map(|command| command.as_str().to_owned()),
            ..BuildError::default()
        }
    }

    /// Whether the line goes on with the open error.
    fn continues(&mut self, line: &str) -> bool {
        let caller = CALLER.captures(line).filter(|_| self.is_in_call_stack);
        let caller = caller.map(|parts| self.place(&parts));
        let Some(error) = &mut self.open else { return false };
        let is_own =
            |error: &BuildError| error.file.iter().any(|own| own.starts_with(&self.source));
        if let Some(caller) = caller {
            // An error inside one of CMake's modules is mended where the project calls it.
            if !is_own(error) && is_own(&caller) {
                *error = BuildError { message: std::mem::take(&mut error.message), ..caller };
            }
        } else if line.starts_with("Call Stack (") {
            self.is_in_call_stack = true;
        } else if !line.is_empty() && !line.starts_with(' ') {
            return false;
        } else if error.message.len() < 4 * MAX_MESSAGE_CHARS {
            line.split_whitespace().for_each(|word| error.message.extend([" ", word]));
        }
        true
    }
}

impl Reader for Messages {
    fn read(&mut self, line: &str, findings: &mut Findings) -> bool {
        if self.continues(line) {
            return true;
        }
        self.finish(findings);
        let Some(parts) = HEADING.captures(line) else { return false };
        if parts.name("error").is_some() {
            let message = parts.name("text").map_or("", |text| text.as_str()).to_owned();
            self.open = Some(BuildError { message, ..self.place(&parts) });
        } else {
            findings.warning(line);
        }
        true
    }

    fn finish(&mut self, findings: &mut Findings) {
        self.is_in_call_stack = false;
        if let Some(error) = self.open.take() {
            findings.error(error);
        }
    }
}
