use std::path::PathBuf;

use idegate_gateway::existing_folder;
use idegate_model::Result;
use idegate_system::home::Home;
use idegate_wire::{HttpOptions, Instance, Request};

use super::{ask, complain, connect, resolve, say};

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
        let token = HttpOptions::from_environment()?.token;
        if token.is_some() && token != connection.gateway.http.token {
            complain(
                "The gateway was started without this IDEGATE_TOKEN. Run `idegate stop` and open again to apply it.",
            );
        }
        Ok(())
    }
}
