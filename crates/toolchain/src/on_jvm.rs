//! Programs that run on a JVM. Starting one to ask its version takes a second or more, so that is
//! read from the names of its jars.

use std::path::{Path, PathBuf};

use idegate_model::java::Jdk;
use idegate_system::paths;

/// Where an installation's folder is from its launcher's: as its makers ship it, and as conda,
/// Homebrew and Arch do.
const HOMES: &[&str] = &["..", "../libexec/jdtls", "../libexec", "../share/java/jdtls"];
const JDTLS_OLDEST_JAVA: u32 = 21;
const JDTLS_CONFIGURATION: &str =
    match (cfg!(windows), cfg!(target_os = "macos"), cfg!(target_arch = "aarch64")) {
        (true, ..) => "config_win",
        (_, true, true) => "config_mac_arm",
        (_, true, false) => "config_mac",
        (_, _, true) => "config_linux_arm",
        _ => "config_linux",
    };

/// The jar of a launcher's installation whose path begins with `stem`, and the version after that.
pub(crate) fn versioned_jar(launcher: &Path, stem: &str) -> Option<(PathBuf, String)> {
    let (folder, prefix) = stem.rsplit_once('/')?;
    let beside = paths::resolve(launcher).with_file_name("");
    let entries = HOMES.iter().filter_map(|home| beside.join(home).join(folder).read_dir().ok());
    entries.flatten().flatten().find_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let rest = name.strip_prefix(prefix)?.strip_suffix(".jar")?;
        let parts = rest.split(['.', '-']).take(3).take_while(|part| part.parse::<u32>().is_ok());
        let version = parts.collect::<Vec<_>>().join(".");
        version.contains('.').then(|| (paths::resolve(&entry.path()), version))
    })
}

/// The JVM and the arguments that run jdtls. Its own launcher needs Python, and under conda an
/// activated environment. The error is the rest of a sentence about `launcher`.
pub(crate) fn jdtls_command(
    launcher: &Path,
    jdks: &[Jdk],
    options: Vec<String>,
) -> Result<(PathBuf, Vec<String>), String> {
    let (jar, _) = versioned_jar(launcher, "plugins/org.eclipse.equinox.launcher_")
        .ok_or("is in no jdtls installation")?;
    let new_enough = || jdks.iter().filter(|jdk| jdk.feature >= JDTLS_OLDEST_JAVA);
    let prefix = paths::resolve(&launcher.with_file_name(".."));
    let jdk = new_enough()
        .find(|jdk| jdk.home.starts_with(&prefix))
        .or_else(|| new_enough().next())
        .ok_or_else(|| format!("needs Java {JDTLS_OLDEST_JAVA} or later, and none was found"))?;
    let shared = paths::resolve(&jar.with_file_name("..")).join(JDTLS_CONFIGURATION);
    let own = [
        format!("-Dosgi.sharedConfiguration.area={}", shared.display()),
        "-jar".into(),
        jar.display().to_string(),
    ];
    Ok((jdk.java(), options.into_iter().chain(own).collect()))
}
