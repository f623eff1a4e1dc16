//! The headless host's choice of providers.

mod builder;
mod debugger;
mod semantics;
mod symbols;

use std::path::PathBuf;
use std::sync::Arc;

use idegate_model::builder::Builder;
use idegate_model::documents::Documents;
use idegate_model::programs::Programs;
use idegate_model::symbols::Symbols;
use idegate_model::{Call, Workspace};
use idegate_system::home::Home;

/// What every provider may be made from.
pub struct Site {
    pub roots: Vec<PathBuf>,
    pub home: Home,
    /// Has no deadline, and the environment of whoever opened the workspace.
    pub background: Call,
}

pub fn assemble(site: &Site) -> Workspace {
    let programs: Arc<dyn Programs> = builder::programs(site);
    let documents: Arc<dyn Documents> = symbols::documents(site);
    let symbols: Arc<dyn Symbols> = symbols::symbols(site, &documents);
    let builder: Arc<dyn Builder> = builder::builder(site, &documents, &programs);
    let semantics = semantics::semantics(site, &documents, &symbols, &builder, &programs);
    let debugger = debugger::debugger(site, &programs);
    Workspace { roots: site.roots.clone(), documents, symbols, semantics, builder, debugger }
}
