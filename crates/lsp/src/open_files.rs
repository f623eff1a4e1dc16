//! The few files that a server has open. Each can cost it hundreds of megabytes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use idegate_model::documents::Documents;
use idegate_model::{Call, Code, Document, Error, Result};
use idegate_system::paths;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use crate::dialect::{Context, Dialect};
use crate::protocol::{self, Diagnostic};
use crate::server::Server;

/// Files that stay open beyond those being parsed.
const SPARE_FILES: usize = 3;
/// A file whose holder asks nothing for this long may be closed for another, so that holders who
/// wait for one more file can't block each other.
const HOLDER_PATIENCE: Duration = Duration::from_secs(1);

/// One version of a file, as the server has it. While a clone lives, it isn't closed to make room.
pub struct Opening {
    version: u64,
    document: Arc<Document>,
    fingerprint: u64,
    since: Instant,
    state: watch::Sender<State>,
}

#[derive(Clone)]
enum State {
    Parsing,
    Parsed(Arc<Vec<Diagnostic>>),
    Replaced,
}

impl Opening {
    /// Waits for the parse. `None` if a newer version took this one's place.
    pub async fn diagnostics(&self) -> Option<Arc<Vec<Diagnostic>>> {
        let mut states = self.state.subscribe();
        match &*states.wait_for(|state| !matches!(state, State::Parsing)).await.ok()? {
            State::Parsed(diagnostics) => Some(Arc::clone(diagnostics)),
            _ => None,
        }
    }

    pub fn is_replaced(&self) -> bool {
        matches!(*self.state.borrow(), State::Replaced)
    }

    fn is_parsing(&self) -> bool {
        matches!(*self.state.borrow(), State::Parsing)
    }
}

/// A version of a file that someone has questions about. Its parse is kept while this lives.
pub struct Wanted {
    pub document: Arc<Document>,
    pub context: Arc<dyn Context>,
}

struct Slot {
    opening: Arc<Opening>,
    holder: Weak<Wanted>,
    last_used: Instant,
}

impl Slot {
    fn is_held(&self) -> bool {
        self.holder.strong_count() > 0
    }

    fn can_close(&self) -> bool {
        Arc::strong_count(&self.opening) == 1
            && !self.opening.is_parsing()
            && (!self.is_held() || self.last_used.elapsed() > HOLDER_PATIENCE)
    }
}

type Slots = HashMap<PathBuf, Slot>;

pub struct OpenFiles {
    dialect: &'static Dialect,
    documents: Arc<dyn Documents>,
    slots: Mutex<Slots>,
    parse_ended: Notify,
    most_parsing: usize,
    /// Versions never repeat, so late diagnostics can't be taken for those of a reopened file.
    next_version: AtomicU64,
}

