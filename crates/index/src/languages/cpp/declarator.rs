//! Clears one declarator of macros, so that the grammar can read it.

use std::fmt::Write;

use super::functions::{holds_parameters, holds_values};
use super::grammar;
use super::items::{Form, Item, Source};
use super::lexer::Kind;
use super::words::{self, Role};

const TYPE: Form = Form::Keyword(Role::Type);
const MAX_NESTING: usize = 8;
const MAX_ITEMS: usize = 64;

pub struct Context<'c> {
    pub class: Option<&'c str>,
    /// A type stands before these items: they follow a comma or a class's body.
    pub has_type: bool,
    /// The macro on the line above may be their type.
    pub follows_macro: bool,
    pub has_body: bool,
}

pub enum Reading<'a> {
    Declares(Declarator<'a>),
    /// `NAME(arguments)`, and nothing that could be its type.
    Invocation {
        name: Item<'a>,
        arguments: Item<'a>,
    },
    /// Only attributes, assertions or bare macros.
    Nothing,
    Unclear,
}

pub struct Declarator<'a> {
    pub name: Item<'a>,
    /// For a function.
    pub parameters: Option<Item<'a>>,
    pub has_own_type: bool,
}

/// `items` end before any initialiser.
pub fn read<'a>(source: &Source<'a>, items: &[Item<'a>], context: &Context) -> Reading<'a> {
    let mut items = without_specifiers(source, items.iter().copied());
    if items.len() > MAX_ITEMS {
        return Reading::Unclear;
    }
    // `int read OF((int file))` is how C was once made portable.
    if let [.., _, _, wrapper, list] = items[..]
        && wrapper.is_macro()
        && items[items.len() - 3].is_plain_name()
        && (list.text, source.text(list.first + 1)) == ("(", "(")
        && source.after(list.first + 1) == list.end - 1
    {
        items.truncate(items.len() - 2);
        items.push(source.item(list.first + 1));
    }
    let start = (0..items.len()).find(|&at| {
        is_group(source, &items, at) || is_function_name(source, &items, at, context, false)
    });
    let start = start
        .or_else(|| {
            (0..items.len()).find(|&at| is_function_name(source, &items, at, context, true))
        })
        .or_else(|| variable_name(&items));
    let Some(start) = start else {
        return match items[..] {
            [.., name, arguments] if name.form == Form::Name && arguments.text == "(" => {
                Reading::Invocation { name, arguments }
            }
            _ if items.iter().all(|item| item.is_macro() || item.form == TYPE) => Reading::Nothing,
            _ => Reading::Unclear,
        };
    };
    let (before, declarator) = items.split_at(start);
    if before.iter().any(|item| {
        matches!(
            item.form,
            Form::Other | Form::Brackets | Form::Keyword(Role::Statement | Role::Other)
        )
    }) {
        return Reading::Unclear;
    }
    let has_own_type = before.iter().any(|item| item.form != Form::Pointer);
    let suffixes =
        declarator[1..].iter().take_while(|i| matches!(i.form, Form::Parentheses | Form::Brackets));
    let declarator = &declarator[..1 + suffixes.count()];
    let name = declarator[0];
    if !has_own_type && !is_special(source, &name, context) {
        let is_macro_call = name.is_macro() && declarator.len() > 1;
        let is_declaration =
            |list: &Item| list.text != "(" || context.has_body || holds_parameters(source, list);
        let has_type = context.has_type
            || context.follows_macro && declarator.get(1).is_none_or(is_declaration);
        match declarator {
            _ if has_type && !is_macro_call => {}
            [_, arguments, ..] if arguments.text == "(" => {
                return Reading::Invocation { name, arguments: *arguments };
            }
            _ if name.form == Form::Name => return Reading::Nothing,
            _ => return Reading::Unclear,
        }
    }

    // Without `extern`, `int (*f)()` could be an expression.
    let (mut outline, mut names) = (String::from("extern int"), Vec::new());
    write_outline(source, declarator, 0, &mut outline, &mut names);
    outline.push(';');
    let Some(declared) = grammar::read(&outline) else { return Reading::Unclear };
    let (name, next) = names[declared.name];
    let parameters = next.or(declarator.get(1).copied()).filter(|list| {
        declared.is_function
            && (context.has_body || context.class.is_some() || !holds_values(source, list))
    });
    Reading::Declares(Declarator { name, parameters, has_own_type })
}

fn without_specifiers<'a>(source: &Source, items: impl Iterator<Item = Item<'a>>) -> Vec<Item<'a>> {
    let is_linkage = |item: &Item| {
        source.token(item.first).kind == Kind::Literal
            && source.text(item.first.wrapping_sub(1)) == "extern"
    };
    items
        .filter(|item| {
            !matches!(item.form, Form::Keyword(Role::Specifier | Role::Attribute | Role::Tag))
        })
        .filter(|item| !is_linkage(item))
        .collect()
}

/// Constructors, destructors and conversions have no type before them.
fn is_special(source: &Source, name: &Item, context: &Context) -> bool {
    name.form == Form::Name
        && (Some(name.text) == context.class
            || name.text == "~"
            || (name.first..name.end).any(|at| matches!(source.text(at), "::" | "operator")))
}

