use idegate_model::catalogue::{Effect, Kind, Parameter, ToolSpec};
use idegate_model::names::{QualifiedName, is_identifier_character};
use idegate_model::semantics::{Entity, Unit, spellings};
use idegate_model::{Call, Cause, Document, Error, Location, Position, Reply, Result, Workspace};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::excerpt::{self, Excerpt};
use super::survey::Survey;
use super::{definitions, occurrences};
use crate::tool::Tool;

const MAX_LISTED: usize = 10;

#[derive(Deserialize)]
pub struct GoToDefinition {
    file: String,
    line: u32,
    column: Option<u32>,
    symbol: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    found: bool,
    #[serde(flatten)]
    location: Location,
    name: String,
    signature: String,
    documentation: Option<String>,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    declaration: Option<Location>,
    /// Set when `location` is only a declaration.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    declaration_only: bool,
    /// Further things that the name stands for on that line, and further definitions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Value>,
}

impl Tool for GoToDefinition {
    const SPEC: ToolSpec = ToolSpec {
        name: "go_to_definition",
        description: "Where a name used in code is defined, as the compiler resolves it, also in \
            libraries. Gives its signature, documentation and source.",
        parameters: &[
            Parameter::required("file", Kind::Text, "File with the use."),
            Parameter::required("line", Kind::POSITIVE, "From 1."),
            Parameter::optional("symbol", Kind::Text, "The name on that line."),
            Parameter::optional("column", Kind::POSITIVE, "From 1; instead of symbol."),
        ],
        effect: Effect::ReadOnly,
    };

    async fn run(self, workspace: &Workspace, call: &Call) -> Result<Reply> {
        let survey = Survey::new(workspace, call);
        let file = workspace.file(&self.file)?;
        // A wrong argument is worth knowing before a project is configured.
        self.positions(&*survey.read(&file)?)?;
        let unit = survey.unit(&file).await?;
        let positions = self.positions(unit.document())?;
        call.report(format!("Parsing {}", file.display()));
        let entities = meanings(&survey, &*unit, &positions).await?;
        survey.rely_on(&*unit).await?;
        let reply = if entities.is_empty() {
            Reply::json(&not_found(&survey, &*unit, positions[0]).await?)?
        } else {
            if let Some(error) =
                unit.errors(call).await?.iter().find(|error| error.line == self.line)
            {
                survey.gap(
                    Cause::Unresolved,
                    format!("That line doesn't compile: {}.", error.message),
                );
            }
            drop(unit);
            describe(&survey, entities).await?
        };
        Ok(reply.with_gaps(survey.finish().gaps))
    }
}

impl GoToDefinition {
    /// The places that the arguments may mean: one at least.
    fn positions(&self, document: &Document) -> Result<Vec<Position>> {
        let (line, lines) = (self.line, document.line_count());
        let wrong = |problem: String| Error::invalid_arguments(problem).file(&document.path);
        let text = document.line(line).filter(|_| line <= lines);
        let text =
            text.ok_or_else(|| wrong(format!("There is no line {line}: the file has {lines}.")))?;
        let wrong = |problem| {
            wrong(problem).hint(format!("Line {line} is: {}", excerpt::line_text(document, line)))
        };
        let Some(symbol) =
            self.symbol.as_deref().map(str::trim).filter(|symbol| !symbol.is_empty())
        else {
            let column = self
                .column
                .ok_or_else(|| wrong("Pass `symbol`, a name on that line, or `column`.".into()))?;
            let position = Position { line, column };
            document
                .offset(position)
                .ok_or_else(|| wrong(format!("Line {line} has no column {column}.")))?;
            return Ok(vec![position]);
        };
        let name = QualifiedName::parse(symbol).name;
        // An overloaded operator is used by its sign alone.
        let sign =
            name.strip_prefix("operator").filter(|sign| !sign.starts_with(is_identifier_character));
        let start = document.line_start(line).unwrap_or_default();
        let find = |word: &str| -> Vec<Position> {
            spellings(text, word).map(|offset| document.position(start + offset)).collect()
        };
        // As it was written, so that `b.size` means that `size` and not `a.size`.
        let lead = symbol.strip_suffix(name.as_str()).map_or(0, |lead| lead.chars().count() as u32);
        let whole = find(symbol).into_iter().map(|at| Position { column: at.column + lead, ..at });
        let mut positions = [whole.collect(), find(&name), find(sign.unwrap_or_default())]
            .into_iter()
            .find(|positions: &Vec<Position>| !positions.is_empty())
            .ok_or_else(|| wrong(format!("`{symbol}` is not on line {line}.")))?;
        if let Some(column) = self.column {
            positions.sort_by_key(|position| position.column.abs_diff(column));
            positions.truncate(1);
        }
        Ok(positions)
    }
}

