//! Questions about one file, put so that clangd answers from that file's syntax tree.
//!
//! `textDocument/definition` and its kin mix in what clangd remembers of files that were once
//! open, and guess by name where the tree has nothing. `symbolInfo` does neither.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::names::is_identifier_character;
use idegate_model::semantics::{
    Ancestry, CallSite, CompileError, Coverage, Entity, Reach, Reference, Region, Unit, spellings,
};
use idegate_model::symbols::SymbolKind;
use idegate_model::{Call, Document, Location, Position, Result};
use serde::Deserialize;

use super::Clangd;
use super::context::Compilation;
use super::quirks;
use super::tokens::Tokens;
use crate::protocol::{self, DocumentSymbol, Encoding, Place, Range};
use crate::source::{Said, Source};

pub struct ClangdUnit {
    pub clangd: Arc<Clangd>,
    pub source: Source,
    pub context: Arc<Compilation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SymbolInfo {
    name: String,
    container_name: Option<String>,
    usr: Option<String>,
    id: Option<String>,
    declaration_range: Option<Place>,
    definition_range: Option<Place>,
}

#[derive(Clone)]
pub struct Resolved {
    pub entity: Entity,
    /// clang's name for it, which spells out its parameter types.
    pub usr: String,
}

impl ClangdUnit {
    pub async fn symbols_at(&self, call: &Call, position: Position) -> Result<Vec<Resolved>> {
        let work = async {
            let said: Said<Vec<SymbolInfo>> =
                self.source.request_at(call, "textDocument/symbolInfo", position).await?;
            let is_macro =
                |info: &SymbolInfo| info.usr.as_ref().is_some_and(|usr| usr.contains("@macro@"));
            let mut infos = said.value;
            // A macro comes with no place, and along with whatever it expands to.
            if let Some(index) = infos.iter().position(is_macro) {
                let place = self.definition_at(call, position).await?;
                infos = vec![SymbolInfo { definition_range: place, ..infos.swap_remove(index) }];
            }
            // A using-declaration comes along with what it names.
            let is_using =
                |info: &SymbolInfo| info.usr.as_ref().is_some_and(|usr| usr.contains("@UD@"));
            if !infos.iter().all(is_using) {
                infos.retain(|info| !is_using(info));
            }
            let resolved = infos
                .into_iter()
                .filter_map(|info| self.resolved(call, said.server.encoding, position, info));
            Ok(resolved.collect())
        };
        self.source.remembered(format!("symbols {position:?}"), work).await
    }

    fn resolved(
        &self,
        call: &Call,
        encoding: Encoding,
        position: Position,
        info: SymbolInfo,
    ) -> Option<Resolved> {
        let locate = |place: Option<Place>| self.locate(call, encoding, place?);
        let name = without_template_arguments(&info.name).to_owned();
        let (usr, container) = (info.usr?, info.container_name.unwrap_or_default());
        let reach = reach(&usr, &container);
        // A local's container is its function, which is no part of its name.
        let scope = if container.ends_with("::") { container.as_str() } else { "" };
        let (definition, is_macro) = (locate(info.definition_range), usr.contains("@macro@"));
        let entity = Entity {
            // A macro's USR depends on whether its header counts as the system's.
            id: if is_macro { format!("macro {name} {definition:?}") } else { info.id? },
            qualified_name: format!("{scope}{name}"),
            name,
            declaration: locate(info.declaration_range),
            definition,
            seen_at: Some(Location { file: self.document().path.clone(), position }),
            reach,
            is_macro,
        };
        Some(Resolved { entity, usr })
    }

    fn locate(&self, call: &Call, encoding: Encoding, place: Place) -> Option<Location> {
        Some(self.source.locate(call, encoding, &place.uri, place.range.start)?.0)
    }

    /// Sound for macros and `#include` lines only.
    async fn definition_at(&self, call: &Call, position: Position) -> Result<Option<Place>> {
        let said: Said<Vec<Place>> =
            self.source.request_at(call, "textDocument/definition", position).await?;
        Ok(said.value.into_iter().next())
    }

    async fn included_file(&self, call: &Call, position: Position) -> Result<Vec<Entity>> {
        let file = self
            .definition_at(call, position)
            .await?
            .and_then(|place| protocol::file_of(&place.uri));
        let entity = |file: std::path::PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let id = file.display().to_string();
            let definition = Some(Location { file, position: Position { line: 1, column: 1 } });
            Entity {
                id,
                qualified_name: name.clone(),
                name,
                declaration: None,
                definition,
                seen_at: None,
                reach: Reach::Anywhere,
                is_macro: false,
            }
        };
        Ok(file.into_iter().map(entity).collect())
    }

