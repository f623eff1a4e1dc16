//! One `cargo check`, with an output folder of its own, so that the user's builds never wait for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use idegate_model::{Call, Code, Error, Result};
use idegate_system::files::{self, Stamp};
use idegate_system::{process, text};

use super::layout::{self, LOCKFILE, MANIFEST};
use super::mirror::{Mirror, Texts};
use super::report::{Reader, Report};

const LONGEST_RUN: Duration = Duration::from_secs(30 * 60);
const MAX_REASON_CHARS: usize = 600;

pub struct Run {
    pub cargo: PathBuf,
    pub cache: PathBuf,
    pub top: PathBuf,
    pub texts: Texts,
}

/// Files that a report depends on besides the sources' texts, as they were.
pub type Inputs = Vec<(PathBuf, Option<Stamp>)>;

impl Run {
    pub async fn finish(self, call: Call) -> Result<(Arc<Report>, Inputs)> {
        let run = Arc::new(self);
        let own = Arc::clone(&run);
        let prepared = tokio::task::spawn_blocking(move || {
            own.mirror().update(&own.texts)?;
            // The file system's clock lags behind the system's.
            let mark = own.cache.join("started");
            files::write_atomically(&mark, b"started")?;
            mark.metadata()?.modified()
        });
        let started = prepared.await.map_err(Error::internal)?.map_err(|error| {
            if files::remedy(&error).is_some() {
                return error.into();
            }
            let message = format!("Sources can't be copied to {}: {error}.", run.cache.display());
            Error::new(Code::ServerUnavailable, message)
        })?;
        let mut command = process::command(&run.cargo, &call.environment);
        command.args(["check", "--workspace", "--all-targets", "--keep-going", "--quiet"]);
        command.args(["--color=never", "--message-format=json", "--manifest-path"]);
        command.arg(run.mirror().inside(&run.top).join(MANIFEST));
        command.env("CARGO_TARGET_DIR", run.output()).env("CARGO_BUILD_BUILD_DIR", run.output());
        // The real folder decides on the toolchain and on Cargo's settings.
        command.current_dir(&run.top).env("RUSTUP_AUTO_INSTALL", "0");
        let call = call.limited_to(LONGEST_RUN);
        let output = match call.wait_for("cargo check", process::output(command)).await {
            Err(error) if error.code == Code::Cancelled => {
                let message = "`cargo check` was ended, since a build script or macro has changed.";
                return Err(Error::new(Code::ServerUnavailable, message).hint("Call again."));
            }
            output => output??,
        };
        let reading = tokio::task::spawn_blocking(move || {
            let (mirror, folder) = (run.mirror(), run.output());
            let reader = Reader {
                mirror: &mirror,
                top: &run.top,
                texts: &run.texts,
                output: &folder,
                started,
            };
            let report = reader.read(&String::from_utf8_lossy(&output.stdout));
            if !output.status.success() && report.failed.is_empty() {
                return Err(run.failure(&String::from_utf8_lossy(&output.stderr)));
            }
            let others = report.read.iter().filter(|file| !run.texts.contains_key(*file));
            let others = others.cloned().chain(layout::settings_for(&run.top));
            let stamped = |file: PathBuf| (file.clone(), Stamp::of(&file));
            let inputs = others.chain([run.top.join(LOCKFILE)]).map(stamped).collect();
            Ok((Arc::new(report), inputs))
        });
        reading.await.map_err(Error::internal)?
    }

    fn mirror(&self) -> Mirror {
        Mirror(self.cache.join("tree"))
    }

    fn output(&self) -> PathBuf {
        output_folder(&self.cache, "check", &self.top)
    }

    fn failure(&self, printed: &str) -> Error {
        let printed = printed.replace(&*self.mirror().0.to_string_lossy(), "");
        let reason = &printed[printed.find("error").unwrap_or(0)..];
        let reason = reason.split("Stack backtrace:").next().unwrap_or_default();
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let reason = text::shorten(&reason, MAX_REASON_CHARS);
        let message = format!("`cargo check` failed in {}: {reason}.", self.top.display());
        Error::new(Code::ServerUnavailable, message).hint("Mend that, and call again.")
    }
}

/// One for each workspace, since Cargo would take their namesakes for one package.
pub fn output_folder(cache: &Path, purpose: &str, top: &Path) -> PathBuf {
    cache.join(format!("{purpose}-{:016x}", files::hash(top.as_os_str().as_encoded_bytes())))
}
