//! Sources in the JVM's other languages. They may use any Java symbol, and no compiler here reads them.

use std::path::PathBuf;

use idegate_model::names::is_identifier_character;
use idegate_model::{Cause, Error, Result};

use super::generated;
use super::survey::Survey;

const EXTENSIONS: [&str; 3] = ["kt", "groovy", "scala"];

/// Notes the first of them that writes `name`, or the property that it is the accessor of.
pub async fn note_uses(survey: &Survey<'_>, name: &str) -> Result<()> {
    let Survey { workspace, call, .. } = survey;
    let files = workspace.documents.snapshot_for(call).await?.value.files;
    let words: Vec<String> =
        generated::property_of(name).into_iter().chain([name.into()]).collect();
    let (documents, own_call) = (workspace.documents.clone(), (*call).clone());
    let search = tokio::task::spawn_blocking(move || {
        let is_foreign = |file: &&PathBuf| {
            file.extension().is_some_and(|own| EXTENSIONS.iter().any(|other| own == *other))
        };
        // One that there is no time or no way to read may write it too.
        let may_write_it = |file: &&PathBuf| {
            own_call.is_over()
                || documents.read(&own_call, file).ok().is_none_or(|document| {
                    let mut written = document.text.split(|own| !is_identifier_character(own));
                    written.any(|own| words.iter().any(|word| word == own))
                })
        };
        files.iter().filter(is_foreign).find(may_write_it).cloned()
    });
    if let Some(file) = call.wait_for("other languages", search).await?.map_err(Error::internal)? {
        let note = format!(
            "Kotlin, Groovy and Scala are not searched, and may use `{name}`, as in {}.",
            file.display()
        );
        survey.gap(Cause::OutsideBuild, note);
    }
    Ok(())
}
