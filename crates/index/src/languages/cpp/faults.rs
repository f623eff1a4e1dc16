//! The faults of syntax that no macro and no `#if` can explain.

use idegate_model::Document;

use super::lexer::{self, Kind, Token};
use crate::languages::Fault;

pub fn fault(document: &Document) -> Option<Fault> {
    // These are included in the middle of something, or aren't C at all.
    if document.path.extension().is_some_and(|own| own == "inc" || own == "def") {
        return None;
    }
    let tokens = lexer::tokens(&document.text);
    open_comment(&document.text, &tokens).or_else(|| {
        let tokens = without_guard(&tokens);
        open_string(tokens).or_else(|| lone_brace(tokens))
    })
}

/// It swallows the rest of the file, so it comes after the last token.
fn open_comment(text: &str, tokens: &[Token]) -> Option<Fault> {
    let mut rest = text[tokens.last().map_or(0, Token::end)..].trim_start();
    loop {
        rest = match rest.strip_prefix("/*").map(|comment| comment.split_once("*/")) {
            Some(None) => return Some((text.len() - rest.len(), "Unterminated /* comment".into())),
            Some(Some((_, after))) => after,
            None => {
                let (comment, after) = rest.strip_prefix("//")?.split_once('\n')?;
                (!comment.trim_end().ends_with('\\')).then_some(after)?
            }
        }
        .trim_start();
    }
}

fn keyword<'a>(token: &Token<'a>) -> &'a str {
    if token.kind == Kind::Directive { token.directive().0 } else { "" }
}

fn is_conditional(token: &Token) -> bool {
    ["if", "el", "endif"].iter().any(|start| keyword(token).starts_with(start))
}

fn without_guard<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    match tokens {
        [test, definition, inner @ .., end]
            if [test, definition, end].map(keyword) == ["ifndef", "define", "endif"] =>
        {
            inner
        }
        _ => tokens,
    }
}

/// A branch that isn't taken may hold prose.
fn open_string(tokens: &[Token]) -> Option<Fault> {
    let is_open = |token: &&Token| {
        token.kind == Kind::Literal
            && token.text.strip_prefix('"').is_some_and(|rest| !rest.ends_with('"'))
    };
    let open = tokens.iter().take_while(|token| !is_conditional(token)).find(is_open)?;
    Some((open.start(), "Missing terminating '\"' character".into()))
}

fn lone_brace(tokens: &[Token]) -> Option<Fault> {
    let may_hide_one = |token: &Token| match token.kind {
        Kind::Directive => {
            is_conditional(token)
                || token.text.matches('{').count() != token.text.matches('}').count()
        }
        // Such as another file's BEGIN_NAMESPACE.
        Kind::Word => token.text.split('_').any(|part| {
            ["BEGIN", "END", "START", "OPEN", "CLOSE", "NAMESPACE", "TRY"].contains(&part)
        }),
        _ => false,
    };
    if tokens.iter().any(may_hide_one) {
        return None;
    }
    let mut open = Vec::new();
    for token in tokens {
        match token.text {
            "{" => open.push(token.start()),
            "}" if open.pop().is_none() => return Some((token.start(), "Unmatched '}'".into())),
            _ => {}
        }
    }
    Some((open.pop()?, "A '{' is never closed, here or further down".into()))
}
