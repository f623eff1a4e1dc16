//! From a declaration to a definition that the asking file can't see. The index proposes places,
//! and the compiler confirms them.

use futures::{StreamExt, stream};
use idegate_model::names::QualifiedName;
use idegate_model::semantics::{Coverage, Entity};
use idegate_model::symbols::{Symbol, SymbolKind};
use idegate_model::{Cause, Language, Location, Result};

use super::survey::{FILES_AT_ONCE, Survey};
use crate::dialect::Dialect;

/// How many files are parsed in search of a definition that the index doesn't show.
const MAX_SEARCHED_FILES: usize = 8;

/// Every definition, those that the build compiles first. Empty for what has none in the
/// workspace: a library's function, a pure virtual method, an alias.
pub async fn all(survey: &Survey<'_>, entity: &Entity) -> Result<Vec<Location>> {
    if entity.definition.is_some() || !Dialect::of_entity(entity).has_headers() {
        return Ok(entity.definition.iter().cloned().collect());
    }
    let namesakes = namesakes(survey, entity).await?;
    let declared = declared(entity, &namesakes);
    if declared.is_some_and(|symbol| symbol.is_definition) {
        return Ok(vec![]);
    }
    let found = confirmed(survey, entity, proposed(entity, &namesakes), Place::Definition).await;
    if !found.is_empty() || !declared.is_some_and(has_definition_somewhere) {
        return Ok(found);
    }
    Ok(confirmed(survey, entity, other_mentions(survey, entity).await?, Place::Mention).await)
}

/// For lists of many functions: parses nothing where the index leaves no choice.
pub async fn likeliest(survey: &Survey<'_>, entity: &Entity) -> Result<Option<Location>> {
    let is_library = entity.declaration.as_ref().is_some_and(|at| !survey.holds(&at.file));
    if entity.definition.is_some() || is_library || !Dialect::of_entity(entity).has_headers() {
        return Ok(entity.definition.clone());
    }
    let namesakes = namesakes(survey, entity).await?;
    if let Some(declared) = declared(entity, &namesakes) {
        let overloads: Vec<&Symbol> =
            namesakes.iter().filter(|other| other.scope == declared.scope).collect();
        let definitions: Vec<_> = overloads.iter().filter(|other| other.is_definition).collect();
        match definitions.as_slice() {
            _ if declared.is_definition => return Ok(Some(declared.location.clone())),
            // A free function of the same name could be another file's own.
            [only] if overloads.len() == 2 && declared.kind != SymbolKind::Function => {
                return Ok(Some(only.location.clone()));
            }
            _ => {}
        }
    }
    Ok(confirmed(survey, entity, proposed(entity, &namesakes), Place::Definition)
        .await
        .into_iter()
        .next())
}

async fn namesakes(survey: &Survey<'_>, entity: &Entity) -> Result<Vec<Symbol>> {
    let name = QualifiedName::parse(&entity.name).name;
    let mut symbols = survey.take(survey.workspace.symbols.named(survey.call, &name).await?);
    symbols.retain(|symbol| Dialect::of_entity(entity).declares(symbol));
    Ok(symbols)
}

fn declared<'a>(entity: &Entity, namesakes: &'a [Symbol]) -> Option<&'a Symbol> {
    namesakes.iter().find(|symbol| Some(&symbol.location) == entity.declaration.as_ref())
}

fn has_definition_somewhere(declared: &Symbol) -> bool {
    let is_pure = declared.signature.replace(' ', "").trim_end_matches(';').ends_with("=0");
    (declared.kind.is_callable() && !is_pure) || declared.kind == SymbolKind::Variable
}

/// Outer scopes may come from `using namespace`, so only the innermost is compared.
fn proposed(entity: &Entity, namesakes: &[Symbol]) -> Vec<Location> {
    let mut name = QualifiedName::parse(&entity.qualified_name);
    name.scope.drain(..name.scope.len().saturating_sub(1));
    let fits = |symbol: &&Symbol| {
        let is_stray_method = name.scope.is_empty() && symbol.kind == SymbolKind::Method;
        symbol.is_definition && name.matches_scope(&symbol.scope) && !is_stray_method
    };
    namesakes.iter().filter(fits).map(|symbol| symbol.location.clone()).collect()
}

/// Where sources name it, for a definition that is written through a macro or an alias.
async fn other_mentions(survey: &Survey<'_>, entity: &Entity) -> Result<Vec<Location>> {
    let mut files = survey.mentions(&entity.name, Dialect::of_entity(entity)).await?;
    files.retain(|own| {
        Language::of(&own.file).is_some_and(|language| !language.is_header(&own.file))
    });
    let header = entity.declaration.as_ref().and_then(|at| at.file.file_stem());
    files.sort_by_key(|own| own.file.file_stem() != header);
    if files.len() > MAX_SEARCHED_FILES {
        let (name, count) = (&entity.name, files.len());
        let note = format!(
            "Of {count} sources that name `{name}`, {MAX_SEARCHED_FILES} were searched for its definition."
        );
        survey.gap(Cause::Limit, note);
    }
    let places = files.iter().take(MAX_SEARCHED_FILES).flat_map(|own| {
        let spelled = own.mentions.iter().filter(|mention| mention.is_spelled());
        spelled.map(|mention| Location { file: own.file.clone(), position: mention.position })
    });
    Ok(places.collect())
}

/// What syntax says of a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Definition,
    Mention,
}

async fn confirmed(
    survey: &Survey<'_>,
    entity: &Entity,
    places: Vec<Location>,
    kind: Place,
) -> Vec<Location> {
    let check = |place: Location| async move {
        survey.call.report(format!("Looking for {} in {}", entity.name, place.file.display()));
        let unit = survey.unit(&place.file).await?;
        let there = unit.resolve(survey.call, place.position).await?;
        let same = there.into_iter().find(|other| other.is(entity));
        // To the compiler, C's `int count;` is only a tentative definition.
        let definition =
            same.and_then(|same| same.definition.or((kind == Place::Definition).then_some(place)));
        Ok(definition.map(|definition| (unit.coverage() == Coverage::Guessed, definition)))
    };
    let outcomes: Vec<_> = stream::iter(places).map(check).buffered(FILES_AT_ONCE).collect().await;
    let mut found: Vec<(bool, Location)> =
        outcomes.into_iter().filter_map(|outcome| survey.tolerate(outcome).flatten()).collect();
    found.sort();
    let mut seen = std::collections::HashSet::new();
    found
        .into_iter()
        .map(|(_, location)| location)
        .filter(|location| seen.insert(location.clone()))
        .collect()
}
