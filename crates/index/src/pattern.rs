//! Ruling out a text before it is parsed.

use idegate_model::pattern::{Letters, Pattern};

use crate::identifiers::identifiers;

/// A test that every text which declares a name that matches `wanted` passes.
pub fn text_filter(wanted: &str) -> impl Fn(&str) -> bool + use<> {
    let word = identifiers(wanted).next().map(|word| (word.len(), Pattern::new(word)));
    move |text| {
        word.as_ref().is_none_or(|(length, word)| {
            identifiers(text)
                .filter(|other| other.len() >= *length && word.may_match(Letters::of(other)))
                .any(|other| word.rank(other).is_some())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_match_is_lost() {
        for (wanted, name) in [
            ("area", "AreaOf"),
            ("gFO", "get_file_outline"),
            ("area", "subarea"),
            ("Circle", "~Circle"),
            ("==", "operator=="),
            ("面积", "计算面积"),
        ] {
            assert!(Pattern::new(wanted).rank(name).is_some(), "{wanted} in {name}");
            assert!(text_filter(wanted)(name), "{wanted} in {name}");
        }
        assert!(!text_filter("area")("a_rare_tea"));
    }
}
