//! Our list of types, against what the JDK's own tools list.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use idegate_testkit::java::jdk;
use idegate_testkit::{Client, Finished};

use super::replies::search_with;

/// `jar tf` on each argument, in one JVM.
const JAR_TF: &str = r#"class List {
    public static void main(String[] jars) {
        var tool = java.util.spi.ToolProvider.findFirst("jar").get();
        for (var jar : jars) if (tool.run(System.out, System.err, "tf", jar) != 0) System.exit(1);
    }
}"#;

pub fn jar_entries(jars: &[PathBuf]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("List.java"), JAR_TF).unwrap();
    let mut java = Command::new(jdk(17).join("bin/java"));
    Finished::of(java.arg("List.java").args(jars).current_dir(&folder)).succeeded()
}

pub fn image_entries(jdk: &Path) -> String {
    let mut jimage = Command::new(jdk.join("bin/jimage"));
    Finished::of(jimage.arg("list").arg(jdk.join("lib/modules"))).succeeded()
}

/// The type in an entry, unless it is anonymous, local, or no type at all.
fn type_in(entry: &str) -> Option<String> {
    let path = entry.trim().strip_suffix(".class")?;
    let is_unnamed = path.split('$').skip(1).any(|part| part.starts_with(char::is_numeric));
    (!is_unnamed && !path.ends_with("-info")).then(|| path.replace(['/', '$'], "."))
}

/// Checks that we list these entries' types and the project's `own`, and no others. Returns them.
#[track_caller]
pub fn assert_lists(client: &mut Client, entries: &str, own: &[&str], feature: u32) -> Vec<String> {
    let mut expected: BTreeSet<String> = own.iter().map(|&name| name.to_owned()).collect();
    let mut for_later_jdks = BTreeSet::new();
    for entry in entries.lines() {
        let versioned =
            entry.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/'));
        let (version, entry) = versioned.unwrap_or(("0", entry));
        let applies = version.parse::<u32>().unwrap() <= feature;
        if applies { &mut expected } else { &mut for_later_jdks }.extend(type_in(entry));
    }
    assert!(expected.len() > 20_000, "only {} types were listed", expected.len());

    let everything = json!({"name": "*", "matchMode": "fuzzy", "maxResults": 1_000_000});
    let hits = search_with(client, everything);
    let hits = hits.as_array().unwrap().iter().map(|hit| hit.as_str().or(hit["fqn"].as_str()));
    let listed: Vec<String> = hits.map(|name| name.unwrap().to_owned()).collect();
    let ours: BTreeSet<String> = listed.iter().map(|name| name.replace('$', ".")).collect();
    let missing: Vec<_> = expected.difference(&ours).take(30).collect();
    let extra = ours.difference(&expected).filter(|name| !for_later_jdks.contains(*name));
    let extra: Vec<_> = extra.take(30).collect();
    assert!(missing.is_empty() && extra.is_empty(), "missing: {missing:?}\nextra: {extra:?}");
    listed
}
