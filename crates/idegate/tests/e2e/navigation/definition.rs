use super::*;

const HEADER: &str = "#pragma once
namespace geo {
/// Doubles a length.
int twice(int length);
int twice(double length);
using Length = int;
struct Shape { virtual int area() const = 0; };
struct Point { bool operator==(const Point&) const; };
}
#define HALF(x) \\
  ((x) / 2)
";
const SOURCE: &str = "#include \"geo.h\"
using namespace geo;
int geo::twice(double) { return 0; }
int geo::twice(int length) {
  return 2 * length;
}
typedef Point Alias;
bool Alias::operator==(const Point&) const { return true; }
";
const MAIN: &str = "#include \"geo.h\"
#include <stdio.h>
int run(geo::Shape& shape, geo::Point a) {
  geo::Length size = geo::twice(1);
  puts(\"size\"); // twice
  size += geo::twice(1) + geo::twice(2.0);
  return HALF(size) + shape.area() + (a == a);
}
template <class T> int generic(T t) { return t.area(); }
#ifdef _WIN32
int windows() { return geo::twice(3); }
#endif
";

#[test]
fn a_name_leads_to_its_definition_or_the_reply_says_why_not() {
    let sandbox = Sandbox::new();
    let files = [("include/geo.h", HEADER), ("geo.cpp", SOURCE), ("main.cpp", MAIN)];
    let project = project(&sandbox, "a b 中+%", &files);
    project.write("tools/stray.cpp", "#include \"geo.h\"\nint stray = geo::twice(1);\n");
    let mut client = sandbox.relay(&project);
    let mut ask = |file, line, symbol| definition(&mut client, &project, file, line, symbol);

    let twice = ask("main.cpp", "Length size", "geo::twice");
    assert_eq!((place(&project, &twice), &twice["column"]), ("geo.cpp:4".into(), &json!(10)));
    assert_eq!(twice["signature"], "int geo::twice(int length)");
    assert_eq!(twice["documentation"], "Doubles a length.");
    assert_eq!(twice["source"], "int geo::twice(int length) {\n  return 2 * length;\n}");
    assert_eq!(place(&project, &twice["declaration"]), "include/geo.h:4");
    assert_eq!(twice["complete"], true, "{twice}");

    for (file, line, symbol, expected) in [
        ("main.cpp", "Length size", "Length", "include/geo.h:6"),
        ("main.cpp", "HALF", "HALF", "include/geo.h:10"),
        ("main.cpp", "HALF", "size", "main.cpp:4"),
        ("main.cpp", "HALF", "shape.area", "include/geo.h:7"),
        ("main.cpp", "HALF", "operator==", "geo.cpp:8"),
        ("main.cpp", "geo.h", "geo.h", "include/geo.h:1"),
        ("include/geo.h", "twice(double", "twice", "geo.cpp:3"),
    ] {
        let found = ask(file, line, symbol);
        assert_eq!(
            (place(&project, &found), &found["complete"]),
            (expected.into(), &json!(true)),
            "{found}"
        );
    }

    let puts = ask("main.cpp", "puts", "puts");
    assert!(puts["file"].as_str().unwrap().ends_with("/stdio.h"), "{puts}");
    assert_says(&puts["signature"], "puts");

    let both = ask("main.cpp", "size +=", "twice");
    assert_eq!(
        [&both, &both["others"][0]].map(|one| place(&project, one)),
        ["geo.cpp:4", "geo.cpp:3"]
    );

    assert_eq!(ask("main.cpp", "puts", "twice")["found"], false);
    for (line, symbol, reason) in
        [("generic", "area", "template"), ("windows", "twice", "inactive")]
    {
        let unresolved = ask("main.cpp", line, symbol);
        assert_eq!((&unresolved["found"], &unresolved["complete"]), (&json!(false), &json!(false)));
        assert_says(&unresolved["note"], reason);
        assert_says(&unresolved["candidates"][0]["name"], symbol);
    }

    let stray = ask("tools/stray.cpp", "stray", "twice");
    assert_eq!(place(&project, &stray), "geo.cpp:4");
    assert_says(&stray["note"], "guessed flags: tools/stray.cpp");

    for (arguments, problem) in [
        (json!({"file": "main.cpp", "line": 99, "column": 1}), "has 12"),
        (json!({"file": "main.cpp", "line": 1, "column": 99}), "no column 99"),
        (json!({"file": "main.cpp", "line": 4, "symbol": "thrice"}), "not on line 4"),
        (json!({"file": "main.cpp", "line": 4}), "`symbol`"),
    ] {
        assert_says(
            &client.call("go_to_definition", arguments).failure("invalid_arguments")["message"],
            problem,
        );
    }
    let in_build_file = json!({"file": "CMakeLists.txt", "line": 1, "column": 1});
    client.call("go_to_definition", in_build_file).failure("unsupported");

    let mut entries: Vec<_> =
        project.root.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    entries.sort();
    assert_eq!(
        entries,
        ["CMakeLists.txt", "geo.cpp", "idegate.toml", "include", "main.cpp", "tools"]
    );
}

#[test]
fn columns_are_right_in_every_encoding_and_without_a_build() {
    let sandbox = Sandbox::new();
    let main = "#include \"gbk.h\"\r\n#include \"wide.h\"\r\n#include \"marked.h\"\r\n\
        /* 中😀 */ int x = legacy + wide + marked;\r\n";
    let project = sandbox.project("c# 1", &[("src/main.cpp", main)]);
    project.write("idegate.toml", format!("{SETTINGS}encoding = 'gbk'\n"));
    // The last byte of the first line is a backslash to a reader that doesn't know GBK.
    project.write("include/gbk.h", b"// \xD6\xD0\xB1\x5C\n/*\xD6\xD0*/ int legacy;\n");
    let wide = "\u{feff}/*中😀*/ int wide;\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("include/wide.h", wide.collect::<Vec<u8>>());
    project.write("include/marked.h", "\u{feff}int marked;\n");
    let mut client = sandbox.relay(&project);

    for (column, file, expected_column, source) in [
        (14, "src/main.cpp:4", 14, "中😀"),
        (18, "include/gbk.h:2", 11, "/*中*/"),
        (27, "include/wide.h:1", 12, "中😀"),
        (34, "include/marked.h:1", 5, "int marked;"),
    ] {
        let arguments = json!({"file": "src/main.cpp", "line": 4, "column": column});
        let found = client.call("go_to_definition", arguments).json();
        assert_eq!(
            (place(&project, &found), &found["column"]),
            (file.into(), &json!(expected_column))
        );
        assert_says(&found["source"], source);
        assert_says(&found["note"], "guessed flags");
    }
}

#[test]
fn c_names_lead_past_the_header() {
    let sandbox = Sandbox::new();
    let files = [
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(p a.c b.c)\n",
        ),
        ("idegate.toml", SETTINGS),
        ("a.h", "extern int count;\nstruct hidden;\nint add(int new);\n"),
        (
            "a.c",
            "#include \"a.h\"\nint count;\nstruct hidden { int x; };\nint add(int new) { return new; }\n",
        ),
        ("b.c", "#include \"a.h\"\nint use(struct hidden *h) { return add(count); }\n"),
    ];
    let project = sandbox.project("p", &files);
    let mut client = sandbox.relay(&project);
    for (file, symbol, expected) in
        [("b.c", "count", "a.c:2"), ("b.c", "hidden", "a.c:3"), ("a.h", "add", "a.c:4")]
    {
        let found = definition(&mut client, &project, file, "add(", symbol);
        assert_eq!(
            (place(&project, &found), &found["complete"]),
            (expected.into(), &json!(true)),
            "{found}"
        );
    }
}
