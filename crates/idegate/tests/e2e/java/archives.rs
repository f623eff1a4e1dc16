//! Jars of every shape, and damaged ones.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use idegate_testkit::java::{Files, Pom, artifact, compile, jar, jdk, write_zip};
use idegate_testkit::{Finished, Project};

use super::maven::Repositories;
use super::replies::{SOURCE, search, search_despite, source};
use super::{doodad, plain_sandbox, sandbox};

/// The class files of the given name.
fn only(classes: &Files, name: &str) -> Files {
    classes.iter().filter(|(file, _)| file.contains(name)).cloned().collect()
}

fn multi_release(classes: &Files) -> Files {
    let manifest = b"Manifest-Version: 1.0\r\nMulti-Release: true\r\n\r\n".to_vec();
    let versioned = |(file, bytes)| (format!("META-INF/versions/11/{file}"), bytes);
    let mut files = vec![("META-INF/MANIFEST.MF".to_owned(), manifest)];
    files.extend(only(classes, "Released"));
    files
        .extend(only(classes, "Released").into_iter().chain(only(classes, "Later")).map(versioned));
    files
}

/// J3 and J7.
#[test]
fn odd_jars_on_a_maven_classpath_are_read_and_a_truncated_one_is_named() {
    let mut sandbox = plain_sandbox(&jdk(17));
    let repositories = Repositories::new(&mut sandbox);
    let types = ["Truncated", "Released", "Later", "Scripted", "Linked"];
    let text = types.map(|name| format!("class {name}Okapi {{ void in{name}() {{ }} }}")).concat();
    let classes = compile(&[("odd/All.java", &format!("package odd; {text}"))]);
    let zipped = |files: &Files| {
        write_zip(&sandbox.folder.join("scratch.zip"), files);
        fs::read(sandbox.folder.join("scratch.zip")).unwrap()
    };
    let whole = zipped(&only(&classes, "Truncated"));
    let script = b"#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n";
    let kotlin = artifact("org.jetbrains.kotlin:kotlin-stdlib:2.2.21");
    let android = artifact("com.jakewharton.timber:timber:5.0.1@aar");
    let libraries = [
        ("truncated", "jar", whole[..whole.len() - 40].to_vec()),
        ("released", "jar", zipped(&multi_release(&classes))),
        ("scripted", "jar", [script.to_vec(), zipped(&only(&classes, "Scripted"))].concat()),
        ("kotlin", "jar", fs::read(kotlin).unwrap()),
        ("android", "aar", fs::read(android).unwrap()),
    ];
    let remote = Project { root: repositories.remote.clone() };
    let mut pom = Pom::new("demo:odd:1");
    for (name, extension, bytes) in libraries {
        let coordinates = format!("odd:{name}:1");
        remote.write(&format!("odd/{name}/1/{name}-1.{extension}"), bytes);
        remote.write(&format!("odd/{name}/1/{name}-1.pom"), Pom::new(&coordinates).to_string());
        pom = pom.dependency_with(&coordinates, &format!("<type>{extension}</type>"));
    }
    write_zip(&sandbox.folder.join("linked.jar"), &only(&classes, "Linked"));
    for name in ["a", "b", "c"] {
        let link = sandbox.folder.join(format!("{name}.jar"));
        symlink("linked.jar", &link).unwrap();
        let scope = format!("<scope>system</scope><systemPath>{}</systemPath>", link.display());
        pom = pom.dependency_with(&format!("odd:{name}:1"), &scope);
    }
    let settings = "[java]\ndownload_sources = false\n";
    let project =
        sandbox.project("odd", &[("pom.xml", &pom.to_string()), ("idegate.toml", settings)]);
    let client = &mut sandbox.relay(&project);

    assert_eq!(search_despite(client, "TruncatedOkapi", "truncated-1.jar"), [""; 0]);
    let readable = [
        ("odd.ReleasedOkapi", "inReleased("),
        ("odd.LaterOkapi", "inLater("),
        ("odd.ScriptedOkapi", "inScripted("),
        ("odd.LinkedOkapi", "inLinked("),
        ("kotlin.text.Regex", "matchEntire("),
        ("timber.log.Timber.DebugTree", "createStackElementTag("),
    ];
    for (name, method) in readable {
        let simple = name.trim_start_matches("odd.");
        assert_eq!(search_despite(client, simple, "truncated-1.jar"), [name]);
        source(client, name).assert_has(&[method], &[]);
    }

    fs::write(repositories.local.join("odd/truncated/1/truncated-1.jar"), whole).unwrap();
    assert_eq!(search(client, "TruncatedOkapi"), ["odd.TruncatedOkapi"]);
}

