//! The slow peers' times, kept in the tools folder so that idegate can be measured again alone.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use idegate_testkit::tools;

use super::corpus::Corpus;
use super::report::{Report, Target};

#[derive(Clone, Copy)]
pub enum Work {
    ColdDefinition,
    ColdCallers,
    FullIndex,
    WarmSymbol,
    WarmCallers,
}

impl Work {
    pub fn on(self, corpus: &Corpus) -> String {
        let work = match self {
            Self::ColdDefinition => "spawn to a definition",
            Self::ColdCallers => "spawn to all callers",
            Self::FullIndex => "spawn to a full index",
            Self::WarmSymbol => "warm search for a name",
            Self::WarmCallers => "warm callers",
        };
        format!("{}, {work}", corpus.name)
    }
}

fn file() -> PathBuf {
    tools().join("bench-peer-times.json")
}

fn all() -> BTreeMap<String, f64> {
    serde_json::from_slice(&fs::read(file()).unwrap_or_default()).unwrap_or_default()
}

pub fn remember(work: &str, peer: &str, time: f64, report: &mut Report) -> Result<()> {
    let (row, mut times) = (format!("{work}: {peer}"), all());
    report.add(&row, time, "ms", Target::None);
    times.insert(row, time);
    Ok(fs::write(file(), serde_json::to_string_pretty(&times)?)?)
}

/// A peer's time in milliseconds. The report says so if there is none.
pub fn recall(work: &str, peer: &str, report: &mut Report) -> Option<f64> {
    let row = format!("{work}: {peer}");
    let time = all().get(&row).copied();
    if time.is_none() {
        report.add_absent(&row, "not measured: run this project's `-peers` suite first");
    }
    time
}
