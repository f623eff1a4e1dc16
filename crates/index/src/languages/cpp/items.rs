//! Tokens grouped into what a declaration is made of: whole names and whole brackets.

use std::ops::Range;

use idegate_model::names;

use super::lexer::{self, Kind, Token};
use super::words::{self, Role};

const MAX_ANGLE_TOKENS: usize = 1000;

/// One reading of a file: no directives are left.
pub struct Source<'a> {
    pub tokens: Vec<Token<'a>>,
    /// For an opening bracket, its closing one. For any other token, itself.
    partners: Vec<u32>,
    pub is_balanced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// With its scopes and template arguments: `Vec<T>::~Vec`, `A::operator()`.
    Name,
    Keyword(Role),
    /// `*`, `&`, `^` or `Class::*`.
    Pointer,
    Parentheses,
    Brackets,
    Braces,
    /// Any other sign, or a literal.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub form: Form,
    /// Of its first token.
    pub text: &'a str,
    pub first: usize,
    /// One past its last token.
    pub end: usize,
}

#[derive(Debug, Default)]
pub struct Name {
    pub text: String,
    pub offset: usize,
    pub scope: Vec<String>,
    pub is_operator: bool,
}

impl Item<'_> {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self.form, Form::Keyword(_)) && self.text == keyword
    }

    pub fn is_macro(&self) -> bool {
        self.form == Form::Name && self.end == self.first + 1 && words::looks_like_macro(self.text)
    }

    pub fn is_plain_name(&self) -> bool {
        self.form == Form::Name && !self.is_macro()
    }

    /// The tokens between its brackets.
    pub fn inside(&self) -> Range<usize> {
        self.first + 1..(self.end - 1).max(self.first + 1)
    }
}

impl<'a> Source<'a> {
    pub fn new(tokens: Vec<Token<'a>>) -> Self {
        let mut source = Self { tokens, partners: Vec::new(), is_balanced: true };
        source.is_balanced = source.pair_brackets(false);
        if !source.is_balanced {
            source.pair_brackets(true);
        }
        source
    }

    /// `by_layout` limits the harm of a missing brace: one in the first column then closes all
    /// that were opened on indented lines.
    fn pair_brackets(&mut self, by_layout: bool) -> bool {
        self.partners = (0..self.tokens.len() as u32).collect();
        let (mut braces, mut others) = (Vec::<(usize, bool, usize)>::new(), Vec::new());
        let (mut is_balanced, mut is_indented) = (true, false);
        for (at, token) in self.tokens.iter().enumerate() {
            is_indented = if token.starts_line { !token.is_in_first_column } else { is_indented };
            match token.text {
                "{" => braces.push((at, is_indented, others.len())),
                "(" | "[" => others.push(at),
                ")" | "]" if others.len() > braces.last().map_or(0, |brace| brace.2) => {
                    others.pop().into_iter().for_each(|open| self.partners[open] = at as u32);
                }
                "}" => {
                    is_balanced &= !braces.is_empty();
                    while let Some((open, was_indented, outer)) = braces.pop() {
                        self.partners[open] = at as u32;
                        others.truncate(outer);
                        if !(by_layout && was_indented && token.is_in_first_column) {
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
        for (open, ..) in &braces {
            self.partners[*open] = self.tokens.len() as u32 - 1;
        }
        is_balanced && braces.is_empty()
    }

    pub fn token(&self, at: usize) -> &Token<'a> {
        self.tokens.get(at).unwrap_or(&Token::END)
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.token(at).text
    }

    /// Past the token, or past the whole group that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.partners.get(at).map_or(at, |&partner| partner as usize) + 1
    }

    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.token(tokens.start).start();
        start..self.token(tokens.end.min(self.tokens.len()).saturating_sub(1)).end().max(start)
    }

    pub fn spell(&self, tokens: Range<usize>, limit: usize) -> String {
        lexer::spell(self.tokens.get(tokens).unwrap_or_default(), limit)
    }

    pub fn items(&self, tokens: Range<usize>) -> impl Iterator<Item = Item<'a>> {
        let item = move |at| (at < tokens.end).then(|| self.item(at));
        std::iter::successors(item(tokens.start), move |before| item(before.end))
    }

    pub fn item(&self, first: usize) -> Item<'a> {
        let Token { text, kind, .. } = *self.token(first);
        let after_arguments =
            || if self.text(first + 1) == "(" { self.after(first + 1) } else { first + 1 };
        let (form, end) = match (kind, text) {
            (Kind::Word, _) | (_, "operator" | "::" | "~") => match self.walk_name(first, None) {
                end if self.text(end - 1) == "::" && self.text(end) == "*" => {
                    (Form::Pointer, end + 1)
                }
                end => (Form::Name, end),
            },
            (Kind::Keyword, "template") => {
                (Form::Keyword(Role::Other), self.after_angles(first + 1).unwrap_or(first + 1))
            }
            (Kind::Keyword, _) => match words::role(text).unwrap_or(Role::Other) {
                Role::Attribute => (Form::Keyword(Role::Attribute), after_arguments()),
                Role::Type if text.contains("type") || text == "_Atomic" => {
                    let end = after_arguments();
                    let is_scope = self.text(end) == "::" && !self.token(end).follows_space;
                    (
                        Form::Keyword(Role::Type),
                        if is_scope { self.walk_name(end, None) } else { end },
                    )
                }
                role => (Form::Keyword(role), first + 1),
            },
            (_, "[") if self.text(first + 1) == "[" => {
                (Form::Keyword(Role::Attribute), self.after(first))
            }
            (_, "[") => (Form::Brackets, self.after(first)),
            (_, "(") => (Form::Parentheses, self.after(first)),
            (_, "{") => (Form::Braces, self.after(first)),
            (_, "*" | "&" | "^") => (Form::Pointer, first + 1),
            _ => (Form::Other, first + 1),
        };
        Item { form, text, first, end }
    }

