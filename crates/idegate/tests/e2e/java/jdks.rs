//! Which JDK answers, and what it gives with and without its sources.

use std::os::unix::fs::symlink;
use std::path::Path;

use idegate_testkit::java::{Pom, entry, jdk};

use super::listing::{assert_lists, image_entries};
use super::replies::{methods, search, search_despite, source};
use super::{NO_LENGTH_LIMIT, plain_sandbox, sandbox};

/// Makes `home` a JDK like `real`, whose `src.zip` is a link to nothing, as Debian's is.
fn without_sources(real: &Path, home: &Path) {
    std::fs::create_dir_all(home.join("lib")).unwrap();
    for name in ["bin", "release", "lib/modules", "lib/jrt-fs.jar"] {
        symlink(real.join(name), home.join(name)).unwrap();
    }
    symlink("../../sources/src.zip", home.join("lib/src.zip")).unwrap();
}

/// J6.
#[test]
fn the_jdk_that_the_project_targets_answers_or_is_said_to_be_missing() {
    let mut sandbox = sandbox();
    sandbox.set("PATH", format!("/usr/bin:/bin:{}/bin", jdk(25).display()));
    let pom = |release| Pom::new("demo:app:1").release(release).to_string();
    let project = sandbox.project("modern", &[("pom.xml", &pom(25))]);
    let client = &mut sandbox.relay(&project);

    assert_eq!(search(client, "Gatherer"), ["java.util.stream.Gatherer"]);
    let original = entry(&jdk(25).join("lib/src.zip"), "java.base/java/util/stream/Gatherer.java");
    source(client, "java.util.stream.Gatherer").assert_is(&String::from_utf8(original).unwrap());

    project.write("pom.xml", pom(99));
    assert_eq!(search_despite(client, "java.util.List", "99"), ["java.util.List"]);

    project.write("pom.xml", pom(17));
    assert_eq!(search(client, "Gatherer"), [""; 0]);
    assert_eq!(search(client, "SequencedCollection"), [""; 0]);
}

/// J6.
#[test]
fn a_jdk_whose_sources_are_a_dangling_link_is_decompiled() {
    let mut sandbox = sandbox();
    let home = sandbox.folder.join("jdk");
    without_sources(&jdk(17), &home);
    sandbox.set("JAVA_HOME", &home);
    let project = sandbox.project("app", &[("pom.xml", &Pom::new("demo:app:1").to_string())]);
    let client = &mut sandbox.relay(&project);
    assert_eq!(search(client, "java.util.Stack"), ["java.util.Stack"]);
    let stack = methods(client, "java.util.Stack", &["push"]);
    stack.assert_labelled("decompiled");
    stack.assert_has(&["class Stack<E> extends Vector<E>", "addElement("], &["pop()"]);
}

#[test]
fn a_jdks_types_are_those_that_jimage_lists_and_have_outlines() {
    for feature in [17, 25] {
        let folder = tempfile::tempdir().unwrap();
        without_sources(&jdk(feature), folder.path());
        let sandbox = plain_sandbox(folder.path());
        let files = [("src/App.java", "class App { }"), ("idegate.toml", NO_LENGTH_LIMIT)];
        let client = &mut sandbox.relay(&sandbox.project("app", &files));
        let types = assert_lists(client, &image_entries(&jdk(feature)), &["App"], feature);
        for name in types.iter().filter(|name| *name != "App").step_by(200) {
            let outline = source(client, name);
            outline.assert_labelled("outline");
            outline.assert_has(&[name.rsplit(['.', '$']).next().unwrap()], &[]);
        }
    }
}
