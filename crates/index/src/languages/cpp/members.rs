//! Functions, variables and typedefs: all that has a declarator.

use idegate_model::symbols::SymbolKind;

use super::declarator::{self, Context, Declarator, Reading};
use super::functions;
use super::heads::Head;
use super::items::{Form, Item, Name};
use super::lexer::{LONG_SIGNATURE, SHORT_SIGNATURE};
use super::scopes::{Reader, Scope};
use crate::languages::Reason;

const MAX_DECLARATORS: usize = 1000;

impl<'a> Reader<'_, 'a> {
    /// `macro_before` is the first token of a macro on the line above, which may be the type.
    pub fn declarators(
        &mut self,
        head: &Head<'a>,
        scope: &Scope,
        macro_before: Option<usize>,
        follows_type: bool,
    ) {
        let source = self.source;
        let has_body = head.body.is_some();
        let class = scope.class.as_deref();
        let mut context = Context {
            class,
            has_type: follows_type,
            follows_macro: macro_before.is_some(),
            has_body,
        };
        let unparsed = head.first..head.end;
        for (index, part) in head.items.split(|item| item.text == ",").enumerate() {
            let is_end = |item: &Item| {
                matches!(item.text, "=" | ":" | "->" | "{") || item.is_keyword("requires")
            };
            let (items, rest) = part.split_at(part.iter().position(is_end).unwrap_or(part.len()));
            match declarator::read(source, items, &context) {
                _ if index == MAX_DECLARATORS => return self.doubt(unparsed, Reason::Unparsed),
                // `} PACKED;` declares no object.
                Reading::Declares(found)
                    if follows_type && !head.has("typedef") && is_attribute(&found) => {}
                Reading::Declares(found)
                    if has_body && found.parameters.is_none() && source.text(head.end) != ";" =>
                {
                    return self.doubt(unparsed, Reason::Unparsed);
                }
                Reading::Declares(found) => {
                    let borrowed_type = macro_before.filter(|_| !found.has_own_type);
                    self.add_declarator(head, part, &found, scope, borrowed_type);
                    // Further commas are those of a constructor's initialisers.
                    if found.parameters.is_some() && (has_body || !rest.is_empty()) {
                        return;
                    }
                }
                // `TEST(Suite, Name) { … }` is known by those very words.
                Reading::Invocation { name, arguments } if has_body => {
                    let text = source.spell(name.first..arguments.end, SHORT_SIGNATURE);
                    let text = if name.text == "main" { name.text.into() } else { text };
                    let name =
                        Name { text, offset: source.token(name.first).start(), ..Name::default() };
                    self.add(head, name, SymbolKind::Function, scope);
                    head.body.iter().for_each(|body| self.local_types(body, scope));
                    return self.doubt(arguments.inside(), Reason::Macro);
                }
                Reading::Invocation { .. } => return self.doubt(unparsed, Reason::Macro),
                Reading::Nothing if !has_body => {}
                Reading::Nothing | Reading::Unclear => {
                    return self.doubt(unparsed, Reason::Unparsed);
                }
            }
            context.has_type = true;
        }
    }

    fn add_declarator(
        &mut self,
        head: &Head<'a>,
        part: &[Item<'a>],
        found: &Declarator,
        scope: &Scope,
        borrowed_type: Option<usize>,
    ) {
        let source = self.source;
        let name = source.name(&found.name);
        // A friend belongs to the namespace, or was declared elsewhere.
        let namespace;
        let scope = match head.has("friend") {
            true if !name.scope.is_empty() || found.parameters.is_none() => return,
            true => {
                namespace = Scope {
                    parts: scope.parts[..scope.namespaces.min(scope.parts.len())].to_vec(),
                    ..Scope::default()
                };
                &namespace
            }
            false => scope,
        };
        if name.text.is_empty() {
            return self.doubt(head.first..head.end, Reason::Unparsed);
        }
        let owner = name.scope.last().or(scope.class.as_ref());
        let value =
            part.iter().position(|item| item.text == "=").map(|at| source.text(part[at].end));
        let is_special =
            name.is_operator || name.text.starts_with('~') || owner == Some(&name.text);
        let (kind, is_definition) = match found.parameters {
            _ if head.has("typedef") => (SymbolKind::Other, true),
            Some(_) => {
                let kind = match owner {
                    _ if name.is_operator => SymbolKind::Operator,
                    Some(owner) if *owner == name.text && !found.has_own_type => {
                        SymbolKind::Constructor
                    }
                    Some(owner) if *owner == name.text && scope.class.is_some() => {
                        SymbolKind::Constructor
                    }
                    Some(_) => SymbolKind::Method,
                    None => SymbolKind::Function,
                };
                (kind, head.body.is_some() || matches!(value, Some("default" | "delete")))
            }
            None => {
                let is_member = scope.class.is_some();
                let is_shared = !is_member || head.has("static");
                let kind = match owner {
                    _ if is_shared && is_constant(head, part, found) => SymbolKind::Constant,
                    Some(_) => SymbolKind::Field,
                    None => SymbolKind::Variable,
                };
                let is_promise =
                    head.has("extern") || is_member && is_shared && !head.has("inline");
                (kind, !is_promise || value.is_some() || head.body.is_some())
            }
        };
        let first = borrowed_type.filter(|_| !is_special).unwrap_or(head.first);
        let initialisers = part.iter().find(|item| item.text == ":" && found.parameters.is_some());
        let added = self.add(head, name, kind, scope);
        added.is_definition = is_definition;
        added.overload = found.parameters.map_or(0, |list| functions::overload(source, &list));
        if first != head.first || initialisers.is_some() {
            let end = initialisers.map_or(head.items_end(), |colon| colon.first);
            added.signature = source.spell(first..end, LONG_SIGNATURE);
            added.range.start = source.token(first).start();
        }
        if let Some(body) = head.body.filter(|_| kind.is_callable()) {
            self.local_types(&body, scope);
        }
    }
}

fn is_attribute(found: &Declarator) -> bool {
    found.name.is_macro()
        && ["PACK", "pack", "ALIGN", "align", "ATTR", "UNUSED"]
            .iter()
            .any(|word| found.name.text.contains(word))
}

/// `const char *p` can change, and `char *const p` can't.
fn is_constant(head: &Head, part: &[Item], found: &Declarator) -> bool {
    let before = part.iter().take_while(|item| item.first < found.name.first);
    let last = before
        .filter(|item| {
            matches!(item.form, Form::Pointer | Form::Parentheses) || item.is_keyword("const")
        })
        .last();
    head.has("constexpr")
        || last.map_or(head.items[0].is_keyword("const"), |item| item.text == "const")
}