/// J3.
#[test]
fn a_jar_behind_three_links_in_a_plain_folder_is_one_hit() {
    let sandbox = plain_sandbox(&jdk(17));
    let project = sandbox.project("links", &[("src/App.java", "class App { }")]);
    jar(&project.root.join("lib/doodad-1.jar"), &[("acme/Doodad.java", &doodad(1))]);
    let links = [("doodad-1", "a"), ("doodad-1", "b"), ("b", "c"), ("gone", "dangling")];
    for (target, name) in links {
        symlink(format!("{target}.jar"), project.root.join(format!("lib/{name}.jar"))).unwrap();
    }
    symlink(".", project.root.join("lib/loop")).unwrap();
    let client = &mut sandbox.relay(&project);
    let reply = client.call("searchJavaTypes", json!({"name": "Doodad"}));
    assert_eq!(reply.json(), json!(["acme.Doodad"]), "{reply:?}");
}

/// Packs one entry of 65 MiB, of which only the start is `content`.
fn pack_oversized(archive: &Path, name: &str, content: &[u8]) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Project { root: temporary.path().to_owned() };
    folder.write(name, content);
    let file = fs::File::options().write(true).open(folder.root.join(name)).unwrap();
    file.set_len(65 << 20).unwrap();
    let mut jar = Command::new(jdk(17).join("bin/jar"));
    Finished::of(jar.arg("cMf").arg(archive).arg(name).current_dir(&folder.root)).succeeded();
}

#[test]
fn unpacking_is_bounded_and_no_entrys_name_decides_where_a_file_goes() {
    let sandbox = sandbox();
    let project = sandbox.project("a/b/c/d/packed", &[("src/App.java", "class App { }")]);
    let library = |name: &str| project.root.join("lib").join(name);
    let others = "package acme; class HugeClass { } class Climber { int up() { return 7; } }";
    let classes = compile(&[("acme/Doodad.java", &doodad(1)), ("acme/Others.java", others)]);
    write_zip(&library("doodad.jar"), &only(&classes, "Doodad"));
    pack_oversized(&library("doodad-sources.jar"), "acme/Doodad.java", doodad(1).as_bytes());
    pack_oversized(&library("huge.jar"), "acme/HugeClass.class", &only(&classes, "HugeClass")[0].1);

    // Wherever in the sandbox these were unpacked, they would end up inside it.
    let absolute = format!("{}/escaped", sandbox.folder.display());
    let stems =
        ["../../escaped", "acme/../../../escaped", "acme/Climber$/../../../escaped", &absolute];
    let mut entries = only(&classes, "Climber");
    let bytes = only(&classes, "HugeClass").remove(0).1;
    entries.extend(stems.map(|stem| (format!("{stem}.class"), bytes.clone())));
    write_zip(&library("climber.jar"), &entries);
    write_zip(&library("climber-sources.jar"), &stems.map(|stem| (format!("{stem}.java"), others)));
    let client = &mut sandbox.relay(&project);

    for name in ["acme.Doodad", "acme.HugeClass"] {
        let reply = format!("{:?}", client.call(SOURCE, json!({"fullyQualifiedName": name})));
        assert!(reply.contains("64 MiB") && reply.len() < 5000, "{reply:.5000}");
    }
    source(client, "acme.Climber").assert_has(&["return 7;"], &[]);
    for name in stems.into_iter().chain(["escaped"]) {
        let reply = client.call(SOURCE, json!({"fullyQualifiedName": name}));
        assert!(!reply.text.contains("internal_error"), "{reply:?}");
    }
    let mut find = Command::new("find");
    find.arg(&sandbox.folder).args(["-name", "escaped*", "-o", "-size", "+60M"]);
    assert_eq!(Finished::of(&mut find).succeeded(), "");
}
