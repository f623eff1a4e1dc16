//! The `java.project` settings in `.vscode/settings.json`.

use std::collections::BTreeMap;
use std::path::Path;

use idegate_system::paths;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::jars::Pattern;
use super::layout::{self, Layout};
use crate::json;

const FILE: &str = ".vscode/settings.json";
const LIBRARIES: &str = "java.project.referencedLibraries";

#[derive(Deserialize)]
#[serde(untagged)]
enum Libraries {
    Listed(Vec<String>),
    Detailed {
        #[serde(default)]
        include: Vec<String>,
        #[serde(default)]
        exclude: Vec<String>,
        #[serde(default)]
        sources: BTreeMap<String, String>,
    },
}

struct Settings<'a> {
    file: &'a Path,
    text: &'a str,
    values: Map<String, Value>,
}

/// Whether it names the libraries.
pub fn read(root: &Path, layout: &mut Layout) -> bool {
    let file = root.join(FILE);
    // The rest of the file is no concern of ours, even if it is broken.
    let Some(text) = layout.text_of(&file).filter(|text| text.contains("java.project.")) else {
        return false;
    };
    let settings = match json::parse(&text) {
        Ok(values) => Settings { file: &file, text: &text, values },
        Err(error) => {
            let problem = format!("{error}. The file is not used until it is mended.");
            layout.complain(&file, error.line(), problem);
            return false;
        }
    };
    let place = |text: &str| root.join(paths::from_text(text));
    let folders: Option<Vec<String>> =
        settings.get("java.project.sourcePaths", "a list of folders", layout);
    for folder in folders.iter().flatten().map(|text| place(text)) {
        layout.add_source_folder(&folder, layout::is_for_tests(root, &folder));
    }
    let output: Option<String> = settings.get("java.project.outputPath", "a folder", layout);
    let output = output.filter(|text| !text.is_empty());
    layout.outputs.extend(output.map(|text| paths::resolve(&place(&text))));

    let shape = "a list of patterns, or an object with `include`, `exclude` and `sources`";
    let libraries = settings.get(LIBRARIES, shape, layout);
    if folders.is_some() || libraries.is_some() {
        layout.file.get_or_insert(file.clone());
    }
    let (include, exclude, sources) = match libraries {
        None => return false,
        Some(Libraries::Listed(include)) => (include, Vec::new(), BTreeMap::new()),
        Some(Libraries::Detailed { include, exclude, sources }) => (include, exclude, sources),
    };
    let excluded: Vec<_> =
        exclude.iter().filter_map(|text| settings.pattern(root, text, layout)).collect();
    for text in &include {
        let Some(pattern) = settings.pattern(root, text, layout) else { continue };
        match pattern.literal() {
            None => layout.add_matches(&pattern, &excluded),
            Some(jar) if excluded.iter().any(|own| own.matches(jar)) => {}
            Some(jar) if layout.seen.note(jar) => layout.add_library(jar, None, false),
            Some(jar) => {
                let problem = format!("{} does not exist.", jar.display());
                layout.complain(&file, settings.line_of(text), problem);
            }
        }
    }
    sources.iter().for_each(|(jar, sources)| layout.attach_sources(&place(jar), &place(sources)));
    true
}

impl Settings<'_> {
    fn get<T: DeserializeOwned>(&self, key: &str, shape: &str, layout: &mut Layout) -> Option<T> {
        let value = T::deserialize(self.values.get(key).filter(|value| !value.is_null())?).ok();
        if value.is_none() {
            layout.complain(self.file, self.line_of(key), format!("`{key}` must be {shape}."));
        }
        value
    }

    fn pattern(&self, root: &Path, text: &str, layout: &mut Layout) -> Option<Pattern> {
        let complain = |error| layout.complain(self.file, self.line_of(text), format!("{error}."));
        Pattern::new(root, text).map_err(complain).ok()
    }

    fn line_of(&self, string: &str) -> usize {
        let quoted = Value::from(string).to_string();
        let find = |text: &str| self.text.lines().position(|line| line.contains(text));
        find(&quoted).or_else(|| find(LIBRARIES)).unwrap_or(0) + 1
    }
}
