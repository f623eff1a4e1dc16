use super::*;
use idegate_model::documents::*;
use idegate_model::symbols::*;
use idegate_model::*;
use std::path::Path;

struct Absent;

fn absent<T>() -> Result<T> {
    Err(Error::new(Code::ToolNotAvailable, "This build has no index."))
}

#[async_trait::async_trait]
impl Documents for Absent {
    async fn snapshot(&self, _: &Call) -> Result<Answer<Snapshot>> {
        Ok(Answer::partial(
            Snapshot::default(),
            Cause::ProviderUnavailable,
            "This build lists no files.",
        ))
    }
    fn changes_since(&self, _: Revision) -> Changes {
        Changes::Unknown
    }
    fn read(&self, _: &Call, file: &Path) -> Result<Arc<Document>> {
        let (text, format) = idegate_system::text::decode(std::fs::read(file)?, None);
        Ok(Arc::new(Document::new(file.to_owned(), text, format)))
    }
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

pub fn documents(_: &Site) -> Arc<dyn Documents> {
    Arc::new(Absent)
}
pub fn symbols(_: &Site, _: &Arc<dyn Documents>) -> Arc<dyn Symbols> {
    Arc::new(Absent)
}
