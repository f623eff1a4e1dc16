use super::*;
use idegate_model::builder::*;
use idegate_model::*;

struct Absent;

fn absent<T>() -> Result<T> {
    Err(Error::new(Code::ToolNotAvailable, "This build runs no outside programs."))
}

#[async_trait::async_trait]
impl Builder for Absent {
    fn solution(&self) -> Option<PathBuf> {
        None
    }
    async fn projects(&self, _: &Call) -> Result<Answer<Vec<Project>>> {
        absent()
    }
    async fn compile_commands(&self, _: &Call) -> Result<Answer<Arc<CompileCommands>>> {
        absent()
    }
    fn is_building(&self) -> bool {
        false
    }
}

pub fn programs(site: &Site) -> Arc<dyn Programs> {
    Arc::new(idegate_toolchain::Finder::new(&site.home))
}
pub fn builder(_: &Site, _: &Arc<dyn Documents>, _: &Arc<dyn Programs>) -> Arc<dyn Builder> {
    Arc::new(Absent)
}
