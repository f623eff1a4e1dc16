//! The heads of classes, structs, unions and enums.

use idegate_model::symbols::SymbolKind;

use super::heads::Head;
use super::items::{Form, Item, Source};
use super::lexer::Kind;
use super::words::Role;

pub struct TypeHead<'a> {
    pub kind: SymbolKind,
    pub name: Option<Item<'a>>,
    /// `enum class`, whose items can't be named without it.
    pub is_scoped_enum: bool,
}

impl<'a> TypeHead<'a> {
    /// `None` where the keyword only names a type, as in `struct stat *status(void)`.
    pub fn of(source: &Source<'a>, head: &Head<'a>) -> Option<Self> {
        let tag = head.items.iter().position(|item| item.form == Form::Keyword(Role::Tag))?;
        let (before, keyword) = (&head.items[..tag], head.items[tag].text);
        if before.iter().any(|item| matches!(item.text, "=" | "->") || item.form == Form::Pointer) {
            return None;
        }
        let mut rest = head.items[tag + 1..].iter().take_while(|item| item.text != ":").peekable();
        let is_scoped_enum = rest.next_if(|item| item.form == Form::Keyword(Role::Tag)).is_some();
        let mut names: Vec<Item> = Vec::new();
        while let Some(item) = rest.next() {
            let is_called = rest.next_if(|next| next.form == Form::Parentheses).is_some();
            match item.form {
                Form::Keyword(Role::Attribute) => {}
                Form::Name if is_called && item.is_macro() && rest.peek().is_some() => {}
                Form::Name if is_called => return None,
                Form::Name if matches!(item.text, "final" | "sealed") && !names.is_empty() => {}
                Form::Name => names.push(*item),
                _ => return None,
            }
        }
        let name = names.iter().rfind(|name| !name.is_macro()).or(names.last()).copied();
        // `struct point origin;` and `struct point origin {1, 2};` declare objects.
        let is_type = match (&names[..], head.body) {
            ([], body) => body.is_some(),
            ([_], _) => true,
            (_, Some(body)) => {
                names.iter().filter(|name| !name.is_macro()).count() < 2
                    || keyword == "class"
                    || head.has(":")
                    || body.inside().any(|at| source.text(at) == ";")
            }
            ([macros @ .., last], None) => {
                !head.has("typedef")
                    && !head.has("extern")
                    && macros.iter().all(Item::is_macro)
                    && (keyword == "class" || last.text.starts_with(char::is_uppercase))
            }
        };
        let kind = match keyword {
            "class" => SymbolKind::Class,
            "enum" => SymbolKind::Enum,
            _ => SymbolKind::Struct,
        };
        is_type.then_some(Self { kind, name, is_scoped_enum })
    }
}

pub fn may_begin_local_type(source: &Source, at: usize) -> bool {
    source.token(at).kind == Kind::Keyword
        && matches!(source.text(at), "class" | "struct" | "union" | "enum")
        && matches!(source.text(at - 1), ";" | "{" | "}" | ":")
}
