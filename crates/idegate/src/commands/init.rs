use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use idegate_agents::init::{self, CLIENTS, Client, Request};
use idegate_gateway::RealDisk;
use idegate_model::Result;
use idegate_system::home::Home;

/// Write idegate's server and hooks into the files of this project's agents
#[derive(Debug, clap::Args)]
pub struct Init {
    /// The agent to set up; repeat it for several [default: those that the project uses]
    #[arg(long, value_name = "NAME", value_parser = client())]
    client: Vec<&'static Client>,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
    /// Take idegate out of those files again
    #[arg(long)]
    undo: bool,
}

impl Init {
    pub fn run(self, home: &Home) -> Result<ExitCode> {
        let here = super::resolve(Path::new("."))?;
        let root = RealDisk::new(home.cache.clone()).project_to_set_up(&here);
        let request =
            Request { root, clients: self.client, dry_run: self.dry_run, undo: self.undo };
        let report = init::run(&request, home)?;
        super::say(&report.lines.join("\n"));
        report.faults.iter().for_each(|fault| super::complain(fault));
        Ok(if report.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn client() -> impl TypedValueParser<Value = &'static Client> {
    let names =
        CLIENTS.iter().map(|client| PossibleValue::new(client.name).aliases(client.aliases));
    PossibleValuesParser::new(names).try_map(|name| {
        let is_meant = |client: &&Client| client.name == name || client.aliases.contains(&&*name);
        CLIENTS.iter().find(is_meant).ok_or("no such client")
    })
}
