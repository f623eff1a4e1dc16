//! The program table, and the bundles that `install` makes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use idegate_model::{Error, Language, Result};
use idegate_system::executables;

/// What a program speaks on its standard streams, which is how `doctor` greets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    LanguageServer,
    DebugAdapter,
    /// Needed where the project has a file of one of these names, and no wrapper for it.
    BuildTool(&'static [&'static str]),
    /// Makes answers better, and nothing needs it.
    Aid,
}

/// What kind of file a program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Executable,
    /// An executable that speaks on the socket which `--client-addr` names.
    Dialler,
    /// The launcher of a build tool, with the start of the path of a jar that bears its version.
    /// The user's own comes before an installed one, since its folder holds their mirrors.
    JvmScript(&'static str),
    /// Found by its launcher, and run without it.
    Jdtls,
    /// `NAME.jar`, which its user runs on a JVM.
    Jar,
    /// A Python package, found by its script and run as `NAME-adapter` beside that.
    PythonAdapter,
}

#[derive(Debug)]
pub struct Row {
    /// Its key under `[programs]` in `config.toml`, and the name of its executable.
    pub name: &'static str,
    pub role: Role,
    pub form: Form,
    pub arguments: &'static [&'static str],
    pub version_arguments: &'static [&'static str],
    /// What stands before the version, on its line. It tells the program from a launcher.
    pub version_label: &'static str,
    pub oldest_version: &'static [u32],
    /// Folders tried after `PATH`. A `*` at the end of a component takes any version, newest first.
    pub usual_places: &'static [&'static str],
    /// The [`Bundle`] that holds it, or its family if none does.
    pub bundle: &'static str,
    /// Its package's name, where a platform's package manager doesn't use `name`.
    pub system_packages: &'static [(&'static str, &'static str)],
}

/// Packages from one registry that are installed together, in the folder `name` of the tools.
#[derive(Debug)]
pub struct Bundle {
    pub name: &'static str,
    /// The language families whose `install` makes it.
    pub families: &'static [&'static str],
    pub registry: Registry,
    /// Pinned, as the registry's client spells them.
    pub packages: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registry {
    CondaForge,
    MavenCentral,
    Npm,
}

const HOMEBREW: &[&str] = &["/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"];
const LLVM: &[&str] = &[
    "/usr/lib/llvm-*/bin",
    "/opt/homebrew/opt/llvm/bin",
    "/usr/local/opt/llvm/bin",
    "/home/linuxbrew/.linuxbrew/opt/llvm/bin",
];

