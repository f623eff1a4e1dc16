//! CMake, through its file API.

mod cache;
mod configure;
mod file_api;
mod folders;
mod plan;
mod scripts;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_model::catalogue::closest;
use idegate_model::{Error, Result};
use idegate_system::files::Stamp;
use idegate_system::home::Home;

use crate::job::Job;
use crate::system::{BuildSystem, Import, Variant};

const TOP_FILE: &str = "CMakeLists.txt";
const DEBUG: &str = "Debug";
const CONFIGURATIONS: [&str; 4] = [DEBUG, "Release", "RelWithDebInfo", "MinSizeRel"];

pub struct CMake {
    source: PathBuf,
    /// Holds our own build folders, and our notes on all.
    cache: PathBuf,
    tools: PathBuf,
}

impl CMake {
    pub fn new(root: &Path, home: &Home) -> Self {
        let cache = home.workspace_cache(&[root.to_owned()]).join("cmake-1");
        Self { source: root.to_owned(), cache, tools: home.tools.clone() }
    }
}

#[async_trait]
impl BuildSystem for CMake {
    fn name(&self) -> &'static str {
        "CMake"
    }

    fn top_file(&self) -> PathBuf {
        self.source.join(TOP_FILE)
    }

    fn is_build_file(&self, file: &Path) -> bool {
        let is_script = file.extension().is_some_and(|own| own == "cmake" || own == "in");
        // The second is CMake's own output, in a build folder that nothing ignores.
        (is_script || file.ends_with(TOP_FILE)) && !file.iter().any(|part| part == "CMakeFiles")
    }

    fn build_file_extensions(&self) -> &'static [&'static str] {
        &["txt", "cmake", "in"]
    }

    /// CMake takes any name, and builds one that it doesn't know with no flags at all.
    fn configuration_named(&self, name: &str) -> Result<String> {
        if let Some(known) = CONFIGURATIONS.iter().find(|known| known.eq_ignore_ascii_case(name)) {
            return Ok((*known).to_owned());
        }
        let is_word = name.chars().all(|own| own.is_ascii_alphanumeric() || "_-".contains(own));
        let is_slip =
            closest(name, CONFIGURATIONS).is_some_and(|near| near.len().abs_diff(name.len()) <= 2);
        if is_word && !is_slip && !name.is_empty() && name.len() <= 64 {
            return Ok(name.to_owned());
        }
        let hint = format!("Use {}, or one that the project defines.", CONFIGURATIONS.join(", "));
        Err(Error::invalid_arguments(format!("`{name}` is not a configuration.")).hint(hint))
    }

    fn surroundings(&self, variant: Variant<'_>) -> u64 {
        let mut hasher = DefaultHasher::new();
        for folder in self.possible_folders(variant).chain([self.own_folder(variant)]) {
            if let Some(stamp) = Stamp::of(&folder.join(cache::FILE)) {
                (folder, stamp).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    async fn import(&self, job: &Job, variant: Variant<'_>) -> Result<Import> {
        if let Some(name) = &variant.settings.configuration {
            self.configuration_named(name).map_err(|error| Error {
                code: idegate_model::Code::InvalidSettings,
                message: format!("`configuration` in the settings: {}", error.message),
                ..error
            })?;
        }
        let folder = self.choose_folder(variant)?;
        let _turn = job.lock(&folder.path).await?;
        configure::import(self, job, variant, folder).await
    }
}
