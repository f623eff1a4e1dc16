//! The types of a file, from its words and brackets alone. A search for a type needs those of
//! every file at once, and can't wait for a parse of each.

use crate::identifiers::is_identifier_byte;
use crate::languages::MAX_NESTING;

#[derive(Debug, Default)]
pub struct TypeNames {
    pub package: String,
    /// As in `DeclaredType::name`.
    pub names: Vec<String>,
    pub is_balanced: bool,
}

pub fn read(text: &str) -> TypeNames {
    let mut found = TypeNames { is_balanced: true, ..TypeNames::default() };
    let mut tokens = Tokens { text, at: 0 };
    // The types whose bodies are open, and the one whose head is being read.
    let (mut open, mut head) = (Vec::<&str>::new(), None);
    let mut previous = "";
    while let Some(token) = tokens.next() {
        match token {
            "package" if found.names.is_empty() => {
                found.package = tokens.by_ref().take_while(|token| *token != ";").collect();
            }
            "class" | "interface" | "enum" | "record" if previous != "." => {
                let mut ahead = tokens.clone();
                let name = ahead.next().filter(|name| is_identifier_byte(name.as_bytes()[0]));
                if let Some(name) = name
                    && (token != "record" || matches!(ahead.next(), Some("(" | "<")))
                {
                    found.names.push([&open[..], &[name]].concat().join("."));
                    head = Some(name);
                }
            }
            "(" => found.is_balanced &= tokens.skip_group("(", ")"),
            "{" => match head.take() {
                Some(name) if open.len() < MAX_NESTING => open.push(name),
                _ => found.is_balanced &= tokens.skip_group("{", "}"),
            },
            "}" => found.is_balanced &= open.pop().is_some(),
            _ => {}
        }
        previous = token;
    }
    found.is_balanced &= open.is_empty();
    found
}

/// Words and single signs, without comments and literals.
#[derive(Clone)]
struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl Tokens<'_> {
    /// From after its opening bracket. False if the text ends first.
    fn skip_group(&mut self, opening: &str, closing: &str) -> bool {
        let mut depth = 1;
        self.any(|token| {
            depth += i32::from(token == opening) - i32::from(token == closing);
            depth == 0
        })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let rest = self.text.as_bytes().get(self.at..)?;
            self.at += match rest {
                [] => return None,
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] => {
                    memchr::memmem::find(inside, b"*/").unwrap_or(inside.len()) + 4
                }
                [b'"', b'"', b'"', ..] => literal_length(rest, 3),
                [b'"' | b'\'', ..] => literal_length(rest, 1),
                [first, ..] if first.is_ascii_whitespace() => 1,
                _ => {
                    let word = rest.iter().take_while(|byte| is_identifier_byte(**byte)).count();
                    let start = self.at;
                    self.at += word.max(1);
                    return self.text.get(start..self.at);
                }
            };
        }
    }
}

/// One in single `quotes` ends with its line at the latest.
fn literal_length(text: &[u8], quotes: usize) -> usize {
    let mut at = quotes;
    while at < text.len() && !(quotes == 1 && text[at] == b'\n') {
        if text[at..].starts_with(&text[..quotes]) {
            return at + quotes;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at
}
