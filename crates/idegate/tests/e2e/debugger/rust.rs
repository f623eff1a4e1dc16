//! Rust's values, steps and panics, on both debuggers.

use super::*;

const PROGRAM: &str = r#"use std::collections::{BTreeMap, BTreeSet, HashMap};
enum Shape { Dot, Circle(f64), Frame { wide: i32 } }
struct Point { x: i32 }
impl std::ops::Neg for &Point {
    type Output = i32;
    fn neg(self) -> i32 {
        -self.x
    }
}
fn fib(n: u32) -> u32 {
    if n < 2 { return n; }
    let first = fib(n - 1);
    first + fib(n - 2)
}
fn main() {
    fib(2);
    let points = vec![Point { x: 1 }, Point { x: 2 }];
    let shapes = vec![Shape::Dot, Shape::Circle(1.5), Shape::Frame { wide: 2 }];
    let ages = HashMap::from([("ann".to_string(), 37u8)]);
    let sorted = BTreeMap::from([(2, "b"), (1, "a")]);
    let many: BTreeSet<i32> = (0..300).collect();
    let (absent, empty) = (None::<String>, Some(String::new()));
    let (nested, unboxed) = (Some(None::<Vec<u8>>), None::<Box<i32>>);
    let failed: Result<i32, String> = Err("no".into());
    let negated = -&points[ages.len()];
    std::panic::catch_unwind(|| panic!("plain"));
    failed.expect(&format!("wanted {negated}"));
}
"#;

fn debugs_rust(engine: &str) {
    let sandbox = Sandbox::new();
    let project = sandbox.project("it's a $project", &[("main.rs", PROGRAM)]);
    let mut rustc = std::process::Command::new("rustc");
    rustc.args(["--edition=2021", "-Awarnings", "-g", "-o", "app", "main.rs"]);
    Finished::of(rustc.current_dir(&project.root)).succeeded();
    let mut bench = Bench { client: sandbox.relay(&project), project, source: "main.rs", sandbox };

    let places = [bench.at("let first"), bench.at("let negated")];
    let started = bench.start(json!({"debugEngine": engine, "breakpoints": places}));
    assert_eq!(started["warnings"], json!([]));
    assert_eq!(bench.ask("step_over")["stop"]["line"], bench.line("first +"));

    let stop = bench.resume();
    assert_eq!(stop["stop"]["function"], "main::main");
    // An enumerator inside glibc has this name.
    let foreign = bench.call("evaluate_expression", json!({"expression": "word"}));
    assert!(foreign.is_error, "{foreign:?}");
    for (expression, value) in [
        ("shapes", "size=3 {Dot, Circle(1.5), Frame {wide = 2}}"),
        ("ages", r#"size=1 {["ann"] = 37}"#),
        ("sorted", r#"size=2 {[1] = "a", [2] = "b"}"#),
        ("absent", "None"),
        ("empty", r#"Some("")"#),
        ("nested", "Some(None)"),
        ("unboxed", "None"),
        ("failed", r#"Err("no")"#),
        ("points[1].x", "2"),
        ("many.len() + shapes.len()", "303"),
    ] {
        let text = bench.evaluate(expression);
        assert!(text.lines().next().unwrap().ends_with(&format!(") = {value}")), "{text}");
    }
    let page = bench.call("get_variable_detail", json!({"expressions": ["many"], "start": 299}));
    assert_eq!(page.json()["details"][0]["children"][0]["value"], "299");

    // Past `HashMap::len` and `Vec`'s `index`.
    let inside = bench.ask("step_into");
    assert_eq!(inside["stop"]["function"], "<&main::Point as Neg>::neg", "{inside}");

    for (mark, message) in [("plain", "plain"), (".expect(", r#"wanted -2: "no""#)] {
        let stop = bench.resume()["stop"].take();
        assert_eq!(stop["description"], format!("Rust panic: {message}"), "{stop}");
        assert_eq!(stop["line"], bench.line(mark), "{stop}");
    }
    assert_eq!(bench.resume()["exitCode"], 101);
}

#[test]
fn on_gdb() {
    debugs_rust("gdb");
}

#[test]
fn on_lldb() {
    debugs_rust("lldb");
}
