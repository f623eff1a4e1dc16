//! Every check, the quick ones first.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Profile, build, cargo, run as run_command};
use crate::{demo, reference, setup};

pub fn run() -> Result<()> {
    setup::rust_components()?;
    run_command(&mut cargo(&["fmt", "--all", "--check"]))?;
    check_python()?;
    run_command(&mut cargo(&[
        "clippy",
        "--locked",
        "--workspace",
        "--all-targets",
        "--",
        "-D",
        "warnings",
    ]))?;
    let binary = build(Profile::Debug)?;
    setup::for_tests(&binary)?;
    run_command(setup::npm()?.args(["exec", "--", "eslint", "--max-warnings=0"]))?;
    reference::check(&binary)?;
    demo::check(&binary)?;
    run_command(&mut cargo(&[
        "test",
        "--locked",
        "--workspace",
        "--exclude",
        "xtask",
        "--no-fail-fast",
    ]))
}

/// The Python that is loaded into debuggers, debugged programs and pytest.
fn check_python() -> Result<()> {
    let programs = setup::python_checkers()?;
    let folder = Path::new("crates/dap");
    let check = |program: &str, arguments: &[&str]| {
        run_command(Command::new(programs.join(program)).args(arguments).current_dir(folder))
    };
    let debugged = "../idegate/tests/e2e/debugger/every/programs/main.py";
    check("ruff", &["format", "--check", "--no-cache", ".", debugged])?;
    check("ruff", &["check", "--no-cache", ".", debugged])?;
    check("mypy", &["--cache-dir=/dev/null", debugged])?;
    let plugin = "../build/src/testing/idegate_pytest.py";
    check("ruff", &["format", "--check", "--no-cache", plugin])?;
    check("ruff", &["check", "--no-cache", plugin])?;
    check("mypy", &["--cache-dir=/dev/null", plugin])?;
    check("mypy", &["--cache-dir=/dev/null"])
}
