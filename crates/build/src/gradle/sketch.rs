//! A build as Gradle's conventions would have it, for while Gradle can't be asked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use idegate_model::documents::Snapshot;
use idegate_model::java::{Module, SourceFolder};

use crate::java::{Member, Model};

const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

pub fn model(root: &Path, top_file: &Path, snapshot: &Snapshot) -> Model {
    let mut folders = BTreeSet::from([root]);
    for file in snapshot.files.iter().filter(|file| file.starts_with(root)) {
        if SCRIPTS.iter().any(|script| file.ends_with(script)) {
            folders.extend(file.parent());
        } else if file.extension().is_some_and(|extension| extension == "java") {
            // A project needs no script of its own.
            let above = file.ancestors().take_while(|folder| *folder != root);
            let sources = above.filter(|folder| folder.ends_with("src/main/java")).last();
            folders.extend(sources.and_then(|sources| sources.ancestors().nth(3)));
        }
    }
    folders.retain(|folder| folder.starts_with(root) && !folder.starts_with(root.join("buildSrc")));
    let members = folders.into_iter().map(|folder| member(root, top_file, folder));
    Model { members: members.collect(), ..Model::default() }
}

fn member(root: &Path, top_file: &Path, folder: &Path) -> Member {
    let below = folder.strip_prefix(root).unwrap_or(folder);
    let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
    let outputs = |set: &str| -> Vec<PathBuf> {
        ["build/classes/java", "build/resources"].map(|own| folder.join(own).join(set)).into()
    };
    let script = SCRIPTS.iter().map(|script| folder.join(script)).find(|file| file.is_file());
    Member {
        module: Module {
            name: format!(":{}", parts.join(":")),
            folder: folder.to_owned(),
            source_folders: usual_folders(folder).into(),
            outputs: outputs("main"),
            test_outputs: outputs("test"),
            ..Module::default()
        },
        name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        build_file: script.unwrap_or_else(|| top_file.to_owned()),
        kind: "project".to_owned(),
        ..Member::default()
    }
}

pub fn usual_folders(project: &Path) -> [SourceFolder; 2] {
    [("src/main/java", false), ("src/test/java", true)].map(|(path, is_test)| SourceFolder {
        path: project.join(path),
        is_test,
        is_generated: false,
    })
}
