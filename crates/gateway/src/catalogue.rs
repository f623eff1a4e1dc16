//! Every tool that clients see: the gateway's own, and those that hosts run.

use idegate_model::catalogue::{ToolSpec, closest};
use idegate_model::{Code, Error, Result};
use idegate_system::text::shorten;

use crate::instance_tools;

#[derive(Debug)]
pub struct Catalogue {
    pub tools: Vec<ToolSpec>,
    /// Run by hosts, and neither listed nor found by its name.
    pub hook: ToolSpec,
    pub instructions: &'static str,
    /// The tools that only read, and have something to say without a project.
    pub answers_anywhere: &'static [&'static str],
}

impl Catalogue {
    pub fn new(
        host_tools: impl Iterator<Item = ToolSpec>,
        hook: ToolSpec,
        instructions: &'static str,
        answers_anywhere: &'static [&'static str],
    ) -> Self {
        Self {
            tools: instance_tools::SPECS.into_iter().chain(host_tools).collect(),
            hook,
            instructions,
            answers_anywhere,
        }
    }

    pub fn find(&self, name: &str) -> Result<&ToolSpec> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.tools.iter().map(|tool| tool.name).collect();
            let hint = match closest(name, names.iter().copied()) {
                Some(name) => format!("Use `{name}`."),
                None => format!("The tools are {}.", names.join(", ")),
            };
            let message = format!("There is no tool `{}`.", shorten(name, 80));
            Error::new(Code::UnknownTool, message).hint(hint)
        })
    }
}
