//! npm's registry, through npm itself, so that the user's mirrors and proxies apply.

use std::path::{Path, PathBuf};

use idegate_system::environment::Environment;
use idegate_system::{executables, process};
use tokio::process::Command;

use crate::table::Bundle;

pub const NO_CLIENT: &str =
    "idegate fetches it with npm, which comes with Node.js, and found none.";

pub struct Client(PathBuf);

impl Client {
    pub fn find(environment: &Environment) -> Option<Self> {
        executables::on_path("npm", environment).map(Self)
    }

    pub fn command(&self, folder: &Path, bundle: &Bundle, environment: &Environment) -> Command {
        let mut command = process::command(&self.0, environment);
        command.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]);
        command.arg(folder).args(bundle.packages);
        // An `.npmrc` in the user's current folder must have no say.
        command.current_dir(folder.with_file_name(""));
        command
    }
}
