use std::time::{Duration, Instant};

use idegate_gateway::has_live_hosts;
use idegate_model::{Code, Error, Result};
use idegate_system::home::Home;
use idegate_system::process;
use idegate_wire::{Dialer, Reach, Request};

use super::say;

/// A gateway that is killed, or dies meanwhile, is brought back by its hosts, and stopped again.
const ROUNDS: usize = 4;
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(2);

/// End the gateway, its headless workspaces and all that they started
#[derive(Debug, clap::Args)]
pub struct Stop {}

impl Stop {
    pub async fn run(self, home: Home) -> Result<()> {
        let dialer = Dialer::new(home.clone());
        for round in 0..ROUNDS {
            let connection = match dialer.reach().await? {
                Reach::Connected(connection) => connection,
                Reach::Absent if has_live_hosts(&home) => dialer.connect().await?,
                Reach::Absent => {
                    say(if round == 0 { "No gateway is running." } else { "Stopped." });
                    return Ok(());
                }
                Reach::Hung { pid } => {
                    pid.into_iter().for_each(process::kill);
                    continue;
                }
            };
            if connection.link.request::<bool>(Request::Stop, drop).await.is_some() {
                wait_for_exit(connection.gateway.pid).await;
                say("Stopped.");
                return Ok(());
            }
        }
        Err(Error::new(Code::GatewayUnavailable, "The gateway would not stop.")
            .hint("See `idegate logs`."))
    }
}

async fn wait_for_exit(pid: u32) {
    let began = Instant::now();
    while process::is_alive(pid) && began.elapsed() < EXIT_PATIENCE {
        tokio::time::sleep(POLL).await;
    }
}
