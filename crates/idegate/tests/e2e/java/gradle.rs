//! The classpath and the sources that Gradle gives.

use super::replies::{search, search_despite};
use super::{assert_two_doodads, publish_doodad, sandbox};

/// J5, and then J2.
#[test]
fn what_resolved_answers_with_gradles_reason_and_then_each_project_has_its_version() {
    let mut sandbox = sandbox();
    sandbox.with_own_gradle();
    let repository = sandbox.folder.join("repository");
    for version in 1..=3 {
        publish_doodad(&repository, version);
    }
    let script = |dependencies: &str| {
        format!(
            "plugins {{ id 'java' }}\nrepositories {{ maven {{ url = uri('{}') }} }}\n\
            dependencies {{ {dependencies} }}\n",
            repository.display()
        )
    };
    let files = [
        ("settings.gradle", "include 'old', 'new'\n"),
        ("old/build.gradle", &script("implementation 'acme:doodad:1'")),
        (
            "new/build.gradle",
            &script("implementation project(':old'); testImplementation 'acme:dodaod:2'"),
        ),
        ("old/src/main/java/old/Okapi.java", "package old; public class Okapi { }"),
    ];
    let project = sandbox.project("modules", &files);
    let client = &mut sandbox.relay(&project);

    for name in ["acme.Doodad", "old.Okapi", "java.util.List"] {
        assert_eq!(search_despite(client, name, "acme:dodaod"), [name]);
    }

    project.replace("new/build.gradle", "dodaod", "doodad");
    assert_two_doodads(client);
    assert_eq!(search(client, "Okapi"), ["old.Okapi"]);
    for folder in ["build", "old/build", "new/build"] {
        assert!(!project.root.join(folder).exists(), "reading made {folder}");
    }
}
