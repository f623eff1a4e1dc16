//! Which program to debug, and whether it is up to date.

use std::path::{Path, PathBuf};

use idegate_model::builder::Project;
use idegate_model::catalogue::closest;
use idegate_model::{Call, Code, Error, Gaps, Result, Workspace};
use idegate_system::files::Stamp;
use idegate_system::paths;

use super::wording::{is_in_workspace, short_path};

const MOST_NAMED: usize = 20;

/// `name` is a path or a project. A path that exists needs no build system.
pub async fn find(workspace: &Workspace, call: &Call, name: Option<&str>) -> Result<PathBuf> {
    let path = name.map(|name| workspace.path(name)).transpose()?;
    if let Some(path) = path.as_ref().filter(|path| path.is_file()) {
        return Ok(path.clone());
    }
    let mut gaps = Gaps::default();
    let projects = match workspace.builder.projects(call).await {
        Ok(answer) => answer.into_value(&mut gaps),
        Err(error) if matches!(error.code, Code::TimedOut | Code::Cancelled) => return Err(error),
        Err(error) => {
            gaps.add_error(&error);
            Vec::new()
        }
    };
    let runnable: Vec<&Project> = projects.iter().filter(|project| project.is_runnable).collect();
    let is_meant = |project: &&Project| match name {
        None => project.is_runnable,
        Some(name) => {
            [&project.name, &project.unique_name].iter().any(|own| *own == name)
                || project.output.as_deref().map(paths::resolve) == path
        }
    };
    let meant: Vec<&Project> = projects.iter().filter(is_meant).collect();
    let error = match (meant.as_slice(), name) {
        ([project], _) if project.is_runnable => return built(project),
        ([project], _) => Error::invalid_arguments(format!(
            "`{}` can't be run: its kind is {}.",
            project.name, project.kind
        )),
        ([], Some(name)) => {
            let message = format!("`{name}` is neither a file nor a project.");
            Error::new(Code::FileNotFound, message).file(path.unwrap_or_default())
        }
        ([], None) => Error::invalid_arguments("No project here can be run."),
        (several, _) => {
            Error::invalid_arguments(format!("{} projects could be run.", several.len()))
        }
    };
    let hint = [Some(choices(&runnable, name)), gaps.note()].into_iter().flatten();
    Err(error.hint(hint.collect::<Vec<_>>().join(" ")))
}

fn built(project: &Project) -> Result<PathBuf> {
    if project.output.as_deref().is_some_and(Path::is_dir) {
        let message = format!("`{}` builds Java classes, which can't be debugged.", project.name);
        return Err(Error::new(Code::Unsupported, message));
    }
    let output = project.output.as_deref().filter(|output| output.is_file());
    output.map(paths::resolve).ok_or_else(|| {
        Error::new(Code::FileNotFound, format!("`{}` has not been built yet.", project.name))
            .hint(format!("Call build_solution with target={}.", project.name))
    })
}

fn choices(runnable: &[&Project], given: Option<&str>) -> String {
    let names = || runnable.iter().map(|project| project.name.as_str());
    if let Some(name) = given.and_then(|given| closest(given, names())) {
        return format!("Pass startProgram={name}, or an executable's path.");
    }
    if runnable.is_empty() {
        return "Pass an executable's path as startProgram.".into();
    }
    let more = if runnable.len() > MOST_NAMED { ", … (search_project lists all)" } else { "" };
    let names: Vec<&str> = names().take(MOST_NAMED).collect();
    format!("Pass startProgram: an executable's path, or one of {}{more}.", names.join(", "))
}

pub fn is_newer(source: &Path, built: &Path) -> bool {
    Stamp::of(source).zip(Stamp::of(built)).is_some_and(|(s, b)| s.modified > b.modified)
}

/// Blocks on the disk.
pub fn staleness(workspace: &Workspace, program: &Path, sources: &[PathBuf]) -> Option<String> {
    let newer = sources.iter().filter(|source| source.is_absolute() && is_newer(source, program));
    let mut newer: Vec<PathBuf> = newer.map(|source| paths::resolve(source)).collect();
    newer.retain(|source| is_in_workspace(workspace, source));
    newer.sort();
    newer.dedup();
    let others = match newer.len() {
        0 => return None,
        1 => String::new(),
        count => format!(" and {} more of its sources", count - 1),
    };
    let first = short_path(workspace, &newer[0]);
    Some(format!("The program is older than {first}{others}. Call build_solution, then restart."))
}