pub static PROGRAMS: &[Row] = &[
    Row {
        name: "clangd",
        role: Role::LanguageServer,
        form: Form::Executable,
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
        usual_places: LLVM,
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
        form: Form::Executable,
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
        name: "lldb-dap",
        role: Role::DebugAdapter,
        form: Form::Executable,
        arguments: &[],
        version_arguments: &["--version"],
        version_label: "LLVM version",
        // The only one that our Python package has been run in.
        oldest_version: &[21],
        usual_places: LLVM,
        bundle: "lldb",
        system_packages: &[
            ("apt-get", "lldb"),
            ("brew", "llvm"),
            ("dnf", "lldb"),
            ("pacman", "lldb"),
            ("zypper", "lldb"),
            ("apk", "lldb"),
        ],
    },
    Row {
        name: "debugpy",
        role: Role::DebugAdapter,
        form: Form::PythonAdapter,
        arguments: &[],
        version_arguments: &[],
        version_label: "",
        // We use the insides of its tracer, so this is the oldest that we have tried.
        oldest_version: &[1, 8, 22],
        usual_places: &[],
        bundle: "python",
        system_packages: &[],
    },
    Row {
        name: "ty",
        role: Role::LanguageServer,
        form: Form::Executable,
        arguments: &["server"],
        version_arguments: &["--version"],
        version_label: "ty",
        // The oldest that we have tried.
        oldest_version: &[0, 0, 28],
        usual_places: &["~/.local/bin", HOMEBREW[0], HOMEBREW[1]],
        bundle: "ty",
        system_packages: &[],
    },
    Row {
        name: "gopls",
        role: Role::LanguageServer,
        form: Form::Executable,
        arguments: &[],
        version_arguments: &["version"],
        version_label: "gopls",
        // conda-forge's build doesn't know its version. One that is too old refuses the check.
        oldest_version: &[],
        usual_places: &["~/go/bin", HOMEBREW[0], HOMEBREW[1]],
        bundle: "gopls",
        system_packages: &[],
    },
    Row {
        name: "tsc",
        role: Role::LanguageServer,
        form: Form::Executable,
        arguments: &["--lsp", "--stdio"],
        version_arguments: &["--version"],
        version_label: "Version",
        // The first with a language server.
        oldest_version: &[7],
        usual_places: HOMEBREW,
        bundle: "typescript",
        system_packages: &[],
    },
    // For projects on a TypeScript before 7.
    Row {
        name: "typescript-language-server",
        role: Role::Aid,
        form: Form::Executable,
        arguments: &["--stdio"],
        version_arguments: &["--version"],
        version_label: "",
        // The one that is tested.
        oldest_version: &[5, 3],
        usual_places: HOMEBREW,
        bundle: "tsserver",
        system_packages: &[],
    },
    Row {
        name: "cmake",
        role: Role::BuildTool(&["CMakeLists.txt"]),
        form: Form::Executable,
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
        role: Role::BuildTool(&["meson.build"]),
        form: Form::Executable,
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
        role: Role::Aid,
        form: Form::Executable,
        arguments: &[],
        version_arguments: &["--version"],
        version_label: "",
        oldest_version: &[1, 8],
        usual_places: HOMEBREW,
        bundle: "cpp",
        system_packages: &[("apt-get", "ninja-build"), ("dnf", "ninja-build")],
    },
    Row {
        name: "jdtls",
        role: Role::LanguageServer,
        form: Form::Jdtls,
        arguments: &[
            "-Declipse.application=org.eclipse.jdt.ls.core.id1",
            "-Declipse.product=org.eclipse.jdt.ls.core.product",
            "-Dosgi.bundles.defaultStartLevel=4",
            "-Dosgi.checkConfiguration=true",
            "-Dosgi.sharedConfiguration.area.readOnly=true",
            "-Dosgi.configuration.cascaded=true",
            "-Djava.import.generatesMetadataFilesAtProjectRoot=false",
            "-Xmx2G",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "--add-modules=ALL-SYSTEM",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
        ],
        version_arguments: &[],
        version_label: "",
        oldest_version: &[1, 40],
        usual_places: &[HOMEBREW[0], HOMEBREW[1], "~/.local/share/nvim/mason/packages/jdtls/bin"],
        bundle: "java",
        system_packages: &[],
    },
    Row {
        name: "mvn",
        role: Role::BuildTool(&["pom.xml"]),
        form: Form::JvmScript("lib/maven-core-"),
        arguments: &[],
        version_arguments: &["--batch-mode", "--version"],
        version_label: "Apache Maven",
        oldest_version: &[3, 6],
        usual_places: &[
            "~/.sdkman/candidates/maven/current/bin",
            HOMEBREW[0],
            HOMEBREW[1],
            "/usr/local/bin",
            "/usr/share/maven/bin",
            "/opt/maven/bin",
            "/opt/apache-maven-*/bin",
        ],
        bundle: "java",
        system_packages: &[
            ("apt-get", "maven"),
            ("brew", "maven"),
            ("dnf", "maven"),
            ("pacman", "maven"),
            ("zypper", "maven"),
            ("apk", "maven"),
        ],
    },
    Row {
        name: "gradle",
        role: Role::BuildTool(&[
            "build.gradle",
            "build.gradle.kts",
            "settings.gradle",
            "settings.gradle.kts",
        ]),
        form: Form::JvmScript("lib/gradle-launcher-"),
        arguments: &[],
        version_arguments: &["--quiet", "--version"],
        version_label: "Gradle",
        oldest_version: &[6],
        usual_places: &[
            "~/.sdkman/candidates/gradle/current/bin",
            HOMEBREW[0],
            HOMEBREW[1],
            "/usr/local/bin",
            "/opt/gradle/gradle-*/bin",
        ],
        bundle: "java",
        system_packages: &[],
    },
    Row {
        name: "vineflower",
        role: Role::Aid,
        form: Form::Jar,
        arguments: &[],
        version_arguments: &[],
        version_label: "",
        oldest_version: &[1, 11],
        usual_places: &["/usr/share/java"],
        bundle: "vineflower",
        system_packages: &[],
    },
    Row {
        name: "dlv",
        role: Role::DebugAdapter,
        form: Form::Dialler,
        arguments: &["dap"],
        version_arguments: &["version"],
        version_label: "Version:",
        // The one that is tested. Much older ones can't redirect a program's standard streams.
        oldest_version: &[1, 26],
        usual_places: &["~/go/bin", HOMEBREW[0], HOMEBREW[1]],
        bundle: "delve",
        system_packages: &[
            ("apt-get", "delve"),
            ("brew", "delve"),
            ("dnf", "delve"),
            ("pacman", "delve"),
            ("zypper", "delve"),
            ("apk", "delve"),
        ],
    },
    Row {
        name: "go",
        role: Role::BuildTool(&["go.mod"]),
        form: Form::Executable,
        arguments: &[],
        version_arguments: &["version"],
        version_label: "go version go",
        // The oldest that delve takes.
        oldest_version: &[1, 24],
        usual_places: &["/usr/local/go/bin"],
        bundle: "go",
        system_packages: &[],
    },
    // Untested: written from its documentation.
    Row {
        name: "netcoredbg",
        role: Role::DebugAdapter,
        form: Form::Executable,
        arguments: &["--interpreter=vscode"],
        version_arguments: &["--version"],
        version_label: "debugger",
        oldest_version: &[3],
        usual_places: &[
            "/usr/local/netcoredbg",
            "/opt/netcoredbg",
            "~/.local/share/nvim/mason/bin",
        ],
        bundle: "csharp",
        system_packages: &[],
    },
];

