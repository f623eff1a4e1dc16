use std::path::PathBuf;

use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::diagnostics::Severity;
use idegate_model::{Call, Gaps, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::json;

use crate::checking::{self, Before, Change};
use crate::tool::Tool;

#[derive(Deserialize)]
pub struct GetDiagnostics {
    #[serde(default)]
    files: Vec<String>,
    severity: String,
}

impl Tool for GetDiagnostics {
    const SPEC: ToolSpec = ToolSpec {
        name: "get_diagnostics",
        description: "Compiler errors in files as they are now, and in the other files that they break. Needs no build; use it after editing. Misses link errors, and those inside the function bodies of unchanged C++ headers, templates too.",
        parameters: &[
            Parameter::optional(
                "files",
                Kind::List,
                "Default: those changed since the last commit.",
            ),
            Parameter::defaulted(
                "severity",
                Kind::Choice(&["error", "warning", "information", "hint"]),
                "error",
                "The mildest to list.",
            ),
            Parameter::TIMEOUT_SECONDS,
        ],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let mut gaps = Gaps::default();
        let findings = if self.files.is_empty() {
            let files = checking::changed_files(workspace, call).await?.into_value(&mut gaps);
            checking::check(workspace, call, &checking::committed(workspace, call, &files).await)
                .await?
        } else {
            let changes = self.named(workspace, call).await?;
            checking::check_named(workspace, call, &changes).await?
        };
        let findings = findings.into_value(&mut gaps);
        let mildest = match self.severity.as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            "information" => Severity::Information,
            _ => Severity::Hint,
        };
        let mut diagnostics = findings.diagnostics();
        diagnostics.retain(|own| own.severity <= mildest);
        // A long list is cut from its end.
        diagnostics.sort_by_key(|own| own.severity);
        let mut reply = json!({"diagnostics": diagnostics, "checkedFiles": findings.checked.len()});
        if findings.checked.is_empty() && gaps.is_empty() {
            reply["hint"] = match self.files.is_empty() {
                true => {
                    "No source file has changed, so nothing was checked. Pass `files`, or call \
                    build_solution for the errors of all."
                }
                false => "These are no source files, or are gone, so nothing was checked.",
            }
            .into();
        }
        Ok(Reply::json(&reply)?.with_gaps(gaps))
    }
}

impl GetDiagnostics {
    /// A file that was deleted may be named too, for the sake of its users.
    async fn named(&self, workspace: &Workspace, call: &Call) -> Result<Vec<Change>> {
        let files: Vec<PathBuf> =
            self.files.iter().map(|file| workspace.path(file)).collect::<Result<_>>()?;
        let changes = checking::committed(workspace, call, &files).await;
        for (argument, Change { file, before }) in self.files.iter().zip(&changes) {
            let was_deleted = !file.exists()
                && (matches!(before, Before::Text(_))
                    || checking::changed_since_opening(workspace, call, file).await?);
            if !was_deleted {
                workspace.file(argument)?;
            }
        }
        Ok(changes)
    }
}
