//! What an edit has touched.

use std::collections::{HashMap, HashSet};

use idegate_model::Document;
use idegate_model::names::is_identifier_character;
use idegate_model::symbols::Symbol;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|own| !is_identifier_character(own)).filter(|word| !word.is_empty())
}

/// The names whose meaning may have changed: with an `outline` of the new text, those declared on
/// or around a changed line and those that are gone; with none, every word on a changed line.
pub fn changed_names(old: &str, new: &str, outline: Option<&[Symbol]>) -> HashSet<String> {
    let mut surplus = HashMap::<&str, i32>::new();
    old.lines().for_each(|line| *surplus.entry(line.trim()).or_default() -= 1);
    new.lines().for_each(|line| *surplus.entry(line.trim()).or_default() += 1);
    surplus.retain(|_, count| *count != 0);
    let touched = surplus.keys().flat_map(|line| words(line));
    let Some(outline) = outline else { return touched.map(String::from).collect() };
    let kept: HashSet<&str> = words(new).collect();
    let changed: Vec<u32> = (1..)
        .zip(new.lines())
        .filter(|own| surplus.contains_key(own.1.trim()))
        .map(|own| own.0)
        .collect();
    let is_changed = |symbol: &&Symbol| {
        let next = changed.get(changed.partition_point(|&line| line < symbol.first_line));
        next.is_some_and(|&line| line <= symbol.last_line)
    };
    let declared = outline.iter().filter(is_changed).flat_map(|symbol| words(&symbol.name));
    touched.filter(|word| !kept.contains(word)).chain(declared).map(String::from).collect()
}

/// Whether the texts surely differ only inside one function's body that no other file can see into.
pub fn is_within_a_body(old: &Document, new: &Document, outline: &[Symbol]) -> bool {
    let [old_lines, new_lines] = [old, new]
        .map(|own| (1..=own.line_count()).filter_map(|line| own.line(line)).collect::<Vec<&str>>());
    let above = old_lines.iter().zip(&new_lines).take_while(|(old, new)| old == new).count();
    let (old_rest, new_rest) = (&old_lines[above..], &new_lines[above..]);
    let ends = old_rest.iter().rev().zip(new_rest.iter().rev());
    let below = ends.take_while(|(old, new)| old == new).count();
    let (removed, added) =
        (&old_rest[..old_rest.len() - below], &new_rest[..new_rest.len() - below]);
    let holds_the_edit = |symbol: &Symbol| {
        const SEEN_INTO: [&str; 5] = ["auto", "consteval", "constexpr", "decltype", "template"];
        let head = new_lines.get(symbol.first_line.saturating_sub(1) as usize..above);
        symbol.kind.is_callable()
            && symbol.last_line as usize > above + added.len()
            && symbol.location.position.line as usize <= above
            && head.and_then(before_body).is_some_and(|head| {
                !words(&head).chain(words(&symbol.signature)).any(|word| SEEN_INTO.contains(&word))
            })
    };
    is_self_contained(removed) && is_self_contained(added) && outline.iter().any(holds_the_edit)
}

/// `None` unless the body has begun in these lines.
fn before_body(lines: &[&str]) -> Option<String> {
    let (mut head, mut depth) = (String::new(), 0);
    for character in lines.iter().flat_map(|line| line.chars().chain([' '])) {
        match character {
            '{' if depth == 0 => return Some(head),
            '/' | '"' => return None,
            _ => depth += i32::from(character == '(') - i32::from(character == ')'),
        }
        head.push(character);
    }
    None
}

/// Whether these lines can't change how the rest of their file is read.
fn is_self_contained(lines: &[&str]) -> bool {
    let reaches_out = |line: &&str| {
        line.trim_start().starts_with('#')
            || line.ends_with('\\')
            || ["/*", "*/", "\"\"\"", "R\""].iter().any(|sign| line.contains(sign))
    };
    let mut characters = lines.iter().flat_map(|line| line.chars());
    let depth = characters.try_fold(0u32, |depth, character| match character {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0) && !lines.iter().any(reaches_out)
}