fn word_at(document: &Document, position: Position) -> &str {
    let (before, after) = document.text.split_at(document.offset(position).unwrap_or_default());
    let start = before.trim_end_matches(is_identifier_character).len();
    let end = document.text.len() - after.trim_start_matches(is_identifier_character).len();
    &document.text[start..end]
}

async fn meanings(
    survey: &Survey<'_>,
    unit: &dyn Unit,
    positions: &[Position],
) -> Result<Vec<Entity>> {
    let mut entities: Vec<Entity> = Vec::new();
    for &position in positions {
        let mut here = unit.resolve(survey.call, position).await?;
        // An alias comes along with what it stands for, and is what was asked about.
        let word = word_at(unit.document(), position);
        if here.iter().any(|entity| entity.name == word) {
            here.retain(|entity| entity.name == word);
        }
        here.retain(|entity| !entities.contains(entity));
        entities.extend(here);
    }
    Ok(entities)
}

async fn describe(survey: &Survey<'_>, entities: Vec<Entity>) -> Result<Reply> {
    let mut places = Vec::new();
    for entity in entities.iter().take(MAX_LISTED) {
        let definitions =
            survey.tolerate(definitions::all(survey, entity).await).unwrap_or_default();
        if definitions.is_empty() {
            places.extend(entity.declaration.clone().map(|location| (entity, location, false)));
        }
        places.extend(definitions.into_iter().map(|location| (entity, location, true)));
    }
    let Some(((entity, location, is_definition), rest)) = places.split_first() else {
        let message =
            format!("`{}` is built in, or defined by the build's flags.", entities[0].name);
        return Reply::json(&json!({"found": false, "message": message}));
    };
    let mut others = Vec::new();
    for (entity, location, _) in rest.iter().take(MAX_LISTED) {
        others.push(listed(
            &entity.qualified_name,
            &Excerpt::at(survey, location).await.signature,
            location,
        ));
    }
    if !rest.is_empty() {
        let note = format!(
            "There are {} possible definitions; `others` has more of them.",
            places.len().max(entities.len())
        );
        survey.gap(Cause::Unresolved, note);
    }
    let Excerpt { signature, mut documentation, source } = Excerpt::at(survey, location).await;
    let declaration = entity.declaration.clone().filter(|declaration| declaration != location);
    if let Some(declaration) = &declaration {
        documentation = Excerpt::at(survey, declaration).await.documentation.or(documentation);
    }
    let declaration_only = !is_definition
        && excerpt::symbol_at(survey, location).await.is_some_and(|symbol| !symbol.is_definition);
    let (location, name) = (location.clone(), entity.qualified_name.clone());
    Reply::json(&Found {
        found: true,
        location,
        name,
        signature,
        documentation,
        source,
        declaration,
        declaration_only,
        others,
    })
}

async fn not_found(survey: &Survey<'_>, unit: &dyn Unit, position: Position) -> Result<Value> {
    let document = unit.document();
    let word = word_at(document, position);
    let length = word.chars().count() as u32;
    let covers = |at: &Position| {
        at.line == position.line && (at.column..=at.column + length).contains(&position.column)
    };
    if !occurrences::in_code(document, word).iter().any(covers) {
        return Ok(json!({"found": false, "message": "No name in code stands there."}));
    }
    let reason = survey.why_unresolved(unit, position).await?;
    let note =
        format!("`{word}` resolves to nothing ({reason}). Any `candidates` match by name alone.");
    survey.gap(Cause::Unresolved, note);
    let mut namesakes = survey.take(survey.workspace.symbols.named(survey.call, word).await?);
    namesakes.sort_by_key(|symbol| !symbol.is_definition);
    let candidates = namesakes.iter().take(MAX_LISTED);
    let candidates: Vec<Value> = candidates
        .map(|symbol| listed(&symbol.qualified_name(), &symbol.signature, &symbol.location))
        .collect();
    Ok(json!({"found": false, "candidates": candidates}))
}

fn listed(name: &str, signature: &str, location: &Location) -> Value {
    json!({"name": name, "signature": signature, "file": location.file, "line": location.position.line})
}
