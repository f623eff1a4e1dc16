use std::path::PathBuf;

use idegate_gateway::existing_folder;
use idegate_model::Result;
use idegate_system::home::Home;
use idegate_wire::{Instance, Request};

use super::{ask, connect, resolve, say};

/// Open a workspace and keep it open
#[derive(Debug, clap::Args)]
pub struct Open {
    /// The project's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Open {
    pub async fn run(self, home: Home) -> Result<()> {
        let root = existing_folder(&resolve(&self.folder)?)?;
        let connection = connect(home, &[]).await?;
        let instance: Instance = ask(&connection, Request::Open(root.clone()), drop).await?;
        say(&format!("Opened {} (pid {}).", root.display(), instance.pid));
        Ok(())
    }
}
