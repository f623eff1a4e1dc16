//! One level of callers: the audited uses of each function, and of the methods that it overrides.

use idegate_model::names::{QualifiedName, is_identifier_character};
use idegate_model::semantics::Region;
use idegate_model::symbols::SymbolKind;
use idegate_model::{Document, Location, Position};

use super::{Function, Link, Site, overrides};
use crate::navigation::audit::{Audit, Use};
use crate::navigation::survey::Survey;

pub(super) async fn of(
    survey: &Survey<'_>,
    functions: &[Function],
    open_query: Option<&QualifiedName>,
) -> Vec<Link> {
    // Beside each target: the function whose callers its callers are, and whether it is a base.
    let (mut targets, mut reasons) = (Vec::new(), Vec::new());
    for entity in functions.iter().filter_map(|function| function.entity.as_ref()) {
        let bases = survey.tolerate(overrides::bases(survey, entity).await).unwrap_or_default();
        for (index, target) in [entity.clone()].into_iter().chain(bases).enumerate() {
            targets.push(target);
            reasons.push((&entity.qualified_name, index > 0));
        }
    }
    let audit = Audit { survey, targets: &targets, open_query, counts_every_reference: false };
    let link = |found: Use| {
        let (known, is_base) = reasons[found.target];
        if is_base && is_qualified_call(&found.document, found.position) {
            return None;
        }
        Some(Link {
            known: known.clone(),
            other: caller(&found)?,
            site: Site::new(&found.document, found.position.line),
            via: is_base.then(|| targets[found.target].qualified_name.clone()),
        })
    };
    audit.uses().await.into_iter().filter_map(link).collect()
}

fn around(document: &Document, position: Position) -> (&str, &str) {
    let (before, rest) = document.text.split_at(document.offset(position).unwrap_or_default());
    (before.trim_end(), rest.trim_start_matches(is_identifier_character).trim_start())
}

/// `Shape::area()` runs that very method, never an override.
pub(super) fn is_qualified_call(document: &Document, position: Position) -> bool {
    let (before, after) = around(document, position);
    before.ends_with("::") && after.starts_with('(')
}

/// The function, or the initialised variable, that a use stands in. `None` for a mere mention,
/// such as a using-declaration.
fn caller(Use { document, position, regions, .. }: &Use) -> Option<Function> {
    let enclosing = || regions.iter().rev().filter(|region| region.span.contains(position));
    let has_code = |region: &&Region| {
        use SymbolKind::{Constant, EnumItem, Field, Property, Variable};
        region.kind.is_callable()
            || matches!(region.kind, Constant | EnumItem | Field | Property | Variable)
    };
    // A macro's declarations all span its use, and the function whose body follows ends last.
    let region =
        enclosing().filter(has_code).max_by_key(|region| (region.span.start, region.span.end));
    let (before, after) = around(document, *position);
    let statement = before.rsplit([';', '{', '}', '\n']).next().unwrap_or_default();
    if !after.starts_with(['(', '<'])
        && (region.is_none() || statement.trim_start().starts_with("using "))
    {
        return None;
    }
    let region = region.or(enclosing().next());
    Some(Function {
        name: region.map_or("(file scope)", |region| &region.qualified_name).into(),
        location: Some(Location {
            file: document.path.clone(),
            position: region.map_or(*position, |region| region.position),
        }),
        is_callable: region.is_some_and(|region| region.kind.is_callable()),
        entity: None,
    })
}
