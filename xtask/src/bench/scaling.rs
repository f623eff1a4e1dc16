//! Whether the index's time and memory grow faster than the source.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use idegate_testkit::{Project, wait_until};

use super::corpus::Corpus;
use super::navigation::{check_definition, find_symbol};
use super::processes::{peak_resident_bytes, settle};
use super::report::{Report, Target, median, megabytes, milliseconds_since, timed};
use crate::shell::sandbox;

const COPIES: usize = 4;
const FIGURES: [(&str, &str); 3] =
    [("spawn to a full index", "ms"), ("warm `find_symbol`", "ms"), ("host's peak memory", "MB")];

pub fn run(binary: &Path, runs: usize, report: &mut Report) -> Result<()> {
    let corpus = Corpus::rocksdb()?;
    let [once, several] = [1, COPIES]
        .map(|copies| (0..runs).map(|_| measure(binary, &corpus, copies)).collect::<Vec<_>>());
    for (index, (work, unit)) in FIGURES.into_iter().enumerate() {
        let [once, several] = [&once, &several].map(|runs| median(runs.iter().map(|r| r[index])));
        report.add(&format!("RocksDB once, {work}"), once, unit, Target::None);
        let work = format!("RocksDB {COPIES} times over, {work}");
        report.add(&work, several, unit, Target::None);
        report.add(&format!("{work}: growth"), several / once, "×", Target::AtMost(COPIES as f64));
    }
    Ok(())
}

fn measure(binary: &Path, corpus: &Corpus, copies: usize) -> [f64; FIGURES.len()] {
    let sandbox = sandbox(binary);
    let workspace = sandbox.project("workspace", &[]);
    let copy = |number| {
        let root = workspace.root.join(format!("copy{number}"));
        fs::rename(sandbox.copy(&corpus.source).root, &root).unwrap();
        Project { root }
    };
    let copies: Vec<Project> = (0..copies).map(copy).collect();
    let check = |answer| copies.iter().for_each(|copy| check_definition(corpus, copy, &answer));

    let spawned = Instant::now();
    let mut client = sandbox.relay(&workspace);
    let answer = find_symbol(corpus, &mut client);
    wait_until("the index is whole", || {
        let index = sandbox.status()["instances"][0]["index"].take();
        index["totalFiles"].is_u64() && index["indexedFiles"] == index["totalFiles"]
    });
    let cold = milliseconds_since(spawned);
    check(answer);
    settle(&sandbox);
    let warm = median((0..101).map(|_| timed(|| find_symbol(corpus, &mut client), check)));
    [cold, warm, megabytes(peak_resident_bytes(sandbox.host_pid(&workspace).unwrap()))]
}
