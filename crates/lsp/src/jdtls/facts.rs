//! The replies of the extension. Its Java files say what the fields mean.

use idegate_model::Position;
use idegate_model::symbols::SymbolKind;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Facts {
    pub entities: Vec<Thing>,
    pub names: Vec<Name>,
    pub regions: Vec<Extent>,
    pub errors: Vec<Problem>,
}

impl Facts {
    pub fn sorted(mut self) -> Self {
        self.names.sort_by_key(|name| name.position);
        self
    }

    pub fn names_at(&self, at: Position) -> impl Iterator<Item = &Name> {
        let before = &self.names[..self.names.partition_point(|name| name.position <= at)];
        let start = before.iter().rev().find(|name| name.length > 0).map(|name| name.position);
        let covers = move |name: &&Name| {
            let Position { line, column } = name.position;
            name.length > 0 && line == at.line && at.column <= column + name.length
        };
        let nearest = before.partition_point(|name| Some(name.position) < start);
        before[nearest..].iter().filter(covers)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thing {
    pub id: String,
    pub name: String,
    pub qualified_name: String,
    pub kind: SymbolKind,
    pub is_local: bool,
    pub origin: Option<Origin>,
    pub key: Option<Key>,
    pub bases: Vec<usize>,
    /// Set if this file declares it.
    pub position: Option<Position>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub path: String,
    pub class_file: Option<String>,
}

#[derive(Deserialize)]
pub struct Key {
    #[serde(rename = "type")]
    pub owner: String,
    pub member: Option<String>,
    pub parameters: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Declaration {
    pub key: Key,
    pub position: Position,
}

#[derive(Deserialize)]
pub struct Name {
    pub position: Position,
    pub length: u32,
    pub entity: Option<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Declaration,
    Call,
    Use,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Extent {
    pub qualified_name: String,
    pub kind: SymbolKind,
    pub position: Position,
    pub start: Position,
    pub end: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub position: Position,
    pub message: String,
    pub is_far_reaching: bool,
}
