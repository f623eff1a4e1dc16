//! What Meson leaves in a build folder about the project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use idegate_model::builder::{CompileCommands, Project};
use idegate_system::files::{self, Stamp};
use idegate_system::paths;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::compile_database;

/// Holds the folder's options.
pub const CORE_DATA: &str = "meson-private/coredata.dat";
const NINJA_FILE: &str = "build.ninja";

pub struct Model {
    pub projects: Vec<Project>,
    /// What Ninja calls each project's outputs.
    pub outputs: Vec<(String, PathBuf)>,
    pub compile_commands: CompileCommands,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    defined_in: PathBuf,
    filename: Vec<PathBuf>,
    #[serde(default)]
    target_sources: Vec<Sources>,
}

#[derive(Deserialize)]
struct Sources {
    #[serde(default)]
    sources: Vec<PathBuf>,
}

fn parse<T: DeserializeOwned>(folder: &Path, name: &str) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(folder.join("meson-info").join(name))?)?)
}

/// False for a folder that came along with a copy of the sources: it builds the original.
pub fn belongs(source: &Path, folder: &Path) -> bool {
    let Ok(info) = parse::<Value>(folder, "meson-info.json") else { return false };
    let place = |name| info["directories"][name].as_str().map(|own| paths::resolve(own.as_ref()));
    place("source").is_some_and(|own| own == source)
        && place("build") == Some(paths::resolve(folder))
}

/// Each option's value, as it would be given with `-D`.
pub fn options(folder: &Path) -> HashMap<String, String> {
    let options: Vec<Value> = parse(folder, "intro-buildoptions.json").unwrap_or_default();
    let entry = |option: &Value| {
        let value = &option["value"];
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        Some((option["name"].as_str()?.to_owned(), value))
    };
    options.iter().filter_map(entry).collect()
}

pub fn inputs(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let files: Vec<PathBuf> = parse(folder, "intro-buildsystem_files.json")?;
    Ok(files.iter().map(|file| paths::resolve(&folder.join(file))).collect())
}

/// Changes whenever the folder is configured, or its options are set.
pub fn stamps(folder: &Path) -> Option<(Stamp, Option<Stamp>)> {
    Some((Stamp::of(&folder.join(CORE_DATA))?, Stamp::of(&folder.join(NINJA_FILE))))
}

/// Whether Ninja would build without running Meson first.
pub fn is_generated(folder: &Path) -> bool {
    let (Some((options, Some(ninja))), Ok(inputs)) = (stamps(folder), inputs(folder)) else {
        return false;
    };
    let is_older = |file: &PathBuf| Stamp::of(file).is_some_and(|own| own.changed < ninja.modified);
    options.modified <= ninja.modified && inputs.iter().all(is_older)
}

/// The Meson that made a folder, and its first arguments. Another version would start it afresh.
pub fn maker(folder: &Path) -> Option<(PathBuf, Vec<String>)> {
    let rules = fs::read_to_string(folder.join(NINJA_FILE)).ok()?;
    let line = rules.lines().find_map(|line| line.split_once(" --internal regenerate "))?.0;
    let line = line.trim().strip_prefix("command = ")?.replace("$ ", " ").replace("$:", ":");
    let words = compile_database::split(&line)?;
    let (program, arguments) = words.split_first()?;
    files::is_executable(program.as_ref()).then(|| (program.into(), arguments.to_vec()))
}

pub fn read(folder: &Path) -> io::Result<Model> {
    let targets: Vec<Target> = parse(folder, "intro-targets.json")?;
    let (mut projects, mut outputs) = (Vec::new(), Vec::new());
    let top = paths::resolve(folder);
    for target in &targets {
        let has_files = !["run", "alias"].contains(&target.kind.as_str());
        let files: Vec<PathBuf> = target.filename.iter().map(|own| paths::resolve(own)).collect();
        let goals: Vec<PathBuf> = match has_files {
            true => files.iter().map(|own| own.strip_prefix(&top).unwrap_or(own).into()).collect(),
            false => vec![target.name.clone().into()],
        };
        // A library and a program, or targets of two folders, may have one name.
        let is_shared = targets.iter().filter(|other| other.name == target.name).count() > 1;
        let unique_name = match goals.first().filter(|_| is_shared) {
            Some(goal) => format!("{}:{}", target.name, goal.display()),
            None => target.name.clone(),
        };
        outputs.extend(goals.into_iter().map(|goal| (unique_name.clone(), goal)));
        let sources = target.target_sources.iter().flat_map(|group| &group.sources);
        projects.push(Project {
            name: target.name.clone(),
            unique_name,
            file: paths::resolve(&target.defined_in),
            kind: target.kind.clone(),
            is_runnable: target.kind == "executable",
            output: files.into_iter().next().filter(|_| has_files),
            sources: sources.map(|file| paths::resolve(file)).collect(),
        });
    }
    let compile_commands = match compile_database::read(&folder.join(compile_database::FILE)) {
        Err(_) if projects.iter().all(|project| project.sources.is_empty()) => Default::default(),
        commands => commands?,
    };
    Ok(Model { projects, outputs, compile_commands })
}
