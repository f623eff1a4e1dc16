//! `cargo xtask`: the commands for working on idegate.

mod bench;
mod demo;
mod dist;
mod fuzz;
mod installed;
mod reference;
mod release;
mod setup;
mod shell;
mod soak;
mod support;
mod test;
mod windows;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Build idegate and play an MCP session on examples/inventory
    Demo,
    /// Install what the tests need, so that `cargo test` can run some of them
    Setup,
    /// Install what the tests need, then run every check
    Test {
        /// Then also the slow checks: the feature `eval`, and what `installed` runs
        #[arg(long)]
        full: bool,
    },
    /// Install idegate outside the checkout in each way, and find a symbol, build and debug with it
    Installed(installed::Installed),
    /// Make the release archive, the npm package and the VS Code extension, in target/dist
    Dist(dist::Dist),
    /// Measure a release build against its targets
    Bench(bench::Bench),
    /// Fuzz the parsers with cargo-fuzz
    Fuzz(fuzz::Fuzz),
    /// Call, edit and kill on four real projects, and check every answer
    Soak(soak::Soak),
    /// Write docs/tools.md and the tables of languages
    Docs {
        /// Describe this executable instead of building one
        #[arg(long, value_name = "PATH")]
        binary: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(idegate_testkit::repository())?;
    match task {
        Task::Demo => demo::run(),
        Task::Setup => test::prepare().map(drop),
        Task::Test { full: false } => test::run(),
        Task::Test { full: true } => {
            test::run()?;
            test::with_eval()?;
            installed::Installed::default().run()
        }
        Task::Installed(installed) => installed.run(),
        Task::Dist(dist) => dist.run().map(drop),
        Task::Bench(bench) => bench.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Soak(soak) => soak.run(),
        Task::Docs { binary } => {
            let binary = binary.map_or_else(test::compile, |path| Ok(path.canonicalize()?))?;
            reference::write(&binary)?;
            support::write(&binary)
        }
    }
}
