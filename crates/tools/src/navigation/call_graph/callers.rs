//! One level of callers: every file that names a function is asked what it means by the name.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::{StreamExt, stream};
use idegate_model::names::QualifiedName;
use idegate_model::semantics::{Entity, Region, Unit};
use idegate_model::symbols::SymbolKind;
use idegate_model::{Cause, Document, Location, Position, Result};

use super::{Function, Link, Site};
use crate::navigation::occurrences;
use crate::navigation::survey::{FILES_AT_ONCE, Survey};

/// A function whose callers count as callers of `known`: itself, or a method that it overrides.
struct Target {
    known: String,
    entity: Entity,
    is_base: bool,
}

impl Target {
    fn class(&self) -> Option<String> {
        QualifiedName::parse(&self.entity.qualified_name).scope.pop()
    }

    /// An operator or destructor is called without its name, so its class's must do.
    fn word(&self) -> String {
        let name = &self.entity.name;
        let is_unspoken = name.starts_with('~') || idegate_model::names::operator(name).is_some();
        self.class().filter(|_| is_unspoken).unwrap_or_else(|| name.clone())
    }
}

pub(super) async fn of(survey: &Survey<'_>, functions: &[Function]) -> Vec<Link> {
    let mut targets = Vec::new();
    for entity in functions.iter().filter_map(|function| function.entity.as_ref()) {
        let known = &entity.qualified_name;
        targets.push(Target { known: known.clone(), entity: entity.clone(), is_base: false });
        let bases = survey.tolerate(bases(survey, entity).await).unwrap_or_default();
        targets.extend(bases.into_iter().map(|entity| Target {
            known: known.clone(),
            entity,
            is_base: true,
        }));
    }
    let files = survey.tolerate(candidates(survey, &targets).await).unwrap_or_default();
    let (total, searched) = (files.len(), AtomicUsize::new(0));
    let (targets, searched) = (&targets, &searched);
    let search = |(file, indices): (PathBuf, Vec<usize>)| async move {
        let done = searched.load(Ordering::Relaxed);
        survey.call.report(format!("Searching for callers: {done} of {total} files done"));
        let own: Vec<&Target> = indices.iter().map(|&index| &targets[index]).collect();
        let links = survey.tolerate(in_file(survey, &file, &own).await);
        searched.fetch_add(links.is_some().into(), Ordering::Relaxed);
        links.unwrap_or_default()
    };
    let mut links: Vec<Link> =
        stream::iter(files).map(search).buffer_unordered(FILES_AT_ONCE).concat().await;
    let searched = searched.load(Ordering::Relaxed);
    if searched < total {
        let cause =
            if survey.call.is_over() { Cause::Deadline } else { Cause::ProviderUnavailable };
        survey
            .gap(cause, format!("Searched {searched} of the {total} files that may hold callers."));
    }
    links.sort_by(|a, b| a.site.cmp(&b.site));
    links
}

