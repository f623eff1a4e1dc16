use std::sync::Arc;

use idegate_lsp::{LanguageServers, Setup};
use idegate_model::builder::Builder;
use idegate_model::documents::Documents;
use idegate_model::programs::Programs;
use idegate_model::semantics::Semantics;
use idegate_model::symbols::Symbols;

use super::Site;

pub fn semantics(
    site: &Site,
    documents: &Arc<dyn Documents>,
    _: &Arc<dyn Symbols>,
    builder: &Arc<dyn Builder>,
    programs: &Arc<dyn Programs>,
) -> Arc<dyn Semantics> {
    Arc::new(LanguageServers::new(Setup {
        roots: site.roots.clone(),
        cache: site.home.workspace_cache(&site.roots),
        background: site.background.clone(),
        documents: Arc::clone(documents),
        builder: Arc::clone(builder),
        programs: Arc::clone(programs),
    }))
}
