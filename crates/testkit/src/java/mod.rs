//! JDKs, libraries from Maven Central, jars made on the spot, and Maven projects.

mod central;
mod jars;
mod pom;
mod spring_boot;

use std::path::{Path, PathBuf};

pub use central::{DEPENDENCY_PLUGIN, JUNIT, artifact, junit_jars, local_repository, maven};
pub use jars::{Files, compile, entry, jar, publish, write_zip};
pub use pom::Pom;
pub use spring_boot::{spring_boot, spring_boot_jars};

use crate::tools;

/// The home of JDK 17, 21 or 25. They differ as users' do: Debian's 17 has jmods and no sources,
/// and Temurin's 25 has sources and no jmods.
pub fn jdk(feature: u32) -> PathBuf {
    let home = match feature {
        21 => Some(tools().join("java/lib/jvm")),
        _ => {
            system_jdk(feature).or_else(|| Some(tools().join(format!("test-jdk{feature}/lib/jvm"))))
        }
    };
    let home = home.and_then(|home| home.canonicalize().ok());
    home.unwrap_or_else(|| panic!("JDK {feature} is missing; `cargo xtask test` installs it"))
}

/// The JDK of this version that the system's packages have installed.
pub fn system_jdk(feature: u32) -> Option<PathBuf> {
    let names = [format!("java-{feature}-openjdk-"), format!("temurin-{feature}-jdk-")];
    let homes = Path::new("/usr/lib/jvm").read_dir().ok()?.flatten();
    homes
        .filter(|home| {
            names.iter().any(|name| home.file_name().to_string_lossy().starts_with(name))
        })
        .map(|home| home.path())
        .find(|home| home.join("bin/javac").exists())
}

/// Downloads ahead what the tests would otherwise all download at once.
pub fn download_libraries() {
    spring_boot_jars();
    central::download_plugins();
    junit_jars();
    for version in ["1.16.20", "1.18.42"] {
        artifact(&format!("org.projectlombok:lombok:{version}"));
    }
}
