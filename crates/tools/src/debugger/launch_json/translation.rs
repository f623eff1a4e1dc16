//! What the keys of each extension's configurations mean.

use std::path::Path;

use idegate_model::{Code, Error, Result, python};
use idegate_system::environment::Environment;
use idegate_system::text;
use serde_json::Value;

use super::keys::{Keys, malformed};
use super::{Configuration, variables};
use crate::debugger::request::{self, Request};

const TYPES: &[&str] = &[
    "coreclr", "cppdbg", "cppvsdbg", "debugpy", "gdb", "go", "java", "lldb", "lldb-dap", "python",
];

/// With one of these, to run the program here would be to debug another than was meant.
const REMOTE_KEYS: &[&str] = &[
    "connect",
    "gdb-remote-port",
    "hostName",
    "listen",
    "miDebuggerServerAddress",
    "pipeTransport",
    "remote",
    "ssh",
];

/// These concern only the editor's windows and logs, or what is so here anyway.
const HARMLESS_KEYS: &[&str] = &[
    "console",
    "consoleTitle",
    "externalConsole",
    "internalConsoleOptions",
    "logOutput",
    "logging",
    "name",
    "presentation",
    "projectName",
    "purpose",
    "redirectOutput",
    "serverReadyAction",
    "shortenCommandLine",
    "showLog",
    "showReturnValue",
    "sourceLanguages",
    "terminal",
    "trace",
    "valuesFormatting",
];

/// Fills in what the call left open. What it didn't is not even read, so it may be beyond us.
pub fn apply(
    configuration: &Configuration,
    environment: &Environment,
    request: &mut Request,
) -> Result<()> {
    let mut all = Keys::of(configuration, environment);
    let keys = &mut all;
    let kind = keys.text(&["type"])?.unwrap_or_default();
    if !TYPES.contains(&kind.as_str()) {
        return Err(unsupported(format!("the type `{kind}` is not supported."))
            .hint(format!("The types are {}.", TYPES.join(", "))));
    }
    let (action, mode) = (keys.text(&["request"])?, keys.text(&["mode"])?.unwrap_or_default());
    let attaches = match action.as_deref() {
        None | Some("launch") => false,
        Some("attach") => true,
        Some(other) => return Err(unsupported(format!("the request `{other}` is not supported."))),
    };
    let remote =
        REMOTE_KEYS.iter().copied().chain(attaches.then_some("port")).find(|key| keys.has(key));
    if let Some(key) = remote.or(["remote", "replay"].into_iter().find(|own| *own == mode)) {
        return Err(unsupported(format!("`{key}` is not supported.")));
    }
    let engine = match kind.as_str() {
        "lldb" | "lldb-dap" => Some("lldb".into()),
        "gdb" => Some("gdb".into()),
        _ => keys.text(&["MIMode"])?.filter(|mode| ["gdb", "lldb"].contains(&mode.as_str())),
    };
    request.engine = request.engine.take().or(engine);
    request.is_go_test = mode == "test";

    let cores = &["coreDumpPath", "coreFile", "coreFilePath"];
    let pids: &[&str] = if attaches { &["processId", "pid", "target"] } else { &[] };
    if request.attach_pid.is_none() && request.core_file.is_none() {
        request.core_file = keys.path(cores)?;
        if attaches && request.core_file.is_none() {
            let pid =
                keys.text(pids)?.and_then(|pid| pid.trim().parse().ok()).filter(|&pid| pid > 0);
            let missing =
                || unsupported("it names no process by its id.".into()).hint("Pass attachPid too.");
            request.attach_pid = Some(pid.ok_or_else(missing)?);
        }
    }
    let _ = (keys.take(cores), keys.take(pids));
    request.program = program(keys, attaches && request.attach_pid.is_some())?;
    let launches = request.attach_pid.is_none() && request.core_file.is_none();
    if launches {
        launch(keys, &kind, request)?;
    }
    let _ = keys.take(&["args", "arguments", "cwd", "env", "envFile", "environment"]);
    request.warnings.extend(ignored(all.rest()));
    Ok(())
}

fn program(keys: &mut Keys<'_>, is_optional: bool) -> Result<Option<String>> {
    if let Some(module) = keys.text(&["module"])? {
        return Ok(Some(format!("-m {module}")));
    }
    if let Some(class) = keys.text(&["mainClass"])? {
        // A class may follow its module's name.
        let plain = class.rsplit('/').next().unwrap_or_default().to_owned();
        return Ok(Some(if class.ends_with(".java") { keys.locate(&class) } else { plain }));
    }
    match keys.path(&["program", "target", "executable"])?.or(keys.text(&["projectName"])?) {
        None if !is_optional => {
            Err(unsupported("it names no program, module or mainClass.".into()))
        }
        program => Ok(program),
    }
}

