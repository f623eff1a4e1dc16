use super::*;
use idegate_model::semantics::*;

struct Absent;

impl Semantics for Absent {
    fn servers(&self) -> Vec<ServerStatus> {
        Vec::new()
    }
}

pub fn semantics(
    _: &Site,
    _: &Arc<dyn Documents>,
    _: &Arc<dyn Symbols>,
    _: &Arc<dyn Builder>,
    _: &Arc<dyn Programs>,
) -> Arc<dyn Semantics> {
    Arc::new(Absent)
}
