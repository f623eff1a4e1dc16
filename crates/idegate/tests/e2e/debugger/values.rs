use super::*;

const VALUES: &str = r#"#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>
struct Point { int x, y; };
struct Line { Point from, to; };
struct Shape { virtual ~Shape() {} };
struct Disc : Shape { int radius = 4; } disc;
Shape* shape = &disc;
int twice(int n) {
  return 2 * n;
}
int crash() { return *(volatile int*)0; }
void hang() { for (volatile bool on = true; on;) {} }
int look(const std::vector<int>& numbers, Point* where) {
  std::string word = "面积";
  std::unordered_map<std::string, int> ages{{"ann", 3}};
  std::map<int, Point> places{{0, {7, 8}}};
  Line line{{1, 2}, {3, 4}};
  auto owned = std::make_unique<Point>(Point{5, 6});
  std::vector<int> huge(5000000, 9);
  return numbers.size() + line.to.x;
}
int main() {
  std::vector<int> numbers{1, 2, 3};
  Point point{10, 20};
  return look(numbers, &point);
}
"#;

#[test]
fn containers_show_their_contents_and_structs_their_members() {
    let mut bench = Bench::cpp(VALUES);
    let reply = bench.run_to("return numbers.size()");
    assert_locals(
        &reply,
        &[
            "numbers = size=3 {1, 2, 3}",
            "word = \"面积\"",
            "ages = size=1 {[\"ann\"] = 3}",
            "places = size=1 {[0] = {x = 7, y = 8}}",
            "line = {from = {x = 1, y = 2}, to = {x = 3, y = 4}}",
        ],
    );
    for part in ["→ {x = 10, y = 20}", "{x = 5, y = 6}", "= size=5000000 {9, 9"] {
        assert_contains(&reply["stop"]["locals"], part);
    }
    assert!(reply["stop"].to_string().chars().count() < 1500, "{reply}");

    assert_eq!(
        bench.evaluate("*where"),
        "*where (Point) = {x = 10, y = 20}\n  x (int) = 10\n  y (int) = 20"
    );
    assert_lines(&bench.evaluate("shape"), &["  radius (int) = 4"]);
    assert!(bench.evaluate("numbers.size()").ends_with(" = 3"));
    let locals = bench.call("list_local_variables", json!({})).text();
    assert_lines(
        &locals,
        &[
            "word (std::string) = \"面积\"",
            "ages (std::unordered_map<std::string, int>) = size=1 {[\"ann\"] = 3} {…}",
        ],
    );
    let few = bench.call("list_local_variables", json!({"maxLocals": 1})).text();
    assert!(few.lines().count() == 2 && few.ends_with("raise maxLocals."), "{few}");
    let cut = bench.evaluate("huge");
    assert!(cut.chars().count() <= 1024 && cut.contains("\nIncomplete: "), "{cut}");

    let asked = json!({"expressions": ["line", "nonesuch"], "depth": 2});
    let details = bench.call("get_variable_detail", asked).json()["details"].take();
    assert_eq!(
        details[0]["children"][1]["children"][0],
        json!({"name": "x", "type": "int", "value": "3", "hasChildren": false})
    );
    assert_eq!(details[0]["truncated"], false);
    assert_contains(&details[1]["error"], "nonesuch");

    let page = bench.call("get_variable_detail", json!({"expressions": ["huge"], "start": 100}));
    assert!(page.text.chars().count() <= 4096);
    let page = page.json()["details"][0].take();
    let next = 100 + page["children"].as_array().unwrap().len();
    assert_eq!((&page["children"][0]["name"], &page["truncated"]), (&json!("[100]"), &json!(true)));
    assert_contains(&page["hint"], &format!("start={next},"));
    let end = bench.call("get_variable_detail", json!({"expressions": ["huge"], "start": 4999999}));
    assert_eq!(end.json()["details"][0]["children"][0]["name"], "[4999999]");
}

#[test]
fn an_evaluation_that_goes_wrong_leaves_the_program_at_its_stop() {
    let mut sandbox = Sandbox::new();
    sandbox.set("LC_ALL", "C");
    let mut bench = Bench::new(sandbox, "main.cpp", VALUES);
    bench.break_at("2 * n", json!({}));
    let line = bench.run_to("return numbers.size()")["stop"]["line"].take();
    assert_eq!(bench.evaluate("twice(21)"), "twice(21) (int) = 42");
    for expression in ["1 +", "nonesuch", "*(int*)0", "crash()"] {
        let outcome = bench.call("evaluate_expression", json!({"expression": expression}));
        assert_eq!(outcome.failure("evaluation_failed")["state"], "break");
    }
    let hanging = bench.client.begin("evaluate_expression", json!({"expression": "hang()"}));
    let app = bench.sandbox.pids(&bench.project.path("app"))[0];
    wait_until("the call runs", || process_state(app) == 'R');
    bench.client.notify("notifications/cancelled", json!({"requestId": hanging}));

    assert_eq!(bench.evaluate("word"), "word (std::string) = \"面积\"");
    assert_eq!(bench.ask("get_debugger_state")["stop"]["line"], line);
    assert_eq!(bench.resume()["exitCode"], 6);
}
