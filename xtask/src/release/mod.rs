//! The build that is shipped and measured.
//!
//! Linux maps the pages around each one that is touched, so a relay whose few functions lie all
//! over the executable holds most of its code. They are put side by side by linking it again.

mod profile;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, read, run, target_folder};

/// The one target for which Rust links with its own lld, which takes an order of functions.
const ORDERED_TARGET: &str = "x86_64-unknown-linux-gnu";

/// For this machine, unless another target is named. Returns the executable's folder.
pub fn build(foreign: Option<&str>) -> Result<PathBuf> {
    let folder = target_folder()?.join(foreign.unwrap_or_default()).join("release");
    let mut compile =
        cargo(&["rustc", "--locked", "--release", "--package", "idegate", "--bin", "idegate"]);
    compile.args(foreign.map(|target| format!("--target={target}")));
    let Some(lld) = own_lld()?.filter(|_| foreign.is_none()) else {
        run(&mut compile)?;
        return Ok(folder);
    };
    profile::install_valgrind()?;
    let inputs = folder.join("link.tar");
    compile.args(["--", "-Clink-arg=-Xlinker"]);
    run(compile.arg(format!("-Clink-arg=--reproduce={}", inputs.display())))?;
    put_in_order(&lld, &inputs, &folder.join("idegate"))?;
    Ok(folder)
}

fn own_lld() -> Result<Option<PathBuf>> {
    let libraries = read(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let lld = Path::new(libraries.trim()).with_file_name("bin/gcc-ld/ld.lld");
    Ok((lld.is_file() && lld.iter().any(|part| part == ORDERED_TARGET)).then_some(lld))
}

/// `inputs` is lld's archive of the files and options that it linked `binary` from.
fn put_in_order(lld: &Path, inputs: &Path, binary: &Path) -> Result<()> {
    const STALE: &str = "The linker's inputs are not those of this build. \
        Run `cargo clean --release --package idegate`, and then this again.";
    let work = inputs.with_extension("");
    let _ = fs::remove_dir_all(&work);
    fs::create_dir_all(&work)?;
    let mut unpack = Command::new("tar");
    run(unpack.args(["--strip-components=1", "-xf"]).arg(inputs).current_dir(&work))
        .context(STALE)?;
    let link = |name: &str, options: &[&str]| {
        let mut command = Command::new(lld);
        command.args(["@response.txt", "-o", name]).args(options).current_dir(&work);
        run(&mut command).map(|()| work.join(name))
    };
    ensure!(fs::read(link("plain", &[])?)? == fs::read(binary)?, STALE);

    // It overrides `--strip-all`, and so keeps the functions' names.
    let functions = profile::functions_run(&link("named", &["--strip-debug"])?, &work)?;
    fs::write(work.join("order.txt"), functions.join("\n"))?;
    // The C library's functions are in the list too.
    let options = ["--symbol-ordering-file=order.txt", "--no-warn-symbol-ordering"];
    // Not a copy, which would write through the hard link to Cargo's own output.
    fs::rename(link("ordered", &options)?, binary)?;
    Ok(fs::remove_dir_all(work)?)
}
