//! idegate's definitions and callers on real projects, beside its peers'.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use idegate_testkit::{Client, Finished, Outcome, Project, Sandbox, resident_bytes};
use serde_json::json;

use super::clangd::items;
use super::corpus::{Corpus, Place};
use super::peers::{CCLSP, CLANGD, SERENA};
use super::processes::{peak_resident_bytes, settle};
use super::remembered::{Work, recall};
use super::report::{Report, Target, median, megabytes, milliseconds_since, timed};
use crate::setup;

const WARM_CALLS: usize = 101;
const HOST_MEMORY: Target = Target::AtMost(150.0);

pub fn googletest(binary: &Path, runs: usize, report: &mut Report) -> Result<()> {
    let corpus = &Corpus::googletest()?;
    let definition = median((0..runs).map(|_| {
        let (sandbox, project) = corpus.fresh(binary);
        cold_definition(corpus, &sandbox, &project).1
    }));
    let callers = Callers::measure(binary, corpus, runs, report);
    for (work, ours, against_serena) in [
        (Work::ColdDefinition, definition, Target::AtLeast(50.0)),
        (Work::ColdCallers, callers.cold, Target::None),
        (Work::WarmCallers, callers.warm, Target::AtLeast(50.0)),
    ] {
        let work = &work.on(corpus);
        add_ours(work, ours, report);
        for (peer, target) in
            [(SERENA, against_serena), (CCLSP, Target::None), (CLANGD, Target::None)]
        {
            if let Some(theirs) = recall(work, peer, report) {
                report.compare(work, peer, ours, theirs, target);
            }
        }
    }
    callers.add_overhead(corpus, report);
    Ok(())
}

pub fn rocksdb_symbols(binary: &Path, runs: usize, report: &mut Report) -> Result<()> {
    let (corpus, programs) = (&Corpus::rocksdb()?, setup::peer_programs()?);
    let [mut cold, mut ctags, mut warm, mut ripgrep, mut memory] = [const { Vec::new() }; 5];
    for _ in 0..runs {
        let (sandbox, project) = &corpus.fresh(binary);
        ctags.push(time_ctags(corpus, sandbox, project, &programs));
        let (mut client, time) = cold_definition(corpus, sandbox, project);
        cold.push(time);
        settle(sandbox);
        warm.extend((0..WARM_CALLS).map(|_| {
            timed(|| find_symbol(corpus, &mut client), |it| check_definition(corpus, project, &it))
        }));
        ripgrep.extend((0..11).map(|_| time_ripgrep(corpus, project, &programs)));
        memory.push(megabytes(peak_resident_bytes(sandbox.host_pid(project).unwrap())));
    }
    for (work, ours, peer, theirs, times) in [
        (Work::ColdDefinition, cold, "`ctags -R`", ctags, 1.0),
        (Work::WarmSymbol, warm, "`rg -w`", ripgrep, 5.0),
    ] {
        let (work, ours) = (&work.on(corpus), median(ours));
        add_ours(work, ours, report);
        report.compare(work, peer, ours, median(theirs), Target::AtLeast(times));
    }
    report.add("RocksDB, host's peak memory when indexed", median(memory), "MB", HOST_MEMORY);
    Ok(())
}

pub fn rocksdb_callers(binary: &Path, runs: usize, report: &mut Report) -> Result<()> {
    let corpus = &Corpus::rocksdb()?;
    let callers = Callers::measure(binary, corpus, runs, report);
    let work = &Work::ColdCallers.on(corpus);
    add_ours(work, callers.cold, report);
    if let Some(index) = recall(&Work::FullIndex.on(corpus), CLANGD, report) {
        report.compare(work, "clangd's full index", callers.cold, index, Target::AtLeast(15.0));
    }
    add_ours(&Work::WarmCallers.on(corpus), callers.warm, report);
    callers.add_overhead(corpus, report);
    report.add("RocksDB, host's memory after callers", callers.memory, "MB", HOST_MEMORY);
    Ok(())
}

fn add_ours(work: &str, time: f64, report: &mut Report) {
    report.add(&format!("{work}: idegate"), time, "ms", Target::None);
}

