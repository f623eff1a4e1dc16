//! Sources in the JVM's other languages. They may use any Java symbol, and no compiler here reads them.

use idegate_model::{Cause, Result};

use super::generated;
use super::survey::Survey;
use crate::unread;

/// Notes the first of them that writes `name`, or the property that it is the accessor of.
pub async fn note_uses(survey: &Survey<'_>, name: &str) -> Result<()> {
    let Survey { workspace, call, .. } = survey;
    let words: Vec<String> =
        generated::property_of(name).into_iter().chain([name.into()]).collect();
    if let Some(file) = unread::first_writing(workspace, call, unread::is_on_jvm, words).await? {
        let note = format!(
            "Kotlin, Groovy and Scala are not searched, and may use `{name}`, as in {}.",
            file.display()
        );
        survey.gap(Cause::OutsideBuild, note);
    }
    Ok(())
}
