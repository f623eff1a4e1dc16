//! What the extension writes, and the model that it makes.

use std::path::{Path, PathBuf};

use idegate_model::java::{Library, Module, SourceFolder};
use idegate_system::{paths, text};
use serde::Deserialize;

use crate::java::{Member, Model};

const MAX_NAMED_PROBLEMS: usize = 5;
const MAX_PROBLEM_CHARS: usize = 600;

#[derive(Default, Deserialize)]
pub struct Report {
    pub projects: Vec<Project>,
    pub inputs: Vec<PathBuf>,
    pub is_offline: bool,
}

/// Its paths may be relative to its pom.
#[derive(Default, Deserialize)]
pub struct Project {
    /// `group:artifact:version`.
    pub id: String,
    pub pom: PathBuf,
    pub packaging: String,
    pub build_folder: PathBuf,
    pub output: PathBuf,
    pub test_output: PathBuf,
    pub sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    /// What may say which Java it targets, the strongest first.
    pub releases: Vec<String>,
    /// Its toolchain's.
    pub javac: Option<PathBuf>,
    pub is_runnable: bool,
    /// By their ids.
    pub modules: Vec<String>,
    pub libraries: Vec<Library>,
    pub processors: Vec<Library>,
    pub problems: Vec<String>,
}

/// The outcome of a fetch. With neither, no repository has the file.
#[derive(Deserialize)]
pub struct Fetched {
    pub file: Option<PathBuf>,
    pub problem: Option<String>,
}

impl Report {
    pub fn into_model(self) -> Model {
        let members: Vec<_> = self.projects.iter().map(|project| self.member(project)).collect();
        // Installing a snapshot again may change what it depends on.
        let libraries = members.iter().flat_map(|member| &member.module.libraries);
        let snapshots = libraries
            .filter(|own| own.coordinates.as_ref().is_some_and(|own| own.ends_with("-SNAPSHOT")))
            .map(|own| own.file.with_extension("pom"));
        let inputs = self.inputs.iter().map(|file| paths::resolve(file)).chain(snapshots).collect();
        Model { problems: self.problems(), is_offline: self.is_offline, inputs, members }
    }

    /// Each once, under the first module that has it.
    fn problems(&self) -> Vec<String> {
        let mut distinct: Vec<(&Path, &str)> = Vec::new();
        for project in &self.projects {
            for problem in &project.problems {
                if distinct.iter().all(|(_, known)| known != problem) {
                    distinct.push((&project.pom, problem));
                }
            }
        }
        let named = distinct.iter().take(MAX_NAMED_PROBLEMS).map(|(pom, problem)| {
            let reason = text::shorten(problem.trim_end_matches('.'), MAX_PROBLEM_CHARS);
            format!("Maven could not resolve a dependency of {}: {reason}.", pom.display())
        });
        let rest = distinct.len().saturating_sub(MAX_NAMED_PROBLEMS);
        named.chain((rest > 0).then(|| format!("It has {rest} more such errors."))).collect()
    }

    /// The artifact, with its group where another module has the same.
    fn name(&self, id: &str) -> String {
        let namesakes = self.projects.iter().filter(|own| part(&own.id, 1) == part(id, 1));
        match namesakes.count() {
            1 => part(id, 1).to_owned(),
            _ => format!("{}:{}", part(id, 0), part(id, 1)),
        }
    }

    fn member(&self, project: &Project) -> Member {
        let folder = paths::resolve(project.pom.parent().unwrap_or(&project.pom));
        let at = |path: &Path| paths::resolve(&folder.join(path));
        let build_folder = at(&project.build_folder);
        let source = |path: &Path, is_test| {
            let path = at(path);
            SourceFolder { is_generated: path.starts_with(&build_folder), path, is_test }
        };
        let resolved = |own: &Library| Library { file: at(&own.file), ..own.clone() };
        let libraries: Vec<_> = project.libraries.iter().map(resolved).collect();
        // Without a path of their own, javac looks for processors on the classpath.
        let is_lombok = |own: &&Library| {
            own.coordinates.as_ref().is_some_and(|own| own.starts_with("org.projectlombok:"))
        };
        let processors = match project.processors.is_empty() {
            true => libraries.iter().filter(is_lombok).map(|own| own.file.clone()).collect(),
            false => project.processors.iter().map(|own| at(&own.file)).collect(),
        };
        let mut member = Member {
            module: Module {
                name: self.name(&project.id),
                folder: folder.clone(),
                modules: project.modules.iter().map(|id| self.name(id)).collect(),
                release: project.releases.iter().find_map(|text| release(text)),
                jdk: project.javac.as_ref().and_then(|own| own.ancestors().nth(2)).map(at),
                libraries,
                processors,
                ..Module::default()
            },
            name: part(&project.id, 1).to_owned(),
            build_file: at(&project.pom),
            kind: project.packaging.clone(),
            ..Member::default()
        };
        if project.packaging != "pom" {
            let main = project.sources.iter().map(|path| source(path, false));
            let tests = project.test_sources.iter().map(|path| source(path, true));
            member.module.source_folders = main.chain(tests).collect();
            member.module.outputs = vec![at(&project.output)];
            member.module.test_outputs = vec![at(&project.test_output)];
            (member.output, member.is_runnable) = (Some(at(&project.output)), project.is_runnable);
            member.nests = vec![
                source(&build_folder.join("generated-sources"), false),
                source(&build_folder.join("generated-test-sources"), true),
            ];
        }
        member
    }
}

pub fn part(coordinates: &str, index: usize) -> &str {
    coordinates.split(':').nth(index).unwrap_or_default()
}

fn release(text: &str) -> Option<u32> {
    text.trim().strip_prefix("1.").unwrap_or(text.trim()).parse().ok()
}
