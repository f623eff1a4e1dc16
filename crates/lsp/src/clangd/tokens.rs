//! What clangd's semantic tokens tell about a file: its declarations, calls and inactive lines.

use std::ops::RangeInclusive;

use idegate_model::{Document, Position};

use crate::protocol::Point;
use crate::server::Server;

#[derive(Default)]
pub struct Tokens {
    /// Sorted, as the others are.
    pub declarations: Vec<Position>,
    /// Uses of functions and overloaded operators, and calls of a template's dependent names.
    pub function_uses: Vec<Position>,
    pub inactive_lines: Vec<RangeInclusive<u32>>,
}

impl Tokens {
    pub fn decode(data: &[u32], server: &Server, document: &Document) -> Self {
        let legend = &server.legend;
        let mut tokens = Self::default();
        let mut point = Point { line: 0, character: 0 };
        for &[lines, characters, length, kind, modifiers] in data.as_chunks::<5>().0 {
            let from = if lines == 0 { point.character } else { 0 };
            point = Point {
                line: point.line.saturating_add(lines),
                character: from.saturating_add(characters),
            };
            let has = |modifier: &str| {
                let bit =
                    legend.token_modifiers.iter().take(32).position(|known| known == modifier);
                bit.is_some_and(|bit| modifiers >> bit & 1 == 1)
            };
            let is_called = || {
                let end = Point { character: point.character.saturating_add(length), ..point };
                let end =
                    server.encoding.position(document, end).and_then(|end| document.offset(end));
                end.is_some_and(|end| document.text[end..].trim_start().starts_with('('))
            };
            let list = match legend.token_types.get(kind as usize).map_or("", String::as_str) {
                // clangd has no tokens for real comments.
                "comment" => {
                    tokens.add_inactive(point.line.saturating_add(1));
                    continue;
                }
                _ if has("declaration") => &mut tokens.declarations,
                "function" | "method" => &mut tokens.function_uses,
                "operator" if has("userDefined") => &mut tokens.function_uses,
                "unknown" if is_called() => &mut tokens.function_uses,
                _ => continue,
            };
            list.extend(server.encoding.position(document, point));
        }
        tokens
    }

    fn add_inactive(&mut self, line: u32) {
        let adjoining = self.inactive_lines.pop_if(|lines| lines.end().saturating_add(1) >= line);
        self.inactive_lines.push(adjoining.map_or(line, |lines| *lines.start())..=line);
    }
}