/// The programs that no bundle holds, and where their makers publish them.
const UNBUNDLED: &[(&str, &str)] = &[
    ("go", "https://go.dev/dl"),
    ("netcoredbg", "https://github.com/Samsung/netcoredbg/releases"),
];

/// The programs that idegate has never been run with.
const UNTESTED: &[&str] = &["netcoredbg"];

pub static BUNDLES: &[Bundle] = &[
    Bundle {
        name: "cpp",
        families: &["cpp", "rust"],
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
    },
    // Apart from `cpp`, whose clangd is of another release of LLVM.
    Bundle {
        name: "lldb",
        families: &["cpp", "rust"],
        registry: Registry::CondaForge,
        packages: &["lldb=21.1.8"],
    },
    Bundle {
        name: "python",
        families: &["python"],
        registry: Registry::CondaForge,
        packages: &["debugpy=1.8.22", "python=3.13.*"],
    },
    Bundle {
        name: "java",
        families: &["java"],
        registry: Registry::CondaForge,
        packages: &["jdtls=1.57.*", "openjdk=21.*", "maven=3.9.*", "gradle=9.3.*"],
    },
    // After `java`, whose Maven may have to fetch it.
    Bundle {
        name: "vineflower",
        families: &["java"],
        registry: Registry::MavenCentral,
        packages: &["org.vineflower:vineflower:1.12.0"],
    },
    Bundle {
        name: "delve",
        families: &["go"],
        registry: Registry::CondaForge,
        packages: &["delve=1.26.*"],
    },
    Bundle {
        name: "gopls",
        families: &["go"],
        registry: Registry::CondaForge,
        packages: &["gopls=0.20.*"],
    },
    Bundle {
        name: "ty",
        families: &["python"],
        registry: Registry::CondaForge,
        packages: &["ty=0.0.28"],
    },
    Bundle {
        name: "typescript",
        families: &["typescript"],
        registry: Registry::Npm,
        packages: &["typescript@7.1.2"],
    },
    Bundle {
        name: "tsserver",
        families: &["typescript"],
        registry: Registry::Npm,
        packages: &["typescript-language-server@5.3.0", "typescript@5.9.3"],
    },
];

