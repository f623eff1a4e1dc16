//! How well a name fits what was asked for.

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    ExactInAnotherCase,
    Prefix,
    /// `gFO` or `getOut` for `getFileOutline` and `get_file_outline`.
    Humps,
    Substring,
}

/// The set of letters in a name, in any case. Most names are ruled out by this alone.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Letters(u32);

impl Letters {
    pub fn of(name: &str) -> Self {
        let bit = |byte: u8| match byte | 0x20 {
            letter @ b'a'..=b'z' => 1 << (letter - b'a'),
            _ if byte.is_ascii_digit() => 1 << (26 + byte % 6),
            _ => 0,
        };
        Self(name.bytes().fold(0, |set, byte| set | bit(byte)))
    }

    pub fn include(self, others: Self) -> bool {
        self.0 & others.0 == others.0
    }
}

pub struct Pattern {
    text: String,
    letters: Letters,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), letters: Letters::of(text) }
    }

    pub fn may_match(&self, letters: Letters) -> bool {
        letters.include(self.letters)
    }

    pub fn rank(&self, name: &str) -> Option<Rank> {
        let (wanted, bytes) = (self.text.as_bytes(), name.as_bytes());
        let start = bytes.get(..wanted.len())?;
        Some(match start.eq_ignore_ascii_case(wanted) {
            true if bytes == wanted => Rank::Exact,
            true if bytes.len() == wanted.len() => Rank::ExactInAnotherCase,
            true => Rank::Prefix,
            false if follows_humps(wanted, bytes) => Rank::Humps,
            false if bytes.windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted)) => {
                Rank::Substring
            }
            false => return None,
        })
    }
}

/// Whether `wanted` is made of the beginnings of the name's words, in order. Words may be passed
/// over, but a capital in `wanted` that follows a small letter must begin one.
fn follows_humps(wanted: &[u8], name: &[u8]) -> bool {
    let is_of_a_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let mut rest = name.iter();
    let is_in_order = wanted.iter().all(|letter| rest.any(|own| own.eq_ignore_ascii_case(letter)));
    if !is_in_order || name.len() >= 128 || !name.iter().all(is_of_a_word) {
        return false;
    }
    let begins_word = |at: usize| {
        let (before, own) = (if at == 0 { b'_' } else { name[at - 1] }, name[at]);
        let ends_acronym = || name.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        before == b'_'
            || own == b'_'
            || own.is_ascii_digit() != before.is_ascii_digit()
            || own.is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_acronym())
    };
    let positions = |is: &dyn Fn(usize) -> bool| {
        (0..name.len()).filter(|&at| is(at)).fold(0u128, |set, at| set | 1 << at)
    };
    let word_starts = positions(&begins_word);
    // Each bit is a place in the name at which the letters so far can end.
    let mut ends = 0u128;
    for (index, letter) in wanted.iter().enumerate() {
        let later = if index == 0 { u128::MAX } else { u128::MAX << (ends.trailing_zeros() + 1) };
        let must_begin =
            index > 0 && letter.is_ascii_uppercase() && wanted[index - 1].is_ascii_lowercase();
        let allowed = word_starts & later | if must_begin { 0 } else { ends << 1 };
        ends = allowed & positions(&|at| name[at].eq_ignore_ascii_case(letter));
        if ends == 0 {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_rank_by_how_they_match_and_no_filter_loses_one() {
        for (wanted, name, rank) in [
            ("area", "area", Some(Rank::Exact)),
            ("area", "Area", Some(Rank::ExactInAnotherCase)),
            ("area", "AreaOf", Some(Rank::Prefix)),
            ("area", "total_area", Some(Rank::Humps)),
            ("gFO", "get_file_outline", Some(Rank::Humps)),
            ("getOut", "GetFileOutline", Some(Rank::Humps)),
            ("hs", "HTTPServer", Some(Rank::Humps)),
            ("area", "subarea", Some(Rank::Substring)),
            ("Circle", "~Circle", Some(Rank::Substring)),
            ("==", "operator==", Some(Rank::Substring)),
            ("面积", "计算面积", Some(Rank::Substring)),
            ("area", "a_rare_tea", None),
            ("oG", "GetOutline", None),
        ] {
            let pattern = Pattern::new(wanted);
            assert_eq!(pattern.rank(name), rank, "{wanted} in {name}");
            let passes = pattern.may_match(Letters::of(name));
            assert!(rank.is_none() || passes, "{wanted} in {name}");
        }
    }
}
