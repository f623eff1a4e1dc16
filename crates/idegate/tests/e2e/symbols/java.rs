use serde_json::json;

use super::{matches, reply};
use idegate_testkit::Sandbox;

const CIRCLE: &str = "\
package org.geo;

/** Has an area. */
public class Circle implements Shape {
  static final double PI = 3.14;
  private double radius, scale = 1;

  @Override
  public double area() {
    Runnable log = new Runnable() {
      public void run() {}
    };
    return PI * radius * radius;
  }

  record Centre(int x, int y) {}
}
";

const OUTLINE: &str = "\
── src/Circle.java [Java] ──
1 package org.geo
4-17 public class Circle implements Shape
  5 static final double PI = 3.14
  6 private double radius
  6 private double scale = 1
  8-14 public double area()
    10-12 new Runnable()
      11 public void run()
  16 record Centre(int x, int y)
    16 int x
    16 int y";

#[test]
fn java_is_found_and_outlined_beside_cpp() {
    let sandbox = Sandbox::without_tools();
    let files = [
        ("src/Circle.java", CIRCLE),
        ("src/Shape.java", "package org.geo;\ninterface Shape { double area(); }\n"),
        ("native/circle.cpp", "struct Circle { double area(); };\n"),
    ];
    let project = sandbox.project("java", &files);
    let mut client = sandbox.relay(&project);
    let outline = json!({"file": "src/Circle.java"});
    assert_eq!(reply(&mut client, &project, "get_file_outline", outline.clone()), OUTLINE);

    let mut find = |arguments| matches(&mut client, &project, arguments);
    let own = "org.geo.Circle.area [method, Java] src/Circle.java:9";
    let native = "Circle::area [method, C++] native/circle.cpp:1";
    let base = "org.geo.Shape.area [method, Java] src/Shape.java:2";
    assert_eq!(find(json!("area")), [native, own, base]);
    assert_eq!(find(json!({"query": "area", "language": "java"})), [own, base]);
    for query in ["Circle.area", "Circle#area()"] {
        assert_eq!(find(json!(query)), [native, own]);
    }
    for query in ["geo.Circle.area", "org.geo.Circle#area"] {
        assert_eq!(find(json!(query)), [own]);
    }
    assert_eq!(
        find(json!("run")),
        ["org.geo.Circle.area.{Runnable}.run [method, Java] src/Circle.java:11"]
    );
    // Neither an anonymous class's members nor its base are declared by the class around it.
    for query in ["Circle.run", "Runnable", "Override", "log"] {
        assert_eq!(find(json!(query)), [""; 0], "{query}");
    }

    project.write("src/Shape.java", "package org.geo;\ninterface Shape {\n double area(int;\n}\n");
    let found = find(json!("Shape.area"));
    assert!(found.last().unwrap().starts_with("Incomplete: Could not parse src/Shape.java:3"));
    project.write("src/Circle.java", CIRCLE.replace("    };\n", ""));
    let text = reply(&mut client, &project, "get_file_outline", outline);
    assert!(text.contains("Incomplete: Braces don't balance in src/Circle.java"), "{text}");
}