impl OpenFiles {
    pub fn new(dialect: &'static Dialect, documents: Arc<dyn Documents>) -> Self {
        Self {
            dialect,
            documents,
            slots: Mutex::default(),
            parse_ended: Notify::new(),
            most_parsing: std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 4),
            next_version: AtomicU64::new(1),
        }
    }

    /// Makes the server have this very version, once there is room.
    pub async fn open(
        &self,
        call: &Call,
        server: &Server,
        wanted: &Arc<Wanted>,
    ) -> Result<Arc<Opening>> {
        loop {
            let parse_ended = self.parse_ended.notified();
            if let Some(opening) = self.try_open(call, server, wanted)? {
                return Ok(opening);
            }
            let _ = tokio::time::timeout(HOLDER_PATIENCE / 10, parse_ended).await;
        }
    }

    fn try_open(
        &self,
        call: &Call,
        server: &Server,
        wanted: &Arc<Wanted>,
    ) -> Result<Option<Arc<Opening>>> {
        let Wanted { document, context } = &**wanted;
        let file = &document.path;
        let mut slots = self.slots.lock();
        let own =
            slots.get_mut(file).filter(|slot| slot.opening.fingerprint == context.fingerprint());
        let can_change = match own {
            Some(slot) if slot.opening.document.hash == document.hash => {
                (slot.holder, slot.last_used) = (Arc::downgrade(wanted), Instant::now());
                return Ok(Some(Arc::clone(&slot.opening)));
            }
            Some(slot) => {
                (self.dialect.follows_change)(&slot.opening.document.text, &document.text)
            }
            None => false,
        };
        if !self.make_room(&mut slots, server, file) {
            return Ok(None);
        }
        if context.is_on_disk() {
            // An old text must not displace the one that a later call has opened.
            if self.documents.read(call, file)?.hash != document.hash {
                let message = format!("{} changed while it was being read.", file.display());
                return Err(Error::new(Code::ServerUnavailable, message).hint("Call again."));
            }
            self.close_outdated_dependencies(&mut slots, call, server, wanted);
        }

        let version = self.next_version.fetch_add(1, Ordering::Relaxed);
        let (uri, text) = (paths::to_uri(file), &document.text);
        if can_change {
            let params = json!({
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": text}],
                // Else clangd waits a while for further changes.
                "wantDiagnostics": true,
            });
            server.connection.notify("textDocument/didChange", params);
        } else {
            close(&mut slots, server, file);
            context.announce(&server.connection, &server.scratch)?;
            let language = context.language_id();
            let item =
                json!({"uri": uri, "version": version, "languageId": language, "text": text});
            server.connection.notify("textDocument/didOpen", json!({"textDocument": item}));
        }
        let opening = Arc::new(Opening {
            version,
            document: Arc::clone(document),
            fingerprint: context.fingerprint(),
            since: Instant::now(),
            state: watch::Sender::new(State::Parsing),
        });
        let holder = Arc::downgrade(wanted);
        let slot = Slot { opening: Arc::clone(&opening), holder, last_used: Instant::now() };
        if let Some(old) = slots.insert(file.clone(), slot) {
            old.opening.state.send_replace(State::Replaced);
        }
        Ok(Some(opening))
    }

    fn make_room(&self, slots: &mut Slots, server: &Server, file: &Path) -> bool {
        let others = || slots.iter().filter(|(other, _)| *other != file);
        if others().filter(|(_, slot)| slot.opening.is_parsing()).count() >= self.most_parsing {
            return false;
        }
        if others().count() < self.most_parsing + SPARE_FILES {
            return true;
        }
        let closable = others().filter(|(_, slot)| slot.can_close());
        let oldest = closable.min_by_key(|(_, slot)| (slot.is_held(), slot.last_used));
        let Some(oldest) = oldest.map(|(file, _)| file.clone()) else { return false };
        close(slots, server, &oldest);
        true
    }

    /// A server reads an open file from memory, even after it has changed or gone from the disk.
    fn close_outdated_dependencies(
        &self,
        slots: &mut Slots,
        call: &Call,
        server: &Server,
        wanted: &Wanted,
    ) {
        let is_outdated = |open: &Document| match self.documents.read(call, &open.path) {
            Ok(now) => now.hash != open.hash && wanted.context.may_depend_on(&open.path),
            Err(_) => true,
        };
        let open = slots.values().map(|slot| Arc::clone(&slot.opening.document));
        let others: Vec<_> = open.filter(|open| open.path != wanted.document.path).collect();
        for outdated in others.iter().filter(|open| is_outdated(open)) {
            close(slots, server, &outdated.path);
        }
    }

    pub fn receive_diagnostics(&self, params: Value) {
        #[derive(Deserialize)]
        struct Published {
            uri: String,
            version: u64,
            diagnostics: Vec<Diagnostic>,
        }
        // Closing a file clears its diagnostics, with no version.
        let Ok(published) = serde_json::from_value::<Published>(params) else { return };
        let Some(file) = protocol::file_of(&published.uri) else { return };
        let slots = self.slots.lock();
        if let Some(slot) =
            slots.get(&file).filter(|slot| slot.opening.version == published.version)
        {
            slot.opening.state.send_replace(State::Parsed(Arc::new(published.diagnostics)));
            self.parse_ended.notify_waiters();
        }
    }

    pub fn parsing_longer_than(&self, time: Duration) -> Option<PathBuf> {
        let is_slow = |opening: &Opening| opening.is_parsing() && opening.since.elapsed() >= time;
        self.slots
            .lock()
            .iter()
            .find(|(_, slot)| is_slow(&slot.opening))
            .map(|(file, _)| file.clone())
    }

    pub fn activity(&self) -> Option<String> {
        self.parsing_longer_than(Duration::ZERO).map(|file| format!("parsing {}", file.display()))
    }
}

fn close(slots: &mut Slots, server: &Server, file: &Path) {
    if let Some(slot) = slots.remove(file) {
        slot.opening.state.send_replace(State::Replaced);
        let params = json!({"textDocument": {"uri": paths::to_uri(file)}});
        server.connection.notify("textDocument/didClose", params);
    }
}
