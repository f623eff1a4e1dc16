//! The changed headers of the files that a call names, which their checks read only in part.

use std::collections::BTreeSet;
use std::path::PathBuf;

use idegate_model::language::CPP;
use idegate_model::{Answer, Call, Language, Result, Workspace};

use super::{Change, Findings, Round, changed_files};

/// The changed files that aren't `named`. git is not asked unless they may matter.
pub(super) async fn other_changes(
    workspace: &Workspace,
    call: &Call,
    named: &[Change],
) -> Result<Answer<Vec<PathBuf>>> {
    let has_headers =
        |own: &Change| Language::of(&own.file).is_some_and(|own| own.family == CPP.family);
    if !named.iter().any(has_headers) {
        return Ok(Answer::default());
    }
    let mut changed = changed_files(workspace, call).await?;
    changed.value.retain(|file| named.iter().all(|own| own.file != *file));
    Ok(changed)
}

/// Those of `others` that the `named` files include, and that this round has yet to try.
pub(super) async fn unchecked(
    round: &Round<'_>,
    named: &[Change],
    others: Result<Answer<Vec<PathBuf>>>,
) -> Result<Answer<Vec<PathBuf>>> {
    let Findings { checked, unreached, failed } = &round.findings;
    let Answer { value: others, mut gaps } = others?;
    let mut headers = BTreeSet::new();
    for Change { file, .. } in named {
        if checked.iter().any(|own| own.file == *file && !own.by_syntax) {
            let skimmed = round.workspace.diagnostics.skimmed(round.call, file, &others).await?;
            headers.extend(skimmed.into_value(&mut gaps));
        }
    }
    let tried = checked.iter().map(|own| &own.file).chain(failed.iter().map(|own| &own.0));
    for file in tried.chain(unreached) {
        headers.remove(file);
    }
    Ok(Answer { value: headers.into_iter().collect(), gaps })
}
