//! Declarations, as syntax alone shows them.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::mentions::FileMentions;
use crate::names::QualifiedName;
use crate::{Answer, Call, Language, Location, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Class,
    Struct,
    Interface,
    Enum,
    EnumItem,
    Delegate,
    Module,
    Namespace,
    Constant,
    Field,
    Method,
    Function,
    Property,
    Event,
    Variable,
    Constructor,
    Operator,
    TypeParameter,
    Other,
}

impl SymbolKind {
    pub const NAMES: &[(Self, &str)] = &[
        (Self::Class, "class"),
        (Self::Struct, "struct"),
        (Self::Interface, "interface"),
        (Self::Enum, "enum"),
        (Self::EnumItem, "enumitem"),
        (Self::Delegate, "delegate"),
        (Self::Module, "module"),
        (Self::Namespace, "namespace"),
        (Self::Constant, "constant"),
        (Self::Field, "field"),
        (Self::Method, "method"),
        (Self::Function, "function"),
        (Self::Property, "property"),
        (Self::Event, "event"),
        (Self::Variable, "variable"),
        (Self::Constructor, "constructor"),
        (Self::Operator, "operator"),
        (Self::TypeParameter, "typeparameter"),
        (Self::Other, "other"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Method | Self::Function | Self::Constructor | Self::Operator)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Struct | Self::Interface | Self::Enum)
    }
}

/// One declaration or definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Unqualified: `area`, `~Circle`, `operator==`.
    pub name: String,
    /// The enclosing namespaces and types, outermost first. One that a name may leave out (an
    /// inline or anonymous namespace, a plain enum) is in parentheses: see [`scope_name`].
    pub scope: Vec<String>,
    pub kind: SymbolKind,
    pub language: &'static Language,
    /// On one line, without the body.
    pub signature: String,
    /// Where `name` stands.
    pub location: Location,
    pub first_line: u32,
    pub last_line: u32,
    pub is_definition: bool,
    /// How many of its file's symbols enclose it.
    pub depth: u32,
}

impl Symbol {
    pub fn qualified_name(&self) -> String {
        let scope = self.scope.iter().map(|part| scope_name(part)).filter(|name| !name.is_empty());
        let parts: Vec<&str> = scope.chain([self.name.as_str()]).collect();
        parts.join(self.language.scope_separator)
    }
}

/// Whether a qualified name may leave out this part of a [`Symbol::scope`].
pub fn is_optional_scope(part: &str) -> bool {
    part.starts_with('(')
}

/// The name in a part of a [`Symbol::scope`]. Empty for an anonymous one.
pub fn scope_name(part: &str) -> &str {
    part.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(part)
}

#[derive(Clone, Debug)]
pub struct Search {
    /// The name may match loosely; the scope must match as in [`QualifiedName::matches`].
    pub name: QualifiedName,
    pub language: Option<&'static Language>,
    /// Empty for any.
    pub kinds: Vec<SymbolKind>,
    pub limit: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// The best, up to the limit.
    pub symbols: Vec<Symbol>,
    pub total: usize,
}

/// The declarations that one symbol table can give at once, before any server is up. Every
/// method passes the freshness barrier itself.
#[async_trait]
pub trait Symbols: Send + Sync {
    /// Every declaration and definition whose unqualified name is exactly `name`.
    async fn named(&self, call: &Call, name: &str) -> Result<Answer<Vec<Symbol>>>;

    /// Exact matches, then those by prefix, camel humps and substring. A definition is followed by
    /// its declarations.
    async fn search(&self, call: &Call, search: &Search) -> Result<Answer<Matches>>;

    /// The indexed files, sorted, that contain `identifier` as a whole word, if only in a comment
    /// or a string. Of a name such as `~Circle` or `operator==`, the first word counts.
    async fn files_naming(&self, call: &Call, identifier: &str) -> Result<Answer<Vec<PathBuf>>>;

    /// Where code writes `name`, or uses a macro that leads to it. `unlisted` files are searched
    /// too, although the index leaves them out.
    async fn mentions(
        &self,
        call: &Call,
        name: &str,
        unlisted: Vec<PathBuf>,
    ) -> Result<Answer<Vec<FileMentions>>>;

    /// The symbols of any file, in the workspace or not, in source order.
    async fn outline(&self, call: &Call, file: &Path) -> Result<Answer<Vec<Symbol>>>;

    /// The symbol whose name stands at `location`, in any file.
    async fn at(&self, call: &Call, location: &Location) -> Result<Option<Symbol>>;

    fn progress(&self) -> IndexProgress;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexProgress {
    pub indexed_files: usize,
    pub total_files: usize,
}