/// The parentheses of `(*callback)(int)` or `(max)()`, as opposed to a parameter list.
fn is_group(source: &Source, items: &[Item], at: usize) -> bool {
    if items[at].form != Form::Parentheses || at == 0 && source.text(items[0].first + 1) != "*" {
        return false;
    }
    let inner = without_specifiers(source, source.items(items[at].inside()));
    let before = items[at.saturating_sub(1)];
    let has_suffix =
        items.get(at + 1).is_some_and(|i| matches!(i.form, Form::Parentheses | Form::Brackets));
    let is_pointer =
        inner.iter().find(|item| !item.is_macro()).is_some_and(|i| i.form == Form::Pointer)
            && inner.last().is_some_and(|last| last.form != Form::Pointer);
    let is_name = inner.iter().all(|item| item.form == Form::Name) && !inner.is_empty();
    // With a type before it, `API(open)(int mode)` is taken to wrap the name.
    let is_macro_call = at < 2 && before.is_macro() && !source.token(items[at].first).follows_space;
    matches!(before.form, TYPE | Form::Pointer)
        || has_suffix && (is_pointer || is_name && !is_macro_call)
}

/// A word that looks like a macro is tried only when no other can be the name.
fn is_function_name(
    source: &Source,
    items: &[Item],
    at: usize,
    context: &Context,
    may_be_macro: bool,
) -> bool {
    let (name, Some(list)) = (items[at], items.get(at + 1).filter(|list| list.text == "(")) else {
        return false;
    };
    if name.form != Form::Name || is_group(source, items, at + 1) {
        return false;
    }
    let precedes_declaration = items.get(at + 2).is_some_and(|next| match next.form {
        Form::Name => !next.is_macro() && !words::is_trailer(next.text),
        Form::Pointer => next.text == "*",
        form => form == TYPE,
    });
    if !name.is_macro() || Some(name.text) == context.class {
        return at > 0 || !precedes_declaration;
    }
    let is_typed = |item: &Item| item.is_plain_name() || matches!(item.form, TYPE | Form::Pointer);
    let follows_variable = at > 1 && items[at - 1].is_plain_name() && is_typed(&items[at - 2]);
    let is_wrapper = items.get(at + 2).is_some_and(|next| next.text == "(");
    may_be_macro
        && at > 0
        && !(precedes_declaration || follows_variable || is_wrapper)
        && (holds_parameters(source, list)
            || !holds_values(source, list)
                && (context.has_body
                    || at == 1 && is_typed(&items[0])
                    || name.text.starts_with('_') && name.text.contains(char::is_lowercase)))
}

/// The last name that isn't called, unless it is a macro after a complete declaration.
fn variable_name(items: &[Item]) -> Option<usize> {
    let is_called = |at: usize| items.get(at + 1).is_some_and(|next| next.text == "(");
    let mut names =
        (0..items.len()).rev().filter(|&at| items[at].form == Form::Name && !is_called(at));
    let last = names.clone().next()?;
    let is_typed = |at: usize| {
        let is_type =
            |item: &Item| item.is_plain_name() || matches!(item.form, TYPE | Form::Pointer);
        items[..at].last().is_some_and(is_type)
            || items.get(at + 1).is_some_and(|next| next.text == "[")
    };
    let plain = names.find(|&at| items[at].is_plain_name());
    let name = plain.filter(|&at| is_typed(at)).unwrap_or(last);
    // What is left may be a macro's own words, as in `API DECLARE(x)` or `Type WRAP(name)`.
    let is_followed_by_type =
        items[name..].iter().any(|i| matches!(i.form, TYPE | Form::Pointer | Form::Other));
    let is_only_prefix =
        (name + 1..items.len()).any(is_called) && (name == 0 || items[name].is_macro());
    (!is_followed_by_type && !is_only_prefix).then_some(name)
}

/// Collects each name with the item after it.
fn write_outline<'a>(
    source: &Source<'a>,
    items: &[Item<'a>],
    nesting: usize,
    outline: &mut String,
    names: &mut Vec<(Item<'a>, Option<Item<'a>>)>,
) {
    let core = items.iter().position(|item| matches!(item.form, Form::Name | Form::Parentheses));
    let mut core = core.unwrap_or(items.len());
    // Calling conventions and nullability: `(WINAPI *f)`, `(* _Nullable f)`.
    while items.get(core).is_some_and(|item| item.form == Form::Name)
        && let Some(next) = items[core + 1..].iter().position(|item| item.form != Form::Pointer)
        && (items[core + 1 + next].form == Form::Name || next > 0)
    {
        core += 1 + next;
    }
    for (at, item) in items.iter().enumerate().take(MAX_ITEMS) {
        match item.form {
            Form::Name if at < core => {}
            Form::Name => {
                let _ = write!(outline, " n{}", names.len());
                names.push((*item, items.get(at + 1).copied()));
            }
            Form::Parentheses if at == core && nesting < MAX_NESTING => {
                let inner = without_specifiers(source, source.items(item.inside()));
                outline.push('(');
                write_outline(source, &inner, nesting + 1, outline, names);
                outline.push(')');
            }
            Form::Parentheses => outline.push_str("()"),
            Form::Brackets => outline.push_str("[]"),
            Form::Pointer => outline.push('*'),
            _ => outline.push('?'),
        }
    }
}
