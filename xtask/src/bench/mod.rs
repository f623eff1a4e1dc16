//! Benchmarks of a release build. Each checks an answer before it counts the time that it took.

mod gateway;
mod report;
mod startup;

use std::path::PathBuf;

use anyhow::Result;

use self::report::Report;
use crate::setup;
use crate::shell::{Profile, build};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Suite {
    /// From spawning a relay to its first answers, and the memory of the three processes
    Startup,
    /// Revival, sharing, overhead and load
    Gateway,
}

#[derive(clap::Args)]
pub struct Bench {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Measure this executable instead of building one
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let binary =
            self.binary.map_or_else(|| build(Profile::Release), |path| Ok(path.canonicalize()?))?;
        setup::for_tests(&binary)?;
        let all = <Suite as clap::ValueEnum>::value_variants();
        let mut report = Report::default();
        for suite in if self.suites.is_empty() { all } else { &self.suites } {
            match suite {
                Suite::Startup => startup::run(&binary, &mut report),
                Suite::Gateway => gateway::run(&binary, &mut report),
            }
        }
        report.print();
        Ok(())
    }
}
