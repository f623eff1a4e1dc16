//! What each language contributes to the index: the declarations in one file's text.

mod cpp;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use idegate_model::symbols::SymbolKind;
use idegate_model::{Document, Language};

type Extractor = fn(&str) -> Extraction;

/// By language family.
const EXTRACTORS: &[(&str, Extractor)] = &[("cpp", cpp::extract)];

/// Offsets and ranges are in bytes.
#[derive(Debug, Default)]
pub struct Extraction {
    pub declarations: Vec<Declaration>,
    pub doubts: Vec<Doubt>,
    /// A second language that the file is just as likely to be in, as C is for a plain header.
    pub could_be: Option<&'static Language>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub name_offset: usize,
    /// As in `Symbol::scope`.
    pub scope: Vec<String>,
    /// How many parts at the end of `scope` were written before the name, as in `Circle::area`.
    pub written_scopes: usize,
    pub kind: SymbolKind,
    pub signature: String,
    /// The same for a function's declaration and its definition, and unlike its overloads'.
    pub overload: u32,
    pub range: Range<usize>,
    /// Where its members are.
    pub body: Option<Range<usize>>,
    pub is_definition: bool,
}

/// A place that may declare something which syntax alone doesn't show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub range: Range<usize>,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A macro is used where a declaration could stand.
    Macro,
    Unparsed,
    UnbalancedBraces,
}

fn extractor(language: &Language) -> Option<Extractor> {
    EXTRACTORS.iter().find(|(family, _)| *family == language.family).map(|row| row.1)
}

pub fn is_indexed(language: &Language) -> bool {
    extractor(language).is_some()
}

/// Also knows the headers that have no extension, such as the standard library's.
pub fn language_of(document: &Document) -> Option<&'static Language> {
    let is_header = || {
        let mut lines = document.text.lines().map(str::trim_start);
        document.path.extension().is_none()
            && lines.any(|line| line.starts_with("#ifndef ") || line.starts_with("#pragma once"))
    };
    Language::of(&document.path).or_else(|| is_header().then_some(&idegate_model::language::CPP))
}

/// A fault in an extractor costs one file, and answers say so.
pub fn extract(language: &Language, text: &str) -> Extraction {
    let run = |extract: Extractor| catch_unwind(AssertUnwindSafe(|| extract(text))).ok();
    extractor(language).and_then(run).unwrap_or_else(|| Extraction {
        doubts: vec![Doubt { range: 0..text.len(), reason: Reason::Unparsed }],
        ..Extraction::default()
    })
}
