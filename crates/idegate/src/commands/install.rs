use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;

/// Install a language's server and debugger for this user
#[derive(Debug, clap::Args)]
pub struct Install {}

impl Install {
    pub async fn run(self, _: Home) -> Result<std::process::ExitCode> {
        Err(Error::new(Code::Unsupported, "This build installs nothing."))
    }
}
