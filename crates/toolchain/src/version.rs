//! Asking a program for its version, and remembering the answer for as long as its file stays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use idegate_system::files::{self, Stamp};
use idegate_system::paths;
use parking_lot::Mutex;

/// The version in what a program printed: the first dotted number after `label`, outside the
/// parentheses in which distributions put their own.
pub(crate) fn parse(output: &str, label: &str) -> Option<String> {
    output.lines().find_map(|line| {
        let mut depth = 0;
        let outside = |&character: &char| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        };
        let rest: String = line.split_once(label)?.1.chars().filter(outside).collect();
        let words = rest.split(|character: char| !character.is_ascii_digit() && character != '.');
        words.map(|word| word.trim_matches('.')).find(|word| word.contains('.')).map(String::from)
    })
}

/// Of the package whose script is in `PREFIX/bin`. Asking it would take a second.
pub(crate) fn of_python_package(script: &Path, name: &str) -> Option<String> {
    let list = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let pythons = list(paths::resolve(script).with_file_name("../lib"));
    pythons.flat_map(|python| list(python.path().join("site-packages"))).find_map(|entry| {
        let file = entry.file_name().into_string().ok()?;
        Some(file.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".dist-info")?.to_owned())
    })
}

pub(crate) fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

pub(crate) fn spell(numbers: &[u32]) -> String {
    numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
}

type Known = BTreeMap<PathBuf, (Stamp, String)>;

/// What each executable printed when asked for its version. Starting clangd or gdb just for that
/// would take longer than most calls do.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    file: Option<PathBuf>,
    known: Mutex<Known>,
}

impl Cache {
    pub fn in_file(file: PathBuf) -> Self {
        Self { known: Mutex::new(read(&file)), file: Some(file) }
    }

    /// Whether it outlives the process, as it doesn't for one who wants everything seen to run.
    pub fn is_kept(&self) -> bool {
        self.file.is_some()
    }

    pub fn get(&self, program: &Path, stamp: Stamp) -> Option<String> {
        let known = self.known.lock();
        known.get(program).filter(|(then, _)| *then == stamp).map(|(_, output)| output.clone())
    }

    pub fn set(&self, program: &Path, stamp: Stamp, output: &str) {
        if !stamp.is_settled() {
            return;
        }
        let mut known = self.known.lock();
        // Other processes write the file too. An entry lost in a race only costs another look.
        known.extend(self.file.iter().flat_map(|file| read(file)));
        known.retain(|program, _| program.exists());
        known.insert(program.to_owned(), (stamp, output.to_owned()));
        if let (Some(file), Ok(bytes)) = (&self.file, serde_json::to_vec(&*known)) {
            let _ = files::write_atomically(file, &bytes);
        }
    }
}

fn read(file: &Path) -> Known {
    serde_json::from_slice(&std::fs::read(file).unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_as_distributions_print_them() {
        for (output, label, expected) in [
            ("GNU gdb (Debian 13.1-3) 13.1\nCopyright 2023.", "GNU gdb", Some("13.1")),
            ("GNU gdb (Vendor SDK 24.04 (r1.2)) 15.2.90", "GNU gdb", Some("15.2.90")),
            ("GNU gdb (GDB) Fedora Linux 15.1-1.fc40", "GNU gdb", Some("15.1")),
            ("Ubuntu clangd version 18.1.3 (1ubuntu1)", "clangd version", Some("18.1.3")),
            ("1.11.1.git.kitware.jobserver-1", "", Some("1.11.1")),
            ("Python 3.11.2", "clangd version", None),
        ] {
            assert_eq!(parse(output, label).as_deref(), expected, "{output}");
        }
        assert!(numbers("3.9.6") < vec![3, 14] && numbers("15.1") >= vec![15]);
    }
}
