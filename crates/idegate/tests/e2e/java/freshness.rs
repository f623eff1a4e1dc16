//! The next call sees what was saved, whatever is cached.

use std::fs::{self, File};

use idegate_testkit::java::{compile, jdk, write_zip};

use super::replies::{search, source};
use super::{doodad, plain_sandbox};

#[test]
fn edits_to_sources_and_jars_show_at_once_and_after_a_restart() {
    let sandbox = plain_sandbox(&jdk(17));
    let project = sandbox.project("edited", &[("src/app/App.java", "package app; class App { }")]);
    let client = &mut sandbox.relay(&project);
    assert_eq!(search(client, "Okapi"), [""; 0]);

    let file = "src/app/Okapi.java";
    project.write(file, "package app;\nclass Okapi { }\n");
    assert_eq!(search(client, "Okapi"), ["app.Okapi"]);
    project.write(file, "package zoo;\nclass Okapi { class Calf { } }\n");
    assert_eq!(search(client, "Calf"), ["zoo.Okapi.Calf"]);
    source(client, "zoo.Okapi").assert_is(&project.read(file));
    fs::remove_file(project.root.join(file)).unwrap();
    assert_eq!(search(client, "Okapi"), [""; 0]);

    let jar = project.root.join("lib/doodad.jar");
    let first = compile(&[("acme/Doodad.java", &doodad(1))]);
    let second = compile(&[("acme/Gadget.java", &doodad(2).replace("Doodad", "Gadget"))]);
    write_zip(&jar, &first);
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);
    source(client, "acme.Doodad").assert_has(&["version1"], &[]);

    // As `cp -p` of a reproducible build does: neither the size nor the date changes.
    let overwrite = |classes| {
        let before = jar.metadata().unwrap();
        write_zip(&jar, classes);
        File::open(&jar).unwrap().set_modified(before.modified().unwrap()).unwrap();
        assert_eq!(jar.metadata().unwrap().len(), before.len());
    };
    overwrite(&second);
    assert_eq!(search(client, "Doodad"), [""; 0]);
    source(client, "acme.Gadget").assert_has(&["version2"], &[]);

    sandbox.run(&["stop"]).succeeded();
    overwrite(&first);
    let client = &mut sandbox.relay(&project);
    assert_eq!(search(client, "Gadget"), [""; 0]);
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);

    fs::remove_file(&jar).unwrap();
    assert_eq!(search(client, "Doodad"), [""; 0]);
}
