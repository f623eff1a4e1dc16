#[path = "../documents/mod.rs"]
mod disk;

use super::*;
use idegate_model::symbols::*;
use idegate_model::*;
use std::path::Path;

struct Absent;

fn absent<T>() -> Result<T> {
    Err(Error::new(Code::ToolNotAvailable, "This build has no index."))
}

#[async_trait::async_trait]
impl Symbols for Absent {
    async fn named(&self, _: &Call, _: &str) -> Result<Answer<Vec<Symbol>>> {
        absent()
    }
    async fn outline(&self, _: &Call, _: &Path) -> Result<Answer<Vec<Symbol>>> {
        absent()
    }
    fn progress(&self) -> IndexProgress {
        IndexProgress::default()
    }
}

pub fn documents(site: &Site) -> Arc<dyn Documents> {
    Arc::new(disk::DiskDocuments::new(&site.roots, &site.home, &site.background.settings))
}
pub fn symbols(_: &Site, _: &Arc<dyn Documents>) -> Arc<dyn Symbols> {
    Arc::new(Absent)
}
