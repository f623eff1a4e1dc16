//! Walks calls, a level at a time.

mod callees;
mod callers;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use futures::{StreamExt, stream};
use idegate_model::semantics::Entity;
use idegate_model::symbols::Symbol;
use idegate_model::{Code, Document, Location, Result};
use serde::{Deserialize, Serialize};

use super::excerpt::{self, Excerpt};
use super::survey::{FILES_AT_ONCE, Survey};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Callees,
    Callers,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Its definition where that is known, else its declaration.
    location: Option<Location>,
    /// `None` for one that can't be followed further, such as a test that a macro made.
    entity: Option<Entity>,
}

impl Function {
    fn of(entity: Entity) -> Self {
        let location = entity.definition.clone().or(entity.declaration.clone());
        Self { name: entity.qualified_name.clone(), location, entity: Some(entity) }
    }

    pub fn place(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    fn key(&self) -> (String, Option<Location>) {
        (self.name.clone(), self.location.clone())
    }
}

/// One call between a function that is already in the graph and another.
struct Link {
    known: String,
    other: Function,
    site: Site,
    via: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Site {
    file: PathBuf,
    line: u32,
    text: String,
}

impl Site {
    fn new(document: &Document, line: u32) -> Self {
        Self { file: document.path.clone(), line, text: excerpt::line_text(document, line) }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    name: String,
    signature: String,
    file: Option<PathBuf>,
    line: Option<u32>,
    depth: u32,
    calls: BTreeSet<Site>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    /// The functions at the other end of `calls`, where there could be more than one.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    linked_to: BTreeSet<String>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// With those that `most_nodes` left out.
    pub total: usize,
}

/// The distinct functions that `symbols` declare or define. Fails if no server can say.
pub async fn roots(survey: &Survey<'_>, symbols: &[Symbol]) -> Result<Vec<Function>> {
    let resolve = |location: Location| async move {
        survey.call.report(format!("Parsing {}", location.file.display()));
        let unit = survey.unit(&location.file).await?;
        let mut entities = unit.resolve(survey.call, location.position).await?;
        survey.rely_on(&*unit).await?;
        if entities.is_empty() {
            survey.add_unresolved(&*unit, location.position).await?;
        }
        Ok(entities.pop())
    };
    let locations: Vec<Location> = symbols.iter().map(|symbol| symbol.location.clone()).collect();
    let outcomes: Vec<Result<Option<Entity>>> =
        stream::iter(locations).map(resolve).buffered(FILES_AT_ONCE).collect().await;
    if let Some(Err(error)) = outcomes.first()
        && error.code != Code::TimedOut
        && outcomes.iter().all(Result::is_err)
    {
        return Err(error.clone());
    }
    let mut entities: Vec<Entity> = Vec::new();
    for entity in outcomes.into_iter().filter_map(|outcome| survey.tolerate(outcome).flatten()) {
        match entities.iter_mut().find(|known| known.is(&entity)) {
            Some(known) => known.definition = known.definition.take().or(entity.definition),
            None => entities.push(entity),
        }
    }
    Ok(entities.into_iter().map(Function::of).collect())
}

pub async fn walk(
    survey: &Survey<'_>,
    roots: &[Function],
    direction: Direction,
    levels: u32,
    most_nodes: usize,
) -> Graph {
    let is_plain = levels == 1 && roots.iter().all(|root| root.name == roots[0].name);
    let mut nodes: Vec<Node> = Vec::new();
    let mut indices = HashMap::new();
    let mut followed: HashSet<_> = roots.iter().map(Function::key).collect();
    let mut frontier = roots.to_vec();
    for depth in 1..=levels {
        let links = match direction {
            Direction::Callers => callers::of(survey, &frontier).await,
            Direction::Callees => callees::of(survey, &frontier).await,
        };
        frontier.clear();
        for Link { known, other, site, via } in links {
            let next = indices.len();
            let index = *indices.entry(other.key()).or_insert(next);
            if index == nodes.len() && index < most_nodes {
                nodes.push(node(survey, &other, depth).await);
                frontier.extend(followed.insert(other.key()).then_some(other));
            }
            if let Some(node) = nodes.get_mut(index) {
                node.calls.insert(site);
                node.via = node.via.take().or(via);
                node.linked_to.extend((!is_plain).then_some(known));
            }
        }
        if frontier.is_empty() || indices.len() > most_nodes {
            break;
        }
    }
    Graph { nodes, total: indices.len() }
}

async fn node(survey: &Survey<'_>, function: &Function, depth: u32) -> Node {
    let signature = match function.place() {
        Some(location) => Excerpt::at(survey, location).await.signature,
        None => String::new(),
    };
    Node {
        name: function.name.clone(),
        signature,
        file: function.place().map(|location| location.file.clone()),
        line: function.place().map(|location| location.position.line),
        depth,
        calls: BTreeSet::new(),
        via: None,
        linked_to: BTreeSet::new(),
    }
}
