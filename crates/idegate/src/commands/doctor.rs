use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;

/// Check the tools that this project needs
#[derive(Debug, clap::Args)]
pub struct Doctor {}

impl Doctor {
    pub async fn run(self, _: Home) -> Result<std::process::ExitCode> {
        Err(Error::new(Code::Unsupported, "This build checks nothing."))
    }
}
