use std::path::PathBuf;

use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;
use idegate_wire::Request;

use super::{ask, connect, resolve, say};

/// Close a workspace, ending its servers, build and debug session
#[derive(Debug, clap::Args)]
pub struct Close {
    /// A root of the workspace
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Close {
    pub async fn run(self, home: Home) -> Result<()> {
        let root = resolve(&self.folder)?;
        // Even with nothing open there is a remembered workspace to forget, which the gateway does.
        let connection = connect(home, &[]).await?;
        let closed: Vec<Vec<PathBuf>> =
            ask(&connection, Request::Close(root.clone()), drop).await?;
        if closed.is_empty() {
            let message = format!("{} is not the root of an open workspace.", root.display());
            return Err(Error::new(Code::NoWorkspace, message).hint("`idegate status` lists them."));
        }
        for root in closed.concat() {
            say(&format!("Closed {}.", root.display()));
        }
        Ok(())
    }
}
