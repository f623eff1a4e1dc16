//! The real projects that navigation is measured on, each with a question and its known answer.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use idegate_testkit::{Project, Sandbox};

use crate::setup;
use crate::shell::sandbox;

pub struct Corpus {
    pub name: &'static str,
    pub source: PathBuf,
    /// What every tool is asked about.
    pub function: &'static str,
    pub defining_file: &'static str,
    /// Found by reading. In these files, the name before a bracket on an indented line is a call.
    pub calling_files: &'static [&'static str],
    database: String,
}

/// An absolute path and a line, counted from 1.
pub type Place = (String, u64);

impl Corpus {
    pub fn googletest() -> Result<Self> {
        let source = PathBuf::from("/usr/src/googletest");
        Ok(Self {
            name: "googletest",
            // Its callers are plain functions: clangd misplaces those that a macro makes.
            function: "ReadEntireFile",
            defining_file: "googletest/src/gtest-port.cc",
            calling_files: &["googletest/src/gtest-port.cc", "googletest/src/gtest.cc"],
            database: setup::compile_database(&source, &["-Dgtest_build_samples=ON"])?,
            source,
        })
    }

    pub fn rocksdb() -> Result<Self> {
        let source = setup::rocksdb()?;
        let library_only = [
            "-DCMAKE_BUILD_TYPE=Debug",
            "-DPORTABLE=1",
            "-DROCKSDB_BUILD_SHARED=OFF",
            "-DWITH_BENCHMARK_TOOLS=OFF",
            "-DWITH_CORE_TOOLS=OFF",
            "-DWITH_GFLAGS=OFF",
            "-DWITH_LIBURING=OFF",
            "-DWITH_TESTS=OFF",
            "-DWITH_TOOLS=OFF",
            "-DWITH_TRACE_TOOLS=OFF",
        ];
        Ok(Self {
            name: "RocksDB",
            // Eight files name it: these seven units, and the header that declares it.
            function: "MaxFileSizeForL0MetaPin",
            defining_file: "options/cf_options.cc",
            calling_files: &[
                "db/builder.cc",
                "db/compaction/compaction_job.cc",
                "db/db_impl/db_impl_open.cc",
                "db/forward_iterator.cc",
                "db/version_edit_handler.cc",
                "db/version_set.cc",
            ],
            database: setup::compile_database(&source, &library_only)?,
            source,
        })
    }

    /// A copy that no tool has seen, with a `compile_commands.json` at its root.
    pub fn fresh(&self, binary: &Path) -> (Sandbox, Project) {
        let mut sandbox = sandbox(binary);
        let cache = sandbox.folder.join("cache");
        sandbox.set("XDG_CACHE_HOME", cache);
        let project = sandbox.copy(&self.source);
        let database = self.database.replace(self.source.to_str().unwrap(), &project.path(""));
        project.write("compile_commands.json", database);
        (sandbox, project)
    }

    /// The definition's line and column, counted from 1.
    pub fn definition(&self) -> (u64, u64) {
        self.mentions(self.defining_file, false)[0]
    }

    pub fn calls(&self, project: &Project) -> BTreeSet<Place> {
        let in_file = |file| {
            self.mentions(file, true).into_iter().map(move |(line, _)| (project.path(file), line))
        };
        self.calling_files.iter().copied().flat_map(in_file).collect()
    }

    fn mentions(&self, file: &str, indented: bool) -> Vec<(u64, u64)> {
        let text = fs::read_to_string(self.source.join(file)).unwrap();
        let opening = format!("{}(", self.function);
        let mention = |(line, number): (&str, u64)| {
            Some((number, line.split("//").next()?.find(&opening)? as u64 + 1))
        };
        text.lines()
            .zip(1..)
            .filter(|(line, _)| line.starts_with(' ') == indented)
            .filter_map(mention)
            .collect()
    }
}
