use idegate_model::builder::{BuildRequest, BuildState};
use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::{Call, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::json;

use crate::tool::Tool;

#[derive(Deserialize)]
pub struct BuildSolution {
    target: Option<String>,
    configuration: Option<String>,
}

impl Tool for BuildSolution {
    const SPEC: ToolSpec = ToolSpec {
        name: "build_solution",
        description: "Build (compile and link) the workspace, configuring it if needed. Returns \
            errors with file and line. If state is \"running\", call again with the same \
            arguments to keep waiting.",
        parameters: &[
            Parameter::optional(
                "target",
                Kind::Text,
                "One project from search_project. Default all.",
            ),
            Parameter::optional("configuration", Kind::Text, "Such as Debug or Release."),
            Parameter::TIMEOUT_SECONDS,
        ],
        effect: Effect::Builds,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let request =
            BuildRequest { target: self.target, configuration: self.configuration, tests: None };
        let mut report = workspace.builder.build(call, request).await?;
        let is_running = report.state == BuildState::Running;
        if is_running {
            report.notes.insert(0, "Call again with the same arguments to keep waiting.".into());
        }
        if report.error_count > report.errors.len() {
            let shown = report.errors.len();
            report.notes.push(format!("Only the first {shown} errors; get_build_output has all."));
        }
        let mut reply = json!({
            "configuration": report.configuration,
            "failedProjects": report.failed_projects,
            "succeeded": (!is_running).then_some(report.state == BuildState::Succeeded),
            "state": report.state,
            "errors": report.errors,
            "errorCount": report.error_count,
            "warningCount": report.warning_count,
        });
        let message = (!report.notes.is_empty()).then(|| report.notes.join(" "));
        let directory = report.directory.map(|folder| folder.display().to_string());
        let extras =
            [("buildDirectory", directory), ("logTail", report.log_tail), ("message", message)];
        for (name, text) in extras.into_iter().filter(|(_, text)| text.is_some()) {
            reply[name] = text.into();
        }
        Reply::json(&reply)
    }
}
