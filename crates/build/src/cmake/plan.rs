//! The command that builds a configured folder.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_model::Result;
use idegate_system::environment::Environment;
use idegate_system::{executables, paths};

use super::folders::{Folder, Owner};
use crate::job::{Job, Step};
use crate::output::{self, ColumnUnit};
use crate::system::{BuildPlan, Import};
use crate::testing::Run;
use crate::testing::ctest::CTest;

pub const STANDARD_TARGETS: &[&str] = &["all", "clean", "install", "package", "test"];
const POLICY_MINIMUM: &str = "CMAKE_POLICY_VERSION_MINIMUM";

pub struct Plan {
    pub cmake: PathBuf,
    pub source: PathBuf,
    pub folder: Folder,
    pub generator: String,
    /// For a generator that holds several.
    pub configuration: Option<String>,
    pub unit: ColumnUnit,
}

#[async_trait]
impl BuildPlan for Plan {
    async fn steps(&self, job: &Job, target: Option<&str>) -> Result<Vec<Step>> {
        let mut words: Vec<String> = Vec::new();
        let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
        self.configuration.iter().for_each(|name| add(&["--config", name]));
        target.iter().for_each(|name| add(&["--target", name]));
        // Going on after a failure gives all the errors in one build.
        if self.generator.contains("Ninja") {
            add(&["--", "-k", "0"]);
            let own = job.call.settings.programs.get("ninja").cloned().unwrap_or_default();
            words.extend(own.arguments.into_iter().flatten().chain(own.extra_arguments));
        } else if self.generator.ends_with("Unix Makefiles") {
            let limits = ["CMAKE_BUILD_PARALLEL_LEVEL", "MAKEFLAGS"];
            if limits.iter().all(|name| job.call.environment.get(name).is_none()) {
                let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
                add(&["--parallel", &cores.to_string()]);
            }
            add(&["--", "-k"]);
        }
        let start: [OsString; 2] = ["--build".into(), self.folder.path.clone().into()];
        let folders = [self.folder.path.clone(), self.source.clone()];
        let mut environment = environment(job, &self.folder);
        self.folder.preset.iter().for_each(|preset| preset.apply_to(&mut environment));
        Ok(vec![Step {
            program: self.cmake.clone(),
            arguments: start.into_iter().chain(words.into_iter().map(Into::into)).collect(),
            folder: self.source.clone(),
            environment,
            readers: output::native(&self.source, folders, self.unit),
        }])
    }

    async fn test(&self, run: &Run, import: &Import) -> Result<bool> {
        let mut environment = environment(&run.job, &self.folder);
        self.folder.preset.iter().for_each(|preset| preset.apply_to(&mut environment));
        let beside = |cmake: &Path| executables::in_folder(cmake.parent()?, "ctest");
        let program = beside(&self.cmake).or_else(|| beside(&paths::resolve(&self.cmake)));
        let ctest = CTest {
            program: program
                .or_else(|| executables::on_path("ctest", &environment))
                .unwrap_or("ctest".into()),
            folder: self.folder.path.clone(),
            configuration: self.configuration.clone(),
        };
        ctest.test(run, import, environment).await.map(|()| true)
    }
}

/// CMake 4 refuses projects that ask for less than 3.5. The variable, unlike `-D`, also reaches
/// the projects that this one downloads, and older versions ignore it.
pub fn environment(job: &Job, folder: &Folder) -> Environment {
    let mut environment = job.call.environment.as_ref().clone();
    if folder.owner != Owner::User && environment.get(POLICY_MINIMUM).is_none() {
        environment.set(POLICY_MINIMUM, "3.5");
    }
    environment
}
