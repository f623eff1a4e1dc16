//! Every check, the quick ones first.

use anyhow::Result;

use crate::shell::{Profile, build, cargo, run as run_command};
use crate::{demo, reference, setup};

pub fn run() -> Result<()> {
    setup::rust_components()?;
    run_command(&mut cargo(&["fmt", "--all", "--check"]))?;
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
