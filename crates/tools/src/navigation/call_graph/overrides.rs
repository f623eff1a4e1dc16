//! Virtual dispatch, up and down.

use std::collections::HashSet;

use idegate_model::semantics::{Entity, Reach};
use idegate_model::symbols::{Symbol, SymbolKind};
use idegate_model::{Cause, Location, Result};

use crate::navigation::survey::Survey;

/// Each candidate may cost a parse.
const MAX_CANDIDATES: usize = 40;

/// Every method that `entity` overrides, through any number of classes.
pub(super) async fn bases(survey: &Survey<'_>, entity: &Entity) -> Result<Vec<Entity>> {
    let place =
        entity.place().filter(|place| entity.reach != Reach::Anywhere && survey.holds(&place.file));
    let mut pending: Vec<Location> = place.cloned().into_iter().collect();
    let mut seen = HashSet::new();
    let mut bases: Vec<Entity> = Vec::new();
    while let Some(location) = pending.pop() {
        let unit = survey.unit(&location.file).await?;
        if Some(&location) != place {
            bases.extend(unit.resolve(survey.call, location.position).await?);
        }
        let overridden = unit.overridden(survey.call, location.position).await?;
        pending.extend(overridden.into_iter().filter(|base| seen.insert(base.clone())));
    }
    Ok(bases)
}

/// The workspace's methods that a virtual call of `method` may reach.
pub(super) async fn of(survey: &Survey<'_>, method: &Entity) -> Result<Vec<Entity>> {
    let Some(declared) = method.declaration.as_ref().filter(|_| method.reach == Reach::Includers)
    else {
        return Ok(Vec::new());
    };
    let mut namesakes = survey.workspace.symbols.named(survey.call, &method.name).await?.value;
    namesakes.retain(|symbol| matches!(symbol.kind, SymbolKind::Method | SymbolKind::Operator));
    let says_virtual = |symbol: &Symbol| {
        ["virtual ", " override", " final"].iter().any(|word| symbol.signature.contains(word))
    };
    let own_line =
        survey.read(&declared.file)?.line(declared.position.line).unwrap_or_default().to_owned();
    let may_be_virtual = if survey.holds(&declared.file) {
        namesakes.iter().any(says_virtual)
    } else {
        own_line.contains("virtual")
    };
    // An override is declared in its class, wherever it is defined.
    namesakes.retain(|symbol| {
        may_be_virtual
            && symbol.location != *declared
            && !symbol.signature.contains(&format!("::{}", symbol.name))
    });
    let (mut overrides, mut tried) = (Vec::new(), 0);
    for Symbol { location, .. } in namesakes {
        let unit = survey.unit(&location.file).await?;
        if survey.holds(&declared.file) && !unit.may_include(&declared.file) {
            continue;
        }
        tried += 1;
        if tried > MAX_CANDIDATES {
            let note = format!(
                "Only some overrides of {} are listed; get_type_hierarchy gives its subclasses.",
                method.qualified_name
            );
            survey.gap(Cause::Limit, note);
            break;
        }
        survey.call.report(format!("Looking for overrides of {}", method.qualified_name));
        if let Some(candidate) = unit.resolve(survey.call, location.position).await?.pop()
            && bases(survey, &candidate)
                .await?
                .iter()
                .any(|base| base.is(method) || base.declaration == method.declaration)
        {
            overrides.push(candidate);
        }
    }
    Ok(overrides)
}
