//! What CMake doesn't tell about configure presets: their folders, generators and environments.
//! Whether a preset is valid and enabled, and what it configures, is left to CMake.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_system::environment::Environment;
use idegate_system::files::{self, Stamp};
use idegate_system::{paths, text};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::json;
use crate::output::pattern;

/// The user's own come first.
pub const FILES: [&str; 2] = ["CMakeUserPresets.json", "CMakePresets.json"];
/// Bounds the expansion of variables that name each other, which CMake refuses.
const MAX_DEPTH: usize = 4;

static MACRO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(env|penv|)\{([^}]*)\}"));

#[derive(Default)]
pub struct Presets {
    /// Those that aren't hidden.
    pub all: Vec<Preset>,
    /// Of the files' content. `None` if there are none.
    pub hash: Option<u64>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    is_settled: bool,
}

/// With all that it inherits.
#[derive(Clone, Debug, Default)]
pub struct Preset {
    pub name: String,
    pub folder: Option<PathBuf>,
    pub generator: Option<String>,
    pub build_type: Option<String>,
    pub has_make_program: bool,
    source: PathBuf,
    file_folder: PathBuf,
    variables: BTreeMap<String, Option<String>>,
}

impl Presets {
    pub fn read(source: &Path) -> Self {
        let mut presets = Self { is_settled: true, ..Self::default() };
        let mut written = Vec::new();
        FILES.iter().for_each(|name| presets.read_file(source, source.join(name), &mut written));
        let visible = written.iter().filter(|(_, preset)| preset["hidden"] != true);
        presets.all =
            visible.map(|(folder, own)| Preset::new(source, folder, own, &written)).collect();
        presets
    }

    pub fn hold(&self) -> bool {
        self.is_settled && self.stamps.iter().all(|(file, stamp)| Stamp::of(file) == *stamp)
    }

    pub fn named(&self, name: &str) -> Option<&Preset> {
        self.all.iter().find(|preset| preset.name == name)
    }

    /// The likeliest for daily work, of those in what `cmake --list-presets` printed.
    pub fn usual(&self, listing: &str, build_type: Option<&str>) -> Option<&Preset> {
        let enabled =
            self.all.iter().filter(|own| listing.contains(&format!("\n  \"{}\"", own.name)));
        enabled.min_by_key(|preset| {
            let name = preset.name.to_lowercase();
            let builds =
                |wanted: &str| preset.build_type.iter().any(|own| own.eq_ignore_ascii_case(wanted));
            let is_debug =
                builds(super::DEBUG) || name.contains("debug") || name.starts_with("dev");
            (!build_type.is_some_and(builds), name != "default", !is_debug)
        })
    }

    fn read_file(&mut self, source: &Path, file: PathBuf, written: &mut Vec<(PathBuf, Value)>) {
        if self.stamps.iter().any(|(known, _)| *known == file) {
            return;
        }
        let stamp = Stamp::of(&file);
        self.is_settled &= stamp.is_none_or(|own| own.is_settled());
        self.stamps.push((file.clone(), stamp));
        let Some(text) = text::read(&file) else { return };
        self.hash = Some(self.hash.unwrap_or(0).rotate_left(1) ^ files::hash(text.as_bytes()));
        let content: Value = json::parse(&text).unwrap_or_default();
        let folder = file.parent().unwrap_or(source).to_owned();
        let own = content["configurePresets"].as_array().into_iter().flatten();
        written.extend(own.map(|preset| (folder.clone(), preset.clone())));
        let context = Preset { source: source.into(), file_folder: folder, ..Preset::default() };
        for name in strings(&content["include"]) {
            let included =
                context.file_folder.join(context.expand(name, &Environment::current(), 0));
            self.read_file(source, paths::resolve(&included), written);
        }
    }
}

impl Preset {
    fn new(source: &Path, file_folder: &Path, own: &Value, all: &[(PathBuf, Value)]) -> Self {
        let mut line = Vec::new();
        add_ancestry(own, all, &mut line);
        let field = |pointer: &str| line.iter().find_map(|preset| preset.pointer(pointer));
        let text = |pointer: &str| {
            field(pointer).and_then(|own| own.as_str().or(own["value"].as_str())).map(String::from)
        };
        let variables =
            line.iter().rev().filter_map(|own| own["environment"].as_object()).flatten();
        let variables =
            variables.map(|(name, value)| (name.clone(), value.as_str().map(String::from)));
        let preset = Self {
            name: text("/name").unwrap_or_default(),
            folder: None,
            generator: text("/generator"),
            build_type: text("/cacheVariables/CMAKE_BUILD_TYPE"),
            has_make_program: text("/cacheVariables/CMAKE_MAKE_PROGRAM").is_some(),
            source: source.to_owned(),
            file_folder: file_folder.to_owned(),
            variables: variables.collect(),
        };
        let expand = |text: String| preset.expand(&text, &Environment::current(), 0);
        let folder = text("/binaryDir").map(|own| paths::resolve(&source.join(expand(own))));
        Self { folder, build_type: preset.build_type.clone().map(expand), ..preset }
    }

    /// `cmake --build` doesn't do this, and a preset's compiler may need its variables.
    pub fn apply_to(&self, environment: &mut Environment) {
        let outer = environment.clone();
        for (name, value) in &self.variables {
            value.iter().for_each(|value| environment.set(name, self.expand(value, &outer, 0)));
        }
    }

    fn expand(&self, text: &str, outer: &Environment, depth: usize) -> String {
        let shown = |path: &Path| path.display().to_string();
        let value = |parts: &Captures<'_>| match (&parts[1], &parts[2]) {
            ("", "sourceDir") => shown(&self.source),
            ("", "sourceParentDir") => shown(self.source.parent().unwrap_or(&self.source)),
            ("", "sourceDirName") => shown(self.source.file_name().unwrap_or_default().as_ref()),
            ("", "fileDir") => shown(&self.file_folder),
            ("", "presetName") => self.name.clone(),
            ("", "generator") => self.generator.clone().unwrap_or_default(),
            ("", "hostSystemName") => host_system_name().to_owned(),
            ("", "pathListSep") => if host_system_name() == "Windows" { ";" } else { ":" }.into(),
            ("", "dollar") => "$".to_owned(),
            ("", _) => parts[0].to_owned(),
            (kind, name) => match self.variables.get(name) {
                Some(Some(own)) if kind == "env" && depth < MAX_DEPTH => {
                    self.expand(own, outer, depth + 1)
                }
                _ => outer.get(name).unwrap_or_default().to_owned(),
            },
        };
        MACRO.replace_all(text, value).into_owned()
    }
}

/// The preset and those that it inherits from, in the order in which their fields count.
fn add_ancestry<'a>(preset: &'a Value, all: &'a [(PathBuf, Value)], line: &mut Vec<&'a Value>) {
    if line.iter().any(|known| std::ptr::eq(*known, preset)) {
        return;
    }
    line.push(preset);
    for name in strings(&preset["inherits"]) {
        if let Some((_, parent)) = all.iter().find(|(_, other)| other["name"] == name) {
            add_ancestry(parent, all, line);
        }
    }
}

/// A string, or those of an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

fn host_system_name() -> &'static str {
    match std::env::consts::OS {
        "macos" => "Darwin",
        "windows" => "Windows",
        _ => "Linux",
    }
}
