//! What a release is made of: one file for each way of installing, from one binary.

mod archive;
mod notices;
mod npm;
mod vsix;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::npm::LAUNCHER;
use crate::release;
use crate::shell::{build, cargo, read, run, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const NOTICES: &str = "THIRD-PARTY-LICENSES.txt";

#[derive(clap::Args)]
pub struct Dist {
    /// Pack this binary [default: a release build]
    #[arg(long, value_name = "PATH", value_parser = existing_file)]
    pub binary: Option<PathBuf>,
    /// The binary's target triple [default: this machine's]
    #[arg(long, value_name = "T")]
    pub target: Option<String>,
}

pub struct Packages {
    pub archive: PathBuf,
    pub npm: PathBuf,
}

/// What every package is made from.
struct Release {
    target: String,
    binary: PathBuf,
    /// An idegate that runs on this machine.
    native: PathBuf,
    notices: String,
    output: PathBuf,
}

impl Dist {
    pub fn run(self) -> Result<Packages> {
        let host = read(&mut cargo(&["--version", "--verbose"]))?;
        let host = host.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.context("cargo doesn't name its host")?;
        let target = self.target.unwrap_or_else(|| host.into());
        // Before a long build.
        let platform = npm::Platform::of(&target)?;
        let foreign = (target != host).then_some(&*target);
        let binary = match self.binary {
            Some(binary) => binary,
            None => release::build(foreign)?.join(executable(&target)),
        };
        let native = if foreign.is_some() { build()? } else { binary.clone() };
        let version = read(Command::new(&native).arg("--version"))?;
        ensure!(
            version.trim() == format!("idegate {VERSION}"),
            "{} is not idegate {VERSION}.",
            native.display()
        );
        let (notices, output) = (notices::of(&target)?, target_folder()?.join("dist"));
        let release = Release { target, binary, native, notices, output };
        let packages =
            Packages { archive: archive::make(&release)?, npm: npm::make(&release, &platform)? };
        let extension = vsix::make(&release, &platform)?;
        for file in [&packages.archive, &packages.npm, &extension] {
            println!("{}", file.display());
        }
        Ok(packages)
    }
}

impl Release {
    fn name(&self) -> String {
        format!("idegate-{VERSION}-{}", self.target)
    }

    /// Packs a folder `top` into `file`. It holds the licences, the README, the binary in
    /// `binary_folder`, and what `fill` adds.
    fn pack(
        &self,
        file: &str,
        top: &str,
        binary_folder: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let stage = self.stage(file)?;
        let folder = stage.join(top);
        fs::create_dir_all(folder.join(binary_folder))?;
        fs::copy(&self.binary, folder.join(binary_folder).join(executable(&self.target)))?;
        for name in ["README.md"].into_iter().chain(LICENCES) {
            fs::copy(name, folder.join(name))?;
        }
        fs::write(folder.join(NOTICES), &self.notices)?;
        fill(&folder)?;
        run(packer(file).args([file, top]).current_dir(&stage))?;
        self.deliver(&stage, file)
    }

    /// An empty folder to make `file` in, so that the output never holds half of one.
    fn stage(&self, file: &str) -> Result<PathBuf> {
        let stage = self.output.with_file_name("dist-stage").join(file);
        let _ = fs::remove_dir_all(&stage);
        fs::create_dir_all(&stage)?;
        Ok(stage)
    }

    fn deliver(&self, stage: &Path, file: &str) -> Result<PathBuf> {
        fs::create_dir_all(&self.output)?;
        fs::rename(stage.join(file), self.output.join(file))?;
        fs::remove_dir_all(stage)?;
        Ok(self.output.join(file))
    }
}

/// A command that lacks only the file to write and the folder to put in it.
fn packer(file: &str) -> Command {
    let (program, options): (PathBuf, &[&str]) = match file.ends_with(".zip") {
        // Windows's own tar writes zip files too; Git's, which may come first on PATH, doesn't.
        _ if cfg!(windows) => {
            let system = PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_default());
            (system.join("System32/tar.exe"), &["-a", "-cf"])
        }
        true => ("zip".into(), &["-qrX"]),
        false if cfg!(target_os = "linux") => ("tar".into(), &["--owner=0", "--group=0", "-czf"]),
        false => ("tar".into(), &["-czf"]),
    };
    let mut command = Command::new(program);
    // Keeps macOS's extended attributes out.
    command.args(options).env("COPYFILE_DISABLE", "1");
    command
}

fn is_windows(target: &str) -> bool {
    target.contains("-windows")
}

fn executable(target: &str) -> &'static str {
    if is_windows(target) { "idegate.exe" } else { "idegate" }
}

/// Absolute, since xtask moves to the top of the checkout.
pub fn existing_file(path: &str) -> Result<PathBuf> {
    ensure!(Path::new(path).is_file(), "there is no such file");
    Ok(std::path::absolute(path)?)
}
