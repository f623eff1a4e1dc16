use super::*;

const SUMS: &str = r#"package shop
import "testing"
func TestAdds(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }
func TestTable(t *testing.T) {
	t.Run("small one", func(t *testing.T) {})
	t.Run("a+b", func(t *testing.T) {
		t.Log("starting")
		t.Errorf("got %d", 3)
	})
}
"#;
const PANICS: &str = r#"package inner
import "testing"
func TestOuter(t *testing.T) {
	t.Run("nil", func(t *testing.T) {
		var stock map[int]int
		stock[1] = 1
	})
}
"#;

#[test]
fn go_reports_subtests_and_panics() {
    let sandbox = sandbox();
    let module = ("go.mod", "module example.com/shop\ngo 1.21\n");
    let project = sandbox.project("p", &[module, ("a_test.go", SUMS), ("inner/a_test.go", PANICS)]);
    let client = &mut sandbox.relay(&project);
    let all = run(client, json!({}), [2, 2, 1]);
    assert_failure(&all, &project, ["TestTable/a+b", "a_test.go", "Errorf", "got 3"]);
    assert_failure(&all, &project, ["TestOuter/nil", "inner/a_test.go", "stock[1]", "nil map"]);
    let log = client.call("get_build_output", json!({})).text();
    assert!(log.contains("--- FAIL: TestTable") && !log.contains("\"Action\""), "{log}");
    run_only(client, "TestTable/a+b", [0, 1, 0]);
    run_only(client, "TestA.ds", [0, 0, 0]);

    project.replace("inner/a_test.go", "stock[1] = 1", "t.Logf(\"%s\", len(stock))");
    let vetted = run(client, json!({"target": "inner"}), [0, 1, 0]);
    assert_failure(&vetted, &project, ["example.com/shop/inner", "inner/a_test.go", "Logf", "%s"]);
    project.replace("inner/a_test.go", "%s", "%d");
    run_only(client, "small_one", [1, 0, 0]);
}
