use std::collections::BTreeSet;

use idegate_model::catalogue::{Effect, ToolSpec};
use idegate_model::{Call, Gaps, Language, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::json;

use crate::tool::Tool;

#[derive(Deserialize)]
pub struct GetSessionInfo {}

impl Tool for GetSessionInfo {
    const SPEC: ToolSpec = ToolSpec {
        name: "get_session_info",
        description: "The workspace at a glance: solution or top build file, projects, languages, \
            debugger state, language servers and indexing progress.",
        parameters: &[],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let mut gaps = Gaps::default();
        let files = workspace.documents.snapshot_for(call).await?.into_value(&mut gaps).files;
        let languages: BTreeSet<&str> =
            files.iter().filter_map(|file| Some(Language::of(file)?.name)).collect();
        // The rest is most wanted when the project doesn't load.
        let projects = match workspace.builder.projects(call).await {
            Ok(answer) => answer.into_value(&mut gaps),
            Err(error) => {
                gaps.add_error(&error);
                Vec::new()
            }
        };
        let reply = Reply::json(&json!({
            "solutionPath": workspace.builder.solution(),
            "solutionDir": workspace.roots.first(),
            "projects": projects.iter().map(|project| &project.name).collect::<Vec<_>>(),
            "debugTarget": workspace.debugger.target(),
            "state": workspace.debugger.state(),
            "roots": workspace.roots,
            "languages": languages,
            "servers": workspace.semantics.servers(),
            "index": workspace.symbols.progress(),
        }))?;
        Ok(reply.with_gaps(gaps))
    }
}
