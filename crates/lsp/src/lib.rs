//! Semantics from language servers.
//!
//! The modules beside this one hold for any server: supervision, open files,
//! positions and remembered answers. What one server does its own way is a [`dialect::Dialect`].

mod cargo;
mod clangd;
mod dialect;
mod jdtls;
mod open_files;
mod plain;
mod protocol;
mod server;
mod source;
mod supervisor;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::builder::Builder;
use idegate_model::diagnostics::{Diagnostic, Diagnostics, Overlay};
use idegate_model::documents::Documents;
use idegate_model::programs::Programs;
use idegate_model::semantics::{Semantics, ServerStatus, Unit};
use idegate_model::symbols::Symbols;
use idegate_model::{Answer, Call, Cause, Code, Error, Result};

use self::dialect::Provider;
pub use self::plain::{Borrowed, Findings, Memory, Primitives, Request, Spot};

/// What the servers of one workspace are run from.
#[derive(Clone)]
pub struct Setup {
    pub roots: Vec<PathBuf>,
    /// A folder of this workspace's own, outside the user's tree.
    pub cache: PathBuf,
    /// For what all workspaces share.
    pub shared_cache: PathBuf,
    /// Has the environment that servers run in.
    pub background: Call,
    pub documents: Arc<dyn Documents>,
    pub symbols: Arc<dyn Symbols>,
    pub builder: Arc<dyn Builder>,
    pub programs: Arc<dyn Programs>,
}

impl Setup {
    fn holds(&self, file: &Path) -> bool {
        self.roots.iter().any(|root| file.starts_with(root))
    }
}

pub struct LanguageServers(Vec<Arc<dyn Provider>>);

impl LanguageServers {
    /// Starts nothing.
    pub fn new(setup: Setup) -> Self {
        let setup = Arc::new(setup);
        let own: [Arc<dyn Provider>; 2] = [
            Arc::new(clangd::Clangd::new(Arc::clone(&setup))),
            jdtls::Jdtls::new(Arc::clone(&setup)),
        ];
        Self(own.into_iter().chain(plain::providers(&setup)).collect())
    }

    fn provider(&self, file: &Path) -> Result<&Arc<dyn Provider>> {
        self.0.iter().find(|provider| provider.serves(file)).ok_or_else(|| unserved(file))
    }
}

#[async_trait]
impl Semantics for LanguageServers {
    fn servers(&self) -> Vec<ServerStatus> {
        self.0.iter().flat_map(|provider| provider.statuses()).collect()
    }

    async fn unit(&self, call: &Call, file: &Path) -> Result<Answer<Arc<dyn Unit>>> {
        Arc::clone(self.provider(file)?).unit(call, file).await
    }
}

#[async_trait]
impl Diagnostics for LanguageServers {
    fn covers(&self, file: &Path) -> bool {
        self.provider(file).is_ok()
    }

    async fn check(
        &self,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        Arc::clone(self.provider(file)?).check(call, file, overlay).await
    }

    async fn dependants(
        &self,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>> {
        let mut all = Answer::<Vec<PathBuf>>::default();
        for provider in &self.0 {
            let own: Vec<PathBuf> =
                files.iter().filter(|file| provider.serves(file)).cloned().collect();
            if !own.is_empty() {
                match Arc::clone(provider).dependants(call, &own, overlay).await {
                    Ok(found) => all.value.extend(found.into_value(&mut all.gaps)),
                    Err(error) if matches!(error.code, Code::TimedOut | Code::Cancelled) => {
                        return Err(error);
                    }
                    // One missing server takes nothing from the other languages.
                    Err(error) => {
                        all.gaps.add_error(&error);
                        let note = "Not all dependent files were checked.";
                        all.gaps.add(Cause::ProviderUnavailable, note);
                    }
                }
            }
        }
        Ok(all)
    }

    async fn skimmed(
        &self,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        let Ok(provider) = self.provider(file) else { return Ok(Answer::default()) };
        Arc::clone(provider).skimmed(call, file, others).await
    }
}

fn unserved(file: &Path) -> Error {
    let message = format!("No language server reads {}.", file.display());
    Error::new(Code::Unsupported, message).hint("Search its text instead.").file(file)
}
