//! Telling whether an error is one that was seen before, in another version of the file.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use idegate_model::Document;
use idegate_model::diagnostics::Diagnostic;
use similar::{Algorithm, DiffOp, DiffTag};

/// After this, a diff settles for coarser hunks.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// An error, with the text that its line counts in.
#[derive(Clone)]
pub struct Sighting {
    pub diagnostic: Diagnostic,
    pub text: Option<Arc<Document>>,
}

impl Sighting {
    fn source(&self) -> Option<&str> {
        Some(self.text.as_ref()?.line(self.diagnostic.line)?.trim())
    }
}

/// The likest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum LineLikeness {
    Same,
    Moved,
    Rewritten,
}

/// For each of `earlier`, the index of the same error in `later`. None is paired twice.
pub fn pair<'a>(
    earlier: impl Iterator<Item = &'a Sighting>,
    later: impl Iterator<Item = &'a Sighting>,
) -> Vec<Option<usize>> {
    let kind = |sighting: &'a Sighting| {
        let Diagnostic { file, code, message, .. } = &sighting.diagnostic;
        (file, code, message)
    };
    let mut alike: HashMap<_, Vec<_>> = HashMap::new();
    let mut is_taken = Vec::new();
    for (index, sighting) in later.enumerate() {
        alike.entry(kind(sighting)).or_default().push((index, sighting));
        is_taken.push(false);
    }
    let (mut diffs, mut candidates, mut partners) = (Diffs::default(), Vec::new(), Vec::new());
    for (old_index, old) in earlier.enumerate() {
        partners.push(None);
        for &(new_index, new) in alike.get(&kind(old)).into_iter().flatten() {
            let shift = old.diagnostic.column.abs_diff(new.diagnostic.column);
            let likeness = diffs.likeness(old, new);
            candidates.extend(likeness.map(|likeness| (likeness, shift, old_index, new_index)));
        }
    }
    candidates.sort();
    for (_, _, old, new) in candidates {
        if partners[old].is_none() && !is_taken[new] {
            (partners[old], is_taken[new]) = (Some(new), true);
        }
    }
    partners
}

#[derive(Default)]
struct Diffs(HashMap<(u64, u64), Vec<DiffOp>>);

impl Diffs {
    fn likeness(&mut self, old: &Sighting, new: &Sighting) -> Option<LineLikeness> {
        let index = |sighting: &Sighting| (sighting.diagnostic.line as usize).saturating_sub(1);
        let (from, to) = (index(old), index(new));
        let Some((old_text, new_text)) = old.text.as_ref().zip(new.text.as_ref()) else {
            return (from == to).then_some(LineLikeness::Same);
        };
        let (tag, old_lines, new_lines) = self.hunk(old_text, new_text, from)?;
        if tag == DiffTag::Equal {
            return (from - old_lines.start + new_lines.start == to).then_some(LineLikeness::Same);
        }
        if old.source() == new.source() {
            return Some(LineLikeness::Moved);
        }
        new_lines.contains(&to).then_some(LineLikeness::Rewritten)
    }

    fn hunk(
        &mut self,
        old: &Document,
        new: &Document,
        line: usize,
    ) -> Option<(DiffTag, Range<usize>, Range<usize>)> {
        let diff = self.0.entry((old.hash, new.hash)).or_insert_with(|| {
            let deadline = Some(Instant::now() + DIFF_TIME);
            similar::capture_diff_slices_deadline(
                Algorithm::Myers,
                &lines(old),
                &lines(new),
                deadline,
            )
        });
        diff.iter().map(DiffOp::as_tag_tuple).find(|(_, old_lines, _)| old_lines.contains(&line))
    }
}

/// With the empty one after the last line end, where a missing brace is reported.
fn lines(document: &Document) -> Vec<&str> {
    (1..).map_while(|line| document.line(line)).map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use idegate_model::diagnostics::Severity;
    use idegate_system::text::Format;

    use super::*;

    /// The same error on every line that has a `!`.
    fn errors(text: &str) -> Vec<Sighting> {
        let document = Arc::new(Document::new("/a.c".into(), text.into(), Format::UTF_8));
        let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains('!'));
        let sighting = |(line, _)| Sighting {
            diagnostic: Diagnostic {
                file: "/a.c".into(),
                line,
                column: 1,
                severity: Severity::Error,
                code: None,
                message: "wrong".into(),
            },
            text: Some(Arc::clone(&document)),
        };
        lines.map(sighting).collect()
    }

    #[test]
    fn an_error_is_followed_through_an_edit() {
        for (new, partner) in [
            ("new\r\n  a\r\n  x!\r\n  b\r\nc\r\n", Some(0)),
            ("y!\na\nx!\nb\nc\n", Some(1)),
            ("a\nx! // reworded\nb\nc\n", Some(0)),
            ("a\nb\nc\nx!\n", Some(0)),
            ("a\nx\nb\ny!\nc\n", None),
        ] {
            let partners = pair(errors("a\nx!\nb\nc\n").iter(), errors(new).iter());
            assert_eq!(partners, [partner], "{new}");
        }
    }
}
