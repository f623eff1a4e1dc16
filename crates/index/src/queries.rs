//! Answers from the files that are parsed. The caller has parsed all that could matter.

use idegate_model::symbols::{Matches, Search, Symbol};
use idegate_model::{Answer, Language};

use crate::files::Files;
use crate::identifiers::Needle;
use crate::namesakes::{self, Hit};
use crate::notes;
use crate::pattern::{Pattern, Rank};

pub fn named(files: &Files, name: &str) -> Answer<Vec<Symbol>> {
    let needle = Needle::for_name(name);
    let mut hits = Vec::new();
    for (file, table) in files.parsed().filter(|(_, table)| table.identifiers.contains(&needle)) {
        let entries = table.entries.iter().filter(|entry| table.name(entry) == name);
        hits.extend(entries.map(|entry| Hit::new(file, table, entry)));
    }
    namesakes::link(&mut hits);
    let gaps = notes::doubts_about(files, name, hits.is_empty());
    Answer { value: hits.iter().map(|hit| hit.symbol(files)).collect(), gaps }
}

pub fn search(files: &Files, search: &Search) -> Answer<Matches> {
    let pattern = Pattern::new(&search.name.name);
    let mut ranked: Vec<(Rank, &str, Hit)> = Vec::new();
    let is_wanted = |own: &'static Language| search.language.is_none_or(|wanted| wanted == own);
    for (file, table) in files.parsed() {
        if !is_wanted(table.language) && !table.could_be.is_some_and(is_wanted) {
            continue;
        }
        for (_, entry) in
            table.letters.iter().zip(&table.entries).filter(|pair| pattern.may_match(*pair.0))
        {
            let name = table.name(entry);
            ranked
                .extend(pattern.rank(name).map(|rank| (rank, name, Hit::new(file, table, entry))));
        }
    }
    ranked.sort_by_key(|&(rank, name, _)| (rank, name.len(), name));

    let has_filter =
        !search.kinds.is_empty() || !search.name.scope.is_empty() || search.name.is_absolute;
    let (mut shown, mut repeats, mut total, mut has_exact) = (Vec::new(), Vec::new(), 0, false);
    for group in ranked.chunk_by(|one, other| one.1 == other.1) {
        let is_full = shown.len() >= search.limit;
        if is_full && !has_filter {
            total += group.len();
            continue;
        }
        let mut hits: Vec<Hit> = group.iter().map(|&(.., hit)| hit).collect();
        namesakes::link(&mut hits);
        hits.retain(|hit| search.name.matches_scope(hit.scope));
        has_exact |= group[0].0 == Rank::Exact && !hits.is_empty();
        hits.retain(|hit| search.kinds.is_empty() || search.kinds.contains(&hit.kind));
        total += hits.len();
        if !is_full {
            let (first, later) = namesakes::order(&hits);
            shown.extend(first);
            repeats.extend(later);
        }
    }
    let symbols =
        shown.iter().chain(&repeats).take(search.limit).map(|hit| hit.symbol(files)).collect();
    let gaps = notes::doubts_about(files, &search.name.name, !has_exact);
    Answer { value: Matches { symbols, total }, gaps }
}
