//! The platform's own package manager. Its command is named and never run: it needs root, and
//! changes more than this user's files.

use idegate_system::environment::Environment;
use idegate_system::executables;

/// Each manager, with what comes before the packages.
const MANAGERS: &[(&str, &str)] = &[
    ("apt-get", "sudo apt-get install"),
    ("dnf", "sudo dnf install"),
    ("pacman", "sudo pacman -S"),
    ("zypper", "sudo zypper install"),
    ("apk", "sudo apk add"),
    ("brew", "brew install"),
];

/// A package's usual name, and its names under the managers that differ.
pub(crate) type Package<'a> = (&'a str, &'a [(&'a str, &'a str)]);

pub(crate) fn command<'a>(
    packages: impl IntoIterator<Item = Package<'a>>,
    environment: &Environment,
) -> Option<String> {
    let is_here = |(name, _): &&(&str, &str)| executables::on_path(name, environment).is_some();
    let (manager, command) = MANAGERS.iter().find(is_here)?;
    let names = packages.into_iter().map(|(usual, others)| {
        others.iter().find(|(other, _)| other == manager).map_or(usual, |(_, name)| name)
    });
    Some(format!("{command} {}", names.collect::<Vec<_>>().join(" ")))
}
