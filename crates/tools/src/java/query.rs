//! Which types a name means, and how well each fits.

use idegate_model::libraries::TypeName;
use idegate_model::pattern::{Letters, Pattern, Rank};
use idegate_model::{Error, Result};
use idegate_system::text::shorten;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The whole qualified name.
    Qualified,
    /// The simple name, with any of the types around it.
    Exact,
    InAnotherCase,
    Prefix,
    /// It stands in the name as it was written.
    Word,
    /// Camel humps, with none left out.
    Initials,
    Humps,
    Substring,
    /// It is a part of the qualified name.
    Qualifier,
}

pub struct Query {
    pub text: String,
    is_fuzzy: bool,
    /// In lower case, with `.` for `$`, as are the names that it is compared with.
    folded: String,
    is_qualified: bool,
    has_wildcard: bool,
    /// For what follows the last separator, which is at `tail` in `text`.
    pattern: Pattern,
    tail: usize,
}

impl Query {
    /// Takes a name as source code, a stack trace or a class file writes it.
    pub fn new(written: &str, is_fuzzy: bool) -> Result<Self> {
        let text = written.split(['<', '[']).next().unwrap_or_default().trim();
        let text = text.strip_suffix(".class").unwrap_or(text).replace('/', ".");
        if text.is_empty() {
            let message = format!("`{}` holds no name.", shorten(written, 80));
            return Err(Error::invalid_arguments(message).hint("Pass one such as java.util.List."));
        }
        let tail = text.trim_end_matches('$').rfind(['.', '$']).map_or(0, |at| at + 1);
        Ok(Self {
            is_fuzzy,
            folded: text.chars().map(fold).collect(),
            is_qualified: tail > 0,
            has_wildcard: text.contains('*'),
            pattern: Pattern::new(&text[tail..]),
            tail,
            text,
        })
    }

    pub fn last_part(&self) -> &str {
        &self.text[self.tail..]
    }

    pub fn qualifier(&self) -> &str {
        &self.text[..self.tail.saturating_sub(1)]
    }

    /// Every simple name that can fit has these.
    pub fn letters(&self) -> Letters {
        Letters::of(if self.is_fuzzy && self.is_qualified { "" } else { self.last_part() })
    }

    /// `scratch` spares an allocation for each name.
    pub fn fit(&self, name: TypeName<'_>, scratch: &mut String) -> Option<Fit> {
        let exact = self.exact_fit(name);
        if exact.is_some() || !self.is_fuzzy {
            return exact;
        }
        let simple = name.simple();
        scratch.clear();
        if self.is_qualified {
            scratch.extend([
                name.package,
                if name.package.is_empty() { "" } else { "." },
                name.name,
            ]);
            scratch.make_ascii_lowercase();
            if name.name.contains('$') {
                *scratch = scratch.replace('$', ".");
            }
        } else if self.has_wildcard {
            scratch.extend(simple.chars().map(fold));
        }
        if self.has_wildcard {
            let in_package = &scratch[scratch.len().saturating_sub(name.name.len())..];
            let fits = is_glob_of(&self.folded, scratch)
                || self.is_qualified && is_glob_of(&self.folded, in_package);
            return fits.then_some(Fit::Word);
        }
        if !self.is_qualified {
            return self.loose_fit(simple);
        }
        let owner = &scratch[..scratch.len() - simple.len()];
        let in_owner = owner.contains(&self.folded[..self.tail]) && !self.last_part().is_empty();
        let fit = if in_owner { self.loose_fit(simple) } else { None };
        fit.or_else(|| scratch.contains(&self.folded).then_some(Fit::Qualifier))
    }