fn launch(keys: &mut Keys<'_>, kind: &str, request: &mut Request) -> Result<()> {
    if request.arguments.is_none() {
        request.arguments = keys.words(&["args", "arguments"])?;
    }
    if request.directory.is_none() {
        // Go's extension runs a package in its own folder.
        let program = request.program.as_deref().map(Path::new).filter(|_| kind == "go");
        let package = program.and_then(|own| own.ancestors().find(|folder| folder.is_dir()));
        let usual = package.unwrap_or(keys.root).display().to_string();
        request.directory = Some(keys.path(&["cwd"])?.unwrap_or(usual));
    }
    environment(keys, request)?;
    let python = keys.take(&["python", "pythonPath"]);
    if let Some((key, value)) =
        python.filter(|(_, value)| value != "${command:python.interpreterPath}")
    {
        let name = keys.expand(key, &value)?;
        request.python =
            Some(python::named(&name, keys.root, keys.environment).ok_or_else(|| {
                Error::new(Code::FileNotFound, format!("its Python, {name}, does not exist."))
                    .hint("Create it, or take that key out to use the project's own.")
            })?);
    }
    request.options = keys.words(&["vmArgs", "buildFlags"])?.unwrap_or_default();
    // `$Auto` and its like stand for the project's own, which is there anyway.
    let entries = keys.words(&["classPaths"])?.into_iter().flatten();
    let entries = entries.filter(|entry| !entry.starts_with(['$', '!']));
    request.classpath = entries.map(|entry| keys.locate(&entry).into()).collect();
    let entry = keys.take(&["stopAtEntry", "stopOnEntry"]);
    request.stops_at_entry = entry.is_some_and(|(_, value)| value != false);
    Ok(())
}

/// The call's variables win over `env`, and those over the file's.
fn environment(keys: &mut Keys<'_>, request: &mut Request) -> Result<()> {
    let mut all = Vec::new();
    let files = match keys.take(&["envFile"]) {
        Some((_, Value::Array(files))) => files,
        one => one.into_iter().map(|(_, file)| file).collect(),
    };
    for file in files {
        let file = keys.locate(&keys.expand("envFile", &file)?);
        match text::read(file.as_ref()) {
            Some(text) => all.extend(variables::env_file(file.as_ref(), &text, keys.environment)?),
            None => request.warnings.push(format!("The envFile {file} can't be read.")),
        }
    }
    for key in ["environment", "env"] {
        for (name, value) in keys.pairs(key)? {
            if value.is_null() {
                request.warnings.push(format!("The configuration can't unset {name}."));
            } else if !request.variables.contains_key(&name) {
                all.push((name, keys.expand(key, &value)?));
            }
        }
    }
    for (name, value) in all.into_iter().rev() {
        let (name, value) = request::variable(&name, &value.into())
            .map_err(|_| malformed(&name, "a variable's name and text"))?;
        request.variables.entry(name).or_insert(value);
    }
    Ok(())
}

fn ignored(mut rest: serde_json::Map<String, Value>) -> Vec<String> {
    let task = rest.remove("preLaunchTask").map(|task| {
        format!("The preLaunchTask {task} was not run. If it builds, call build_solution first.")
    });
    // Every template of the C++ extension has these commands.
    let is_template = |command: &Value| {
        let text = command["text"].as_str().unwrap_or_default();
        text.contains("pretty-printing") || text.contains("disassembly-flavor")
    };
    rest.retain(|key, value| match key.as_str() {
        "setupCommands" => !value.as_array().is_some_and(|all| all.iter().all(is_template)),
        "justMyCode" => *value == false,
        key => *value != false && !HARMLESS_KEYS.contains(&key),
    });
    let mut names: Vec<&str> = rest.keys().map(String::as_str).collect();
    names.sort_unstable();
    let others =
        (!names.is_empty()).then(|| format!("Ignored in the configuration: {}.", names.join(", ")));
    task.into_iter().chain(others).collect()
}

fn unsupported(message: String) -> Error {
    Error::new(Code::Unsupported, message)
        .hint("Pass a program on this machine as startProgram, or attachPid.")
}
