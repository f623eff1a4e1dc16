//! The symbols that share one name: which of them are the same thing, and their order.

use std::collections::HashMap;
use std::path::Path;

use idegate_model::symbols::{Symbol, SymbolKind, is_optional_scope, scope_name};

use crate::files::Files;
use crate::identifiers::Needle;
use crate::table::{Entry, Table};

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub file: &'a Path,
    pub table: &'a Table,
    pub entry: &'a Entry,
    /// The entry's own, until [`link`] learns better.
    pub scope: &'a [String],
    pub kind: SymbolKind,
}

impl<'a> Hit<'a> {
    pub fn new(file: &'a Path, table: &'a Table, entry: &'a Entry) -> Self {
        Self { file, table, entry, scope: table.scope(entry), kind: entry.kind }
    }

    pub fn symbol(&self, files: &Files) -> Symbol {
        let symbol = self.table.symbol(self.entry, self.file);
        let language = files.language_of(self.table);
        Symbol { scope: self.scope.to_vec(), kind: self.kind, language, ..symbol }
    }
}

/// `double Circle::area() {…}` doesn't say whether `Circle` is a class, nor, after a `using
/// namespace`, where it is. Its declaration does.
pub fn link(namesakes: &mut [Hit]) {
    if namesakes.iter().all(|hit| hit.entry.written_scopes == 0) {
        return;
    }
    let mut by_owner: HashMap<&str, Vec<Hit>> = HashMap::new();
    for hit in namesakes.iter().filter(|hit| hit.entry.written_scopes == 0) {
        let last_required = hit.scope.iter().rposition(|part| !is_optional_scope(part));
        for owner in &hit.scope[last_required.unwrap_or(0)..] {
            by_owner.entry(scope_name(owner)).or_default().push(*hit);
        }
    }
    for hit in namesakes.iter_mut().filter(|hit| hit.entry.written_scopes > 0) {
        let candidates = hit.scope.last().and_then(|owner| by_owner.get(owner.as_str()));
        if let Some(declaration) = candidates.and_then(|candidates| declaration_of(hit, candidates))
        {
            hit.scope = declaration.scope;
            hit.kind = if hit.kind.is_type() { hit.kind } else { declaration.kind };
        }
    }
}

fn declaration_of<'a>(definition: &Hit, candidates: &[Hit<'a>]) -> Option<Hit<'a>> {
    let (around, written) = definition
        .scope
        .split_at(definition.scope.len() - usize::from(definition.entry.written_scopes));
    let fits = |candidate: &&Hit| {
        let Some(rest) = candidate.scope.strip_prefix(around) else { return false };
        let mut names =
            rest.iter().map(|part| scope_name(part)).filter(|name| !name.is_empty()).rev();
        candidate.kind.is_callable() == definition.kind.is_callable()
            && written.iter().rev().all(|part| names.any(|name| name == part))
            && (candidate.file == definition.file || !rest.iter().any(|part| part == "()"))
    };
    let fitting: Vec<&Hit> = candidates.iter().filter(fits).collect();
    let is_named_here = |part: &String| {
        is_optional_scope(part) || definition.table.identifiers.contains(&Needle::for_name(part))
    };
    let tests: [&dyn Fn(&Hit) -> bool; 3] = [
        &|candidate| candidate.scope == definition.scope,
        &|candidate| candidate.scope.iter().all(is_named_here),
        &|_| true,
    ];
    tests.into_iter().find_map(|test| {
        let mut passing = fitting.iter().filter(|candidate| test(candidate));
        let first = passing.next()?;
        passing.all(|other| other.scope == first.scope).then_some(**first)
    })
}

/// Types come first, and each definition is followed by its declarations. Returns apart what only
/// repeats: a namespace opened again, or a type's further forward declarations.
pub fn order<'a>(namesakes: &[Hit<'a>]) -> (Vec<Hit<'a>>, Vec<Hit<'a>>) {
    let class = |hit: &Hit| match hit.kind {
        kind if kind.is_type() => 0,
        kind if kind.is_callable() => 1,
        SymbolKind::Namespace => 3,
        _ => 2,
    };
    let mut things: Vec<Vec<Hit>> = Vec::new();
    let mut numbers = HashMap::new();
    for hit in namesakes {
        let number =
            *numbers.entry((hit.scope, class(hit), hit.entry.overload)).or_insert(things.len());
        things.resize_with(things.len().max(number + 1), Vec::new);
        things[number].push(*hit);
    }
    things.sort_by_key(|thing| (class(&thing[0]), thing[0].scope.len(), thing[0].scope));
    let (mut ordered, mut repeats) = (Vec::new(), Vec::new());
    for mut thing in things {
        thing.sort_by_key(|hit| !hit.entry.is_definition);
        let worth_showing = match thing[0].kind {
            SymbolKind::Namespace => 1,
            kind if kind.is_type() => thing.partition_point(|hit| hit.entry.is_definition) + 1,
            _ => thing.len(),
        };
        repeats.extend(thing.drain(worth_showing.min(thing.len())..));
        ordered.append(&mut thing);
    }
    (ordered, repeats)
}
