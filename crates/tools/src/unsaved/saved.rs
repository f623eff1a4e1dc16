//! The workspace as it is on the disk, whatever an editor holds.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_model::diagnostics::{Diagnostic, Diagnostics, Overlay};
use idegate_model::documents::{self, Documents, Standing};
use idegate_model::{Answer, Call, Language, Result, Workspace};

/// Its documents and diagnostics are the disk's. Its symbols and semantics are not.
pub fn view(workspace: &Workspace) -> Cow<'_, Workspace> {
    let Some(disk) = workspace.documents.disk() else { return Cow::Borrowed(workspace) };
    let diagnostics = Arc::new(SavedDiagnostics {
        documents: Arc::clone(&workspace.documents),
        typed: Arc::clone(&workspace.diagnostics),
    });
    Cow::Owned(Workspace { documents: Arc::clone(disk), diagnostics, ..workspace.clone() })
}

/// Lays the saved texts over the unsaved ones, which spares a second set of servers.
struct SavedDiagnostics {
    documents: Arc<dyn Documents>,
    typed: Arc<dyn Diagnostics>,
}

impl SavedDiagnostics {
    /// Of the unsaved files in the languages of `files`.
    async fn saved_texts(&self, call: &Call, files: &[PathBuf]) -> Overlay {
        // If the editor is silent, the texts that are in force are still those that it lists.
        let _ = self.documents.hear_editor(call).await;
        let family = |file: &Path| Language::of(file).map(|own| own.family);
        let is_kin = |file: &Path| files.iter().any(|own| family(own) == family(file));
        let disk = documents::saved(&self.documents);
        let unsaved = self.documents.unsaved().into_iter();
        let unsaved = unsaved.filter(|own| own.standing == Standing::Read && is_kin(&own.file));
        unsaved.map(|own| (own.file.clone(), disk.read(call, &own.file).ok())).collect()
    }
}

#[async_trait]
impl Diagnostics for SavedDiagnostics {
    fn covers(&self, file: &Path) -> bool {
        self.typed.covers(file)
    }

    async fn check(
        &self,
        call: &Call,
        file: &Path,
        overlay: &Overlay,
    ) -> Result<Answer<Vec<Diagnostic>>> {
        let mut texts = self.saved_texts(call, &[file.to_owned()]).await;
        texts.extend(overlay.clone());
        self.typed.check(call, file, &texts).await
    }

    async fn dependants(
        &self,
        call: &Call,
        files: &[PathBuf],
        overlay: &Overlay,
    ) -> Result<Answer<Vec<PathBuf>>> {
        let mut texts = self.saved_texts(call, files).await;
        texts.extend(overlay.clone());
        let mut found = self.typed.dependants(call, files, &texts).await?;
        // An import may be missing from the unsaved text alone.
        found.value.extend(texts.into_keys().filter(|own| !files.contains(own)));
        Ok(found)
    }

    async fn skimmed(
        &self,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        self.typed.skimmed(call, file, others).await
    }
}
