use std::collections::BTreeMap;

use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::debugger::{BreakpointSpec, Launch, Runtime, Start, Started, Target};
use idegate_model::{Call, Code, Error, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::outcome::Outcome;
use super::{breakpoint, program};
use crate::tool::Tool;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StartDebugging {
    start_program: Option<String>,
    start_arguments: Option<Words>,
    environment_variables_json: Option<Map<String, Value>>,
    working_directory: Option<String>,
    debug_engine: Option<String>,
    #[serde(default)]
    restart: bool,
    #[serde(default)]
    breakpoints: Vec<String>,
    stdin: Option<String>,
    attach_pid: Option<u32>,
    core_file: Option<String>,
    wait_for_break: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Words {
    Line(String),
    List(Vec<String>),
}

impl Tool for StartDebugging {
    const SPEC: ToolSpec = ToolSpec {
        name: "start_debugging",
        description: "Run a built program in the debugger, attach to a process, or open a core \
            dump. With breakpoints, this one call returns the first stop: source, locals, stack \
            and output. Also stops on crashes.",
        parameters: &[
            Parameter::optional(
                "startProgram",
                Kind::Text,
                "Executable path or project name. Default: the only runnable one.",
            ),
            Parameter::optional("startArguments", Kind::TextOrList, "Quoted as in a shell."),
            Parameter::optional("environmentVariablesJson", Kind::Object, "JSON object to add."),
            Parameter::optional("workingDirectory", Kind::Text, "Default: the workspace root."),
            Parameter::optional("debugEngine", Kind::Text, "native or gdb. Default: detected."),
            Parameter::optional("restart", Kind::Boolean, "End a live session first."),
            Parameter::optional("breakpoints", Kind::List, "Each file:line or a function name."),
            Parameter::optional("stdin", Kind::LongText, "The program's input."),
            Parameter::optional("attachPid", Kind::POSITIVE, "Process to attach to."),
            Parameter::optional("coreFile", Kind::Text, "Core dump of startProgram."),
            Parameter::optional(
                "waitForBreak",
                Kind::Boolean,
                "Wait for a stop or exit. Default: true if breakpoints is given.",
            ),
            Parameter::TIMEOUT_SECONDS,
        ],
        effect: Effect::Executes,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let debugger = &workspace.debugger;
        if let Some(target) = debugger.target().filter(|_| !self.restart) {
            return Err(debugger.state().busy(&target));
        }
        let target = self.target(workspace, call).await?;
        let mut breakpoints = Vec::new();
        for text in &self.breakpoints {
            let place = breakpoint::place_from_text(workspace, call, text).await?;
            breakpoints.push(BreakpointSpec::at(place));
        }
        let waits = self.wait_for_break.unwrap_or(!breakpoints.is_empty());
        let (engine, restart) = (self.debug_engine, self.restart);
        call.report("Starting the debugger");
        let start = Start {
            target: target.clone(),
            engine,
            breakpoints,
            restart,
            source_folders: Vec::new(),
        };
        let started = debugger.start(call, start).await?;
        let running = debugger.target();
        let outcome = Outcome::after(workspace, call, started.mark, waits).await?;

        let launch = if let Target::Launch(launch) = &target { Some(launch) } else { None };
        let mut reply = json!({
            "started": true,
            "state": outcome.state,
            "program": target.program().map_or_else(|| json!(running), |path| json!(path)),
            "arguments": match self.start_arguments {
                Some(Words::Line(line)) => json!(line),
                Some(Words::List(words)) => json!(words),
                None => json!(""),
            },
            "workingDirectory": launch.map(|launch| &launch.directory),
            "environmentVariables": launch.map(|launch| launch.variables.clone()).unwrap_or_default(),
            "debugEngine": started.engine,
            "warnings": warnings(workspace, call, &target, started).await?,
        });
        if let Value::Object(fields) = serde_json::to_value(outcome).map_err(Error::internal)? {
            fields.into_iter().for_each(|(name, value)| reply[name] = value);
        }
        Reply::json(&reply)
    }
}

impl StartDebugging {
    async fn target(&self, workspace: &Workspace, call: &Call) -> Result<Target> {
        let name = self.start_program.as_deref();
        let has_launch_options = self.start_arguments.is_some()
            || self.environment_variables_json.as_ref().is_some_and(|all| !all.is_empty())
            || self.stdin.as_ref().is_some_and(|input| !input.is_empty());
        match (self.attach_pid, &self.core_file) {
            (Some(_), Some(_)) => Err(Error::invalid_arguments("attachPid and coreFile conflict.")
                .hint("Pass one of them.")),
            (None, None) => self.launch(workspace, call).await.map(Target::Launch),
            _ if has_launch_options => Err(Error::invalid_arguments(
                "Arguments, environment and stdin are only for a program that is started here.",
            )
            .hint("Leave them out with attachPid or coreFile.")),
            (Some(pid), None) if name.is_none() => Ok(Target::Attach { pid, program: None }),
            (Some(pid), None) => Ok(Target::Attach {
                pid,
                program: Some(program::find(workspace, call, name).await?),
            }),
            (None, Some(file)) => Ok(Target::Core {
                file: workspace.file(file)?,
                program: program::find(workspace, call, name).await?,
            }),
        }
    }

    async fn launch(&self, workspace: &Workspace, call: &Call) -> Result<Launch> {
        let directory = workspace.path(match &self.working_directory {
            Some(directory) => directory,
            None => workspace.roots.first().and_then(|root| root.to_str()).unwrap_or("."),
        })?;
        if !directory.is_dir() {
            let message = format!("The workingDirectory {} is no folder.", directory.display());
            return Err(Error::new(Code::FileNotFound, message).hint("Create it, or pass another."));
        }
        Ok(Launch {
            arguments: self.arguments()?,
            variables: self.variables()?,
            program: program::find(workspace, call, self.start_program.as_deref()).await?,
            runtime: Runtime::Native,
            directory,
            input: self.stdin.clone().unwrap_or_default(),
        })
    }

    fn arguments(&self) -> Result<Vec<String>> {
        let words = match &self.start_arguments {
            None => Some(Vec::new()),
            Some(Words::List(words)) => Some(words.clone()),
            // Some clients send an array as its JSON text.
            Some(Words::Line(line)) => serde_json::from_str(line).ok().or_else(|| split(line)),
        };
        words.filter(|words| words.iter().all(|word| !word.contains('\0'))).ok_or_else(|| {
            Error::invalid_arguments("startArguments has an unclosed quote, a last `\\` or a NUL.")
                .hint("Mend it, or pass the arguments as an array.")
        })
    }

    fn variables(&self) -> Result<BTreeMap<String, String>> {
        let variable = |(name, value): (&String, &Value)| {
            let text = match value {
                Value::String(text) => Some(text.clone()),
                Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
                _ => None,
            };
            let is_name = !name.is_empty() && !name.contains(['=', '\0']);
            let text = text.filter(|text| is_name && !text.contains('\0')).ok_or_else(|| {
                Error::invalid_arguments(format!("`{name}` can't be set to {value}."))
                    .hint("Pass environment variables as {\"NAME\":\"text\"}.")
            })?;
            Ok((name.clone(), text))
        };
        self.environment_variables_json.iter().flatten().map(variable).collect()
    }
}

/// Quotes and backslashes work as in a shell, and nothing else does.
fn split(line: &str) -> Option<Vec<String>> {
    // To shlex, `#` would begin a comment.
    let words = shlex::split(&line.replace('#', "\0")).filter(|_| !line.contains('\0'))?;
    Some(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}

async fn warnings(
    workspace: &Workspace,
    call: &Call,
    target: &Target,
    started: Started,
) -> Result<Vec<String>> {
    let Started { mut warnings, sources, .. } = started;
    if let Some(program) = target.program().cloned() {
        let workspace = workspace.clone();
        let check = move || program::staleness(&workspace, &program, &sources);
        warnings.extend(tokio::task::spawn_blocking(check).await.map_err(Error::internal)?);
    }
    for point in workspace.debugger.breakpoints(call).await? {
        let name = breakpoint::name(workspace, &point.spec.place);
        let verdict = if point.binding.is_verified { "" } else { " is not bound" };
        let caveat = breakpoint::caveat(&point);
        warnings.extend(caveat.map(|caveat| format!("Breakpoint {name}{verdict}: {caveat}")));
    }
    Ok(warnings)
}
