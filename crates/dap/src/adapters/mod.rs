//! The table of debug adapters: all that differs between them.

mod gdb;

use std::path::Path;

use idegate_model::debugger::Target;
use idegate_model::{Code, Error, Result};
use idegate_system::environment::Environment;
use serde_json::Value;
use tokio::process::Command;

/// Where several suit a program, the first is the default.
static ADAPTERS: &[&Adapter] = &[&gdb::GDB];

pub struct Adapter {
    /// Also its row in the program table.
    pub name: &'static str,
    /// Other values of `debugEngine` that mean it, in lower case.
    pub engines: &'static [&'static str],
    /// What it debugs, to complete "… debugs".
    pub subjects: &'static str,
    pub recognises: fn(program: &Path) -> bool,
    /// Adds what depends on the run to the adapter's command.
    pub prepare: fn(&Run, &mut Command) -> Result<Opening>,
    /// Shows that what `prepare` added has taken effect.
    pub required_capability: Option<&'static str>,
    /// Whether it takes breakpoints before `launch`, rather than asking for them after it.
    pub configures_before_launch: bool,
    /// The categories of `output` events that carry the program's output or log points.
    pub program_output: &'static [&'static str],
    /// The context in which `evaluate` takes an expression, assignments included.
    pub evaluation_context: &'static str,
    /// Whether `variables` heeds `start` and `count`.
    pub pages_variables: bool,
    /// The `hitCondition` that means "from this hit on".
    pub hit_condition: fn(u32) -> String,
    /// Those of its exception filters that stop at what nobody catches.
    pub exception_filters: &'static [&'static str],
    /// Whether a stop at an exception is described by `exceptionInfo` rather than by its event.
    pub asks_exception_info: bool,
    /// Rewrites a whole response or event before it is read. Making it null drops it.
    pub tidy: fn(message: &mut Value),
}

/// What an adapter is started for.
pub struct Run<'a> {
    pub target: &'a Target,
    /// The caller's, which a launched program inherits.
    pub environment: &'a Environment,
    /// Private, and removed once the program has started.
    pub folder: &'a Path,
    /// Where the program's output and errors should go.
    pub terminal: &'a Path,
}

/// The `launch` or `attach` request.
pub struct Opening {
    pub command: &'static str,
    pub arguments: Value,
}

impl Adapter {
    /// An adapter that keeps to the protocol. A row says how its own differs.
    const PLAIN: Self = Self {
        name: "",
        engines: &[],
        subjects: "",
        recognises: |_| false,
        prepare: |_, _| Err(Error::internal("The adapter's row has no `prepare`.")),
        required_capability: None,
        configures_before_launch: false,
        program_output: &[],
        evaluation_context: "watch",
        pages_variables: true,
        hit_condition: |count| format!(">= {count}"),
        exception_filters: &[],
        asks_exception_info: false,
        tidy: |_| {},
    };

    pub fn choose(engine: Option<&str>, target: &Target) -> Result<&'static Self> {
        let all = || ADAPTERS.iter().copied();
        let (chosen, problem) = match (engine, target.program()) {
            (Some(engine), _) => {
                let name = engine.trim().trim_matches(['{', '}']).to_lowercase();
                let named = all().find(|row| row.name == name || row.engines.contains(&&*name));
                (named, format!("There is no debug engine `{engine}` here."))
            }
            (None, program) => (
                all().find(|row| program.is_none_or(|program| (row.recognises)(program))),
                format!(
                    "No debugger here knows {}.",
                    program.map_or(Path::new(""), |p| p).display()
                ),
            ),
        };
        chosen.ok_or_else(|| {
            let rows: Vec<String> =
                all().map(|row| format!("`{}` debugs {}.", row.name, row.subjects)).collect();
            Error::new(Code::Unsupported, problem).hint(rows.join(" "))
        })
    }
}
