//! Maven Central, through Maven itself, so that the user's mirrors and proxies apply.

use std::path::{Path, PathBuf};

use idegate_model::Call;
use idegate_model::programs::Programs;
use idegate_system::environment::Environment;
use idegate_system::process;
use tokio::process::Command;

use crate::table::Bundle;
use crate::{Finder, jdks};

pub const NO_CLIENT: &str = "idegate fetches it with Maven, and found none.";

const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

pub struct Client {
    maven: PathBuf,
    environment: Environment,
}

impl Client {
    pub async fn find(finder: &Finder, call: &Call) -> Option<Self> {
        let maven = finder.find(call, "mvn").await.ok()?.path;
        Some(Self { maven, environment: jdks::with_java(&call.environment, &finder.jdks(call)) })
    }

    /// One for each jar, which lands in `folder` under its name without the version.
    pub fn commands(&self, folder: &Path, bundle: &Bundle) -> Vec<Command> {
        let command = |artifact: &&str| {
            let mut command = process::command(&self.maven, &self.environment);
            command.args(["--batch-mode", "--strict-checksums", COPY, "-Dmdep.stripVersion=true"]);
            command.arg(format!("-Dartifact={artifact}"));
            command.arg(format!("-DoutputDirectory={}", folder.display()));
            // A pom in the user's current folder must have no say.
            command.current_dir(folder.with_file_name(""));
            command
        };
        bundle.packages.iter().map(command).collect()
    }
}
