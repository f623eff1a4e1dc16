//! Tools for projects and builds.

mod build_solution;
mod cancel_build;
mod get_build_output;
mod run_tests;
mod search_project;

use crate::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<search_project::SearchProject>(),
    Entry::of::<build_solution::BuildSolution>(),
    Entry::of::<get_build_output::GetBuildOutput>(),
    Entry::of::<cancel_build::CancelBuild>(),
    Entry::of::<run_tests::RunTests>(),
];
