//! Each question is the first call in a new copy of googletest 1.12. What is expected comes from
//! `grep -rnw` for the name, and from reading the code around each hit.

use super::*;

fn first_call(excludes: &str, ask: impl Fn(&mut Client) -> Value) -> Value {
    let sandbox = Sandbox::new();
    let project = sandbox.googletest();
    let build = project.read("idegate.toml");
    project.write("idegate.toml", format!("{SETTINGS}excludes = [{excludes}]\n{build}"));
    ask(&mut sandbox.relay(&project))
}

/// googletest's own tests aren't in this build, and take minutes to parse.
const OWN_TESTS: &str = "'test/'";

#[test]
fn callers_in_test_bodies_are_all_found() {
    let graph = complete(first_call("", |client| callers(client, "Factorial")));
    let counted = entries(&graph["nodes"]).iter().map(|node| {
        format!("{} {}", node["name"].as_str().unwrap(), entries(&node["calls"]).len())
    });
    assert_eq!(
        sorted(counted),
        [
            "FactorialTest_Negative_Test::TestBody 3",
            "FactorialTest_Positive_Test::TestBody 4",
            "FactorialTest_Zero_Test::TestBody 1",
            "IntegerFunctionTest_Factorial_Test::TestBody 8",
        ]
    );
}

#[test]
fn callers_in_sources_that_another_source_includes_are_all_found() {
    let graph =
        complete(first_call("", |client| callers(client, "ReportFailureInUnknownLocation")));
    assert_eq!(names(&graph["nodes"]), ["testing::internal::HandleExceptionsInMethodIfSupported"]);
    assert_eq!(entries(&graph["nodes"][0]["calls"]).len(), 2);
    // The third call is for Windows alone.
    assert_eq!(entries(&graph["unresolved"]).len(), 1, "{graph}");
}

/// Both callers hold a `TestEventListener*`. GTEST_REPEATER_METHOD_ writes the first of them.
#[test]
fn callers_of_an_override_are_all_found() {
    let query = "PrettyUnitTestResultPrinter::OnEnvironmentsSetUpStart";
    let graph = complete(first_call(OWN_TESTS, |client| callers(client, query)));
    assert_eq!(
        names(&graph["nodes"]),
        [
            "testing::internal::TestEventRepeater::OnEnvironmentsSetUpStart",
            "testing::internal::UnitTestImpl::RunAllTests",
        ]
    );
    for node in entries(&graph["nodes"]) {
        assert_eq!(node["via"], "testing::TestEventListener::OnEnvironmentsSetUpStart");
    }
}

/// The sample never names the function: EXPECT_STREQ hands it down through three more macros.
#[test]
fn callers_through_macros_are_all_found() {
    let graph = complete(first_call(OWN_TESTS, |client| callers(client, "CmpHelperSTREQ")));
    assert_eq!(
        names(&graph["nodes"]),
        ["MyString_DefaultConstructor_Test::TestBody", "MyString_Set_Test::TestBody"]
    );
}

/// From `grep -rE 'public .*(TestEventListener|Printer|Repeater)'`. gtest.h only declares
/// `TestEventRepeater`, and gtest.cc defines it.
#[test]
fn descendants_are_all_found() {
    let family = complete(first_call(OWN_TESTS, |client| hierarchy(client, "TestEventListener")));
    assert_eq!(
        levels(&family["descendants"]),
        [
            "1 testing::EmptyTestEventListener",
            "1 testing::internal::BriefUnitTestResultPrinter",
            "1 testing::internal::PrettyUnitTestResultPrinter",
            "1 testing::internal::TestEventRepeater",
            "2 LeakChecker",
            "2 TersePrinter",
            "2 testing::internal::JsonUnitTestResultPrinter",
            "2 testing::internal::StreamingListener",
            "2 testing::internal::XmlUnitTestResultPrinter",
        ]
    );
}
