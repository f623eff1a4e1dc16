//! What the init script says of each project, and the model that follows from it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use idegate_model::java::{Library, Module, SourceFolder};
use idegate_system::{paths, text};
use serde::Deserialize;

use super::sketch;
use crate::java::{Member, Model};

const MAX_PROBLEMS: usize = 5;
const MAX_PROBLEM_CHARS: usize = 400;
/// Plugins, and the kind of project that each makes, the most telling first.
const KINDS: [(&str, &str); 8] = [
    ("com.android.base", "android"),
    ("org.jetbrains.kotlin.multiplatform", "kotlin multiplatform"),
    ("war", "war"),
    ("application", APPLICATION),
    ("org.springframework.boot", APPLICATION),
    ("java-gradle-plugin", PLUGIN),
    ("groovy-gradle-plugin", PLUGIN),
    ("java-platform", "platform"),
];
const APPLICATION: &str = "application";
const PLUGIN: &str = "gradle plugin";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    name: String,
    /// Such as `:app`. Those of an included build begin with its name.
    path: String,
    folder: PathBuf,
    file: PathBuf,
    is_included: bool,
    build_root: PathBuf,
    build_folder: PathBuf,
    plugins: Vec<String>,
    main_class: Option<String>,
    archive: Option<PathBuf>,
    jdk: Option<PathBuf>,
    source_sets: Vec<SourceSet>,
    problems: Vec<String>,
    is_offline: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceSet {
    name: String,
    is_run_as_test: bool,
    folders: Vec<PathBuf>,
    generated: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    classpath: Vec<Entry>,
    processors: Vec<Entry>,
    release: Option<u32>,
}

#[derive(Deserialize)]
struct Entry {
    file: PathBuf,
    project: Option<String>,
    /// Group, name and version.
    coordinates: Option<[String; 3]>,
}

/// The model, and the folders whose sources are a part of the build's own logic.
pub fn model(mut projects: Vec<Project>) -> (Model, Vec<PathBuf>) {
    projects.sort_by(|one, other| one.path.cmp(&other.path));
    let mut owners = HashMap::new();
    for project in &projects {
        let outputs = project.source_sets.iter().flat_map(|set| &set.outputs);
        owners.extend(outputs.chain(&project.archive).map(|own| (own.as_path(), &*project.path)));
    }
    let (mut inputs, mut logic) = (BTreeSet::new(), BTreeSet::new());
    let (mut members, mut problems) = (Vec::new(), Vec::new());
    for project in &projects {
        let mut member = project.member(&owners, &mut inputs);
        if projects.iter().filter(|other| other.name == project.name).count() > 1 {
            member.name = project.path.clone();
        }
        logic.insert(paths::resolve(&project.build_root.join("buildSrc/src")));
        if project.is_included && member.kind == PLUGIN {
            logic.insert(member.module.folder.join("src"));
        }
        // An included build may lie outside the workspace.
        inputs.insert(paths::resolve(&project.file));
        let names =
            super::SCRIPTS.iter().chain(&["gradle.properties", "gradle/libs.versions.toml"]);
        inputs.extend(names.map(|name| project.build_root.join(name)));
        if KINDS[..2].iter().any(|(_, kind)| *kind == member.kind) {
            member.module.source_folders.extend(sketch::usual_folders(&member.module.folder));
            problems.push(format!(
                "The classpath of {} is not read, since it is of the kind `{}`.",
                project.path, member.kind
            ));
        }
        problems.extend(project.problems.iter().map(|problem| {
            let problem = problem.split_whitespace().collect::<Vec<_>>().join(" ");
            let problem = text::shorten(&problem, MAX_PROBLEM_CHARS);
            format!("Gradle left something off the classpath of {}: {problem}", project.path)
        }));
        members.push(member);
    }
    if problems.len() > MAX_PROBLEMS {
        let more = problems.drain(MAX_PROBLEMS..).count();
        problems.push(format!("Gradle has {more} more such problems."));
    }
    let is_offline = projects.iter().any(|project| project.is_offline);
    let inputs = inputs.into_iter().collect();
    (Model { members, inputs, problems, is_offline }, logic.into_iter().collect())
}

