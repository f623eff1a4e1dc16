//! What a file declares. Declarations nest as their nodes do.
//!
//! | Capture | Is |
//! |---|---|
//! | `@class`, `@method` or any other kind | A declaration. Of two patterns for one name, the first wins. |
//! | `@anonymous` | A class without a name. Its `@name` is that of its base. |
//! | `@name` | Its name |
//! | `@body` | Where its signature ends |
//! | `@value` | What it is set to, which the signature has only if it is short |
//! | `@whole`, `@type` | A statement that declares several names, and the end of what they share |
//! | `@package` | A statement whose `@name` is the scope of the whole file |
//! | `@local` | Code outside any function, whose declarations are local all the same |
//! | `@comment`, `@omitted` | Left out of signatures |

use std::cmp::Reverse;
use std::ops::Range;

use idegate_model::symbols::SymbolKind;
use idegate_system::text::shorten;

use super::{Grammar, Match, Ranges, by_name, faults, without_lone_returns};
use crate::identifiers::identifiers;
use crate::languages::{Declaration, Doubt, Extraction, MAX_NESTING};

const MAX_SIGNATURE_CHARS: usize = 400;
const MAX_VALUE_BYTES: usize = 60;

#[derive(Default)]
pub struct Reading {
    pub package: Vec<String>,
    /// In source order.
    pub items: Vec<Item>,
    pub comments: Vec<Range<usize>>,
    pub doubts: Vec<Doubt>,
}

pub struct Item {
    pub declaration: Declaration,
    /// It is anonymous, or something other than a named type is around it.
    pub is_local: bool,
}

impl From<Reading> for Extraction {
    fn from(Reading { items, doubts, .. }: Reading) -> Self {
        let declarations = items.into_iter().map(|item| item.declaration).collect();
        Self { declarations, doubts, ..Self::default() }
    }
}

/// A declaration that later ones may lie in.
struct Open {
    end: usize,
    scope_part: String,
    holds_locals: bool,
}

pub fn read(grammar: &Grammar, text: &str) -> Reading {
    let text = &*without_lone_returns(text);
    let tree = grammar.parse(text);
    let matches = grammar.declarations.matches(&tree, text);
    let omitted = Ranges::of(&matches, &["comment", "omitted"]);
    let local = Ranges::of(&matches, &["local"]);
    let mut reading = Reading {
        comments: Ranges::of(&matches, &["comment"]).0,
        doubts: faults::doubts(&tree, text),
        ..Reading::default()
    };
    let mut declared: Vec<_> =
        by_name(&matches).filter_map(|found| Some((declared(found)?, found))).collect();
    declared.sort_by_key(|((_, node, name), _)| (node.start, Reverse(node.end), name.start));
    let mut open: Vec<Open> = Vec::new();
    for ((kind, node, name), found) in declared {
        open.retain(|outer| outer.end > node.start);
        if open.len() >= MAX_NESTING {
            reading.doubts.push(faults::unparsed(node));
            continue;
        }
        let range = found.get("whole").unwrap_or(node.clone());
        let around = open.iter().map(|outer| &outer.scope_part);
        let mut declaration = Declaration {
            name: text[name.clone()].to_owned(),
            name_offset: name.start,
            scope: reading.package.iter().chain(around).cloned().collect(),
            written_scopes: 0,
            kind,
            signature: signature(text, found, &node, &omitted),
            overload: 0,
            body: Some(name.end..range.end),
            range,
            is_definition: true,
        };
        let is_anonymous = found.get("anonymous").is_some();
        if is_anonymous {
            declaration.name = format!("{{{}}}", declaration.name);
        } else if found.get("package").is_some() {
            reading.package =
                identifiers(&plain(text, name.clone(), &omitted)).map(From::from).collect();
            declaration.scope = reading.package.clone();
            declaration.name = declaration.scope.pop().unwrap_or_default();
            declaration.name_offset += text[name].rfind(&declaration.name).unwrap_or(0);
        }
        let is_local = is_anonymous
            || local.contains(node.start)
            || open.last().is_some_and(|outer| outer.holds_locals);
        // People name a local class with or without the function that holds it.
        let scope_part = match kind.is_type() || kind == SymbolKind::EnumItem {
            true => declaration.name.clone(),
            false => format!("({})", declaration.name),
        };
        open.push(Open { end: node.end, scope_part, holds_locals: is_local || !kind.is_type() });
        reading.items.push(Item { declaration, is_local });
    }
    reading
}

/// Its kind, its node and its name.
fn declared(found: &Match) -> Option<(SymbolKind, Range<usize>, Range<usize>)> {
    let special = [(SymbolKind::Class, "anonymous"), (SymbolKind::Namespace, "package")];
    let mut kinds = SymbolKind::NAMES.iter().chain(&special);
    kinds.find_map(|(kind, capture)| Some((*kind, found.get(capture)?, found.get("name")?)))
}

fn signature(text: &str, found: &Match, node: &Range<usize>, omitted: &Ranges) -> String {
    let is_long =
        |value: &Range<usize>| value.len() > MAX_VALUE_BYTES || text[value.clone()].contains('\n');
    let cut = found.get("body").or(found.get("value").filter(is_long));
    let mut signature = plain(text, node.start..cut.map_or(node.end, |cut| cut.start), omitted);
    if let Some((whole, shared)) = found.get("whole").zip(found.get("type")) {
        signature = format!("{} {signature}", plain(text, whole.start..shared.end, omitted));
    }
    shorten(signature.trim_end_matches([';', '=', ' ']), MAX_SIGNATURE_CHARS)
}

/// On one line, and without what is `omitted`.
fn plain(text: &str, range: Range<usize>, omitted: &Ranges) -> String {
    let (mut pieces, mut start) = (Vec::new(), range.start);
    for gap in omitted.from(start).iter().take_while(|gap| gap.start < range.end) {
        pieces.push(&text[start..gap.start.max(start)]);
        start = gap.end.min(range.end);
    }
    pieces.push(&text[start..range.end]);
    let mut line = String::new();
    for word in pieces.into_iter().flat_map(str::split_whitespace) {
        if !(line.is_empty() || line.ends_with(['(', '<']) || word.starts_with([')', ','])) {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}
