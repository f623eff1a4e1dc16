//! Go, through gopls.

use std::path::Path;
use std::sync::LazyLock;

use idegate_model::{Cause, Error, Result};
use idegate_system::text;
use regex::Regex;
use serde_json::json;

use super::row::{Project, Protocol, Row, Site, name_of};

pub static ROW: Row = Row {
    dialect: Row::dialect("gopls"),
    family: "go",
    protocol: Protocol::Standard,
    suits: |_| true,
    toolchain: Some("go"),
    is_configuration: |name| matches!(name, "go.mod" | "go.sum" | "go.work" | "modules.txt"),
    describe,
    blank: "//go:build ignore\n\npackage ignored\n",
    sure_error: None,
    needs_utf8: true,
    imports,
    names,
};

fn describe(site: &Site, project: &mut Project) -> Result<()> {
    project.set_parameter("initializationOptions", json!({"pullDiagnostics": true}));
    // Tells Go's programs that telemetry is seen to, so they neither count nor upload.
    project.set_variable("GO_TELEMETRY_CHILD", "2");
    // Or a `go.mod` could name another toolchain to download and run.
    project.set_variable("GOTOOLCHAIN", "local");
    let own = site.toolchain.map(|go| go.path.with_file_name(""));
    let folders = own.into_iter().chain(site.environment.search_path());
    project.set_variable("PATH", std::env::join_paths(folders).map_err(Error::internal)?);
    if site.folders().any(|folder| folder.join("go.mod").is_file()) {
        let note =
            "A package that gopls can't import may only need `go mod download`, or a newer Go.";
        project.doubted = Some((&["BrokenImport"], note.into()));
    } else {
        let note = "Go files with no `go.mod` above them were checked without their imports.";
        project.gaps.add(Cause::OutsideBuild, note);
    }
    Ok(())
}

/// A file depends on its own package too, which goes by the folder's whole path.
fn imports(file: &Path, text: &str) -> Vec<String> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^|;)[ \t]*import[ \t]*(?:\((?://.*|[^)])*\)|.*)"#).unwrap()
    });
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["`/]([^"`/ \t\r\n]+)["`]"#).unwrap());
    let paths = IMPORT.find_iter(text).flat_map(|import| PATH.captures_iter(import.as_str()));
    paths.map(|path| path[1].to_owned()).chain([package_of(file)]).collect()
}

fn names(file: &Path, _: Option<&str>) -> Vec<String> {
    let mut names = vec![package_of(file)];
    if !name_of(file).ends_with("_test.go") {
        names.extend(file.parent().map(name_of));
        let manifest = text::read(&file.with_file_name("go.mod")).unwrap_or_default();
        let module = manifest.lines().find_map(|line| line.trim().strip_prefix("module"));
        let path = module.and_then(|rest| rest.split_whitespace().next());
        names.extend(path.and_then(|own| own.trim_matches('"').rsplit('/').next()).map(Into::into));
    }
    names
}

fn package_of(file: &Path) -> String {
    file.with_file_name("").to_string_lossy().into_owned()
}
