use super::*;

const LIBRARY: &str = r#"/// ```
/// assert_eq!(shop::two(), 3);
/// ```
pub fn two() -> u32 { 2 }
#[test]
fn adds() {}
#[test]
fn fails() {
    assert_eq!(two(), 4, "sums differ");
}
#[test]
fn errs() -> Result<(), String> { Err("no stock".into()) }
#[test]
#[ignore]
fn later() {}
#[test]
#[should_panic]
fn panics() { panic!() }
"#;

#[test]
fn cargo_goes_on_past_a_program_that_fails_or_dies() {
    let sandbox = sandbox();
    let files = [
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
        ("src/lib.rs", LIBRARY),
        ("tests/dies.rs", "#[test]\nfn aborts() { std::process::abort() }\n"),
        ("tests/outer.rs", "#[test]\nfn adds_outside() {}\n"),
    ];
    let project = sandbox.project("p", &files);
    let client = &mut sandbox.relay(&project);
    let all = run(client, json!({}), [3, 4, 1]);
    let doc_test = "src/lib.rs - two (line 1)";
    assert_failure(&all, &project, ["fails", "src/lib.rs", "sums differ", "sums differ"]);
    assert_failure(&all, &project, ["errs", "src/lib.rs", "fn errs", "no stock"]);
    assert_failure(&all, &project, [doc_test, "src/lib.rs", "```", "right: 3"]);
    assert_said(&all, "SIGABRT");
    run_only(client, "a*s_out", [1, 0, 0]);
    run_only(client, doc_test, [0, 1, 0]);
    run_only(client, "--help", [0, 0, 0]);
}

#[test]
fn a_program_that_a_test_ends_with_status_zero_has_not_passed() {
    let sandbox = sandbox();
    let files = [
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
        ("src/lib.rs", "#[test]\nfn adds() {}\n"),
        ("tests/quits.rs", "#[test]\nfn quits() { std::process::exit(0) }\n"),
    ];
    let project = sandbox.project("p", &files);
    let result = run(&mut sandbox.relay(&project), json!({}), [1, 1, 0]);
    assert_said(&result, "may not have run");
}