    pub async fn tokens(&self, call: &Call) -> Result<Arc<Tokens>> {
        #[derive(Default, Deserialize)]
        struct Encoded {
            data: Vec<u32>,
        }
        let work = async {
            let said: Said<Encoded> =
                self.source.request_about_file(call, "textDocument/semanticTokens/full").await?;
            Ok(Arc::new(Tokens::decode(&said.value.data, &said.server, self.document())))
        };
        self.source.remembered("tokens".into(), work).await
    }

    pub fn spelled(&self, name: &str) -> Vec<Position> {
        let document = self.document();
        spellings(&document.text, name).map(|offset| document.position(offset)).collect()
    }

    /// Whether this file has something else with `entity`'s id, as another program's `main` is.
    async fn has_namesake(&self, call: &Call, entity: &Entity) -> Result<bool> {
        let meant = async {
            let mut meant = Vec::new();
            for position in self.spelled(&entity.name) {
                let symbols =
                    self.symbols_at(call, position).await?.into_iter().map(|symbol| symbol.entity);
                meant.extend(symbols.filter(|other| other.id == entity.id));
                meant.dedup_by(|one, other| one.definition == other.definition);
            }
            Ok(meant)
        };
        let meant: Vec<Entity> =
            self.source.remembered(format!("meant {}", entity.id), meant).await?;
        Ok(meant.iter().any(|other| !other.is(entity)))
    }

    async fn find_references(&self, call: &Call, entity: &Entity) -> Result<Vec<Reference>> {
        let spelled = self.spelled(&entity.name);
        let mut positions = Vec::new();
        let mut declarations = Vec::new();
        let mut unambiguous = None;
        for &position in &spelled {
            let symbols = self.symbols_at(call, position).await?;
            if let Some(Resolved { entity: same, .. }) =
                symbols.iter().find(|symbol| symbol.entity.is(entity))
            {
                let here = Some(Location { file: self.document().path.clone(), position });
                if same.declaration == here || same.definition == here {
                    declarations.push(position);
                }
                positions.push(position);
                unambiguous = unambiguous.or((symbols.len() == 1).then_some(position));
            }
        }
        let unnamed = match unambiguous {
            Some(position) => self.highlights(call, position).await?,
            None => Vec::new(),
        };
        // What spells the name has been settled above, except that a constructor is spelled as
        // its class is.
        let is_constructor = entity.qualified_name.rsplit("::").nth(1) == Some(&entity.name);
        let length = entity.name.chars().count() as u32;
        // `operator ==` is reported token by token.
        let is_spelled = |at: &Position| {
            spelled.iter().any(|name| {
                name.line == at.line && (name.column..=name.column + length).contains(&at.column)
            })
        };
        positions.extend(unnamed.into_iter().filter(|at| is_constructor || !is_spelled(at)));
        positions.sort();
        positions.dedup();
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        let tokens = self.tokens(call).await?;
        let reference = |position| {
            // `Circle c(1)` declares `c` where it calls a constructor.
            let declares =
                spelled.contains(&position) && tokens.declarations.binary_search(&position).is_ok();
            Reference { position, is_declaration: declares || declarations.contains(&position) }
        };
        Ok(positions.into_iter().map(reference).collect())
    }

    async fn highlights(&self, call: &Call, position: Position) -> Result<Vec<Position>> {
        #[derive(Deserialize)]
        struct Highlight {
            range: Range,
        }
        let said: Said<Vec<Highlight>> =
            self.source.request_at(call, "textDocument/documentHighlight", position).await?;
        let start = |highlight: &Highlight| {
            said.server.encoding.position(self.document(), highlight.range.start)
        };
        Ok(said.value.iter().filter_map(start).collect())
    }

    fn flatten(
        &self,
        encoding: Encoding,
        symbols: &[DocumentSymbol],
        scope: &str,
        regions: &mut Vec<Region>,
    ) {
        let position = |point| encoding.position(self.document(), point);
        for symbol in symbols {
            let kind = protocol::symbol_kind(symbol.kind);
            // What a macro declares is listed under the macro's name.
            if kind == SymbolKind::Other || symbol.name.starts_with("(anonymous") {
                self.flatten(encoding, &symbol.children, scope, regions);
                continue;
            }
            let qualified_name = format!("{scope}{}", without_template_arguments(&symbol.name));
            let inner_scope = format!("{qualified_name}::");
            let points = [symbol.selection_range.start, symbol.range.start, symbol.range.end];
            if let [Some(position), Some(start), Some(end)] = points.map(position) {
                regions.push(Region { qualified_name, kind, position, span: start..end });
            }
            self.flatten(encoding, &symbol.children, &inner_scope, regions);
        }
    }
}