impl Row {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROGRAMS.iter().find(|row| row.name == name)
    }

    /// The program's file in `folder`, under the name `command`.
    pub(crate) fn file_in(&self, folder: &Path, command: &str) -> Option<PathBuf> {
        match self.form {
            Form::Jar => Some(folder.join(format!("{command}.jar"))).filter(|jar| jar.is_file()),
            _ => executables::in_folder(folder, command),
        }
    }

    /// Where it lies in the folder of its bundle.
    pub(crate) fn folder_in(&self, bundle: &Path) -> PathBuf {
        match self.bundle().map(|own| own.registry) {
            Some(Registry::MavenCentral) => bundle.to_owned(),
            Some(Registry::Npm) => bundle.join("node_modules/.bin"),
            Some(Registry::CondaForge) | None => bundle.join("bin"),
        }
    }

    pub fn bundle(&self) -> Option<&'static Bundle> {
        BUNDLES.iter().find(|bundle| bundle.name == self.bundle)
    }

    pub fn family(&self) -> &'static str {
        self.bundle().map_or(self.bundle, |bundle| bundle.families[0])
    }

    /// How to get it, as a sentence.
    pub fn remedy(&self) -> String {
        let name = self.name;
        let how = match UNBUNDLED.iter().find(|(own, _)| *own == name) {
            Some((_, address)) => format!("Get {name} from {address}, and put it on PATH."),
            None => format!("Run `{}`.", self.install_command()),
        };
        if self.is_untested() { format!("{how} idegate is untested with it.") } else { how }
    }

    pub fn is_untested(&self) -> bool {
        UNTESTED.contains(&self.name)
    }

    pub fn install_command(&self) -> String {
        format!("idegate install {}", self.family())
    }
}

impl Bundle {
    /// Whether it holds only debuggers that no language takes by default.
    pub fn is_spare(&self) -> bool {
        let is_default =
            |row: &Row| Language::all().any(|own| own.adapters.first() == Some(&row.name));
        self.programs().all(|row| row.role == Role::DebugAdapter && !is_default(row))
    }

    pub fn programs(&self) -> impl Iterator<Item = &'static Row> {
        PROGRAMS.iter().filter(|row| row.bundle == self.name)
    }
}

/// The family of a language that the user named.
pub fn family_named(name: &str) -> Result<&'static str> {
    Language::all()
        .find(|language| language.is_named(name))
        .map(|language| language.family)
        .ok_or_else(|| {
            let families: BTreeSet<&str> =
                BUNDLES.iter().flat_map(|bundle| bundle.families).copied().collect();
            let hint = format!("The languages are: {}.", Vec::from_iter(families).join(", "));
            Error::invalid_arguments(format!("`{name}` is not a language that idegate knows."))
                .hint(hint)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_agree() {
        let is_unbundled = |row: &Row| UNBUNDLED.iter().any(|(name, _)| *name == row.name);
        assert!(PROGRAMS.iter().all(|row| row.bundle().is_some() != is_unbundled(row)));
        for language in Language::all() {
            let role = |name: &&str| Row::named(name).map(|row| row.role);
            assert!(language.servers.iter().all(|name| role(name) == Some(Role::LanguageServer)));
            assert!(language.adapters.iter().all(|name| role(name) == Some(Role::DebugAdapter)));
        }
    }
}
