//! Lombok generates its members inside the compiler, as an agent of jdtls's JVM.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use idegate_model::{Cause, Gaps};
use idegate_system::files::{self, Stamp};
use idegate_system::text;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::layout::{Layout, Project};
use super::sources::Sources;

pub const SETTINGS: &str = "lombok.config";

/// Compiles only if the agent works.
const PROBE: &str = "@lombok.Data @lombok.Builder class Probe { int size; \
    int probe() { return getSize() + builder().size(1).build().hashCode(); } }";

/// Whether each jar that was tried works in this jdtls.
#[derive(Default)]
pub struct Lombok(Mutex<HashMap<(PathBuf, Option<Stamp>), bool>>);

impl Lombok {
    pub fn works(&self, jar: &Path) -> Option<bool> {
        self.0.lock().get(&(jar.to_owned(), Stamp::of(jar))).copied()
    }

    pub fn record(&self, jar: &Path, works: bool) {
        self.0.lock().insert((jar.to_owned(), Stamp::of(jar)), works);
    }

    pub fn gaps(&self, layout: &Layout) -> Gaps {
        let Some((_, jar)) = jar(layout).filter(|(_, jar)| self.works(jar) == Some(false)) else {
            return Gaps::default();
        };
        let note = format!(
            "{} can't run in this jdtls, so the members that Lombok generates don't resolve. A newer Lombok mends that.",
            jar.display()
        );
        Gaps::one(Cause::ProviderUnavailable, note)
    }
}

/// A JVM takes one agent, so the newest serves all modules.
pub fn jar(layout: &Layout) -> Option<(&Project, &Path)> {
    let jars = layout.projects.iter().flat_map(|project| {
        project.module.libraries.iter().map(move |library| (project, &*library.file))
    });
    let versions = jars.filter_map(|(project, jar)| Some((version(jar)?, project, jar)));
    versions.max_by(|one, other| one.0.cmp(&other.0)).map(|(_, project, jar)| (project, jar))
}

fn version(jar: &Path) -> Option<Vec<u32>> {
    let rest = jar.file_name()?.to_str()?.strip_prefix("lombok")?.strip_suffix(".jar")?;
    let numbers: Vec<u32> =
        rest.split(['-', '.']).skip(1).map_while(|own| own.parse().ok()).collect();
    (rest.is_empty() || !numbers.is_empty()).then_some(numbers)
}

/// A source for `facts` that has errors unless the agent works. It lies outside the source
/// folders, whose settings may rename what is generated.
pub fn probe(project: &Project) -> Value {
    json!({"text": PROBE, "path": format!("/{}/Probe.java", project.name)})
}

/// The settings that hold in a folder, as one file: a later line beats an earlier one.
pub fn settings_above(folder: &Path) -> String {
    let mut settings = String::from("config.stopBubbling = true\n");
    for text in folder.ancestors().filter_map(|folder| text::read(&folder.join(SETTINGS))) {
        settings = format!("{text}\n{settings}");
        let stops = |line: &str| {
            line.split_whitespace()
                .collect::<String>()
                .eq_ignore_ascii_case("config.stopBubbling=true")
        };
        if text.lines().any(stops) {
            break;
        }
    }
    settings
}

/// The agent and Eclipse both keep what they made of the settings.
pub fn fingerprint(sources: &Sources) -> u64 {
    let inner = sources.files.iter().filter(|(path, _)| path.ends_with(SETTINGS));
    let mut outer: Vec<_> = sources.lombok_settings.values().collect();
    outer.sort();
    outer.dedup();
    files::hash(format!("{:?}{outer:?}", inner.collect::<Vec<_>>()).as_bytes())
}
