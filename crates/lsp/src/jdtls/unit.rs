//! Questions about one Java file, answered from the facts of its one parse.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::semantics::{
    Ancestry, CallSite, CompileError, Coverage, Entity, Reach, Reference, Region, Unit,
};
use idegate_model::symbols::SymbolKind;
use idegate_model::{Call, Document, Location, Position, Result};

use super::facts::{Facts, Name, Role, Thing};
use super::{Jdtls, World};

pub struct JavaUnit {
    pub jdtls: Arc<Jdtls>,
    pub world: Arc<World>,
    pub document: Arc<Document>,
    pub facts: Arc<Facts>,
    pub coverage: Coverage,
    pub is_library: bool,
}

impl JavaUnit {
    fn thing(&self, name: &Name) -> Option<&Thing> {
        self.facts.entities.get(name.entity?)
    }

    fn things_at(&self, position: Position) -> impl Iterator<Item = &Thing> {
        self.facts.names_at(position).filter_map(|name| self.thing(name))
    }

    fn bases<'a>(&'a self, thing: &'a Thing) -> impl Iterator<Item = &'a Thing> {
        thing.bases.iter().filter_map(|&base| self.facts.entities.get(base))
    }

    fn here(&self, position: Position) -> Location {
        Location { file: self.document.path.clone(), position }
    }

    /// Two modules may each have a class of one name, whereas two versions of a library's are one.
    fn id(&self, thing: &Thing) -> String {
        let is_own = thing.is_local || thing.position.is_some() && !self.is_library;
        let source = thing.origin.as_ref().and_then(|own| self.world.sources.files.get(&own.path));
        match is_own.then_some(&self.document.path).or(source.map(|(file, _)| file)) {
            Some(file) => format!("{} {}", thing.id, file.display()),
            None => thing.id.clone(),
        }
    }

    async fn place(&self, call: &Call, thing: &Thing) -> Result<Option<Location>> {
        match (thing.position, &thing.origin, &thing.key) {
            (Some(position), ..) => Ok(Some(self.here(position))),
            (None, Some(origin), Some(key)) => {
                self.jdtls.locate(call, &self.world, origin, key).await
            }
            _ => Ok(None),
        }
    }

    async fn entity(&self, call: &Call, thing: &Thing, seen_at: Position) -> Result<Entity> {
        let place = self.place(call, thing).await?;
        Ok(Entity {
            id: self.id(thing),
            name: thing.name.clone(),
            qualified_name: thing.qualified_name.clone(),
            declaration: place.clone(),
            definition: place,
            seen_at: Some(self.here(seen_at)),
            reach: if thing.is_local { Reach::Function } else { Reach::Anywhere },
            is_macro: false,
        })
    }

    /// The compiler has broken any cycle among the bases.
    async fn ancestry_of(&self, call: &Call, class: &Thing) -> Result<Option<Ancestry>> {
        let Some(location) = self.place(call, class).await? else { return Ok(None) };
        let mut bases = Vec::new();
        for base in self.bases(class).collect::<Vec<_>>() {
            bases.extend(Box::pin(self.ancestry_of(call, base)).await?);
        }
        let (id, name) = (self.id(class), class.qualified_name.clone());
        Ok(Some(Ancestry { id, name, kind: class.kind, location, bases }))
    }

    fn names_of(&self, entity: &Entity) -> Vec<&Name> {
        let is_meant =
            |thing: &Thing| entity.id.starts_with(&thing.id) && self.id(thing) == entity.id;
        self.facts.names.iter().filter(|name| self.thing(name).is_some_and(is_meant)).collect()
    }
}

#[async_trait]
impl Unit for JavaUnit {
    fn document(&self) -> &Arc<Document> {
        &self.document
    }

    fn coverage(&self) -> Coverage {
        self.coverage
    }

    fn may_include(&self, _: &Path) -> bool {
        true
    }

    async fn resolve(&self, call: &Call, position: Position) -> Result<Vec<Entity>> {
        let mut things: Vec<&Thing> = self.things_at(position).collect();
        if things.iter().any(|thing| thing.kind == SymbolKind::Constructor) {
            things.retain(|thing| thing.kind == SymbolKind::Constructor);
        }
        let mut entities = Vec::new();
        for thing in things {
            entities.push(self.entity(call, thing, position).await?);
        }
        Ok(entities)
    }

    async fn is_dependent(&self, _: &Call, _: Position) -> Result<bool> {
        Ok(false)
    }

    async fn ancestry(&self, call: &Call, position: Position) -> Result<Option<Ancestry>> {
        let class = self.things_at(position).find(|thing| thing.kind.is_type());
        match class {
            Some(class) => self.ancestry_of(call, class).await,
            None => Ok(None),
        }
    }

    async fn subtypes(&self, call: &Call, base: &Ancestry) -> Result<Vec<Ancestry>> {
        let mut subtypes = Vec::new();
        for class in &self.facts.entities {
            if class.position.is_some() && self.bases(class).any(|own| self.id(own) == base.id) {
                subtypes.extend(self.ancestry_of(call, class).await?);
            }
        }
        Ok(subtypes)
    }

    async fn references(&self, _: &Call, entity: &Entity) -> Result<Vec<Reference>> {
        let reference = |name: &Name| Reference {
            position: name.position,
            is_declaration: name.role == Role::Declaration,
        };
        Ok(self.names_of(entity).into_iter().map(reference).collect())
    }

    async fn expanded_uses(&self, _: &Call, entity: &Entity) -> Result<Vec<Position>> {
        let uses = self.names_of(entity).into_iter().filter(|name| name.role != Role::Declaration);
        Ok(uses.map(|name| name.position).collect())
    }

    async fn calls_in(&self, call: &Call, region: &Region) -> Result<Vec<CallSite>> {
        let mut sites = Vec::new();
        for name in &self.facts.names {
            if name.role == Role::Call && region.span.contains(&name.position) {
                let callee = match self.thing(name) {
                    Some(thing) => Some(self.entity(call, thing, name.position).await?),
                    None => None,
                };
                sites.push(CallSite { position: name.position, callee, is_through_pointer: false });
            }
        }
        Ok(sites)
    }

    async fn overridden(&self, call: &Call, position: Position) -> Result<Vec<Location>> {
        let mut bases = Vec::new();
        for method in &self.facts.entities {
            // The methods that are generated from one field all have its place.
            if !method.kind.is_type()
                && !method.bases.is_empty()
                && self.place(call, method).await? == Some(self.here(position))
            {
                bases.extend(self.bases(method));
            }
        }
        let mut places = Vec::new();
        for base in bases {
            places.extend(self.place(call, base).await?);
        }
        Ok(places)
    }

    async fn regions(&self, _: &Call) -> Result<Arc<Vec<Region>>> {
        let regions = self.facts.regions.iter().map(|own| Region {
            qualified_name: own.qualified_name.clone(),
            kind: own.kind,
            position: own.position,
            span: own.start..own.end,
        });
        Ok(Arc::new(regions.collect()))
    }

    async fn inactive_lines(&self, _: &Call) -> Result<Vec<RangeInclusive<u32>>> {
        Ok(Vec::new())
    }

    /// A library's own dependencies need not be on the classpath, and a decompiler's text need not
    /// be valid, so their errors cast no doubt on the rest of a file.
    async fn errors(&self, _: &Call) -> Result<Vec<CompileError>> {
        let errors = self.facts.errors.iter().map(|error| CompileError {
            line: error.position.line,
            message: error.message.clone(),
            is_far_reaching: error.is_far_reaching && !self.is_library,
        });
        Ok(errors.collect())
    }
}
