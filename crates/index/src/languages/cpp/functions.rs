//! What parameter lists tell.

use idegate_system::files;

use super::items::{Form, Item, Source};
use super::lexer::Kind;
use super::words::Role;

fn lists<'a>(source: &Source<'a>, parentheses: &Item) -> Vec<Vec<Item<'a>>> {
    let items: Vec<Item> = source.items(parentheses.inside()).collect();
    items
        .split(|item| item.text == ",")
        .filter(|part| !part.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

/// Whether something in them can only be a value, as in `Lock lock(&mutex)`.
pub fn holds_values(source: &Source, parentheses: &Item) -> bool {
    lists(source, parentheses).iter().any(|part| {
        let first = part[0];
        let is_member =
            |item: &Item| matches!(item.text, "." | "->") && source.text(item.end) != ".";
        source.token(first.first).kind == Kind::Literal
            || matches!(first.form, Form::Pointer | Form::Braces | Form::Brackets)
            || matches!(
                first.text,
                "-" | "!" | "new" | "nullptr" | "NULL" | "true" | "false" | "sizeof"
            )
            || first.form == Form::Name && part.get(1).is_some_and(is_member)
            || first.is_plain_name() && part.len() == 2 && part[1].form == Form::Parentheses
    })
}

/// Whether they are empty, or something in them can only be a parameter.
pub fn holds_parameters(source: &Source, parentheses: &Item) -> bool {
    let parts = lists(source, parentheses);
    let is_parameter = |part: &Vec<Item>| match (part[0].form, part.get(1).map(|next| next.form)) {
        (Form::Keyword(role), _) => role != Role::Statement,
        (Form::Name, Some(Form::Name | Form::Pointer)) => true,
        _ => false,
    };
    !holds_values(source, parentheses) && (parts.is_empty() || parts.iter().all(is_parameter))
}

/// A hash of the parameters' types, less what a declaration and its definition may differ in:
/// names, defaults and scopes.
pub fn overload(source: &Source, parentheses: &Item) -> u32 {
    let mut types = String::new();
    for part in lists(source, parentheses) {
        let mut has_type = false;
        for item in part.iter().take_while(|item| item.text != "=") {
            match item.form {
                Form::Name if !has_type => types += &source.name(item).text,
                Form::Keyword(Role::Type) | Form::Pointer if item.text != "void" => {
                    types += item.text
                }
                _ => continue,
            }
            has_type = true;
        }
        types.extend(has_type.then_some(','));
    }
    types.extend((source.text(parentheses.end) == "const").then_some('!'));
    files::hash(types.as_bytes()) as u32
}