    pub fn name(&self, item: &Item) -> Name {
        let mut name = Name::default();
        self.walk_name(item.first, Some(&mut name));
        name
    }

    /// Returns the name's end.
    fn walk_name(&self, first: usize, mut name: Option<&mut Name>) -> usize {
        let mut at = first + usize::from(self.text(first) == "::");
        loop {
            at += usize::from(at > first && self.text(at) == "template");
            let start = at;
            at += usize::from(self.text(at) == "~");
            let is_operator = self.text(at) == "operator" && self.token(at).kind == Kind::Keyword;
            if !is_operator && self.token(at).kind != Kind::Word {
                return at.max(first + 1);
            }
            at = if is_operator { self.after_operator(at) } else { at + 1 };
            if let Some(name) = name.as_deref_mut() {
                let text = match is_operator {
                    true => names::operator(&self.spell(start..at, lexer::SHORT_SIGNATURE))
                        .unwrap_or_default(),
                    false => (start..at).map(|at| self.text(at)).collect(),
                };
                let outer = std::mem::replace(&mut name.text, text);
                name.scope.extend((!outer.is_empty()).then_some(outer));
                (name.offset, name.is_operator) = (self.token(start).start(), is_operator);
            }
            at = self.after_angles(at).unwrap_or(at);
            // In `Status ::geo::f()`, the type ends at the space.
            let is_new_name = self.token(at).follows_space
                && !self.token(at).starts_line
                && !self.token(at + 1).follows_space;
            if self.text(at) != "::" || is_new_name {
                return at;
            }
            at += 1;
        }
    }

    fn after_operator(&self, keyword: usize) -> usize {
        let mut at = keyword + 1;
        if self.text(at) == "(" {
            return self.after(at);
        }
        if !self.token(at).is_word() {
            at += 1;
        }
        while !matches!(self.text(at), "(" | ";" | "{" | "}" | "") {
            let is_word = self.token(at).is_word();
            // In `operator<< <T>`, what follows the sign is no part of the name.
            if self.text(at) == "<" {
                break;
            }
            at = self.after_angles(at + 1).filter(|_| is_word).unwrap_or(at + 1);
        }
        at
    }

    /// Past the template arguments or parameters that begin here, if any do.
    fn after_angles(&self, open: usize) -> Option<usize> {
        if self.text(open) != "<" {
            return None;
        }
        let scan = |spaced_sign_opens: bool| {
            let (mut at, mut depth) = (open + 1, 1);
            for _ in 0..MAX_ANGLE_TOKENS {
                let is_spaced = || self.token(at).follows_space && self.token(at + 1).follows_space;
                match self.text(at) {
                    "<" if self.token(at - 1).is_word() && (spaced_sign_opens || !is_spaced()) => {
                        depth += 1
                    }
                    ">" if depth == 1 => return Some(at + 1),
                    ">" => depth -= 1,
                    "{" if self.token(at).follows_space => break,
                    ";" | "}" | ")" | "]" | "" => break,
                    _ => {}
                }
                at = self.after(at);
            }
            None
        };
        // `enable_if_t<N < 3>` has a comparison in it, and `vector < pair < A, B > >` hasn't.
        scan(true).or_else(|| scan(false))
    }
}
