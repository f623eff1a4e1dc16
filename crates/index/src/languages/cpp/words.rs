//! Keywords, and how to tell a macro by its looks.

use super::lexer::{Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Says nothing about which word is the name.
    Specifier,
    /// Also skipped, with its arguments if it has any.
    Attribute,
    /// With its arguments if it has any, as for `decltype`.
    Type,
    /// `class` and its kin.
    Tag,
    /// Can only begin a statement or an expression.
    Statement,
    Other,
}

pub fn role(word: &str) -> Option<Role> {
    Some(match word {
        "const" | "volatile" | "static" | "extern" | "inline" | "virtual" | "friend"
        | "typedef" | "constexpr" | "consteval" | "constinit" | "mutable" | "thread_local"
        | "typename" | "register" | "export" | "restrict" | "__restrict" | "__restrict__"
        | "__inline" | "__inline__" | "__forceinline" | "__extension__" | "__thread"
        | "_Thread_local" | "_Noreturn" | "__cdecl" | "__stdcall" | "__fastcall" => Role::Specifier,
        "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "explicit"
        | "noexcept" | "throw" | "asm" | "__asm" | "__asm__" | "_Pragma" | "__pragma"
        | "static_assert" | "_Static_assert" => Role::Attribute,
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned"
        | "auto" | "decltype" | "typeof" | "__typeof" | "__typeof__" | "_Atomic" | "_Complex" => {
            Role::Type
        }
        "class" | "struct" | "union" | "enum" => Role::Tag,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return" | "goto"
        | "break" | "continue" | "sizeof" => Role::Statement,
        "namespace" | "template" | "using" | "operator" | "concept" | "requires" | "public"
        | "protected" | "private" => Role::Other,
        _ => return None,
    })
}

pub fn is_only_cpp(token: &Token) -> bool {
    token.kind == Kind::Keyword
        && (matches!(
            token.text,
            "class" | "virtual" | "friend" | "explicit" | "mutable" | "typename"
        ) || role(token.text) == Some(Role::Other))
}

/// C may name things `class` or `template`, and nothing says that a header is C.
pub fn demote_names_from_c(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        if !is_only_cpp(&tokens[at]) && tokens[at].text != "export" {
            continue;
        }
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let is_name = match (text(at), text(at + 1), text(at + 2)) {
            _ if at > 0 && matches!(text(at - 1), "struct" | "union" | ".") => true,
            (_, ";" | ")", _) => true,
            ("operator", next @ ("," | "=" | "->"), after) => {
                next != after && !matches!(after, "(" | "*" | "<")
            }
            ("operator", _, _) | ("explicit" | "requires", "(", _) | (_, "[", "[") => false,
            (_, next, _) => matches!(next, "," | "=" | "[" | "(" | "*" | "." | "->"),
        };
        if is_name {
            tokens[at].kind = Kind::Word;
        }
    }
}

/// `GTEST_API_`, `Q_OBJECT`, or a name kept for the implementation: `__wur`, `_In_`.
pub fn looks_like_macro(word: &str) -> bool {
    match word.as_bytes() {
        [b'_', b'_', ..] | [b'_', b'A'..=b'Z', .., b'_'] | b"_Nullable" | b"_Nonnull" => true,
        [] | [_] => false,
        bytes => word.is_ascii() && !bytes.iter().any(u8::is_ascii_lowercase),
    }
}

/// Words that may follow a parameter list.
pub fn is_trailer(word: &str) -> bool {
    matches!(
        word,
        "const" | "volatile" | "noexcept" | "throw" | "override" | "final" | "try" | "requires"
    ) || role(word) == Some(Role::Attribute)
}
