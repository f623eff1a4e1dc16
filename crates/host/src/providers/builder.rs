use std::sync::Arc;

use idegate_build::Builds;
use idegate_model::builder::Builder;
use idegate_model::documents::Documents;
use idegate_model::programs::Programs;
use idegate_toolchain::Finder;

use super::Site;

pub fn programs(site: &Site) -> Arc<dyn Programs> {
    Arc::new(Finder::new(&site.home))
}

pub fn builder(
    site: &Site,
    documents: &Arc<dyn Documents>,
    programs: &Arc<dyn Programs>,
) -> Arc<dyn Builder> {
    Arc::new(Builds::new(&site.roots, &site.home, Arc::clone(documents), Arc::clone(programs)))
}
