//! The classpath and the sources that Maven gives.

use std::fs;
use std::path::PathBuf;

use idegate_testkit::java::{Pom, jdk, local_repository, publish};
use idegate_testkit::{Project, Sandbox, tools};

use super::replies::{search, search_despite, source};
use super::{SETTINGS, assert_two_doodads, doodad, plain_sandbox, publish_doodad, sandbox};

/// A user whose `settings.xml` moves the local repository, and has a folder stand for Central.
/// Plugins are the real ones.
pub struct Repositories {
    pub remote: PathBuf,
    pub local: PathBuf,
    user: Project,
}

impl Repositories {
    pub fn new(sandbox: &mut Sandbox) -> Self {
        let (remote, local) = (sandbox.folder.join("remote"), sandbox.folder.join("moved"));
        let settings = format!(
            "<settings><localRepository>{}</localRepository><offline>false</offline>
            <profiles><profile><id>own</id>
              <repositories><repository><id>central</id><url>file://{}</url></repository></repositories>
              <pluginRepositories><pluginRepository>
                <id>downloaded</id><url>file://{}</url>
                <releases><checksumPolicy>ignore</checksumPolicy></releases>
              </pluginRepository></pluginRepositories>
            </profile></profiles>
            <activeProfiles><activeProfile>own</activeProfile></activeProfiles></settings>",
            local.display(),
            remote.display(),
            local_repository().display()
        );
        let user = sandbox.project("user", &[(".m2/settings.xml", &settings)]);
        let options = format!("-XX:TieredStopAtLevel=1 -Duser.home={}", user.path(""));
        sandbox.set("HOME", &user.root).set("MAVEN_OPTS", options);
        Self { remote, local, user }
    }

    fn set_offline(&self, is_offline: bool) {
        let [old, new] = [!is_offline, is_offline].map(|value| format!("<offline>{value}"));
        self.user.replace(".m2/settings.xml", &old, &new);
    }
}

/// J2, on Maven 3.9. The other tests have the system's.
#[test]
fn two_modules_keep_their_own_versions_and_an_unused_one_never_shows() {
    let mut sandbox = sandbox();
    let maven = tools().join("java/bin/mvn");
    sandbox.configure(&format!("{SETTINGS}[programs.mvn]\ncommand = '{}'\n", maven.display()));
    let repositories = Repositories::new(&mut sandbox);
    publish_doodad(&repositories.remote, 1);
    publish_doodad(&repositories.remote, 2);
    publish_doodad(&repositories.local, 3);
    let module = |name: &str| Pom::new(&format!("demo:{name}:1")).parent("demo:all:1");
    let old = module("old").dependency("acme:doodad:1");
    let new = module("new").dependency("demo:old:1").test_dependency("acme:doodad:2");
    let files = [
        ("pom.xml", &*Pom::new("demo:all:1").module("old").module("new").to_string()),
        ("old/pom.xml", &old.to_string()),
        ("new/pom.xml", &new.to_string()),
        ("old/src/main/java/old/Okapi.java", "package old; public class Okapi { }"),
        ("new/src/test/java/fresh/OkapiTest.java", "package fresh; class OkapiTest { }"),
    ];
    let project = sandbox.project("modules", &files);
    let client = &mut sandbox.relay(&project);

    assert_two_doodads(client);
    assert_eq!(search(client, "Okapi"), ["old.Okapi"]);
    assert_eq!(search(client, "OkapiTest"), ["fresh.OkapiTest"]);
    for folder in ["target", "old/target", "new/target"] {
        assert!(!project.root.join(folder).exists(), "reading made {folder}");
    }

    project.replace(
        "old/pom.xml",
        "doodad</artifactId><version>1",
        "doodad</artifactId><version>2",
    );
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);
    source(client, "acme.Doodad").assert_is(&doodad(2));
}

/// J5.
#[test]
fn what_resolved_answers_with_mavens_reason_until_the_pom_is_mended() {
    let mut sandbox = plain_sandbox(&jdk(17));
    let repositories = Repositories::new(&mut sandbox);
    publish_doodad(&repositories.local, 1);
    let gadget = [("acme/Gadget.java", "package acme; public class Gadget { }")];
    publish(&repositories.remote, "acme:gadget:1", &gadget);
    let pom = Pom::new("demo:app:1").dependency("acme:gagdet:1").dependency("acme:doodad:1");
    let files =
        [("pom.xml", &*pom.to_string()), ("src/main/java/Okapi.java", "public class Okapi { }")];
    let project = sandbox.project("misspelt", &files);
    let client = &mut sandbox.relay(&project);

    for name in ["acme.Doodad", "Okapi", "java.util.List"] {
        assert_eq!(search_despite(client, name, "acme:gagdet"), [name]);
    }
    assert_eq!(search_despite(client, "Gadget", "acme:gagdet"), [""; 0]);
    source(client, "acme.Doodad").assert_is(&doodad(1));

    project.replace("pom.xml", "</dependencies>", "</dependencie>");
    assert_eq!(search_despite(client, "Okapi", "dependencie"), ["Okapi"]);

    project.replace("pom.xml", "</dependencie>", "</dependencies>");
    project.replace("pom.xml", "gagdet", "gadget");
    assert_eq!(search(client, "Gadget"), ["acme.Gadget"]);
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);
}

#[test]
fn sources_are_fetched_unless_that_is_switched_off_or_maven_is_offline() {
    let mut sandbox = plain_sandbox(&jdk(17));
    let repositories = Repositories::new(&mut sandbox);
    publish_doodad(&repositories.remote, 1);
    let fetched = repositories.local.join("acme/doodad/1/doodad-1-sources.jar");
    let pom = Pom::new("demo:app:1").dependency("acme:doodad:1").to_string();
    let files = [("pom.xml", &*pom), ("idegate.toml", "[java]\ndownload_sources = false\n")];
    let project = sandbox.project("fetching", &files);
    let client = &mut sandbox.relay(&project);

    source(client, "acme.Doodad").assert_labelled("outline");
    assert!(!fetched.exists());

    repositories.set_offline(true);
    fs::remove_file(project.root.join("idegate.toml")).unwrap();
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);
    source(client, "acme.Doodad").assert_labelled("outline");
    assert!(!fetched.exists());

    repositories.set_offline(false);
    assert_eq!(search(client, "Doodad"), ["acme.Doodad"]);
    source(client, "acme.Doodad").assert_is(&doodad(1));
    assert!(fetched.exists());
}