/// Every method that `entity` overrides, through any number of classes.
async fn bases(survey: &Survey<'_>, entity: &Entity) -> Result<Vec<Entity>> {
    let place = entity.definition.as_ref().or(entity.declaration.as_ref());
    let mut pending: Vec<Location> =
        place.filter(|_| entity.qualified_name != entity.name).cloned().into_iter().collect();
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

/// The files to search, each with the targets that it names. Time may run out, so the likeliest
/// come first: a function's own files, then those that also name its class.
async fn candidates(survey: &Survey<'_>, targets: &[Target]) -> Result<Vec<(PathBuf, Vec<usize>)>> {
    let naming = async |word: &str| -> Result<Vec<PathBuf>> {
        Ok(survey.take(survey.workspace.symbols.files_naming(survey.call, word).await?))
    };
    let mut files: BTreeMap<PathBuf, (u8, Vec<usize>)> = BTreeMap::new();
    for (index, target) in targets.iter().enumerate() {
        let naming_class = match target.class() {
            Some(class) => naming(&class).await?,
            None => Vec::new(),
        };
        let places = [&target.entity.definition, &target.entity.declaration];
        for file in naming(&target.word()).await? {
            let is_own = places.iter().copied().flatten().any(|place| place.file == file);
            let likelihood =
                2 * u8::from(is_own) + u8::from(naming_class.binary_search(&file).is_ok());
            let (best, indices) = files.entry(file).or_default();
            *best = likelihood.max(*best);
            indices.push(index);
        }
    }
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by_key(|(_, (likelihood, _))| std::cmp::Reverse(*likelihood));
    Ok(files.into_iter().map(|(file, (_, indices))| (file, indices)).collect())
}

async fn in_file(survey: &Survey<'_>, file: &Path, targets: &[&Target]) -> Result<Vec<Link>> {
    let call = survey.call;
    let document = survey.read(file)?;
    if targets.iter().all(|target| occurrences::in_code(&document, &target.word()).is_empty()) {
        return Ok(Vec::new());
    }
    let unit = survey.unit(file).await?;
    let document = unit.document();
    let mut links = Vec::new();
    for target in targets {
        let references = unit.references(call, &target.entity).await?;
        for position in
            references.iter().filter(|found| !found.is_declaration).map(|found| found.position)
        {
            if target.is_base && is_qualified_call(document, position) {
                continue;
            }
            let Some(other) = caller(survey, &*unit, position).await? else { continue };
            let via = target.is_base.then(|| target.entity.qualified_name.clone());
            links.push(Link {
                known: target.known.clone(),
                other,
                site: Site::new(document, position.line),
                via,
            });
        }
        // Other operators are spelled with the same word.
        let is_operator = idegate_model::names::operator(&target.entity.name).is_some();
        for position in occurrences::in_code(document, &target.entity.name) {
            if !is_operator && unit.resolve(call, position).await?.is_empty() {
                survey.add_unresolved(&*unit, position).await?;
            }
        }
    }
    survey.rely_on(&*unit).await?;
    Ok(links)
}

fn around(document: &Document, position: Position) -> (&str, &str) {
    let (before, rest) = document.text.split_at(document.offset(position).unwrap_or_default());
    (
        before.trim_end(),
        rest.trim_start_matches(idegate_model::names::is_identifier_character).trim_start(),
    )
}

/// `Shape::area()` runs that very method, never an override.
fn is_qualified_call(document: &Document, position: Position) -> bool {
    let (before, after) = around(document, position);
    before.ends_with("::") && after.starts_with('(')
}

/// The function, or the initialised variable, that a use stands in. `None` for a mere mention,
/// such as a using-declaration.
async fn caller(
    survey: &Survey<'_>,
    unit: &dyn Unit,
    position: Position,
) -> Result<Option<Function>> {
    let document = unit.document();
    let regions = unit.regions(survey.call).await?;
    let enclosing = || regions.iter().rev().filter(|region| region.span.contains(&position));
    let has_code = |region: &&Region| {
        use SymbolKind::{Constant, EnumItem, Field, Property, Variable};
        region.kind.is_callable()
            || matches!(region.kind, Constant | EnumItem | Field | Property | Variable)
    };
    // A macro's declarations all span its use, and the function whose body follows ends last.
    let region =
        enclosing().filter(has_code).max_by_key(|region| (region.span.start, region.span.end));
    if region.is_none() && !around(document, position).1.starts_with(['(', '<']) {
        return Ok(None);
    }
    let place = |position| Some(Location { file: document.path.clone(), position });
    let Some(region) = region.or(enclosing().next()) else {
        return Ok(Some(Function {
            name: "(file scope)".into(),
            location: place(position),
            entity: None,
        }));
    };
    let location = place(region.position);
    let is_this = |entity: &Entity| {
        region.kind.is_callable()
            && (entity.definition == location || entity.declaration == location)
    };
    let entity = unit.resolve(survey.call, region.position).await?.into_iter().find(is_this);
    let name =
        entity.as_ref().map_or(&region.qualified_name, |entity| &entity.qualified_name).clone();
    Ok(Some(Function { name, location, entity }))
}
