//! What a stop report says beyond the place.

use super::*;

const CHANGING: &str = r#"#include <vector>
int sum(int n) {
  int part = n * 10;
  if (n > 1) part += sum(n - 1);
  return part;
}
int main() {
  int total = 1;
  int other = 0;
  total += sum(2);
  other += 1;
  {
    int total = 5;
    other += total;
  }
  std::vector<int> many(500);
  many[400] = 1;
  many[0] = 7;
  return 0;
}
"#;

#[test]
fn a_step_shows_what_changed_in_that_very_call() {
    let mut bench = Bench::cpp(CHANGING);
    assert_eq!(bench.run_to("int other")["stop"]["changed"], Value::Null);
    let step = |bench: &mut Bench, tool: &str| bench.ask(tool)["stop"]["changed"].take();
    assert_eq!(step(&mut bench, "step_over"), "other = 0 (new)");
    assert_eq!(step(&mut bench, "get_debugger_state"), "other = 0 (new)");
    assert_eq!(step(&mut bench, "step_into"), Value::Null);
    assert_eq!(step(&mut bench, "step_over"), "part = 20 (new)");
    // The inner call's `n` is another variable.
    assert_eq!(step(&mut bench, "step_into"), Value::Null);
    assert_eq!(step(&mut bench, "step_out"), "none");
    assert_eq!(step(&mut bench, "step_over"), "part: 20 → 30");
    assert_eq!(step(&mut bench, "step_out"), "none");
    assert_eq!(step(&mut bench, "step_over"), "total: 1 → 31");

    bench.evaluate("total = other = 8");
    assert_locals(&bench.ask("get_debugger_state"), &["total = 8"]);
    assert_eq!(step(&mut bench, "step_over"), "other: 8 → 9");
    assert_eq!(step(&mut bench, "step_over"), "total = 5 (new)");
    assert_eq!(step(&mut bench, "step_over"), "other: 9 → 14");
    assert_contains(&step(&mut bench, "step_over"), "many = size=500 {0, 0");
    assert_eq!(
        step(&mut bench, "step_over"),
        "none seen\n[not compared beyond their summaries: many]"
    );
    assert_contains(&step(&mut bench, "step_over"), "→ size=500 {7, 0");
}

#[test]
fn fetched_dependencies_are_not_the_users_code() {
    let sandbox = Sandbox::new();
    let library = "int inner(int* p) { return *p; }\nint outer(int* p) { return inner(p); }\n";
    let main = "#include \"out/_deps/lib-src/lib.h\"\nint main() {\n  return outer(0);\n}\n";
    let project = sandbox.project("p", &[("main.c", main), ("out/_deps/lib-src/lib.h", library)]);
    let mut bench = Bench { client: sandbox.relay(&project), project, source: "main.c", sandbox };
    // A function may share its name with the executable.
    bench.compile(&["-g", "-o", "main"]);
    let started =
        bench.start(json!({"startProgram": "main", "breakpoints": ["main", "main.c:3:10"]}));
    assert_eq!((&started["stop"]["line"], &started["warnings"]), (&json!(3), &json!([])));
    let stop = bench.resume()["stop"].take();
    assert_eq!((&stop["function"], &stop["frame"]), (&json!("main"), &json!(2)));
    assert_eq!(stop["stack"], "#0-1 outer [library]\n#2 main at main.c:3");
}
