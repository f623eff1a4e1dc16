//! Where one declaration begins and ends.

use super::functions::holds_parameters;
use super::items::{Form, Item, Source};
use super::lexer::Kind;
use super::words::{self, Role};

const MAX_OLD_STYLE_TOKENS: usize = 300;

/// A declaration up to its body or its semicolon.
pub struct Head<'a> {
    /// Its first token, which may be that of a template header.
    pub first: usize,
    /// Without template headers and their constraints.
    pub items: Vec<Item<'a>>,
    pub body: Option<Item<'a>>,
    /// Past its last token.
    pub end: usize,
}

impl<'a> Head<'a> {
    /// Always takes at least one token, and none from `limit` on.
    pub fn scan(source: &Source<'a>, first: usize, limit: usize) -> Self {
        let mut head = Self { first, items: Vec::new(), body: None, end: first };
        let mut has_initialiser = false;
        while head.end < limit {
            let item = source.item(head.end);
            let is_new_start = item.is_keyword("namespace") && source.token(item.first).starts_line
                || access_label_end(source, item.first).is_some_and(|_| !head.has(":"));
            if is_new_start && head.items.iter().any(|item| item.form == Form::Name) {
                break;
            }
            head.end = item.end.min(limit);
            match item.text {
                ";" | "}" => break,
                "template" if item.end > item.first + 1 => {
                    head.end = after_constraint(source, item.end)
                }
                "{" if !has_initialiser && !continues_after(source, &head, &item) => {
                    head.body = Some(item);
                    while source.text(head.end) == "catch" && source.text(head.end + 1) == "(" {
                        head.end = source.after(source.after(head.end + 1));
                    }
                    break;
                }
                _ => head.items.push(item),
            }
            has_initialiser |= item.text == "=";
            if item.text == "(" && !has_initialiser {
                head.end = old_style_body(source, &item).unwrap_or(head.end);
            }
        }
        head
    }

    /// Whether a keyword or a sign stands outside all brackets.
    pub fn has(&self, text: &str) -> bool {
        self.items.iter().any(|item| item.text == text && item.form != Form::Name)
    }

    /// Past the last token before the body or the semicolon.
    pub fn items_end(&self) -> usize {
        self.items.last().map_or(self.first, |item| item.end)
    }
}

/// `: a{1}, b{2} {`, or `requires requires { … } {`.
fn continues_after(source: &Source, head: &Head, braces: &Item) -> bool {
    let is_type_body = head.items.iter().any(|item| item.form == Form::Keyword(Role::Tag))
        && head.items.iter().all(|item| item.form != Form::Parentheses);
    !is_type_body && matches!(source.text(braces.end), "," | "{" | "." | "&" | "|")
}

/// `public:`, and Qt's `signals:` and `private slots:`.
pub fn access_label_end(source: &Source, at: usize) -> Option<usize> {
    let is_label =
        matches!(source.text(at), "public" | "protected" | "private" | "signals" | "Q_SIGNALS");
    let colon = at + 1 + usize::from(matches!(source.text(at + 1), "slots" | "Q_SLOTS"));
    (is_label && source.text(colon) == ":" && source.token(colon + 1).kind != Kind::Literal)
        .then_some(colon + 1)
}

/// Past a macro that stands on its own line with no semicolon, such as `Q_OBJECT`.
pub fn lone_macro_end(
    source: &Source,
    at: usize,
    class: Option<&str>,
    follows_macro: bool,
) -> Option<usize> {
    let word = source.token(at);
    if word.kind != Kind::Word || Some(word.text) == class {
        return None;
    }
    let is_called = source.text(at + 1) == "(";
    let end = if is_called { source.after(at + 1) } else { at + 1 };
    let next = source.token(end);
    // After a line that may be its type, a call with parameters is a function.
    let is_function = || {
        let list = source.item(at + 1);
        let may_be_name = follows_macro && word.text.contains(char::is_lowercase);
        may_be_name && holds_parameters(source, &list) || old_style_body(source, &list).is_some()
    };
    let is_macro = if is_called { !is_function() } else { words::looks_like_macro(word.text) };
    let starts_anew = next.is_word()
        && !(is_called && words::is_trailer(next.text) && source.text(end + 1) == "{")
        || matches!(next.text, "" | "}" | "~" | "[" | "::");
    (next.starts_line && starts_anew && is_macro).then_some(end)
}

/// Past `requires A<T> && (B || C)`, if that stands here.
fn after_constraint(source: &Source, mut at: usize) -> usize {
    if source.text(at) != "requires" {
        return at;
    }
    at += 1;
    loop {
        if source.text(at) == "requires" {
            at += 1;
            at = if source.text(at) == "(" { source.after(at) } else { at };
        }
        at = source.item(at + usize::from(source.text(at) == "!")).end;
        match (source.text(at), source.text(at + 1)) {
            ("&", "&") | ("|", "|") => at += 2,
            _ => return at,
        }
    }
}

/// The brace of `int add(a, b) int a; int b; {`.
fn old_style_body(source: &Source, list: &Item) -> Option<usize> {
    let names = source.tokens.get(list.inside()).filter(|names| !names.is_empty())?;
    if !source.token(list.end).is_word()
        || names.iter().any(|t| t.kind != Kind::Word && t.text != ",")
    {
        return None;
    }
    let mut ahead = list.end..source.tokens.len().min(list.end + MAX_OLD_STYLE_TOKENS);
    let brace = ahead.find(|&at| matches!(source.text(at), "{" | "}" | "="))?;
    let mut declarations = source.tokens[list.end..brace - 1].split(|token| token.text == ";");
    let is_old_style = (source.text(brace - 1), source.text(brace)) == (";", "{")
        && declarations.all(|tokens| {
            tokens.iter().any(|t| t.text != "," && names.iter().any(|n| n.text == t.text))
        });
    is_old_style.then_some(brace)
}