impl Project {
    fn member(&self, owners: &HashMap<&Path, &str>, inputs: &mut BTreeSet<PathBuf>) -> Member {
        let mut module = Module {
            name: self.path.clone(),
            folder: paths::resolve(&self.folder),
            release: self.source_sets.iter().filter_map(|set| set.release).max(),
            jdk: self.jdk.as_deref().map(paths::resolve),
            ..Module::default()
        };
        // The tests come last, so that what both use is not taken for theirs.
        let mut sets: Vec<&SourceSet> = self.source_sets.iter().collect();
        sets.sort_by_key(|set| (set.is_test(), set.name != "main"));
        let mut seen = BTreeSet::new();
        for set in sets {
            self.add_folders(set, &mut module);
            for entry in set.classpath.iter().filter(|entry| seen.insert(&entry.file)) {
                match entry.project.as_deref().or(owners.get(&*entry.file).copied()) {
                    Some(path) if path == self.path => {}
                    // A project may also hand on a ready-made jar.
                    Some(path) => {
                        push_new(&mut module.modules, path.to_owned());
                        let is_ready_made = !owners.contains_key(&*entry.file)
                            && entry.file.is_file()
                            && !entry.file.iter().any(|part| part == "build");
                        module.libraries.extend(is_ready_made.then(|| entry.library(set)));
                    }
                    None => {
                        // `fileTree` takes whichever jars are in a folder.
                        if entry.coordinates.is_none()
                            && !entry.file.starts_with(&self.build_folder)
                        {
                            inputs.extend(entry.file.parent().map(Path::to_owned));
                        }
                        let library = entry.library(set);
                        let is_new = module.libraries.iter().all(|own| own.file != library.file);
                        module
                            .libraries
                            .extend((is_new && library.file.exists()).then_some(library));
                    }
                }
            }
            for entry in set.processors.iter().filter(|entry| entry.project.is_none()) {
                push_new(&mut module.processors, paths::resolve(&entry.file));
            }
        }
        // A project needs no script of its own.
        let mut others = super::SCRIPTS.iter().map(|name| self.build_root.join(name));
        let stand_in = others.find(|file| file.is_file()).filter(|_| !self.file.is_file());
        inputs.extend(["lib", "libs"].map(|name| module.folder.join(name)));
        let by_plugin = KINDS.iter().find(|(id, _)| self.plugins.iter().any(|own| own == id));
        let plain = if self.source_sets.is_empty() { "aggregator" } else { "library" };
        let kind = by_plugin.map_or(plain, |(_, kind)| kind);
        Member {
            module,
            name: self.name.clone(),
            build_file: paths::resolve(stand_in.as_ref().unwrap_or(&self.file)),
            kind: kind.to_owned(),
            output: self.archive.as_deref().map(paths::resolve),
            is_runnable: self.main_class.is_some() || kind == APPLICATION,
            nests: Vec::new(),
        }
    }

    fn add_folders(&self, set: &SourceSet, module: &mut Module) {
        for folder in set.folders.iter().chain(&set.generated) {
            let path = paths::resolve(folder);
            if module.source_folders.iter().all(|known| known.path != path) {
                let is_generated =
                    folder.starts_with(&self.build_folder) || set.generated.contains(folder);
                module.source_folders.push(SourceFolder {
                    path,
                    is_test: set.is_test(),
                    is_generated,
                });
            }
        }
        let outputs = if set.is_test() { &mut module.test_outputs } else { &mut module.outputs };
        outputs.extend(set.outputs.iter().map(|output| paths::resolve(output)));
    }
}

impl SourceSet {
    /// Other projects' tests use test fixtures, and see only what is not a test.
    fn is_test(&self) -> bool {
        let is_named_so = self.name.starts_with("test") || self.name.ends_with("Test");
        !["main", "testFixtures"].contains(&&*self.name) && (self.is_run_as_test || is_named_so)
    }
}

impl Entry {
    fn library(&self, set: &SourceSet) -> Library {
        let coordinates = self.coordinates.as_ref().map(|[group, name, version]| {
            let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
            match stem.strip_prefix(&format!("{name}-{version}-")) {
                Some(classifier) => format!("{group}:{name}:{version}:{classifier}"),
                None => format!("{group}:{name}:{version}"),
            }
        });
        let file = paths::resolve(&self.file);
        Library { file, coordinates, sources: None, is_test: set.is_test() }
    }
}

fn push_new<T: PartialEq>(all: &mut Vec<T>, value: T) {
    if !all.contains(&value) {
        all.push(value);
    }
}
