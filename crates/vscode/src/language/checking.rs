//! Diagnostics. What the editor shows may be of any earlier text, and is empty for a file with no tab.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use idegate_lsp::Borrowed;
use idegate_model::diagnostics::{Diagnostic, Diagnostics, Overlay};
use idegate_model::{Answer, Call, Cause, Code, Error, Language, Result};
use serde_json::json;

use super::Languages;
use super::primitives::Problem;

impl Languages {
    /// Fails with `missing` where it shows nothing, since that doesn't mean clean.
    async fn shown(
        &self,
        call: &Call,
        file: &Path,
        missing: Error,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        let (document, params) = (self.read(call, file).await?, json!({"file": file}));
        let shown: Vec<Problem> = self.editor.window.ask(call, "language/shown", params).await?;
        // Just after an edit, they are surely from before it.
        if shown.is_empty() || call.is_for_hook {
            return Err(missing);
        }
        let labelled = |problem: Problem| {
            let found = problem.in_text(&document);
            Diagnostic { message: format!("(As the editor shows it) {}", found.message), ..found }
        };
        let mut found: Vec<_> = shown.into_iter().map(labelled).collect();
        found.extend(
            self.editor.setup.symbols.syntax_errors(call, document).await.unwrap_or_default(),
        );
        let note = format!("What the editor shows may be out of date or not all. {missing}");
        Ok(Answer::partial(found, Cause::ProviderUnavailable, note))
    }
}

#[async_trait]
impl Diagnostics for Languages {
    fn covers(&self, file: &Path) -> bool {
        self.own.covers(file)
    }

    async fn check(
        &self,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        let Some(language) = Language::of(file).filter(|_| overlay.is_empty()) else {
            return self.own.check(call, file, overlay).await.map_err(explain_trial);
        };
        // The hook compares with an overlay's findings, which must be the same compiler's.
        let is_compared = call.is_for_hook && self.has_own_server(call, language).await;
        if !is_compared
            && let Some((document, offer)) = self.typescript(call, language, file).await?
        {
            let mut gaps = Borrowed::typescript_doubts(file, &offer.value.package);
            let is_other_version = gaps.has(Cause::ProviderUnavailable);
            if !is_other_version || !self.has_own_server(call, language).await {
                let provided = offer.into_value(&mut gaps).provided;
                return Ok(Answer { value: provided.problems(call, &document).await?, gaps });
            }
        }
        match self.own.check(call, file, overlay).await {
            Err(missing) if missing.code == Code::ToolNotAvailable => {
                self.shown(call, file, missing).await
            }
            outcome => outcome,
        }
    }

    async fn dependants(
        &self,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>> {
        self.own.dependants(call, files, overlay).await
    }

    async fn skimmed(
        &self,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        match self.own.skimmed(call, file, others).await {
            // The check was the editor's then, and its answer already says that it may lack some.
            Err(missing) if missing.code == Code::ToolNotAvailable => Ok(Answer::default()),
            outcome => outcome,
        }
    }
}

fn explain_trial(mut error: Error) -> Error {
    if error.code == Code::ToolNotAvailable {
        error.message.insert_str(0, "The editor can't try out other texts without showing them. ");
    }
    error
}
