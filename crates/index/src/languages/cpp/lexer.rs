//! Tokens, without comments. A preprocessor directive is one token.

use idegate_system::text::shorten;

use super::words;
use crate::identifiers::is_identifier_byte;

pub const LONG_SIGNATURE: usize = 400;
/// For what may end in a long value.
pub const SHORT_SIGNATURE: usize = 160;
/// The rest of a table of numbers or strings is dropped: it can be most of a large file.
const MAX_TABLE_TOKENS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Keyword,
    Literal,
    Sign,
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    offset: u32,
    pub kind: Kind,
    pub follows_space: bool,
    pub starts_line: bool,
    pub is_in_first_column: bool,
}

impl<'a> Token<'a> {
    /// What lies past the last token.
    pub const END: Self = Self {
        text: "",
        offset: 0,
        kind: Kind::Sign,
        follows_space: true,
        starts_line: true,
        is_in_first_column: true,
    };

    pub fn start(&self) -> usize {
        self.offset as usize
    }

    pub fn end(&self) -> usize {
        self.start() + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Keyword)
    }

    /// A directive's keyword, and all that follows it.
    pub fn directive(&self) -> (&'a str, &'a str) {
        let text = self.text[1..].trim_start();
        text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count())
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::with_capacity((bytes.len() / 6).min(1 << 16));
    let (mut at, mut last_end, mut starts_line, mut table_length) = (0, 0, true, 0);
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied().unwrap_or_default();
        let (kind, end) = match (byte, next) {
            (0..=b' ' | b'\\' | 0x7F, _) => {
                starts_line |= matches!(byte, b'\n' | b'\r');
                at += 1 + if byte == b'\\' { line_end_length(&bytes[at + 1..]) } else { 0 };
                continue;
            }
            (b'/', b'/' | b'*') => {
                at = comment_end(bytes, at);
                continue;
            }
            (b'#', _) if starts_line => (Kind::Directive, directive_end(bytes, at)),
            (b'"' | b'\'', _) => (Kind::Literal, quoted_end(bytes, at)),
            (b'0'..=b'9', _) => (Kind::Literal, number_end(bytes, at)),
            _ if is_identifier_byte(byte) => word(text, at),
            (b':', b':') | (b'-', b'>') | (b'<', b'<') | (b'<' | b'>' | b'=' | b'!', b'=') => {
                (Kind::Sign, at + 2)
            }
            _ => (Kind::Sign, at + 1),
        };
        table_length = if kind == Kind::Literal || byte == b',' { table_length + 1 } else { 0 };
        if table_length <= MAX_TABLE_TOKENS {
            tokens.push(Token {
                text: &text[at..end],
                offset: at as u32,
                kind,
                follows_space: at > last_end,
                starts_line,
                is_in_first_column: starts_line
                    && (at == 0 || matches!(bytes[at - 1], b'\n' | b'\r')),
            });
        }
        (at, last_end, starts_line) = (end, end, false);
    }
    words::demote_names_from_c(&mut tokens);
    tokens
}

/// The tokens on one line, spaced as they were written.
pub fn spell(tokens: &[Token], limit: usize) -> String {
    let mut text = String::new();
    for token in tokens {
        let is_wrapped = token.starts_line && (text.ends_with(['(', '<']) || token.text == ")");
        if token.follows_space && !text.is_empty() && !is_wrapped && token.text != "," {
            text.push(' ');
        }
        text.push_str(&token.text[..token.text.floor_char_boundary(limit * 4)]);
        if text.len() > limit * 4 {
            break;
        }
    }
    if text.contains(['\n', '\r']) {
        text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if text.len() > limit { shorten(&text, limit) } else { text }
}

fn word(text: &str, start: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let end = start + bytes[start..].iter().take_while(|&&byte| is_identifier_byte(byte)).count();
    match (&text[start..end], bytes.get(end)) {
        ("R" | "LR" | "uR" | "UR" | "u8R", Some(b'"')) => {
            (Kind::Literal, raw_string_end(bytes, end))
        }
        ("L" | "u" | "U" | "u8", Some(b'"' | b'\'')) => (Kind::Literal, quoted_end(bytes, end)),
        (word, _) if words::role(word).is_some() => (Kind::Keyword, end),
        _ => (Kind::Word, end),
    }
}

fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

fn comment_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 2;
    if bytes[start + 1] == b'*' {
        return memchr::memmem::find(&bytes[at..], b"*/").map_or(bytes.len(), |end| at + end + 2);
    }
    while let Some(length) = memchr::memchr2(b'\n', b'\r', &bytes[at..]) {
        at += length;
        if bytes[at - 1] != b'\\' {
            return at;
        }
        at += line_end_length(&bytes[at..]);
    }
    bytes.len()
}

/// A quote that is never closed, as in the prose of an `#error`, ends with its line.
fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1 + line_end_length(&bytes[at + 1..]).max(1),
            b'\n' | b'\r' => return at,
            _ if byte == bytes[start] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn raw_string_end(bytes: &[u8], quote: usize) -> usize {
    let rest = &bytes[quote + 1..];
    let Some(length) = rest.iter().take(17).position(|&byte| byte == b'(') else {
        return quoted_end(bytes, quote);
    };
    let closer = [b")", &rest[..length], b"\""].concat();
    memchr::memmem::find(rest, &closer).map_or(bytes.len(), |end| quote + 1 + end + closer.len())
}

fn number_end(bytes: &[u8], mut at: usize) -> usize {
    let is_separator = |at: usize| bytes.get(at + 1).is_some_and(u8::is_ascii_hexdigit);
    while bytes
        .get(at)
        .is_some_and(|&b| is_identifier_byte(b) || b == b'.' || b == b'\'' && is_separator(at))
    {
        at += 1;
    }
    at
}

fn directive_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at = match (byte, bytes.get(at + 1)) {
            (b'\n' | b'\r', _) => return at,
            (b'\\', _) => at + 1 + line_end_length(&bytes[at + 1..]),
            (b'/', Some(b'/' | b'*')) => comment_end(bytes, at),
            (b'"' | b'\'', _) => quoted_end(bytes, at),
            _ => at + 1,
        };
    }
    bytes.len()
}
