//! The registry: which workspaces are open, and the host of each.

mod memory;
mod seat;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use idegate_model::{Code, Error, Result};
use idegate_system::environment::Environment;
use idegate_system::home::Home;
use parking_lot::Mutex;

use self::memory::Remembered;
pub use self::memory::has_live_hosts;
pub use self::seat::{Host, Seat};
use crate::routing::{Candidate, RealDisk, World, same_roots};

/// How long a new gateway waits for the hosts of the one before it.
const RETURN_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub struct Workspaces {
    home: Home,
    disk: RealDisk,
    remembered: Mutex<Remembered>,
    /// `None` once the gateway is stopping.
    seats: Mutex<Option<Vec<Arc<Seat>>>>,
}

/// `path` must be resolved.
pub fn existing_folder(path: &Path) -> Result<PathBuf> {
    let problem = match path.to_str() {
        Some(_) if path.is_dir() => return Ok(path.to_owned()),
        Some(_) if path.exists() => "is a file, not a folder",
        Some(_) => "does not exist",
        None => "has a name that isn't Unicode",
    };
    Err(Error::new(Code::NoWorkspace, format!("{} {problem}.", path.display()))
        .hint("Name the project's folder."))
}

impl Workspaces {
    /// Hosts that outlived the last gateway keep their seats, so that no call goes to "the only
    /// instance" merely because that one came back first.
    pub fn new(home: Home) -> Self {
        let seats =
            memory::live_hosts(&home).map(|record| Seat::new(home.clone(), record)).collect();
        Self {
            disk: RealDisk::new(home.cache.clone()),
            remembered: Mutex::new(Remembered::load(&home)),
            seats: Mutex::new(Some(seats)),
            home,
        }
    }

    pub async fn wait_for_returning_hosts(&self) {
        let seats = self.seats();
        let returns = join_all(seats.iter().map(|seat| seat.occupied()));
        let _ = tokio::time::timeout(RETURN_PATIENCE, returns).await;
    }

    pub fn seats(&self) -> Vec<Arc<Seat>> {
        self.seats.lock().clone().unwrap_or_default()
    }

    /// The seats that clients know of. The host that answers with nothing open is no instance.
    pub fn instances(&self) -> impl Iterator<Item = Arc<Seat>> {
        self.seats().into_iter().filter(|seat| !seat.roots.is_empty())
    }

    pub fn with_world<T>(&self, decide: impl FnOnce(&World<'_>) -> T) -> T {
        let instances: Vec<Candidate> = self.instances().map(|seat| seat.candidate()).collect();
        decide(&World {
            instances: &instances,
            remembered: self.remembered.lock().all(),
            disk: &self.disk,
        })
    }

    /// The seat for these roots, made and remembered if there is none. No host is started yet.
    pub fn seat(&self, roots: &[PathBuf]) -> Result<Arc<Seat>> {
        let mut seats = self.seats.lock();
        let seats = seats.as_mut().ok_or_else(|| {
            Error::new(Code::GatewayUnavailable, "The gateway is stopping.").hint("Call again.")
        })?;
        if let Some(seat) = seats.iter().find(|seat| same_roots(&seat.roots, roots)) {
            return Ok(Arc::clone(seat));
        }
        roots.iter().try_for_each(|root| existing_folder(root).map(drop))?;
        let seat = Seat::new(
            self.home.clone(),
            memory::HostRecord { roots: roots.to_vec(), kept_open: false, pid: None },
        );
        seats.push(Arc::clone(&seat));
        if !roots.is_empty() {
            self.remembered.lock().add(roots);
        }
        Ok(seat)
    }

    /// The live host for these roots, started in `opener`'s environment if there is none.
    pub async fn open(
        &self,
        roots: &[PathBuf],
        opener: Option<&Arc<Environment>>,
    ) -> Result<(Arc<Seat>, Arc<Host>)> {
        loop {
            let seat = self.seat(roots)?;
            match seat.host(opener).await {
                Ok(Some(host)) => return Ok((seat, host)),
                // The seat was given up meanwhile, so the next round makes a new one.
                Ok(None) => {}
                Err(error) => {
                    self.dismiss(&seat).await;
                    return Err(error);
                }
            }
        }
    }

    /// Ends a seat's host. The workspace stays remembered.
    pub async fn dismiss(&self, seat: &Arc<Seat>) {
        if let Some(seats) = self.seats.lock().as_mut() {
            seats.retain(|other| !Arc::ptr_eq(other, seat));
        }
        seat.vacate().await;
    }

    /// Ends and forgets every workspace that has `root` among its roots, and returns their roots.
    pub async fn close(&self, root: &PathBuf) -> Vec<Vec<PathBuf>> {
        let mut closed = self.remembered.lock().remove(root);
        for seat in self.seats().iter().filter(|seat| seat.roots.contains(root)) {
            self.dismiss(seat).await;
            if !closed.iter().any(|roots| same_roots(roots, &seat.roots)) {
                closed.push(seat.roots.clone());
            }
        }
        closed
    }

    /// Ends every host, and opens none from now on.
    pub async fn shut(&self) {
        let seats = self.seats.lock().take().unwrap_or_default();
        join_all(seats.iter().map(|seat| seat.vacate())).await;
    }
}
