//! The headless host's choice of providers.

use std::path::PathBuf;
use std::sync::Arc;

use idegate_build::Builds;
use idegate_dap::DapDebugger;
use idegate_index::Index;
use idegate_jvm::JvmLibraries;
use idegate_lsp::{LanguageServers, Setup};
use idegate_model::builder::Builder;
use idegate_model::documents::Documents;
use idegate_model::programs::Programs;
use idegate_model::{Call, Workspace};
use idegate_system::home::Home;
use idegate_toolchain::Finder;

use crate::documents::DiskDocuments;

/// `background` has no deadline, and the environment of whoever opened the workspace. Only the
/// index starts work before it is asked.
pub fn assemble(roots: Vec<PathBuf>, home: &Home, background: Call) -> Workspace {
    let programs: Arc<dyn Programs> = Arc::new(Finder::new(home));
    let documents: Arc<dyn Documents> =
        Arc::new(DiskDocuments::new(&roots, home, &background.settings));
    let index = Index::new(Arc::clone(&documents), &home.workspace_cache(&roots));
    let builder: Arc<dyn Builder> =
        Arc::new(Builds::new(&roots, home, Arc::clone(&documents), Arc::clone(&programs)));
    let debugger = DapDebugger::new(
        Arc::clone(&programs),
        Arc::clone(&background.environment),
        home.run.clone(),
        home.cache.clone(),
    );
    let libraries = JvmLibraries::new(idegate_jvm::Setup {
        cache: home.cache.clone(),
        documents: Arc::clone(&documents),
        symbols: Arc::new(index.clone()),
        builder: Arc::clone(&builder),
        programs: Arc::clone(&programs),
    });
    let servers = Arc::new(LanguageServers::new(Setup {
        roots: roots.clone(),
        cache: home.workspace_cache(&roots),
        shared_cache: home.cache.clone(),
        background: background.clone(),
        documents: Arc::clone(&documents),
        builder: Arc::clone(&builder),
        programs: Arc::clone(&programs),
    }));
    let symbols = Arc::new(index.clone());
    tokio::spawn(async move { index.warm_up(&background).await });
    Workspace {
        roots,
        documents,
        symbols,
        semantics: Arc::clone(&servers) as _,
        diagnostics: servers,
        libraries: Arc::new(libraries),
        builder,
        debugger: Arc::new(debugger),
        programs,
        memory: Arc::default(),
    }
}
