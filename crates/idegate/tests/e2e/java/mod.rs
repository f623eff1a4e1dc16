//! `searchJavaTypes` and `getSourceCodeByFQN`, through real JDKs, Maven, Gradle and Vineflower.

mod archives;
mod freshness;
mod gradle;
mod jdks;
mod listing;
pub mod maven;
mod relay;
mod replies;
mod search;
mod source;
mod spring_boot;

use std::path::{Path, PathBuf};

use serde_json::json;

use idegate_testkit::java::{jdk, publish};
use idegate_testkit::{Client, Sandbox};

use replies::{copies, source_with};

/// Long enough for a loaded machine, so that no answer is cut short.
const SETTINGS: &str = "default_timeout = 220\n";

/// Lets a whole list of types, or the longest source, through.
const NO_LENGTH_LIMIT: &str = "max_output_length = 50000000\n";

/// A machine with all that `install java` gives, whose user's own JDK is 17.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set("JAVA_HOME", jdk(17)).set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    sandbox.configure(SETTINGS);
    sandbox
}

/// A machine with this JDK and the system's Maven, and no decompiler.
fn plain_sandbox(jdk: &Path) -> Sandbox {
    let mut sandbox = sandbox();
    let nowhere = sandbox.folder.join("nowhere");
    sandbox.set("IDEGATE_TOOLS", nowhere).set("JAVA_HOME", jdk);
    sandbox.set("PATH", format!("{}/bin:/usr/bin:/bin", jdk.display()));
    sandbox
}

/// The source of `acme.Doodad`, which differs by version. No class file keeps its comment.
fn doodad(version: u32) -> String {
    format!(
        "package acme;\n\n/** As it was written. */\npublic class Doodad {{\n    \
        public int version{version}() {{\n        return {version};\n    }}\n}}\n"
    )
}

fn publish_doodad(repository: &Path, version: u32) -> PathBuf {
    publish(
        repository,
        &format!("acme:doodad:{version}"),
        &[("acme/Doodad.java", &doodad(version))],
    )
}

/// Checks that versions 1 and 2 of `acme.Doodad` are there, each with its own source, and no other.
#[track_caller]
fn assert_two_doodads(client: &mut Client) {
    let found = copies(client, "Doodad");
    assert_eq!(found.len(), 2, "{found:?}");
    for version in [1, 2] {
        let jar = format!("doodad-{version}");
        let (name, path) = found.iter().find(|(_, path)| path.contains(&jar)).expect(&jar);
        assert_eq!(name, "acme.Doodad");
        let source = source_with(client, json!({"fullyQualifiedName": name, "uriPath": path}));
        source.assert_is(&doodad(version));
    }
}
