//! What a check misses because clangd skips the bodies of functions in a file's headers.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use idegate_model::diagnostics::Overlay;
use idegate_model::{Answer, Call, Cause, Gaps, Result};
use regex::Regex;

use super::Clangd;
use super::dependants::is_header;
use crate::dialect::Provider;

static TEMPLATE_WITH_BODY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*template\s*<[^;{]*\{").expect("it is valid"));

impl Clangd {
    /// Those of `others` that `file` may include, at any depth.
    pub(super) async fn included_among(
        self: &Arc<Self>,
        call: &Call,
        file: &Path,
        others: &[PathBuf],
    ) -> Result<Answer<Vec<PathBuf>>> {
        let mut gaps = Gaps::default();
        let (_, context) = self.read(call, file, &Overlay::new()).await?.into_value(&mut gaps);
        let closure = &context.closure;
        let is_included = |other: &&PathBuf| {
            let may_be_named = closure.has_computed_include && is_header(other);
            self.serves(other) && (may_be_named || closure.files.contains(*other))
        };
        let value: Vec<PathBuf> = others.iter().filter(is_included).cloned().collect();
        gaps.merge(self.doubt_templates(call, &value));
        Ok(Answer { value, gaps })
    }

    /// Checking a header itself reads its templates' bodies, but not as its includers use them.
    pub(super) fn doubt_templates(&self, call: &Call, files: &[PathBuf]) -> Gaps {
        let has_template = |file: &&PathBuf| {
            let text = self.setup.documents.read(call, file);
            text.is_ok_and(|own| TEMPLATE_WITH_BODY.is_match(&own.text))
        };
        let mut gaps = Gaps::default();
        if let Some(header) = files.iter().filter(|file| is_header(file)).find(has_template) {
            let note = format!(
                "Errors that arise only when a function template of {} is instantiated don't show \
                here; build_solution finds them.",
                header.display()
            );
            gaps.add(Cause::Unresolved, note);
        }
        gaps
    }
}
