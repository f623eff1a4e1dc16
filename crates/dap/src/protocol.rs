//! The parts of the protocol's messages that we read. Adapters leave out fields that the
//! specification requires, so every one has a default.

use std::path::PathBuf;

use idegate_model::debugger::{self as model, Binding};
use idegate_system::paths;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    pub supports_cancel_request: bool,
    pub supports_conditional_breakpoints: bool,
    pub supports_data_breakpoints: bool,
    pub supports_function_breakpoints: bool,
    pub supports_hit_conditional_breakpoints: bool,
    pub supports_loaded_sources_request: bool,
    pub supports_log_points: bool,
    /// Our addition: function and data breakpoints take a `logMessage` too.
    pub supports_log_points_anywhere: bool,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "event", content = "body", rename_all = "camelCase")]
#[serde(rename_all_fields = "camelCase")]
pub enum Event {
    Initialized(serde::de::IgnoredAny),
    Stopped(Stopped),
    Continued(serde::de::IgnoredAny),
    /// `signal` is our addition.
    Exited {
        exit_code: Option<i64>,
        signal: Option<String>,
    },
    Terminated(serde::de::IgnoredAny),
    Output {
        category: Option<String>,
        output: String,
    },
    Breakpoint {
        reason: String,
        breakpoint: Breakpoint,
    },
    Module {
        module: Module,
    },
    Process {
        name: Option<String>,
    },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stopped {
    pub reason: String,
    pub description: Option<String>,
    pub text: Option<String>,
    pub thread_id: Option<i64>,
    pub hit_breakpoint_ids: Vec<i64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Source {
    pub path: Option<PathBuf>,
}

impl Source {
    /// Libraries' debug information often has relative paths, which mean nothing here.
    pub fn file(self) -> Option<PathBuf> {
        self.path.map(|path| if path.is_absolute() { paths::resolve(&path) } else { path })
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Breakpoint {
    pub id: Option<i64>,
    pub verified: bool,
    pub message: Option<String>,
    pub source: Option<Source>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl From<Breakpoint> for Binding {
    fn from(breakpoint: Breakpoint) -> Self {
        let problem = breakpoint.message.unwrap_or_else(|| {
            "Neither the program nor a library loaded so far has code there.".into()
        });
        Self {
            is_verified: breakpoint.verified,
            file: breakpoint.source.and_then(Source::file),
            line: breakpoint.line,
            column: breakpoint.column,
            problem: (!breakpoint.verified).then_some(problem),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Module {
    /// A number or a string.
    pub id: Value,
    pub name: PathBuf,
    pub path: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub id: i64,
    pub name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackFrame {
    pub id: i64,
    pub name: Option<String>,
    pub source: Option<Source>,
    pub line: u32,
    pub module_id: Value,
    /// Not in the protocol: our package adds it to gdb's.
    pub return_type: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scope {
    pub name: String,
    pub presentation_hint: Option<String>,
    pub variables_reference: i64,
}

impl Scope {
    pub fn is_local(&self) -> bool {
        let kind = self.presentation_hint.as_ref().unwrap_or(&self.name).to_lowercase();
        ["local", "argument", "return"].iter().any(|prefix| kind.starts_with(prefix))
    }
}

/// Also the result of `evaluate`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    #[serde(alias = "result")]
    pub value: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub variables_reference: i64,
}

impl From<Variable> for model::Variable {
    fn from(variable: Variable) -> Self {
        Self {
            name: variable.name,
            type_name: variable.type_name.filter(|name| !name.is_empty()),
            value: variable.value,
            has_children: variable.variables_reference > 0,
            ..Self::default()
        }
    }
}
