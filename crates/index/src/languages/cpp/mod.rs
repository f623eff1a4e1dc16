//! C and C++, without a preprocessor.
//!
//! A grammar alone loses whole classes to one export macro or one `#if`, and spends most of its
//! time in function bodies. So the text is first cut into declarations by its brackets, once for
//! each choice of `#if` branches. Each is cleared of macros, and tree-sitter reads what is left.

mod branches;
mod declarator;
mod faults;
mod functions;
mod grammar;
mod heads;
mod items;
mod lexer;
mod members;
mod mentions;
mod scopes;
#[cfg(test)]
mod tests;
mod types;
mod words;

use std::collections::HashSet;

use idegate_model::language::C;
use idegate_model::symbols::SymbolKind;

use self::branches::Branches;
pub use self::faults::fault;
use self::items::Source;
use self::lexer::{Kind, Token};
pub use self::mentions::places;
use super::{Declaration, Doubt, Extraction, Reason};

const MAX_READINGS: usize = 64;

/// A `.def` file is a list of macro calls to be included, or else a Windows linker's input.
fn is_export_list(text: &str) -> bool {
    text.lines().take(20).any(|line| line.trim() == "EXPORTS")
}

pub fn extract(text: &str) -> Extraction {
    if is_export_list(text) {
        return Extraction::default();
    }
    let tokens = lexer::tokens(text);
    let mut branches = Branches::new(&tokens);
    let mut all = Extraction::default();
    all.declarations.extend(branches.directives().filter_map(macro_definition));
    all.pastes.extend(branches.directives().flat_map(mentions::pastes));
    let (mut known_names, mut known_doubts) = (HashSet::new(), HashSet::new());
    for reading in 0..MAX_READINGS {
        let source = Source::new(branches.next_reading());
        let Extraction { mut declarations, mut doubts, .. } = scopes::read(&source);
        declarations.retain(|declaration| known_names.insert(declaration.name_offset));
        doubts.retain(|doubt| known_doubts.insert(doubt.range.start));
        if !source.is_balanced {
            // A later reading may mix branches that no build takes together.
            let ranges = match reading {
                0 => std::iter::once(0..text.len()).collect(),
                _ => branches.latest.clone(),
            };
            doubts.extend(
                ranges.into_iter().map(|range| Doubt { range, reason: Reason::UnbalancedBraces }),
            );
        }
        all.declarations.append(&mut declarations);
        all.doubts.append(&mut doubts);
        if branches.unread().next().is_none() {
            break;
        }
    }
    all.doubts.extend(branches.unread().map(|range| Doubt { range, reason: Reason::Unparsed }));
    let is_cpp = tokens.iter().any(|token| token.text == "::" || words::is_only_cpp(token))
        || all
            .declarations
            .iter()
            .any(|d| matches!(d.kind, SymbolKind::Method | SymbolKind::Constructor));
    all.could_be = (!is_cpp).then_some(&C);
    all
}

fn macro_definition(directive: &Token) -> Option<Declaration> {
    let (keyword, _) = directive.directive();
    let tokens = (keyword == "define").then(|| lexer::tokens(&directive.text[1..]))?;
    let name = tokens.get(1).filter(|name| matches!(name.kind, Kind::Word | Kind::Keyword))?;
    let has_parameters = tokens.get(2).is_some_and(|next| next.text == "(" && !next.follows_space);
    let shown = match has_parameters {
        true => tokens.iter().position(|token| token.text == ")").map_or(2, |end| end + 1),
        false => tokens.len(),
    };
    Some(Declaration {
        name: name.text.into(),
        name_offset: directive.start() + 1 + name.start(),
        scope: Vec::new(),
        written_scopes: 0,
        kind: if has_parameters { SymbolKind::Other } else { SymbolKind::Constant },
        signature: format!("#{}", lexer::spell(&tokens[..shown], lexer::SHORT_SIGNATURE)),
        overload: 0,
        range: directive.start()..directive.start() + directive.text.trim_end().len(),
        body: None,
        is_definition: true,
    })
}