    fn exact_fit(&self, TypeName { package, name }: TypeName<'_>) -> Option<Fit> {
        let (wanted, name) = (self.text.as_bytes(), name.as_bytes());
        let shared = wanted.len().min(name.len());
        let (qualifier, wanted) = wanted.split_at(wanted.len() - shared);
        let (outer, own) = name.split_at(name.len() - shared);
        let is_same = |(a, b): (&u8, &u8)| a == b || matches!((a, b), (b'.', b'$') | (b'$', b'.'));
        if !wanted.iter().zip(own).all(is_same) {
            return None;
        }
        match (qualifier, outer) {
            ([], []) if package.is_empty() => Some(Fit::Qualified),
            ([], [] | [.., b'.']) => Some(Fit::Exact),
            ([written @ .., b'.'], _) if written == package.as_bytes() => Some(Fit::Qualified),
            _ => None,
        }
    }

    fn loose_fit(&self, simple: &str) -> Option<Fit> {
        Some(match self.pattern.rank(simple)? {
            Rank::Exact | Rank::ExactInAnotherCase => Fit::InAnotherCase,
            Rank::Prefix => Fit::Prefix,
            Rank::Humps if simple.contains(self.last_part()) => Fit::Word,
            Rank::Humps if capitals(simple).eq(capitals(self.last_part())) => Fit::Initials,
            Rank::Humps => Fit::Humps,
            Rank::Substring => Fit::Substring,
        })
    }
}

fn capitals(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_uppercase)
}

fn fold(letter: char) -> char {
    if letter == '$' { '.' } else { letter.to_ascii_lowercase() }
}

fn is_glob_of(glob: &str, text: &str) -> bool {
    let mut parts = glob.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(written: &str, is_fuzzy: bool, package: &str, name: &str) -> Option<Fit> {
        let (query, name) = (Query::new(written, is_fuzzy).unwrap(), TypeName { package, name });
        let fit = query.fit(name, &mut String::new());
        assert!(fit.is_none() || Letters::of(name.simple()).include(query.letters()), "{written}");
        fit
    }

    #[test]
    fn a_strict_name_is_simple_nested_or_qualified() {
        for (written, expected) in [
            ("java.util.Map.Entry", Some(Fit::Qualified)),
            ("java/util/Map$Entry.class", Some(Fit::Qualified)),
            (" Map.Entry<K, V>[]", Some(Fit::Exact)),
            ("Map$Entry", Some(Fit::Exact)),
            ("Entry", Some(Fit::Exact)),
            ("entry", None),
            ("ntry", None),
            ("util.Map.Entry", None),
            ("java.util.Entry", None),
        ] {
            assert_eq!(fit(written, false, "java.util", "Map.Entry"), expected, "{written}");
        }
        assert_eq!(fit("$Gson$Types", false, "gson", "$Gson$Types"), Some(Fit::Exact));
        assert_eq!(fit("Types", false, "gson", "$Gson$Types"), None);
        assert_eq!(fit("scala.None$", false, "scala", "None$"), Some(Fit::Qualified));
    }

    #[test]
    fn a_fuzzy_name_is_a_substring_humps_or_a_glob() {
        for (written, expected) in [
            ("concurrenthashmap", Some(Fit::InAnotherCase)),
            ("Concurrent", Some(Fit::Prefix)),
            ("HashMap", Some(Fit::Word)),
            ("CHM", Some(Fit::Initials)),
            ("CM", Some(Fit::Humps)),
            ("rentHa", Some(Fit::Substring)),
            ("util.ConHaMa", Some(Fit::Initials)),
            ("java.util.concurrent", Some(Fit::Prefix)),
            ("java.util", Some(Fit::Qualifier)),
            ("*", Some(Fit::Word)),
            ("Con*hash*", Some(Fit::Word)),
            ("java.*.*Map", Some(Fit::Word)),
            ("*Hash", None),
            ("awt.HashMap", None),
            ("util", None),
        ] {
            let found = fit(written, true, "java.util.concurrent", "ConcurrentHashMap");
            assert_eq!(found, expected, "{written}");
        }
        assert_eq!(fit("*积", true, "几何", "面.面积"), Some(Fit::Word));
    }
}
