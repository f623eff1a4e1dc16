//! Which Cargo workspace a file belongs to. All of this blocks on the disk.

use std::path::{Path, PathBuf};

use idegate_model::Document;
use idegate_system::{paths, text};

pub const MANIFEST: &str = "Cargo.toml";
pub const LOCKFILE: &str = "Cargo.lock";

pub fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|own| own == "rs")
}

pub fn is_build_script(file: &Path) -> bool {
    file.ends_with("build.rs") && file.with_file_name(MANIFEST).is_file()
}

/// Where a package of procedural macros has their source.
pub fn macros_folder(manifest: &Document) -> Option<PathBuf> {
    let keys = ["proc-macro", "proc_macro"];
    let text = Some(&manifest.text).filter(|text| keys.iter().any(|key| text.contains(key)))?;
    let library = text.parse::<toml::Table>().ok()?.remove("lib")?;
    keys.iter().find(|key| library.get(key).and_then(toml::Value::as_bool) == Some(true))?;
    let root = library.get("path").and_then(toml::Value::as_str).unwrap_or("src/lib.rs");
    Some(paths::normalize(&manifest.path.with_file_name(root)).parent()?.to_owned())
}

pub fn manifest_in(folder: &Path) -> Option<toml::Table> {
    text::read(&folder.join(MANIFEST))?.parse().ok()
}

pub fn package_of(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(MANIFEST).is_file())
}

/// The folder of the file's workspace, or of its package if that stands alone.
pub fn top_of(file: &Path) -> Option<PathBuf> {
    let package = package_of(file)?;
    let named = manifest_in(package).and_then(|manifest| {
        Some(paths::normalize(&package.join(manifest.get("package")?.get("workspace")?.as_str()?)))
    });
    let holds = |folder: &&Path| {
        let workspace = manifest_in(folder).and_then(|mut own| own.remove("workspace"));
        let lists = |key: &str| {
            let paths = workspace.as_ref().and_then(|own| own.get(key)?.as_array());
            let mut paths = paths.into_iter().flatten().filter_map(toml::Value::as_str);
            paths.any(|path| package.starts_with(folder.join(path)))
        };
        workspace.is_some() && (lists("members") || !lists("exclude"))
    };
    named.or_else(|| Some(package.ancestors().find(holds).unwrap_or(package).to_owned()))
}

/// The paths that a manifest names, or may inherit from its workspace.
pub fn paths_used_by(manifest: &Path) -> Vec<PathBuf> {
    fn collect(folder: &Path, table: &toml::Table, found: &mut Vec<PathBuf>) {
        let path = table.get("path").and_then(toml::Value::as_str);
        found.extend(path.map(|path| paths::normalize(&folder.join(path))));
        for inner in table.values().filter_map(toml::Value::as_table) {
            collect(folder, inner, found);
        }
    }
    let mut found = Vec::new();
    for folder in manifest.parent().into_iter().chain(top_of(manifest).as_deref()) {
        collect(folder, &manifest_in(folder).unwrap_or_default(), &mut found);
    }
    found
}

/// Whether Cargo takes a file for the root of a crate without being told.
pub fn is_crate_root(file: &Path) -> bool {
    let is_in = |folder: &str| file.parent().is_some_and(|own| own.ends_with(folder));
    let is_named = ["main.rs", "lib.rs"].iter().any(|name| file.ends_with(name));
    is_rust(file)
        && (is_named || ["src/bin", "tests", "examples", "benches"].into_iter().any(is_in))
}

/// The files that may tell Cargo and rustup how to work in `top`, whether they exist or not.
pub fn settings_for(top: &Path) -> impl Iterator<Item = PathBuf> {
    let names = [".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];
    top.ancestors().flat_map(move |folder| names.map(|name| folder.join(name)))
}
