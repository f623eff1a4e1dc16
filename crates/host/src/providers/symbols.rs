#[path = "../documents/mod.rs"]
mod disk;

use std::sync::Arc;

use idegate_index::Index;
use idegate_model::documents::Documents;
use idegate_model::symbols::Symbols;

use super::Site;

pub fn documents(site: &Site) -> Arc<dyn Documents> {
    Arc::new(disk::DiskDocuments::new(&site.roots, &site.home, &site.background.settings))
}

pub fn symbols(site: &Site, documents: &Arc<dyn Documents>) -> Arc<dyn Symbols> {
    let index = Index::new(Arc::clone(documents));
    let (starting, call) = (index.clone(), site.background.clone());
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(async move { starting.warm_up(&call).await });
    }
    Arc::new(index)
}
