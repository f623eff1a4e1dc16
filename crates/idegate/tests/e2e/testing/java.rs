use idegate_testkit::java::{JUNIT, Pom, jdk, junit_jars};

use super::*;

const CORE: &str = "core/src/test/java/shop/CoreTest.java";
const APP: &str = "app/src/test/java/shop/AppTest.java";
const CORE_TEST: &str = r#"package shop;
import org.junit.jupiter.api.*;
class CoreTest {
    @Test void adds() {}
    @Test @Disabled void later() {}
    @Test @DisplayName("shown otherwise") void fails() {
        Assertions.assertEquals(3, 1 + 1);
    }
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
    void odd(int number) { Assertions.assertTrue(number == 1); }
}
"#;
const APP_TEST: &str =
    "package shop;\nclass AppTest { @org.junit.jupiter.api.Test void starts() { /**/ } }\n";

fn reports_both_modules(sandbox: &Sandbox, build_files: &[(&str, &str)]) {
    let files = [build_files, &[(CORE, CORE_TEST), (APP, APP_TEST)]].concat();
    let project = sandbox.project("p", &files);
    let client = &mut sandbox.relay(&project);
    let all = run(client, json!({}), [3, 2, 1]);
    let fails = ["shop.CoreTest.fails", CORE, "assertEquals", "expected: <3> but was: <2>"];
    assert_failure(&all, &project, fails);
    let odd = "shop.CoreTest.odd(int)[2]";
    assert_failure(&all, &project, [odd, CORE, "assertTrue", "<true>"]);
    // Nothing has changed, and the reports of the first run are still there.
    run(client, json!({"target": "app"}), [1, 0, 0]);
    run_only(client, odd, [0, 1, 0]);
    project.replace(APP, "/**/", "Runtime.getRuntime().halt(3);");
    let died = client.call("run_tests", json!({"filter": "tart"})).json();
    assert!(died["state"] == "failed" && died["passed"] == 0 && died["failed"] != 0, "{died:#}");
    assert!(died.to_string().contains("xit"), "{died:#}");
}

#[test]
fn maven_reports_only_this_run() {
    junit_jars();
    let mut sandbox = sandbox();
    sandbox.set("JAVA_HOME", jdk(17)).set("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
    let top = Pom::new("demo:top:1").module("core").module("app").to_string();
    let child = |name| Pom::new(name).parent("demo:top:1").test_dependency(JUNIT);
    let core = child("demo:core:1").to_string();
    let app = child("demo:app:1").dependency("demo:core:1").to_string();
    let poms = [("pom.xml", &*top), ("core/pom.xml", &core), ("app/pom.xml", &app)];
    reports_both_modules(&sandbox, &poms);
}

#[test]
fn gradle_runs_tests_that_are_up_to_date() {
    let mut sandbox = sandbox();
    sandbox.with_own_gradle();
    let build = format!(
        "subprojects {{\n  apply plugin: 'java'\n  test {{ useJUnitPlatform() }}\n  \
        dependencies {{ testImplementation fileTree('{}') }}\n}}\n",
        junit_jars().display()
    );
    let files = [
        ("settings.gradle", "include 'core', 'app'\n"),
        ("gradle.properties", "org.gradle.caching=true\norg.gradle.configuration-cache=true\n"),
        ("build.gradle", &build),
    ];
    reports_both_modules(&sandbox, &files);
}
