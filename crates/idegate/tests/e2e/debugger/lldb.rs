//! What lldb gets wrong when left alone, and what it and gdb must say alike of C++.

use super::*;

const CONTAINERS: &str = r#"#include <array>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>
struct Point { int x, y; };
int twice(int n) {
  return 2 * n;
}
int main(int argc, char** argv) {
  std::unordered_map<std::string, Point> places{{"home", {1, 2}}};
  std::unordered_set<long> seen{7}, none;
  std::vector<int> numbers{1, 2, 3};
  std::array<int, 2> pair{4, 5};
  std::string_view view = "a view";
  auto owned = std::make_unique<Point>(Point{8, 9});
  int doubled = twice(21);
  int later = doubled;
  raise(SIGWINCH);
  if (argc > 1 && argv[1][0] == 's') raise(SIGTERM);
  if (argc > 1) throw std::out_of_range("no such place");
  return 15;
}
"#;

#[test]
fn containers_show_their_contents_and_answer_without_their_templates() {
    let mut bench = Bench::cpp(CONTAINERS);
    bench.break_at("int doubled", json!({"condition": "numbers.size() == 3 && numbers[2] > 2"}));
    let stop = bench.start(json!({"debugEngine": "lldb"}));
    assert_eq!(stop["debugEngine"], "lldb-dap");
    assert_eq!(stop["stop"]["line"], bench.line("int doubled"), "{stop}");
    for (expression, value) in [
        ("places", r#"size=1 {["home"] = {x = 1, y = 2}}"#),
        ("seen", "size=1 {7}"),
        ("none", "size=0 {}"),
        ("pair", "size=2 {4, 5}"),
        ("view", r#""a view""#),
        ("places.size() + numbers.size()", "4"),
        ("none.empty()", "true"),
        ("owned->y", "9"),
        ("numbers[1] = 20", "20"),
        ("numbers", "size=3 {1, 20, 3}"),
    ] {
        let text = bench.evaluate(expression);
        assert!(text.lines().next().unwrap().ends_with(&format!(") = {value}")), "{text}");
    }
    for (expression, reason) in
        [("1 / 0", "by zero"), ("numbers[3]", "the size is 3"), ("numbers.at(0)", "never emitted")]
    {
        let outcome = bench.call("evaluate_expression", json!({"expression": expression}));
        assert_contains(&outcome.failure("evaluation_failed")["message"], reason);
    }
}

#[test]
fn both_debuggers_tell_unset_locals_and_the_ways_to_end_apart() {
    let mut bench = Bench::cpp(CONTAINERS);
    for engine in ["gdb", "lldb"] {
        let stop =
            bench.start(json!({"debugEngine": engine, "breakpoints": [bench.at("int doubled")]}));
        assert_locals(&stop, &["doubled = <not initialised yet>"]);
        bench.ask("step_into");
        let doubt = "doubled (int) = <may not be initialised yet> ";
        let outer = bench.call("list_local_variables", json!({"frame": 1})).text();
        assert!(outer.contains(doubt) && !outer.contains("later"), "{engine}: {outer}");
        let back = bench.ask("step_out");
        assert_contains(&back["stop"]["locals"], doubt);
        assert_locals(&back, &["(return) = 42"]);
        assert_locals(&bench.ask("step_over"), &["doubled = 42"]);
        // Out of `main`. The code is also SIGTERM's number.
        assert_eq!(bench.ask("step_out")["exitCode"], 15, "{engine}");

        bench.call("clear_all_breakpoints", json!({"confirm": true})).json();
        let killed = bench.start(json!({"debugEngine": engine, "startArguments": "signal"}));
        assert_eq!(killed["exitCode"], 128 + 15, "{killed}");
        let thrown = bench.start(json!({"debugEngine": engine, "startArguments": "throw"}));
        assert_contains(&thrown["stop"]["description"], "std::out_of_range: no such place");
    }
}

#[test]
fn lldb_steps_in_where_gdb_is_unusable() {
    let sandbox = Sandbox::new();
    sandbox.configure("[programs.gdb]\ncommand = 'no-such-gdb'\n");
    let mut bench =
        Bench::new(sandbox, "main.c", "int main(void) {\n  int n = 4;\n  return n;\n}\n");
    let stop = bench.run_to("return n");
    assert_eq!(stop["debugEngine"], "lldb-dap");
    assert_locals(&stop, &["n = 4"]);
}