/// A USR begins with its file's name where the symbol has no linkage beyond it, and spells out the
/// namespaces and classes around the symbol before any parameter.
fn reach(usr: &str, container: &str) -> Reach {
    let owner = container.trim_end_matches("::").rsplit("::").next().unwrap_or_default();
    let head = usr.split('#').next().unwrap_or_default();
    let is_member = !owner.is_empty()
        && !head.contains(&format!("@N@{owner}@"))
        && ["@S@", "@ST>", "@SP>", "@U@"].iter().any(|class| head.contains(class));
    match usr.starts_with("c:@") {
        _ if usr.contains("@macro@") => Reach::Anywhere,
        false if !container.is_empty() && !container.ends_with("::") => Reach::Function,
        true if !is_member => Reach::Anywhere,
        _ => Reach::Includers,
    }
}

/// clangd names a template's constructor `Box<T>`.
pub fn without_template_arguments(name: &str) -> &str {
    let own = name.rfind("::").map_or(0, |scope| scope + 2);
    let is_operator = name[own..]
        .strip_prefix("operator")
        .is_some_and(|sign| !sign.starts_with(is_identifier_character));
    match name[own..].find('<') {
        Some(arguments) if !is_operator => &name[..own + arguments],
        _ => name,
    }
}

#[async_trait]
impl Unit for ClangdUnit {
    fn document(&self) -> &Arc<Document> {
        self.source.document()
    }

    fn coverage(&self) -> Coverage {
        self.context.coverage
    }

    fn may_include(&self, file: &Path) -> bool {
        self.document().path == file || self.context.may_include(file)
    }

    async fn is_dependent(&self, call: &Call, position: Position) -> Result<bool> {
        let work = async { Ok(self.node_at(call, position).await?.is_dependent()) };
        self.source.remembered(format!("dependent {position:?}"), work).await
    }

    async fn ancestry(&self, call: &Call, position: Position) -> Result<Option<Ancestry>> {
        let work = async {
            let said = self.class_at(call, position).await?;
            Ok(said.value.and_then(|class| self.ancestry_of(call, said.server.encoding, &class)))
        };
        self.source.remembered(format!("ancestry {position:?}"), work).await
    }

    async fn subtypes(&self, call: &Call, base: &Ancestry) -> Result<Vec<Ancestry>> {
        self.source
            .remembered(format!("subtypes {}", base.id), self.find_subtypes(call, base))
            .await
    }

    async fn resolve(&self, call: &Call, position: Position) -> Result<Vec<Entity>> {
        let line = self.document().line(position.line).unwrap_or_default();
        if line
            .trim_start()
            .strip_prefix('#')
            .is_some_and(|rest| rest.trim_start().starts_with("include"))
        {
            let work = self.included_file(call, position);
            return self.source.remembered(format!("included {}", position.line), work).await;
        }
        Ok(self.symbols_at(call, position).await?.into_iter().map(|symbol| symbol.entity).collect())
    }

    async fn references(&self, call: &Call, entity: &Entity) -> Result<Vec<Reference>> {
        if self.has_namesake(call, entity).await? {
            return Ok(Vec::new());
        }
        // Only the id is in the question, so the answer holds when the definition moves.
        let question = format!("references {}", entity.id);
        self.source.remembered(question, self.find_references(call, entity)).await
    }

    async fn expanded_uses(&self, call: &Call, entity: &Entity) -> Result<Vec<Position>> {
        if self.has_namesake(call, entity).await? {
            return Ok(Vec::new());
        }
        self.source
            .remembered(format!("expanded {}", entity.id), self.indexed_uses(call, entity))
            .await
    }

    async fn calls_in(&self, call: &Call, region: &Region) -> Result<Vec<CallSite>> {
        self.source.remembered(format!("calls {region:?}"), self.find_calls(call, region)).await
    }

    async fn overridden(&self, call: &Call, position: Position) -> Result<Vec<Location>> {
        self.source
            .remembered(format!("overridden {position:?}"), self.find_overridden(call, position))
            .await
    }

    async fn regions(&self, call: &Call) -> Result<Arc<Vec<Region>>> {
        let work = async {
            let said: Said<Vec<DocumentSymbol>> =
                self.source.request_about_file(call, "textDocument/documentSymbol").await?;
            let mut regions = Vec::new();
            self.flatten(said.server.encoding, &said.value, "", &mut regions);
            Ok(Arc::new(regions))
        };
        self.source.remembered("regions".into(), work).await
    }

    async fn inactive_lines(&self, call: &Call) -> Result<Vec<RangeInclusive<u32>>> {
        Ok(self.tokens(call).await?.inactive_lines.clone())
    }

    async fn errors(&self, call: &Call) -> Result<Vec<CompileError>> {
        let work = async {
            let diagnostics = self.source.diagnostics(call).await?.value;
            let errors = diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.is_error() && !quirks::is_own_doing(diagnostic))
                .map(|error| CompileError {
                    line: error.range.start.line.saturating_add(1),
                    message: error.message.lines().next().unwrap_or_default().to_owned(),
                    is_far_reaching: error.code == "pp_file_not_found"
                        || error.message.starts_with("In included file"),
                });
            Ok(errors.collect())
        };
        self.source.remembered("errors".into(), work).await
    }
}
