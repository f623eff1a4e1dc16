//! The words of a Java file, and which of them its users can come to depend on.

use idegate_model::names::is_identifier_character;
use idegate_system::files;

/// A short hash, since a clash costs only a needless check.
pub type Word = u32;

#[derive(Default)]
pub struct Vocabulary {
    pub text_hash: u64,
    /// Sorted.
    pub written: Vec<Word>,
    /// Those outside the bodies of methods and outside private members. Sorted.
    pub exposed: Vec<Word>,
    /// The types at its top.
    pub declared: Vec<Word>,
}

pub fn word(text: &str) -> Word {
    files::hash(text.as_bytes()) as Word
}

impl Vocabulary {
    pub fn of(text: &str, text_hash: u64) -> Self {
        let mut own = Self { text_hash, ..Self::default() };
        let (mut types_open, mut bodies_open, mut parentheses) = (0, 0, 0);
        let mut head: Vec<&str> = Vec::new();
        for token in tokens(text) {
            own.written.push(word(token));
            match token {
                "{" if bodies_open > 0 => bodies_open += 1,
                "}" if bodies_open > 0 => bodies_open -= 1,
                _ if bodies_open > 0 => {}
                "{" | "}" | ";" if parentheses == 0 => {
                    let name = declared_type(&head).filter(|_| token == "{");
                    own.declared.extend(name.filter(|_| types_open == 0).map(word));
                    match (token, name) {
                        ("{", Some(_)) => types_open += 1,
                        ("{", None) => bodies_open = 1,
                        ("}", _) => types_open -= 1,
                        _ => {}
                    }
                    // What is imported shows where it is used, unlike the type that it lies in.
                    if head.first() == Some(&"import") {
                        head.pop();
                    }
                    if name.is_some() || !head.contains(&"private") {
                        own.exposed.extend(head.iter().copied().map(word));
                    }
                    head.clear();
                }
                _ => {
                    parentheses += i32::from(token == "(") - i32::from(token == ")");
                    head.push(token);
                }
            }
        }
        // Lombok makes public methods of private fields, and broken text can't be judged.
        if (types_open, bodies_open, parentheses) != (0, 0, 0)
            || own.written.contains(&word("lombok"))
        {
            own.exposed = own.written.clone();
        }
        for words in [&mut own.written, &mut own.exposed] {
            words.sort_unstable();
            words.dedup();
            words.shrink_to_fit();
        }
        own
    }
}

fn declared_type<'a>(head: &[&'a str]) -> Option<&'a str> {
    let declares = |pair: &&[&str]| {
        ["class", "interface", "enum", "record"].contains(&pair[0])
            && pair[1].starts_with(is_identifier_character)
    };
    head.windows(2).find(declares).map(|pair| pair[1])
}

/// Words and signs, without comments and literals.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            if let Some(comment) = rest.strip_prefix("//") {
                rest = comment.trim_start_matches(|own| own != '\n' && own != '\r');
            } else if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/").map_or("", |(_, after)| after);
            } else if let Some(quote) =
                ["\"\"\"", "\"", "'"].iter().find(|own| rest.starts_with(**own))
            {
                rest = after_literal(&rest[quote.len()..], quote);
            } else {
                let length = rest.len() - rest.trim_start_matches(is_identifier_character).len();
                let token;
                (token, rest) = rest.split_at_checked(length.max(1))?;
                return Some(token);
            }
        }
    })
}

fn after_literal<'a>(text: &'a str, quote: &str) -> &'a str {
    let mut rest = text.chars();
    loop {
        if let Some(after) = rest.as_str().strip_prefix(quote) {
            return after;
        }
        match rest.next() {
            Some('\\') => _ = rest.next(),
            Some('\n') if quote.len() == 1 => return rest.as_str(),
            Some(_) => {}
            None => return "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_and_private_members_expose_nothing() {
        let text = r#"import p.Used; import p.Outer.Inner;
            @Note({1}) class A extends Base { // Prose {
              private Hidden a = '{'; Result b() { new Used("\"}") { }; }
              private static class B extends Far { Inner c; }
            } record Second(Part d) {}"#;
        let own = Vocabulary::of(text, 0);
        assert_eq!(own.declared, ["A", "Second"].map(word));
        let mut names = vec!["Used", "Outer", "Base", "Prose", "Hidden", "Result", "Far", "Part"];
        names.retain(|name| own.exposed.contains(&word(name)));
        assert_eq!(names, ["Outer", "Base", "Result", "Far", "Part"]);
        assert!(own.written.contains(&word("Used")));
    }
}
