use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::semantics::Entity;
use idegate_model::{Call, Cause, Error, Location, Reply, Result, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use super::audit::{Audit, Use};
use super::excerpt::line_text;
use super::pointer::{self, Pointer};
use super::subjects::{Subject, Subjects};
use super::survey::Survey;
use crate::tool::Tool;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FindReferences {
    query: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    symbol: Option<String>,
    max_results: usize,
}

impl Tool for FindReferences {
    const SPEC: ToolSpec = ToolSpec {
        name: "find_references",
        description: "Every use of a symbol, as the compiler resolves it; declarations aside. Give query, or file, line and symbol.",
        parameters: &[
            Parameter::optional("query", Kind::Text, "Such as Circle::area."),
            Parameter::optional("file", Kind::Text, "File that names it."),
            Parameter::optional("line", Kind::POSITIVE, "From 1."),
            Parameter::optional("symbol", Kind::Text, "The name on that line."),
            Parameter::optional("column", Kind::POSITIVE, "From 1; instead of symbol."),
            Parameter::defaulted("maxResults", Kind::POSITIVE, "100", "Most uses."),
            Parameter::TIMEOUT_SECONDS,
        ],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let survey = Survey::new(workspace, call);
        let most = self.max_results;
        let subjects = self.subjects(&survey).await?;
        let targets: Vec<Entity> =
            subjects.found.iter().map(|subject| subject.entity.clone()).collect();
        let open_query = subjects.open_query.as_ref();
        let mut uses =
            Audit { survey: &survey, targets: &targets, open_query, counts_every_reference: true }
                .uses()
                .await;
        uses.dedup_by(|one, other| {
            one.position == other.position && one.document.path == other.document.path
        });
        if uses.len() > most {
            survey.gap(
                Cause::Limit,
                format!("Showing {most} of {} references; raise maxResults.", uses.len()),
            );
        }
        let references: Vec<Value> = uses.iter().take(most).map(listed).collect();
        let mut reply =
            json!({"found": subjects.exists, "references": references, "total": uses.len()});
        subjects.describe_in(&mut reply, &survey);
        survey.finish().into_reply(reply)
    }
}

impl FindReferences {
    async fn subjects(self, survey: &Survey<'_>) -> Result<Subjects> {
        let pointer = match (self.file, self.line, self.symbol.or(self.query)) {
            (Some(file), Some(line), symbol) => Pointer { file, line, column: self.column, symbol },
            (None, None, Some(query)) => {
                return Subjects::named(survey, "query", &query, |_| true).await;
            }
            _ => {
                let error = Error::invalid_arguments(
                    "find_references needs `query`, or both `file` and `line`.",
                );
                return Err(error.hint("For example, query=Circle::area."));
            }
        };
        let (unit, positions) = pointer.open(survey).await?;
        let entities = pointer::meanings(survey, &*unit, &positions).await?;
        let mut subjects = Subjects { exists: !entities.is_empty(), ..Subjects::default() };
        if entities.is_empty() {
            survey.add_unresolved(&*unit, positions[0]).await?;
            survey.gap(
                Cause::Unresolved,
                "The compiler resolves nothing at that place. Try `query`.",
            );
        }
        let seen_at = Location { file: unit.document().path.clone(), position: positions[0] };
        entities.into_iter().for_each(|entity| {
            subjects.add(Subject { entity, seen_at: seen_at.clone(), symbol: None })
        });
        Ok(subjects)
    }
}

fn listed(Use { document, position, regions, .. }: &Use) -> Value {
    let around = regions.iter().filter(|region| region.span.contains(position));
    let container =
        around.max_by_key(|region| (region.span.start, region.kind.is_callable(), region.span.end));
    json!({
        "file": document.path,
        "line": position.line,
        "column": position.column,
        "text": line_text(document, position.line),
        "container": container.map(|region| &region.qualified_name),
    })
}
