use std::convert::Infallible;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use idegate_model::call::UNBOUNDED;
use idegate_model::programs::Programs;
use idegate_model::settings::SettingsSource;
use idegate_model::{Call, Code, Error, Result};
use idegate_system::environment::Environment;
use idegate_system::home::Home;
use idegate_system::process;
use idegate_toolchain::Finder;
use idegate_toolchain::install::{Outcome, install};
use idegate_toolchain::table::{BUNDLES, PROGRAMS, Role, family_named};

use super::{complain, say};

/// A package manager prints hundreds of lines; a sample of them shows that it moves.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Install a language's server, debugger and build tools for this user
#[derive(Debug, clap::Args)]
pub struct Install {
    /// Such as cpp or java
    #[arg(value_name = "LANGUAGE", required = true)]
    languages: Vec<String>,
    /// Install again, even if it seems to be installed
    #[arg(long)]
    force: bool,
}

impl Install {
    pub async fn run(self, home: Home) -> Result<ExitCode> {
        let families = self.languages.iter().map(|name| family_named(name));
        let families = families.collect::<Result<Vec<_>>>()?;
        let settings = SettingsSource::new(home.config_file.clone(), Vec::new()).current()?;
        let call = Call::new(settings, Arc::new(Environment::current()), UNBOUNDED);
        let (interrupted, own) = (process::interrupted()?, call.clone());
        // Cancelled rather than dropped, so that it clears up what it began.
        tokio::spawn(async move {
            interrupted.await;
            own.cancel();
        });
        for bundle in
            BUNDLES.iter().filter(|bundle| bundle.families.iter().any(|own| families.contains(own)))
        {
            let installed = tokio::select! {
                biased;
                never = show_progress(&call) => match never {},
                installed = install(&home, &call, bundle, self.force) => installed,
            };
            let (outcome, programs) = match installed {
                Err(error) if error.code == Code::Cancelled => {
                    return Err(Error::new(error.code, "Interrupted; nothing was changed."));
                }
                Err(error) if bundle.is_spare() => {
                    complain(&format!(
                        "{} is optional, and was not installed: {error}",
                        bundle.name
                    ));
                    continue;
                }
                installed => installed?,
            };
            let state = match outcome {
                Outcome::Installed => "is installed",
                Outcome::AlreadyInstalled => "is already installed",
                Outcome::FoundElsewhere => "needs nothing that this machine lacks",
            };
            say(&format!("{} {state}:", bundle.name));
            for program in programs {
                say(&format!("  {} {}  {}", program.name, program.version, program.path.display()));
            }
        }
        let unbundled = PROGRAMS.iter().filter(|row| row.bundle().is_none());
        let mut code = ExitCode::SUCCESS;
        for row in unbundled.filter(|row| families.contains(&row.family())) {
            if let Err(error) = Finder::afresh(&home).find(&call, row.name).await {
                complain(&format!("{} idegate can't install it. {}", error.message, row.remedy()));
                // An executable can be debugged without the tool that built it.
                if row.role == Role::DebugAdapter {
                    code = ExitCode::FAILURE;
                }
            }
        }
        Ok(code)
    }
}

async fn show_progress(call: &Call) -> Infallible {
    let mut progress = call.progress();
    while progress.changed().await.is_ok() {
        complain(&progress.borrow_and_update());
        tokio::time::sleep(PROGRESS_INTERVAL).await;
    }
    std::future::pending().await
}
