//! Where code writes a word. Every word counts unless the query says otherwise, so none is lost
//! where the grammar fails.
//!
//! | Capture | Is |
//! |---|---|
//! | `@text` | No code: a comment, a literal, a keyword that is a name elsewhere |
//! | `@path` | The way to what is imported, which may run through things that no server resolves |
//! | `@called`, `@qualified` | A name that is so, as in `Mention` |
//! | `@bases` | Names the bases of the type whose `@name` is in the same pattern |
//! | `@anonymous` | In place of that `@name`: the body of a type that has none |

use super::{Grammar, Ranges, without_lone_returns};
use crate::identifiers::identifiers;
use crate::languages::{IsWanted, Place, PlaceRole};

pub fn read(grammar: &Grammar, text: &str, is_wanted: IsWanted<'_>) -> Vec<Place> {
    let text = &*without_lone_returns(text);
    let matches = grammar.places.matches(&grammar.parse(text), text);
    let [prose, paths, called, qualified] =
        ["text", "path", "called", "qualified"].map(|capture| Ranges::of(&matches, &[capture]));
    let heads = matches.iter().filter_map(|found| {
        let no_name = found.get("anonymous").map(|body| body.start..body.start);
        Some((found.get("bases")?, found.get("name").or(no_name)?))
    });
    let mut heads: Vec<_> = heads.collect();
    heads.sort_by_key(|(bases, ..)| bases.start);
    let role = |at: usize| match heads.get(heads.partition_point(|(bases, ..)| bases.end <= at)) {
        Some((bases, name)) if bases.contains(&at) => {
            PlaceRole::TypeHead { name: text[name.clone()].to_owned(), offset: name.start }
        }
        _ if paths.contains(at) => PlaceRole::Directive,
        _ => PlaceRole::Code,
    };
    let place = |word: &str| {
        let at = word.as_ptr().addr() - text.as_ptr().addr();
        (!prose.contains(at)).then(|| Place {
            word: at..at + word.len(),
            role: role(at),
            is_called: called.contains(at),
            is_qualified: qualified.contains(at),
            ..Place::default()
        })
    };
    identifiers(text).filter(|word| is_wanted(word)).filter_map(place).collect()
}
