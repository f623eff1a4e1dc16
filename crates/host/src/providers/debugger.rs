use super::*;
use idegate_model::debugger::*;
use tokio::sync::watch;

struct Absent(watch::Sender<DebuggerState>);

impl Debugger for Absent {
    fn state(&self) -> DebuggerState {
        *self.0.borrow()
    }
    fn watch_state(&self) -> watch::Receiver<DebuggerState> {
        self.0.subscribe()
    }
    fn target(&self) -> Option<String> {
        None
    }
}

pub fn debugger(_: &Site, _: &Arc<dyn Programs>) -> Arc<dyn Debugger> {
    Arc::new(Absent(watch::Sender::default()))
}
