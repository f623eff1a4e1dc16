//! What has changed since the last commit, and what it was then.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use idegate_model::documents::{Changes, MAX_SOURCE_BYTES, Revision};
use idegate_model::{Answer, Call, Cause, Document, Gaps, Result, Workspace};
use idegate_system::checkout::Checkout;
use idegate_system::process::{self, OwnedChild};
use idegate_system::{executables, paths, text};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::{Before, Change, is_source};

/// The first look at the workspace's files.
const OPENING: Revision = Revision(1);

pub const LAST_COMMIT: &str = "HEAD";

/// The source files that are staged, changed, untracked, deleted or unsaved. Outside a checkout,
/// those that changed since the workspace was opened.
pub async fn changed_files(workspace: &Workspace, call: &Call) -> Result<Answer<Vec<PathBuf>>> {
    let mut gaps = Gaps::default();
    let listed = workspace.documents.snapshot_for(call).await?.into_value(&mut gaps).files;
    let mut changed = BTreeSet::new();
    for root in &workspace.roots {
        let known = call.wait_for("git status", status(call, root, &listed)).await?;
        let known = known.unwrap_or_else(|error| {
            let note = format!(
                "git can't tell what has changed in {} ({error}), so only changes since the \
                workspace was opened count. Name any others in `files`.",
                root.display()
            );
            gaps.add(Cause::ProviderUnavailable, note);
            None
        });
        let files = known.unwrap_or_else(|| match workspace.documents.changes_since(OPENING) {
            Changes::Files(files) => files,
            Changes::Unknown => listed.to_vec(),
        });
        let unsaved = workspace.documents.unsaved().into_iter().map(|own| own.file);
        changed.extend(files.into_iter().chain(unsaved).filter(|file| file.starts_with(root)));
    }
    changed.retain(|file| is_source(workspace, file));
    Ok(Answer { value: changed.into_iter().map(|file| paths::resolve(&file)).collect(), gaps })
}

pub async fn changed_since_opening(
    workspace: &Workspace,
    call: &Call,
    file: &Path,
) -> Result<bool> {
    let _ = workspace.documents.snapshot_for(call).await?;
    let changes = workspace.documents.changes_since(OPENING);
    Ok(matches!(changes, Changes::Files(files) if files.iter().any(|own| own == file)))
}

/// `None` if no checkout tracks this root.
async fn status(call: &Call, root: &Path, listed: &[PathBuf]) -> io::Result<Option<Vec<PathBuf>>> {
    let Some(top) = top_of(root) else { return Ok(None) };
    if top != root {
        let is_ignored = process::output(git(call, root, &["check-ignore", "-q", "."])?).await?;
        if is_ignored.status.success() {
            return Ok(None);
        }
    }
    let (mut changed, mut pending) = (Vec::new(), vec![(top.to_owned(), root.to_owned())]);
    while let Some((top, folder)) = pending.pop() {
        let arguments = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--", "."];
        let output = process::output(git(call, &folder, &arguments)?).await?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(io::Error::other(said.lines().next().unwrap_or("it failed")));
        }
        for entry in String::from_utf8_lossy(&output.stdout).split('\0') {
            let Some((state, name)) = entry.split_at_checked(3) else { continue };
            let file = top.join(name.replace('/', MAIN_SEPARATOR_STR));
            if state == "?? " {
                // The list leaves out build folders and excludes, which git may not ignore.
                changed.extend(listed.binary_search(&file).is_ok().then_some(file));
            } else if Checkout::at(&file).is_some() {
                pending.push((file.clone(), file));
            } else {
                changed.push(file);
            }
        }
    }
    Ok(Some(changed))
}

/// Each file with its content at the last commit, in the same order.
pub async fn committed(workspace: &Workspace, call: &Call, files: &[PathBuf]) -> Vec<Change> {
    committed_in(workspace, call, LAST_COMMIT, files).await
}

pub async fn committed_in(
    workspace: &Workspace,
    call: &Call,
    commit: &str,
    files: &[PathBuf],
) -> Vec<Change> {
    let unknown = |file: &PathBuf| Change { file: file.clone(), before: Before::Unknown };
    let mut changes: Vec<Change> = files.iter().map(unknown).collect();
    let mut by_checkout = BTreeMap::<PathBuf, Vec<&mut Change>>::new();
    for change in &mut changes {
        if let Some(top) = top_of(&change.file) {
            by_checkout.entry(top.to_owned()).or_default().push(change);
        }
    }
    for (top, changes) in by_checkout {
        let reading = read_committed(workspace, call, &top, commit, changes);
        if let Ok(Err(error)) = call.wait_for("git cat-file", reading).await {
            log::info!("git can't read the last commit in {}: {error}", top.display());
        }
    }
    changes
}

async fn read_committed(
    workspace: &Workspace,
    call: &Call,
    top: &Path,
    commit: &str,
    changes: Vec<&mut Change>,
) -> io::Result<()> {
    let mut command = git(call, top, &["cat-file", "--batch"])?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = OwnedChild::spawn(command)?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = BufReader::new(output);
    let mut object = async |name: String| {
        input.write_all(format!("{name}\n").as_bytes()).await?;
        let mut head = String::new();
        output.read_line(&mut head).await?;
        let length = match head.trim_end().rsplit(' ').next().unwrap_or_default() {
            "missing" => return Ok(None),
            length => length.parse::<u64>().map_err(io::Error::other)?,
        };
        let mut content = Vec::new();
        (&mut output).take(length + 1).read_to_end(&mut content).await?;
        content.pop();
        io::Result::Ok(Some(content))
    };
    if object(commit.into()).await?.is_none() {
        return Ok(());
    }
    for Change { file, before } in changes {
        let name = file.strip_prefix(top).ok().and_then(Path::to_str);
        let Some(name) = name.filter(|name| !name.contains(['\n', '\r'])) else { continue };
        let name = name.replace(MAIN_SEPARATOR, "/");
        *before = match object(format!("{commit}:{name}")).await? {
            None => Before::Absent,
            Some(content) if content.len() as u64 > MAX_SOURCE_BYTES => Before::Unknown,
            Some(content) => Before::Text(decoded(workspace, call, file, content)),
        };
    }
    Ok(())
}

/// A guess at a legacy encoding could differ between two versions of one file.
fn decoded(workspace: &Workspace, call: &Call, file: &Path, content: Vec<u8>) -> Arc<Document> {
    let present = workspace.documents.read(call, file).ok().map(|own| own.format.encoding);
    let legacy = present.filter(|own| !own.name().starts_with("UTF"));
    let (text, format) = text::decode(content, legacy.or(call.settings.at(file).encoding));
    Arc::new(Document::new(file.to_owned(), text, format))
}

fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| Checkout::at(folder).is_some())
}

/// It takes no lock, so the user's own git never finds the index locked, and starts no daemon.
fn git(call: &Call, folder: &Path, arguments: &[&str]) -> io::Result<Command> {
    let program = executables::on_path("git", &call.environment)
        .ok_or_else(|| io::Error::other("it is not on PATH"))?;
    let mut command = process::command(&program, &call.environment);
    command.args(["--no-optional-locks", "-c", "core.fsmonitor="]).args(arguments);
    command.current_dir(folder);
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(inherited);
    }
    Ok(command)
}
