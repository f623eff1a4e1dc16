use super::*;

const COUNTER: &str = r#"#include <cstdio>
int total;
namespace tally {
void add(int amount) {
  total += amount;
}
}
int main() {
  for (int i = 1; i <= 6; i++) {
    // Nothing to stop at here.
    tally::add(i);
    printf("added %d\n", i);
  }
  return 0;
}
"#;

#[test]
fn breakpoints_are_kept_listed_and_deleted_without_a_session() {
    let mut bench = Bench::cpp(COUNTER);
    let file = bench.project.path("main.cpp");
    bench.break_at("total +=", json!({"condition": "amount == 1"}));
    let set = bench.break_at("total +=", json!({"condition": "amount > 2"}));
    let expected = json!({"file": file, "line": 5, "enabled": true, "condition": "amount > 2",
        "name": "main.cpp:5", "verified": false});
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&set[name], value));
    bench.call("set_breakpoint", json!({"function": "main"})).json();
    bench.call("set_breakpoint", json!({"watch": "total"})).json();
    let listed = bench.ask("list_breakpoints");
    assert_eq!((&listed["total"], &listed["breakpoints"][0]["column"]), (&json!(3), &json!(1)));

    for (arguments, code) in [
        (json!({"file": "main.cpp"}), "invalid_arguments"),
        (json!({"file": "main.cpp", "line": 99}), "invalid_arguments"),
        (json!({"file": "other.cpp", "line": 1}), "file_not_in_solution"),
    ] {
        bench.call("set_breakpoint", arguments).failure(code);
    }
    let missing = bench.call("delete_breakpoint", json!({"file": "main.cpp", "line": 6}));
    assert_contains(&missing.failure("breakpoint_not_found")["hint"], "main.cpp:5");
    let deleted = bench.call("delete_breakpoint", json!({"file": file, "line": 5})).json();
    assert_eq!(deleted, json!({"deleted": true, "file": file, "line": 5}));
    bench.call("delete_breakpoint", json!({"name": "watch total"})).json();
    let dry = bench.ask("clear_all_breakpoints");
    assert_eq!(
        [&dry["deleted"], &dry["wasDryRun"], &dry["wouldDelete"]],
        [&json!(0), &json!(true), &json!(1)]
    );
    assert_eq!(bench.call("clear_all_breakpoints", json!({"confirm": true})).json()["deleted"], 1);
    assert_eq!(bench.ask("list_breakpoints")["total"], 0);
}

#[test]
fn hit_counts_log_points_and_watches_act_when_they_should() {
    let mut bench = Bench::cpp(COUNTER);
    bench.break_at("printf", json!({"hitCount": 3}));
    let log = json!({"function": "tally::add", "logMessage": "{amount} onto {total}",
        "condition": "amount % 2 == 0"});
    bench.call("set_breakpoint", log).json();
    let third = bench.start(json!({}));
    assert_locals(&third, &["i = 3"]);
    assert_eq!(third["stop"]["output"], "added 1\n2 onto 1\nadded 2\n");

    // A change to another breakpoint in the file must not start the count anew.
    assert_eq!(bench.break_at("return 0", json!({}))["verified"], true);
    assert_locals(&bench.resume(), &["i = 4"]);
    bench.call("delete_breakpoint", json!({"name": bench.at("printf")})).json();

    assert_eq!(bench.call("set_breakpoint", json!({"watch": "total"})).json()["verified"], true);
    let writer = bench.resume()["stop"].take();
    assert_eq!((&writer["reason"], &writer["function"]), (&json!("watch"), &json!("tally::add")));
    assert_eq!(writer["description"], "Watching total. Changed from 10 to 15");

    bench.call("set_breakpoint", json!({"watch": "total", "condition": "total == 3"})).json();
    assert_locals(&bench.start(json!({})), &["amount = 2"]);
    bench.call("set_breakpoint", json!({"watch": "amount"})).json();
    assert_eq!(bench.resume()["stop"]["description"], "Watching amount. It went out of scope");
}

#[test]
fn a_breakpoint_that_cannot_work_says_why_and_the_session_goes_on() {
    let mut bench = Bench::cpp(COUNTER);
    let started = bench.start(json!({"breakpoints": [bench.at("Nothing"), "nonesuch"]}));
    assert_eq!(started["stop"]["line"], bench.line("tally::add(i)"));
    assert_contains(&started["warnings"][0], "moved to line 11");
    assert_contains(&started["warnings"][1], "nonesuch is not bound");

    let bad = bench.break_at("printf", json!({"condition": "nonesuch > 1"}));
    assert_eq!(bad["verified"], false);
    assert_contains(&bad["message"], "nonesuch");
    assert_eq!(bench.call("set_breakpoint", json!({"watch": "1 +"})).json()["verified"], false);
    assert_locals(&bench.resume(), &["i = 2"]);
    bench.call("delete_breakpoint", json!({"file": "main.cpp", "line": 11})).json();
    bench.break_at("return 0", json!({"condition": "*(int*)0 == 1"}));
    assert_contains(&bench.resume()["stop"]["description"], "could not be checked");
    assert_eq!(bench.resume()["exitCode"], 0);
}

#[test]
fn a_breakpoint_in_a_library_is_verified_once_that_is_loaded() {
    let mut bench = Bench::cpp("int main() { return 0; }\n");
    bench.project.write("lib/part.cpp", "int part(int n) {\n  return n + 1;\n}\n");
    bench.source = "lib/part.cpp";
    bench.compile(&["-g", "-shared", "-fPIC", "-o", "libpart.so"]);
    bench.source = "main.cpp";
    bench.project.write("main.cpp", "int part(int);\nint main() { return part(4); }\n");
    bench.compile(&["-g", "-o", "app", "-L.", "-lpart", "-Wl,-rpath,$ORIGIN"]);
    let started = bench.start(json!({"breakpoints": ["part.cpp:2"]}));
    assert_locals(&started, &["n = 4"]);
    assert_eq!(started["warnings"], json!([]));
    assert_eq!(bench.ask("list_breakpoints")["breakpoints"][0]["verified"], true);
}
