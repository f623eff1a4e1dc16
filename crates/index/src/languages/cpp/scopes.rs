//! Walks namespaces and types, and steps over function bodies.

use std::ops::Range;

use idegate_model::symbols::SymbolKind;

use super::heads::{self, Head};
use super::items::{Form, Item, Name, Source};
use super::lexer::{LONG_SIGNATURE, SHORT_SIGNATURE};
use super::types::{self, TypeHead};
use super::words::Role;
use crate::languages::{Declaration, Doubt, Extraction, Reason};

const MAX_NESTING: usize = 64;

pub fn read(source: &Source) -> Extraction {
    let mut reader = Reader { source, found: Extraction::default() };
    reader.members(0..source.tokens.len(), &Scope::default());
    reader.found
}

#[derive(Clone, Default)]
pub struct Scope {
    pub parts: Vec<String>,
    /// How many of `parts` are namespaces.
    pub namespaces: usize,
    /// In a class: its name, which is empty if it has none.
    pub class: Option<String>,
    pub nesting: usize,
}

pub struct Reader<'s, 'a> {
    pub source: &'s Source<'a>,
    pub found: Extraction,
}

impl<'a> Reader<'_, 'a> {
    fn members(&mut self, tokens: Range<usize>, scope: &Scope) {
        if scope.nesting > MAX_NESTING {
            return self.doubt(tokens, Reason::Unparsed);
        }
        let (source, mut at, mut last_macro) = (self.source, tokens.start, None);
        while at < tokens.end {
            let macro_before = last_macro.take();
            if let Some(end) = heads::access_label_end(source, at) {
                at = end;
            } else if let Some(end) =
                heads::lone_macro_end(source, at, scope.class.as_deref(), macro_before.is_some())
            {
                self.doubt(at + 1..end, Reason::Macro);
                (last_macro, at) = (Some(at), end);
            } else {
                let head = Head::scan(source, at, tokens.end);
                at = self.declaration(&head, scope, macro_before, tokens.end);
            }
        }
    }

    /// Returns where the next one begins.
    fn declaration(
        &mut self,
        head: &Head<'a>,
        scope: &Scope,
        macro_before: Option<usize>,
        limit: usize,
    ) -> usize {
        let keyword = head.items.iter().position(|item| item.form == Form::Keyword(Role::Other));
        let (keyword, rest) =
            keyword.map_or(("", &[][..]), |at| (head.items[at].text, &head.items[at + 1..]));
        let is_block = |items: &[Item]| match items {
            [only] => only.is_macro() || only.is_keyword("export"),
            [.., keyword, linkage] => keyword.is_keyword("extern") && linkage.text.starts_with('"'),
            [] => false,
        };
        match (keyword, head.body) {
            ("namespace", _) => self.namespace(head, rest, scope),
            ("using" | "concept", _) => {
                if let Some(name) =
                    rest.first().filter(|name| name.form == Form::Name && head.has("="))
                {
                    self.add(head, self.source.name(name), SymbolKind::Other, scope);
                }
            }
            // An explicit instantiation declares nothing new.
            ("template", None) => {}
            (_, None)
                if head
                    .items
                    .first()
                    .is_some_and(|item| matches!(item.text, "import" | "module"))
                    && !head.has("(")
                    && !head.has("*") => {}
            (_, None)
                if head.has("export")
                    && head
                        .items
                        .get(1)
                        .is_some_and(|item| matches!(item.text, "import" | "module")) => {}
            (_, Some(body)) if is_block(&head.items) => {
                self.members(body.inside(), &Scope { nesting: scope.nesting + 1, ..scope.clone() });
            }
            _ => match TypeHead::of(self.source, head) {
                Some(found) => return self.type_declaration(head, &found, scope, limit),
                None => self.declarators(head, scope, macro_before, false),
            },
        }
        head.end
    }

    fn namespace(&mut self, head: &Head<'a>, rest: &[Item<'a>], scope: &Scope) {
        let source = self.source;
        let mut inner = Scope { class: None, nesting: scope.nesting + 1, ..scope.clone() };
        let rest = rest.split(|item| item.text == "=").next().unwrap_or_default();
        let mut names =
            rest.iter().filter(|item| item.form == Form::Name && source.text(item.end) != "(");
        let first = names.clone().find(|name| !name.is_macro()).or(names.next());
        // `namespace a::inline b::c` opens three.
        let mut is_inline = head.items.first().is_some_and(|item| item.is_keyword("inline"));
        let mut at = first.map_or(usize::MAX, |name| name.first);
        while source.token(at).is_word() {
            let text = source.text(at).to_owned();
            let name =
                Name { text: text.clone(), offset: source.token(at).start(), ..Name::default() };
            let added = self.add(head, name, SymbolKind::Namespace, &inner);
            added.is_definition = head.body.is_some();
            added.body = head.body.map(|body| source.bytes(body.first..body.end));
            inner.parts.push(if is_inline { format!("({text})") } else { text });
            is_inline = source.text(at + 2) == "inline";
            at = if source.text(at + 1) == "::" {
                at + 2 + usize::from(is_inline)
            } else {
                usize::MAX
            };
        }
        inner.parts.extend(first.is_none().then(|| "()".into()));
        inner.namespaces = inner.parts.len();
        head.body.into_iter().for_each(|body| self.members(body.inside(), &inner));
    }

    fn type_declaration(
        &mut self,
        head: &Head<'a>,
        found: &TypeHead,
        scope: &Scope,
        limit: usize,
    ) -> usize {
        let source = self.source;
        let own_name = found.name.map(|name| source.name(&name));
        let Some(body) = head.body else {
            if let Some(name) = own_name.filter(|_| !head.has("friend")) {
                self.add(head, name, found.kind, scope).is_definition = false;
            }
            return head.end;
        };
        // What follows the body, as in `} Point, *PointRef;`, shares the head's specifiers.
        let next = source.item(head.end);
        let lacks_semicolon = source.token(head.end).starts_line
            && matches!(next.form, Form::Keyword(role) if role != Role::Attribute);
        let mut tail = Head::scan(source, head.end, if lacks_semicolon { head.end } else { limit });
        let first_after = self.found.declarations.len();
        if !tail.items.is_empty() {
            let specifiers =
                head.items.iter().filter(|item| item.form == Form::Keyword(Role::Specifier));
            tail.items.splice(..0, specifiers.copied());
            self.declarators(&tail, scope, None, true);
        }
        let words = source.spell(head.first..head.items_end(), LONG_SIGNATURE);
        for declared in &mut self.found.declarations[first_after..] {
            declared.signature = format!("{words} {{…}} {}", declared.signature);
        }
        let whole = source.bytes(head.first..tail.end.max(head.end));
        let mut inner = Scope { nesting: scope.nesting + 1, ..scope.clone() };
        // A type with no name goes by that of its typedef, or of its object.
        let owner = match own_name {
            Some(name) => Some(self.add(head, name, found.kind, scope)),
            None => self.found.declarations.get_mut(first_after),
        };
        inner.class = Some(owner.as_ref().map(|owner| owner.name.clone()).unwrap_or_default());
        if let Some(owner) = owner {
            (owner.range, owner.body) = (whole, Some(source.bytes(body.first..body.end)));
            if found.name.is_none() && head.has("typedef") {
                owner.kind = found.kind;
            }
            let is_optional = found.kind == SymbolKind::Enum && !found.is_scoped_enum;
            inner.parts.clone_from(&owner.scope);
            inner.parts.push(if is_optional {
                format!("({})", owner.name)
            } else {
                owner.name.clone()
            });
        }
        match found.kind {
            SymbolKind::Enum => self.enum_items(body.inside(), &inner),
            _ => self.members(body.inside(), &inner),
        }
        tail.end.max(head.end)
    }

    /// The types in the body of the function that was added last. They may override methods, so
    /// they matter outside it, which its variables don't.
    pub fn local_types(&mut self, body: &Item, scope: &Scope) {
        let source = self.source;
        let Some(function) = self.found.declarations.last_mut() else { return };
        function.body = Some(source.bytes(body.first..body.end));
        let function = self.found.declarations.len() - 1;
        let Range { start: mut at, end } = body.inside();
        while let Some(start) = (at..end).find(|&at| types::may_begin_local_type(source, at)) {
            let head = Head::scan(source, start, end);
            let found = TypeHead::of(source, &head);
            if let Some(found) = found.filter(|found| found.name.is_some() && head.body.is_some()) {
                let Declaration { name, scope: outer, .. } = &self.found.declarations[function];
                let parts = outer.iter().chain([name]).cloned().collect();
                let inner = Scope { parts, class: None, nesting: scope.nesting + 1, ..*scope };
                self.type_declaration(&head, &found, &inner, head.end);
            }
            at = head.end;
        }
    }

    fn enum_items(&mut self, tokens: Range<usize>, scope: &Scope) {
        let items: Vec<Item> = self.source.items(tokens).collect();
        for mut items in items.split(|item| item.text == ",") {
            while let [name, arguments, rest @ ..] = items
                && arguments.form == Form::Parentheses
            {
                self.doubt(name.first..arguments.end, Reason::Macro);
                items = rest;
            }
            if let ([name, ..], [.., last]) = (items, items)
                && name.form == Form::Name
            {
                let head =
                    Head { first: name.first, items: items.to_vec(), body: None, end: last.end };
                self.add(&head, self.source.name(name), SymbolKind::EnumItem, scope);
            }
        }
    }

    /// Adds a definition that spans `head`, for the caller to adjust.
    pub fn add(
        &mut self,
        head: &Head,
        name: Name,
        kind: SymbolKind,
        scope: &Scope,
    ) -> &mut Declaration {
        let mut parts = scope.parts.clone();
        // `geo::Circle::area` may be written inside `namespace geo`.
        let repeated = parts.iter().rposition(|part| Some(part) == name.scope.first());
        parts.truncate(repeated.unwrap_or(parts.len()));
        let written_scopes = name.scope.len();
        parts.extend(name.scope);
        let limit =
            if head.has("=") && !kind.is_callable() { SHORT_SIGNATURE } else { LONG_SIGNATURE };
        self.found.declarations.push_mut(Declaration {
            name: name.text,
            name_offset: name.offset,
            scope: parts,
            written_scopes,
            kind,
            signature: self.source.spell(head.first..head.items_end(), limit),
            overload: 0,
            range: self.source.bytes(head.first..head.end),
            body: None,
            is_definition: true,
        })
    }

    pub fn doubt(&mut self, tokens: Range<usize>, reason: Reason) {
        if !tokens.is_empty() {
            self.found.doubts.push(Doubt { range: self.source.bytes(tokens), reason });
        }
    }
}
