use super::*;

const FACTORIAL: &str = r#"#include <stdio.h>
int times(int a, int b) {
  int product = a * b;
  return product;
}
int main(void) {
  int result = 1;
  for (int i = 1; i <= 5; i++) {
    printf("round %d\n", i);
    result = times(result, i);
  }
  int later = result % 100;
  printf("result %d", result);
  return later;
}
"#;

#[test]
fn a_c_program_is_stepped_changed_and_run_to_its_end() {
    let mut bench = Bench::new(Sandbox::new(), "main.c", FACTORIAL);
    assert_eq!(bench.ask("get_debugger_state"), json!({"state": "design"}));
    bench.break_at("result = times", json!({"condition": "i == 3"}));
    let started = bench.start(json!({}));
    assert_eq!((&started["started"], &started["state"]), (&json!(true), &json!("break")));
    assert_eq!((&started["debugEngine"], &started["warnings"]), (&json!("gdb"), &json!([])));
    let file = bench.project.path("main.c");
    assert_eq!(
        started["stop"],
        json!({
            "reason": "breakpoint", "description": "Hit the breakpoint (if i == 3)",
            "file": file, "line": 10, "function": "main", "threadId": 1,
            "source": "  8 │   for (int i = 1; i <= 5; i++) {\n  9 │     printf(\"round %d\\n\", i);\n\
                ▶ 10 │     result = times(result, i);\n  11 │   }",
            "locals": "result (int) = 2\ni (int) = 3",
            "stack": "#0 main at main.c:10",
            "output": "round 1\nround 2\nround 3\n",
        })
    );

    let inside = bench.ask("step_into");
    assert_locals(&inside, &["a = 2", "b = 3", "product = <not initialised yet>"]);
    assert_eq!(
        (&inside["stop"]["reason"], &inside["stop"]["output"]),
        (&json!("step"), &json!(""))
    );
    let stack = bench.call("get_call_stack", json!({})).text();
    assert_eq!(stack, format!("#0 app!times → int at {file}:3\n#1 app!main → int at {file}:10"));
    let short = bench.call("get_call_stack", json!({"maxFrames": 1})).text();
    assert!(short.ends_with("raise maxFrames.") && !short.contains("#1"), "{short}");
    let outer = bench.call("list_local_variables", json!({"frame": 1})).text();
    assert_eq!(outer, "result (int) = 2\ni (int) = 3");
    bench.call("list_local_variables", json!({"frame": 9})).failure("invalid_arguments");

    assert_locals(&bench.ask("step_over"), &["product = 6"]);
    assert_eq!(bench.evaluate("product = 7"), "product = 7 (int) = 7");
    assert_locals(&bench.ask("step_out"), &["(return) = 7"]);
    assert_locals(&bench.ask("step_over"), &["result = 7", "i = 3"]);

    // Out of `main`, there is nowhere to stop.
    let end = bench.ask("step_out");
    assert_eq!((&end["state"], &end["exitCode"]), (&json!("stopped"), &json!(40)));
    assert_eq!(end["output"], "round 4\nround 5\nresult 140");
    assert_eq!(bench.ask("get_debugger_state")["state"], "design");
    assert_eq!(bench.call("step_over", json!({})).failure("not_in_break_mode")["state"], "design");
    assert!(bench.adapters().is_empty());
}

const CRASHES: &str = r#"#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <vector>
int down(int depth) { return down(depth + 1) + 1; }
int main(int, char** argv) {
  char mode = argv[1][0];
  std::vector<int> few{1};
  int* nowhere = nullptr;
  if (mode == 's') *nowhere = 1;
  if (mode == 'a') abort();
  if (mode == 't') few.at(5);
  if (mode == 'r') down(0);
  raise(SIGTERM);
}
"#;

#[test]
fn a_crash_is_named_and_shown_from_the_users_own_frame() {
    let mut bench = Bench::cpp(CRASHES);
    let segfault = bench.start(json!({"startArguments": "s"}))["stop"].take();
    assert_eq!(segfault["description"], "SIGSEGV (Segmentation fault) at address 0x0");
    assert_eq!(segfault["line"], bench.line("*nowhere = 1"));
    let end = bench.resume();
    assert_eq!(end["exitCode"], 139);
    assert_contains(&end["message"], "SIGSEGV");

    let abort = bench.start(json!({"startArguments": "a"}))["stop"].take();
    assert_contains(&abort["description"], "SIGABRT");
    assert_eq!(
        (&abort["function"], &abort["line"]),
        (&json!("main"), &json!(bench.line("abort()")))
    );
    assert_contains(&abort["locals"], "few (std::vector<int>) = size=1 {1}");
    assert_eq!(abort["stack"].as_str().unwrap().lines().count(), 2, "{abort}");
    let lost = bench.call("evaluate_expression", json!({"expression": "few"}));
    assert_contains(
        &lost.failure("evaluation_failed")["hint"],
        &format!("frame={}", abort["frame"]),
    );

    let thrown = bench.start(json!({"startArguments": "t"}))["stop"].take();
    assert_eq!(thrown["reason"], "exception", "{thrown}");
    assert_eq!(thrown["line"], bench.line("few.at"));
    assert_contains(&thrown["output"], "std::out_of_range");

    let overflow = bench.start(json!({"startArguments": "r"}))["stop"].take();
    assert_eq!(overflow["function"], "down");
    assert!(overflow.to_string().len() < 1500, "{overflow}");

    let killed = bench.start(json!({"startArguments": "k"}));
    assert_eq!((&killed["state"], &killed["exitCode"]), (&json!("stopped"), &json!(143)));
}
