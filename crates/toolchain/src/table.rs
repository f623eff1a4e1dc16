//! The program table, and the bundles that `install` makes.

use std::collections::BTreeSet;

use idegate_model::{Error, Language, Result};

/// What a program speaks on its standard streams, which is how `doctor` greets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    LanguageServer,
    DebugAdapter,
    /// Needed where the project has a file of this name. With none, it is only a help.
    BuildTool(Option<&'static str>),
}

#[derive(Debug)]
pub struct Row {
    /// Its key under `[programs]` in `config.toml`, and the name of its executable.
    pub name: &'static str,
    pub role: Role,
    pub arguments: &'static [&'static str],
    pub version_arguments: &'static [&'static str],
    /// What stands before the version, on its line. It tells the program from a launcher.
    pub version_label: &'static str,
    pub oldest_version: &'static [u32],
    /// Folders tried after `PATH`. A `*` at the end of a component takes any version, newest first.
    pub usual_places: &'static [&'static str],
    /// The [`Bundle`] that holds it.
    pub bundle: &'static str,
    /// Its package's name, where a platform's package manager doesn't use `name`.
    pub system_packages: &'static [(&'static str, &'static str)],
}

/// Packages from one registry that are installed together, in the folder `name` of the tools.
#[derive(Debug)]
pub struct Bundle {
    pub name: &'static str,
    /// The language family whose `install` makes it.
    pub family: &'static str,
    pub registry: Registry,
    /// Pinned, as the registry's client spells them.
    pub packages: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registry {
    CondaForge,
}

const HOMEBREW: &[&str] = &["/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"];

pub static PROGRAMS: &[Row] = &[
    Row {
        name: "clangd",
        role: Role::LanguageServer,
        // Without the limits clangd cuts its answers and doesn't say so.
        arguments: &[
            "--limit-results=0",
            "--limit-references=0",
            "--use-dirty-headers",
            "--log=error",
        ],
        version_arguments: &["--version"],
        version_label: "clangd version",
        // The first with both the standard type hierarchy and containers on references.
        oldest_version: &[16],
        usual_places: &[
            "/usr/lib/llvm-*/bin",
            "/opt/homebrew/opt/llvm/bin",
            "/usr/local/opt/llvm/bin",
            "/home/linuxbrew/.linuxbrew/opt/llvm/bin",
        ],
        bundle: "cpp",
        system_packages: &[
            ("brew", "llvm"),
            ("dnf", "clang-tools-extra"),
            ("pacman", "clang"),
            ("zypper", "clang-tools"),
            ("apk", "clang-extra-tools"),
        ],
    },
    Row {
        name: "gdb",
        role: Role::DebugAdapter,
        // The system's folder holds the printers for its libstdc++, which another gdb overlooks.
        arguments: &[
            "-q",
            "-nx",
            "-iex",
            "set debuginfod enabled off",
            "-iex",
            "add-auto-load-scripts-directory /usr/share/gdb/auto-load",
            "-iex",
            "add-auto-load-safe-path /usr/share/gdb/auto-load",
            "-i",
            "dap",
        ],
        version_arguments: &["--version"],
        version_label: "GNU gdb",
        // 13 has no DAP, and that of 14 is a first draft.
        oldest_version: &[15],
        usual_places: HOMEBREW,
        bundle: "cpp",
        system_packages: &[],
    },
    Row {
        name: "cmake",
        role: Role::BuildTool(Some("CMakeLists.txt")),
        arguments: &[],
        version_arguments: &["--version"],
        version_label: "version",
        // The first with the file API.
        oldest_version: &[3, 14],
        usual_places: &[HOMEBREW[0], HOMEBREW[1], "/Applications/CMake.app/Contents/bin"],
        bundle: "cpp",
        system_packages: &[],
    },
    Row {
        name: "meson",
        role: Role::BuildTool(Some("meson.build")),
        arguments: &[],
        version_arguments: &["--version"],
        version_label: "",
        // The first that writes its introspection files into the build folder.
        oldest_version: &[0, 50],
        usual_places: HOMEBREW,
        bundle: "cpp",
        system_packages: &[],
    },
    Row {
        name: "ninja",
        role: Role::BuildTool(None),
        arguments: &[],
        version_arguments: &["--version"],
        version_label: "",
        oldest_version: &[1, 8],
        usual_places: HOMEBREW,
        bundle: "cpp",
        system_packages: &[("apt-get", "ninja-build"), ("dnf", "ninja-build")],
    },
];

pub static BUNDLES: &[Bundle] = &[Bundle {
    name: "cpp",
    family: "cpp",
    registry: Registry::CondaForge,
    // clang-22 holds the builtin headers, without which clangd finds no stddef.h.
    packages: &[
        "clang-tools=22.1.*",
        "clang-22=22.1.*",
        "gdb=18.1.*",
        "cmake=4.4.*",
        "meson=1.12.*",
        "ninja=1.13.*",
    ],
}];

impl Row {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROGRAMS.iter().find(|row| row.name == name)
    }

    pub fn bundle(&self) -> Option<&'static Bundle> {
        BUNDLES.iter().find(|bundle| bundle.name == self.bundle)
    }

    pub fn family(&self) -> &'static str {
        self.bundle().map_or(self.bundle, |bundle| bundle.family)
    }

    pub fn install_command(&self) -> String {
        format!("idegate install {}", self.family())
    }
}

impl Bundle {
    pub fn programs(&self) -> impl Iterator<Item = &'static Row> {
        PROGRAMS.iter().filter(|row| row.bundle == self.name)
    }
}

/// The family of a language that the user named.
pub fn family_named(name: &str) -> Result<&'static str> {
    Language::named(name).map(|language| language.family).ok_or_else(|| {
        let families: BTreeSet<&str> = BUNDLES.iter().map(|bundle| bundle.family).collect();
        let hint = format!("The languages are: {}.", Vec::from_iter(families).join(", "));
        Error::invalid_arguments(format!("`{name}` is not a language that idegate knows."))
            .hint(hint)
    })
}

#[cfg(test)]
mod tests {
    use idegate_model::language::LANGUAGES;

    use super::*;

    #[test]
    fn the_tables_agree() {
        assert!(PROGRAMS.iter().all(|row| row.bundle().is_some()));
        for language in LANGUAGES {
            let role = |name: &&str| Row::named(name).map(|row| row.role);
            assert!(language.servers.iter().all(|name| role(name) == Some(Role::LanguageServer)));
            assert!(language.adapters.iter().all(|name| role(name) == Some(Role::DebugAdapter)));
        }
    }
}
