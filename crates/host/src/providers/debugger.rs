use std::sync::Arc;

use idegate_dap::DapDebugger;
use idegate_model::debugger::Debugger;
use idegate_model::programs::Programs;

use super::Site;

pub fn debugger(site: &Site, programs: &Arc<dyn Programs>) -> Arc<dyn Debugger> {
    let environment = Arc::clone(&site.background.environment);
    Arc::new(DapDebugger::new(Arc::clone(programs), environment, site.home.run.clone()))
}
