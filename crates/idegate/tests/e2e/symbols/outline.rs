use serde_json::json;

use super::reply;
use idegate_testkit::Sandbox;

const SOURCE: &str = "\
#define PI 3.14
namespace geo::flat {
template <class T>
class GEO_API Circle : public Shape {
 public:
  explicit Circle(T radius /* metres */,
                  bool filled = false)
      : radius_(radius) {}
  enum Edge { kSoft, kHard = 2 };

 private:
  T radius_ GUARDED_BY(mutex_);
};
}
#ifdef _WIN32
int wmain() {
#else
int main() {
#endif
  int local = 0;
}
";

const OUTLINE: &str = "\
── circle.cpp [C++] ──
1 #define PI 3.14
2-14 namespace geo::flat
  3-13 template <class T> class GEO_API Circle : public Shape
    6-8 explicit Circle(T radius, bool filled = false)
    9 enum Edge
      9 kSoft
      9 kHard = 2
    12 T radius_ GUARDED_BY(mutex_)
16-21 int wmain()
18-21 int main()";

#[test]
fn an_outline_nests_and_says_what_it_lacks() {
    let sandbox = Sandbox::without_tools();
    let long: String =
        (0..600).map(|n| format!("int f{n}(const char *first, const char *second);\n")).collect();
    let files = [
        ("circle.cpp", SOURCE),
        ("empty.h", ""),
        ("broken.c", "void open() {\n  if (x) {\n}\nint after;\n"),
        ("long.c", &long),
        ("notes.txt", "int x;"),
    ];
    let project = sandbox.project("outline", &files);
    let mut client = sandbox.relay(&project);
    let mut outline =
        |file| reply(&mut client, &project, "get_file_outline", json!({"file": file}));
    assert_eq!(outline("circle.cpp"), OUTLINE);
    assert_eq!(outline("empty.h"), "empty.h declares no symbols.");
    assert!(outline("broken.c").contains("4 int after\nIncomplete: Braces don't balance"));
    assert!(outline("long.c").contains("\n600 f599\nIncomplete: Signatures are left out"));
    client.call("get_file_outline", json!({"file": "notes.txt"})).failure("unsupported");
    client.call("get_file_outline", json!({"file": "gone.c"})).failure("file_not_in_solution");
}
