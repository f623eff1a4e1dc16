//! What is wrong with one file, as it is or as an overlay has it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use idegate_model::diagnostics::{Diagnostic, Overlay, Severity};
use idegate_model::{Answer, Call, Cause, Code, Document, Error, Position, Result};
use serde::Deserialize;
use serde_json::json;

use super::Jdtls;
use super::sources::is_java;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    position: Position,
    is_error: bool,
    code: Option<String>,
    message: String,
}

impl Jdtls {
    pub(super) async fn diagnose(
        self: &Arc<Self>,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        if is_module_declaration(file) {
            let message = "jdtls reads every module with a plain classpath, and so no module-info.";
            return Err(Error::new(Code::Unsupported, message).hint("build_solution checks it."));
        }
        let document = match overlay.get(file) {
            Some(None) => return Ok(Answer::default()),
            Some(Some(document)) => Arc::clone(document),
            None => self.setup.documents.read(call, file)?,
        };
        let Answer { value: world, mut gaps } = self.look.or_else(call, self.world(call)).await?;
        let (project, path) = world.layout.place_of(file);
        let path = path.unwrap_or_else(|| {
            let note = format!(
                "{} is in no source folder of the build, so its classpath was guessed.",
                file.display()
            );
            gaps.add(Cause::OutsideBuild, note);
            project.loose_path(file)
        });
        let others: Vec<(String, Option<&Document>)> = overlay
            .iter()
            .filter(|(other, _)| is_java(other) && !is_module_declaration(other))
            .filter_map(|(other, text)| Some((world.layout.place_of(other).1?, text.as_deref())))
            .collect();
        let mut hasher = DefaultHasher::new();
        document.hash.hash(&mut hasher);
        others.iter().for_each(|(path, text)| (path, text.map(|own| own.hash)).hash(&mut hasher));
        let version = (file.to_owned(), hasher.finish());
        let known = world.verdicts.lock().get(&version).cloned();
        let verdict = match known {
            Some(verdict) => verdict,
            None => {
                // An empty file declares nothing, like one that isn't there.
                let source = |path: &str, text: Option<&Document>| json!({"path": path, "text": text.map_or("", |own| &own.text)});
                let others: Vec<_> = others.iter().map(|own| source(&own.0, own.1)).collect();
                let question = json!({"source": source(&path, Some(&document)), "overlay": others});
                let subject = file.display().to_string();
                let said = self.session.ask(call, &world, "problems", &question, &subject).await?;
                let verdict = verdict(file, said);
                world.verdicts.lock().insert(version, verdict.clone());
                verdict
            }
        };
        gaps.merge(project.gaps.clone());
        gaps.merge(self.session.lombok.gaps(&world.layout));
        Ok(Answer { value: verdict.into_value(&mut gaps), gaps })
    }
}

fn is_module_declaration(file: &Path) -> bool {
    file.ends_with("module-info.java")
}

fn verdict(file: &Path, problems: Vec<Problem>) -> Answer<Vec<Diagnostic>> {
    let mut verdict = Answer::<Vec<Diagnostic>>::default();
    for Problem { position: Position { line, column }, is_error, code, message } in problems {
        // The compiler gives up on a file at this one.
        if code.as_deref() == Some("IsClassPathCorrect") {
            verdict
                .gaps
                .add(Cause::ImportFailed, format!("The classpath is not whole: {message}."));
        }
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        verdict.value.push(Diagnostic { file: file.into(), line, column, severity, code, message });
    }
    verdict
}
