//! Where a name stands in code, as opposed to comments and strings.

use std::ops::Range;

use idegate_model::names::is_identifier_character;
use idegate_model::semantics::spellings;
use idegate_model::{Document, Position};

pub fn in_code(document: &Document, name: &str) -> Vec<Position> {
    let skipped = not_code(&document.text);
    let is_code = |offset: &usize| {
        let next = skipped.partition_point(|range| range.end <= *offset);
        skipped.get(next).is_none_or(|range| !range.contains(offset))
    };
    spellings(&document.text, name)
        .filter(is_code)
        .map(|offset| document.position(offset))
        .collect()
}

pub fn is_in_macro_definition(document: &Document, line: u32) -> bool {
    let continues =
        |line: &u32| document.line(*line).is_some_and(|text| text.trim_end().ends_with('\\'));
    let first = (1..line).rev().take_while(continues).last().unwrap_or(line);
    directive(document.line(first).unwrap_or_default())
        .is_some_and(|rest| rest.starts_with("define"))
}

/// What follows the `#` of a preprocessor line.
pub fn directive(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#').map(str::trim_start)
}

/// The comments, literals and header names of C and C++, in order.
fn not_code(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut from = 0;
    while let Some(found) = text[from..].find(['/', '"', '\'', '#']) {
        let start = from + found;
        let (before, rest) = text.split_at(start);
        let word = || &before[before.trim_end_matches(is_identifier_character).len()..];
        let past = |end: &str, skip: usize| {
            rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len())
        };
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => past("\n", 0),
            [b'/', b'*', ..] => past("*/", 2),
            [b'#', ..] if rest[1..].trim_start().starts_with("include") => past("\n", 0),
            [b'"', ..] if matches!(word(), "R" | "LR" | "uR" | "UR" | "u8R") => {
                past(&format!("){}\"", rest[1..].split('(').next().unwrap_or_default()), 1)
            }
            // A digit separator, as in 1'000.
            [b'\'', ..] if word().starts_with(|first: char| first.is_ascii_digit()) => 0,
            [quote @ (b'"' | b'\''), inside @ ..] => {
                let mut is_escaped = false;
                let end = inside.iter().position(|byte| {
                    let ends = !is_escaped && (byte == quote || *byte == b'\n');
                    is_escaped = if is_escaped { *byte == b'\r' } else { *byte == b'\\' };
                    ends
                });
                end.map_or(rest.len(), |end| end + 2)
            }
            _ => 0,
        };
        if length > 0 {
            ranges.push(start..start + length);
        }
        from = start + length.max(1);
    }
    ranges
}

#[cfg(test)]
mod tests {
    use idegate_system::text::Format;

    use super::*;

    #[test]
    fn comments_and_literals_hold_no_names() {
        let text = "#include <run>\nrun(); // run\n/* run\n*/ rerun(\"run \\\" run\", '\"'); run();\n\
            1'000 / run(R\"x(run)\" run)x\");\n#define A \\\n  run()\n#error don't\nrun";
        let document = Document::new("/a.cc".into(), text.into(), Format::UTF_8);
        let lines: Vec<u32> = in_code(&document, "run").iter().map(|at| at.line).collect();
        assert_eq!(lines, [2, 4, 5, 7, 9]);
        assert!(is_in_macro_definition(&document, 7) && !is_in_macro_definition(&document, 9));
    }
}
