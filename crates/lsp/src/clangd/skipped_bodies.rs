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
        let others: Vec<PathBuf> = others.iter().filter(|own| self.serves(own)).cloned().collect();
        if others.is_empty() {
            return Ok(Answer::default());
        }
        let mut gaps = Gaps::default();
        let (_, context) = self.read(call, file, &Overlay::new()).await?.into_value(&mut gaps);
        let closure = &context.closure;
        let (value, rest): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|own| closure.files.contains(own));
        if closure.has_computed_include
            && let Some(header) = rest.iter().find(|own| is_header(own) && own.is_file())
        {
            let note = format!(
                "An `#include MACRO` may lead to a changed header, such as {}. Errors in its \
                functions' bodies show only if it is in `files` too.",
                header.display()
            );
            gaps.add(Cause::Unresolved, note);
        }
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
