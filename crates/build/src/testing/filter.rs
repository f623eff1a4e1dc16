//! Which tests are wanted. Where a runner can't be told exactly, it is asked for more, and only
//! those that match are counted.

use idegate_model::{Error, Result};

/// A part of a test's name, in which `*` stands for any text.
#[derive(Clone, Default)]
pub struct Filter(String);

impl Filter {
    pub fn new(text: &str) -> Result<Self> {
        if text.contains(['\0', '\n', '\r']) {
            let error = Error::invalid_arguments("`filter` has a line break or a null character.");
            return Err(error.hint("Pass a part of one test's name."));
        }
        Ok(Self(text.trim().trim_matches('*').to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, name: &str) -> bool {
        let mut pieces = self.0.split('*');
        pieces.try_fold(name, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    }
}

/// The longest stretch of `text` that has only such characters.
pub fn longest_stretch(text: &str, is_plain: impl Fn(char) -> bool) -> &str {
    text.split(|own| !is_plain(own)).max_by_key(|stretch| stretch.len()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_star_is_special() {
        let matches = |filter, name| Filter::new(filter).unwrap().matches(name);
        assert!(matches("", "a") && matches("*", "a") && matches("h.a*s", "Math.adds"));
        assert!(matches("t[1-2]", "test[1-2]") && !matches("t[1-2]", "test1"));
        assert!(!matches("a.c", "abc") && !matches("b*a", "ab") && !matches("ab*b", "ab"));
    }
}
