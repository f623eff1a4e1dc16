//! `cargo xtask`: the commands for working on idegate.

mod bench;
mod demo;
mod reference;
mod setup;
mod shell;
mod test;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Build idegate and play an MCP session on examples/inventory
    Demo,
    /// Install what the tests need, then run every check
    Test,
    /// Measure a release build against its targets
    Bench(bench::Bench),
    /// Write docs/tools.md from the tool catalogue
    Docs,
}

fn main() -> Result<()> {
    std::env::set_current_dir(idegate_testkit::repository())?;
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test => test::run(),
        Task::Bench(bench) => bench.run(),
        Task::Docs => reference::write(&shell::build(shell::Profile::Debug)?),
    }
}