fn cold_definition(corpus: &Corpus, sandbox: &Sandbox, project: &Project) -> (Client, f64) {
    let spawned = Instant::now();
    let mut client = sandbox.relay(project);
    let answer = find_symbol(corpus, &mut client);
    let time = milliseconds_since(spawned);
    check_definition(corpus, project, &answer);
    (client, time)
}

pub fn find_symbol(corpus: &Corpus, client: &mut Client) -> Outcome {
    client.call("find_symbol", json!({"query": corpus.function}))
}

pub fn check_definition(corpus: &Corpus, project: &Project, answer: &Outcome) {
    let place = format!(" {}:{} ", project.path(corpus.defining_file), corpus.definition().0);
    assert!(answer.text().contains(&place), "{place} is not in:\n{}", answer.text);
}

fn time_ctags(corpus: &Corpus, sandbox: &Sandbox, project: &Project, programs: &Path) -> f64 {
    let tags = sandbox.folder.join("tags");
    let mut ctags = Command::new(programs.join("ctags"));
    ctags.current_dir(&project.root).args(["-R", "--exclude=compile_commands.json", "-f"]);
    timed(
        || Finished::of(ctags.arg(&tags)),
        |finished| {
            finished.succeeded();
            let tag = format!("\n{}\t{}\t", corpus.function, corpus.defining_file);
            assert!(String::from_utf8_lossy(&fs::read(&tags).unwrap()).contains(&tag));
        },
    )
}

fn time_ripgrep(corpus: &Corpus, project: &Project, programs: &Path) -> f64 {
    let mut ripgrep = Command::new(programs.join("rg"));
    ripgrep.current_dir(&project.root).args(["--no-config", "-nw", corpus.function, "."]);
    let place = format!("{}:{}:", corpus.defining_file, corpus.definition().0);
    timed(|| Finished::of(&mut ripgrep), |found| assert!(found.succeeded().contains(&place)))
}

/// Medians over several cold starts.
struct Callers {
    cold: f64,
    warm: f64,
    memory: f64,
}

impl Callers {
    fn measure(binary: &Path, corpus: &Corpus, runs: usize, report: &mut Report) -> Self {
        let [mut cold, mut warm, mut memory] = [const { Vec::new() }; 3];
        let mut incomplete = Vec::new();
        let question =
            json!({"query": corpus.function, "direction": "callers", "timeoutSeconds": 200});
        for _ in 0..runs {
            let (sandbox, project) = &corpus.fresh(binary);
            let expected = corpus.calls(project);
            let mut check = |answer: Outcome| {
                assert_eq!(call_sites(&answer), expected, "{answer:?}");
                if answer.json()["complete"] != true {
                    incomplete.push(answer);
                }
            };
            let spawned = Instant::now();
            let mut client = sandbox.relay(project);
            let mut ask = || client.call("get_call_graph", question.clone());
            let answer = ask();
            cold.push(milliseconds_since(spawned));
            check(answer);
            settle(sandbox);
            warm.extend((0..WARM_CALLS).map(|_| timed(&mut ask, &mut check)));
            memory.push(megabytes(resident_bytes(sandbox.host_pid(project).unwrap())));
        }
        if let Some(answer) = incomplete.first() {
            eprintln!("An answer not marked complete: {} {:?}", answer.text, answer.hints);
        }
        let work = format!("{}, callers right but not marked complete", corpus.name);
        report.add(&work, incomplete.len() as f64, "answers", Target::AtMost(0.0));
        Self { cold: median(cold), warm: median(warm), memory: median(memory) }
    }

    fn add_overhead(&self, corpus: &Corpus, report: &mut Report) {
        let work = &Work::WarmCallers.on(corpus);
        if let Some(bare) = recall(work, CLANGD, report) {
            let work = format!("{work}: idegate's time over {CLANGD}'s {bare:.2} ms");
            report.add(&work, self.warm - bare, "ms", Target::AtMost(5.0));
        }
    }
}

fn call_sites(answer: &Outcome) -> BTreeSet<Place> {
    let graph = answer.json();
    let calls = items(&graph["nodes"]).flat_map(|node| items(&node["calls"]));
    calls
        .map(|call| (call["file"].as_str().unwrap().to_owned(), call["line"].as_u64().unwrap()))
        .collect()
}
