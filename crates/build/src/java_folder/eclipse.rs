//! Eclipse's `.classpath`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_system::environment::Environment;
use idegate_system::{home, paths};
use regex::Regex;
use roxmltree::{Document, Node};

use super::jars::Pattern;
use super::layout::Layout;
use crate::output::pattern;

pub const FILE: &str = ".classpath";
const JRE: &str = "org.eclipse.jdt.launching.JRE_CONTAINER";

/// As in `JavaSE-1.8`, `JavaSE-17`, `jdk1.8.0_202` and `java-21-openjdk`.
static RELEASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:SE|jdk|jre|java|temurin)[-_ ]?(?:1\.)?([0-9]+)[^/]*/?$"));

/// Whether there is one that could be read.
pub fn read(root: &Path, environment: &Environment, layout: &mut Layout) -> bool {
    let file = root.join(FILE);
    let Some(text) = layout.text_of(&file) else { return false };
    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(error) => {
            let line = match error {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                    text.lines().count()
                }
                _ => error.pos().row as usize,
            };
            layout.complain(
                &file,
                line,
                format!("{error}. The file is not used until it is mended."),
            );
            return false;
        }
    };
    let mut entries = Entries { root, environment, layout };
    for entry in document.descendants().filter(|node| node.has_tag_name("classpathentry")) {
        if let Err(problem) = entries.add(entry) {
            let line = document.text_pos_at(entry.range().start).row as usize;
            entries.layout.complain(&file, line, problem);
        }
    }
    layout.file = Some(file);
    true
}

struct Entries<'a> {
    root: &'a Path,
    environment: &'a Environment,
    layout: &'a mut Layout,
}

impl Entries<'_> {
    fn add(&mut self, entry: Node<'_, '_>) -> Result<(), String> {
        let path = entry.attribute("path").ok_or("The entry has no `path`.")?;
        let is_test = entry.descendants().any(|own| {
            own.attribute("name") == Some("test") && own.attribute("value") == Some("true")
        });
        match entry.attribute("kind").unwrap_or_default() {
            "src" if path.starts_with('/') => {
                return Err(format!("The Eclipse project `{path}` is not on the classpath."));
            }
            "src" => {
                let folder = paths::resolve(&self.root.join(paths::from_text(path)));
                self.layout.add_source_folder(&folder, is_test);
                let excluded = entry.attribute("excluding").unwrap_or_default().split('|');
                for text in excluded.filter(|text| !text.is_empty()) {
                    // A folder is left out of another so that it can be an entry of its own.
                    let own = format!("{path}/{text}");
                    let mut all =
                        entry.document().descendants().filter_map(|o| o.attribute("path"));
                    if !all.any(|other| other == own.trim_matches('/')) {
                        let pattern = Pattern::new(&folder, text).map_err(|e| format!("{e}."))?;
                        self.layout.excluded.push(pattern);
                    }
                }
            }
            "output" => self.layout.outputs.push(paths::resolve(&self.root.join(path))),
            "con" if path.starts_with(JRE) => {
                self.layout.release = RELEASE.captures(path).and_then(|own| own[1].parse().ok());
            }
            "con" => {
                return Err(format!(
                    "Only Eclipse knows the jars of `{path}`. List them as `lib` entries."
                ));
            }
            "var" if path == "JRE_LIB" => {}
            kind @ ("lib" | "var") => {
                let mut locate = |path| match kind {
                    "lib" => self.existing(self.in_workspace(path)),
                    _ => self.existing(self.expand(path)?),
                };
                let file = locate(path)?;
                let sources = entry.attribute("sourcepath").and_then(|own| locate(own).ok());
                self.layout.add_library(&file, sources, is_test);
            }
            kind => return Err(format!("`{kind}` is not a kind of entry.")),
        }
        Ok(())
    }

    fn existing(&mut self, file: PathBuf) -> Result<PathBuf, String> {
        match self.layout.seen.note(&file) {
            true => Ok(file),
            false => Err(format!("{} does not exist.", file.display())),
        }
    }

    /// A path that begins with a slash may begin with the name of a project: one beside this, or
    /// this one, whose folder may be named otherwise.
    fn in_workspace(&self, text: &str) -> PathBuf {
        let written = paths::from_text(text);
        let plain = self.root.join(&written);
        let Ok(below) = written.strip_prefix("/") else { return plain };
        let beside = self.root.parent().map(|parent| parent.join(below));
        let own = self.root.join(below.iter().skip(1).collect::<PathBuf>());
        let places = [plain.clone()].into_iter().chain(beside).chain([own]);
        places.into_iter().find(|place| place.exists()).unwrap_or(plain)
    }

    fn expand(&self, text: &str) -> Result<PathBuf, String> {
        let text = text.trim_start_matches('/');
        let (name, rest) = text.split_once('/').unwrap_or((text, ""));
        let usual =
            || Some(home::user_folder()?.join(".m2/repository")).filter(|_| name == "M2_REPO");
        let start = self.environment.get(name).map(PathBuf::from).or_else(usual);
        let start = start.ok_or_else(|| {
            format!("The variable `{name}` has no value. Set it in the environment.")
        })?;
        Ok(paths::normalize(&self.root.join(start).join(rest)))
    }
}
