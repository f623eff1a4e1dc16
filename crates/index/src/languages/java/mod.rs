//! Java: a grammar and its queries, and what the Java tools need beyond the index.

#[cfg(test)]
mod tests;
pub mod type_names;

use std::ops::Range;

use idegate_model::Document;
use idegate_model::symbols::{Member, Members};

use super::queried::declarations::{self, Reading};
use super::queried::{self, Grammar};
use super::{Extraction, Fault, IsWanted, Place};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_java_orchard::LANGUAGE.into(),
    include_str!("declarations.scm"),
    include_str!("places.scm"),
);

pub fn extract(text: &str) -> Extraction {
    declarations::read(&GRAMMAR, text).into()
}

pub fn places(text: &str, is_wanted: IsWanted<'_>) -> Vec<Place> {
    queried::places::read(&GRAMMAR, text, is_wanted)
}

pub fn fault(document: &Document) -> Option<Fault> {
    // The compiler turns `\u0041` into `A` wherever it stands, and the grammar doesn't.
    queried::faults::first(&GRAMMAR, &document.text).filter(|&(offset, _)| {
        document.line(document.line_at(offset)).is_none_or(|line| !line.contains("\\u"))
    })
}

pub fn members(text: &str) -> Members {
    let Reading { package, items, comments, doubts } = declarations::read(&GRAMMAR, text);
    let unparsed = doubts.into_iter().map(|doubt| doubt.range).collect();
    let mut members = Members { package: package.join("."), unparsed, ..Members::default() };
    for declared in items.into_iter().filter(|item| !item.is_local).map(|item| item.declaration) {
        let list = match declared.kind {
            kind if kind.is_type() => &mut members.types,
            kind if kind.is_callable() => &mut members.methods,
            _ => continue,
        };
        list.push(Member {
            name: declared.name,
            owner: declared.scope.get(package.len()..).unwrap_or_default().join("."),
            span: documented_from(text, &comments, declared.range.start)..declared.range.end,
        });
    }
    members
}

/// Where the comments begin that belong to the declaration at `start`: those that touch it, and
/// its Javadoc, which blank lines may set apart.
fn documented_from(text: &str, comments: &[Range<usize>], mut start: usize) -> usize {
    let (mut next, mut touches) = (start, true);
    for comment in comments[..comments.partition_point(|own| own.end <= start)].iter().rev() {
        let between = &text[comment.end..next];
        if !between.trim_start().is_empty() {
            break;
        }
        if text[comment.clone()].starts_with("/**") {
            return comment.start;
        }
        let before = text[..comment.start].trim_end_matches([' ', '\t']);
        touches &= between.matches('\n').count() < 2 && before.ends_with('\n');
        next = comment.start;
        start = if touches { next } else { start };
    }
    start
}
