//! The socket that delve dials. It lies in a private folder, so no other user can reach it.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::net::{UnixListener, UnixStream};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const MAX_ADDRESS_BYTES: usize = 100;

pub struct Socket {
    pub address: PathBuf,
    listener: UnixListener,
    _shorter_folder: Option<TempDir>,
}

impl Socket {
    pub fn open(private_folder: &Path) -> io::Result<Self> {
        let usual = private_folder.join("socket");
        let shorter = (usual.as_os_str().len() > MAX_ADDRESS_BYTES).then(|| {
            let mut folder = tempfile::Builder::new();
            folder.prefix("idegate").permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")
        });
        let shorter = shorter.transpose()?;
        let address = shorter.as_ref().map_or(usual, |folder| folder.path().join("socket"));
        Ok(Self { listener: UnixListener::bind(&address)?, address, _shorter_folder: shorter })
    }

    pub async fn accept(self) -> io::Result<UnixStream> {
        Ok(self.listener.accept().await?.0)
    }
}
