//! Benchmarks of a release build. Each checks an answer before it counts the time that it took.

mod chart;
mod clangd;
mod corpus;
mod coverage;
mod dap;
mod debugger;
mod gateway;
mod hook;
mod java;
mod lsp;
mod navigation;
mod peers;
mod pipe;
mod processes;
mod python;
mod remembered;
mod report;
mod scaling;
mod startup;
mod vscode;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use self::corpus::Corpus;
use self::report::Report;
use crate::shell::target_folder;
use crate::{release, setup};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
    /// From spawning a relay to its first answers, and the memory of the three processes
    Startup,
    /// Revival, sharing, overhead and load
    Gateway,
    /// Serena, cclsp and bare clangd on googletest; slow, and remembered for `googletest`
    GoogletestPeers,
    /// Definitions and callers on googletest, beside the remembered peers
    Googletest,
    /// clangd's full index of RocksDB; slow, and remembered for `rocksdb-callers`
    RocksdbPeers,
    /// Symbols and memory on RocksDB, beside ctags and ripgrep
    RocksdbSymbols,
    /// Callers on RocksDB, beside the remembered clangd
    RocksdbCallers,
    /// Time and memory on RocksDB, once and four times over
    Scaling,
    /// The symbols that clangd sees and the index lacks, on both projects
    Coverage,
    /// Types and their source on a Spring Boot classpath, beside bare jdtls and Maven; 1,000 jars
    Java,
    /// A definition and references in the package `rich`, beside Serena on the same ty
    Python,
    /// Spawn to a local's value, and a step, in C++ and Python, beside mcp-debugger and the adapters
    Debugger,
    /// The post-edit hook on googletest, beside bare clangd
    Hook,
    /// The extension's activation in code-server, and what a window adds to a call
    Vscode,
}

#[derive(clap::Args)]
pub struct Bench {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Measure this executable instead of building one
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The folder of the chart, in which each suite replaces its own rows
    #[arg(long, value_name = "FOLDER", default_value = "docs/images")]
    chart: PathBuf,
    /// Cold starts for each navigation, debugger or activation figure
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// Files of each project that `coverage` compares
    #[arg(long, value_name = "N", default_value = "20")]
    files: NonZeroUsize,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let binary = match self.binary {
            Some(path) => path.canonicalize()?,
            None => release::build(None)?.join("idegate"),
        };
        let binary = copy_of(&binary)?;
        setup::from_registries()?;
        setup::through_idegate(&binary)?;
        let all = Suite::value_variants();
        let (mut report, runs) = (Report::default(), self.runs.get());
        for suite in if self.suites.is_empty() { all } else { &self.suites } {
            match suite {
                Suite::Startup => startup::run(&binary, &mut report),
                Suite::Gateway => gateway::run(&binary, &mut report),
                Suite::GoogletestPeers => peers::on_googletest(&binary, runs, &mut report)?,
                Suite::Googletest => navigation::googletest(&binary, runs, &mut report)?,
                Suite::RocksdbPeers => peers::on_rocksdb(&binary, &mut report)?,
                Suite::RocksdbSymbols => navigation::rocksdb_symbols(&binary, runs, &mut report)?,
                Suite::RocksdbCallers => navigation::rocksdb_callers(&binary, runs, &mut report)?,
                Suite::Scaling => scaling::run(&binary, runs, &mut report)?,
                Suite::Java => java::run(&binary, runs, &mut report),
                Suite::Python => python::run(&binary, runs, &mut report)?,
                Suite::Debugger => debugger::run(&binary, runs, &mut report)?,
                Suite::Hook => hook::run(&binary, &mut report)?,
                Suite::Vscode => vscode::run(&binary, runs, &mut report),
                Suite::Coverage => {
                    for corpus in [Corpus::googletest()?, Corpus::rocksdb()?] {
                        coverage::run(&binary, &corpus, self.files.get(), &mut report);
                    }
                }
            }
            let name = suite.to_possible_value().context("a suite has no name")?;
            chart::update(&self.chart, name.get_name(), std::mem::take(&mut report.margins))?;
        }
        report.print();
        Ok(())
    }
}

/// As users have it. A file that the linker has just written is mapped in larger pieces, and so
/// seems to take more memory.
fn copy_of(binary: &Path) -> Result<PathBuf> {
    let folder = target_folder()?.join("bench");
    let (new, copy) = (folder.join("new"), folder.join("idegate"));
    fs::create_dir_all(&folder)?;
    // An earlier run's processes may still have the old copy.
    fs::copy(binary, &new)?;
    fs::rename(new, &copy)?;
    Ok(copy)
}
