//! The Java modules of all roots together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::documents::Snapshot;
use idegate_model::java::Module;
use idegate_model::{Answer, Call, Cause, Code, Gaps, Result};
use parking_lot::Mutex;

use super::JavaBuild;
use super::build::renamed;
use crate::job::Job;
use crate::system::BuildSystem;
use crate::workspace::Workspace;

type Shared = Arc<Vec<Module>>;
/// Some modules, and their root.
type Part = (PathBuf, Shared);

#[derive(Default)]
pub struct Modules {
    /// The parts when they were last asked for, and all of them together.
    merged: Mutex<(Vec<Part>, Shared)>,
}

impl Modules {
    pub async fn of_roots(&self, workspace: &Workspace, call: &Call) -> Result<Answer<Shared>> {
        let snapshot = workspace.services.documents.snapshot_for(call).await?.value;
        let (mut parts, mut gaps) = (Vec::new(), Gaps::default());
        for root in &workspace.roots {
            let found = workspace.java.in_root(root, &snapshot);
            found.left_out.into_iter().for_each(|note| gaps.add(Cause::Limit, note));
            if found.builds.is_empty()
                && let Some(reading) = workspace.java_folders[root].read(call, &snapshot).await?
            {
                gaps.merge(reading.gaps().clone());
                parts.push((root.clone(), reading.modules));
            }
            for build in &found.builds {
                let modules = of_build(workspace, root, build, call, &snapshot).await?;
                parts.push((root.clone(), modules.into_value(&mut gaps)));
            }
        }
        Ok(Answer { value: self.merge(workspace, parts), gaps })
    }

    /// Whoever holds the modules tells by the pointer that nothing changed.
    fn merge(&self, workspace: &Workspace, parts: Vec<Part>) -> Shared {
        let mut merged = self.merged.lock();
        // Equal pointers spare the comparison of what they point to.
        if merged.0 != parts {
            let all = parts.iter().flat_map(|(root, modules)| {
                modules.iter().map(|own| renamed(own, |name| workspace.unique_name(root, name)))
            });
            merged.1 = Arc::new(all.collect());
        }
        merged.0 = parts;
        Arc::clone(&merged.1)
    }
}

async fn of_build(
    workspace: &Workspace,
    root: &Path,
    build: &Arc<JavaBuild>,
    call: &Call,
    snapshot: &Snapshot,
) -> Result<Answer<Shared>> {
    let system: Arc<dyn BuildSystem> = build.clone();
    let (import, error) = workspace.importer(root, &system, None).fresh(call, snapshot).await;
    let mut gaps = Gaps::default();
    match error {
        Some(error) if error.code == Code::Cancelled => return Err(error),
        Some(error) if error.code == Code::TimedOut => gaps.add(
            Cause::Loading,
            format!(
                "{} is still reading {}, so dependencies may be missing or old. Ask again.",
                system.name(),
                system.top_file().display()
            ),
        ),
        Some(error) => gaps.add_error(&error),
        None => import.iter().for_each(|import| gaps.merge(import.gaps.clone())),
    }
    let value = match import.and_then(|import| import.java_modules.clone()) {
        Some(modules) => modules,
        None => {
            let job = Job::new(call.clone(), workspace.services.clone());
            Arc::new(build.modules(&*build.stand_in(&job, snapshot).await?))
        }
    };
    Ok(Answer { value, gaps })
}
