//! Bases and subclasses.

use idegate_model::semantics::{Ancestry, Unit};
use idegate_model::{Call, Location, Position, Result};
use serde::Deserialize;
use serde_json::json;

use super::unit::ClangdUnit;
use crate::protocol::{self, Encoding, Item};
use crate::source::Said;

#[derive(Deserialize)]
pub struct Class {
    #[serde(flatten)]
    pub item: Item,
    #[serde(default)]
    pub parents: Vec<Class>,
}

impl ClangdUnit {
    /// clangd's own, older request gives every level at once, and from the syntax tree.
    pub async fn class_at(&self, call: &Call, position: Position) -> Result<Said<Option<Class>>> {
        let all_parents = |encoding| {
            let mut params = self.source.at(encoding, position);
            (params["direction"], params["resolve"]) = (1.into(), 0.into());
            params
        };
        self.source.request(call, "textDocument/typeHierarchy", all_parents).await
    }

    pub fn ancestry_of(&self, call: &Call, encoding: Encoding, class: &Class) -> Option<Ancestry> {
        let Item { name, uri, selection_range, data, kind, .. } = &class.item;
        Some(Ancestry {
            id: data["symbolID"].as_str()?.to_owned(),
            name: name.clone(),
            kind: protocol::symbol_kind(*kind),
            location: self.source.locate(call, encoding, uri, selection_range.start)?.0,
            bases: class
                .parents
                .iter()
                .filter_map(|base| self.ancestry_of(call, encoding, base))
                .collect(),
        })
    }

    /// No position leads to a class that a macro made, so this asks clangd's index of the open
    /// files. That keeps what it once knew, so each class is checked against the file's own.
    pub async fn find_subtypes(&self, call: &Call, base: &Ancestry) -> Result<Vec<Ancestry>> {
        let mut item = self.bare_item(&base.name);
        item["data"] = json!({"symbolID": base.id});
        let said: Said<Vec<Class>> =
            self.source.request(call, "typeHierarchy/subtypes", |_| json!({"item": item})).await?;
        let regions = self.regions(call).await?;
        // The index has one place for classes of one name, which may be another file's.
        let confirmed = |class: &Class| {
            let mut types = regions.iter().filter(|region| region.kind.is_type());
            let region = types.find(|region| {
                region.qualified_name.rsplit("::").next() == Some(&class.item.name)
            })?;
            Some(Ancestry {
                id: class.item.data["symbolID"].as_str()?.to_owned(),
                name: region.qualified_name.clone(),
                kind: region.kind,
                location: Location {
                    file: self.document().path.clone(),
                    position: region.position,
                },
                bases: Vec::new(),
            })
        };
        Ok(said.value.iter().filter_map(confirmed).collect())
    }
}
