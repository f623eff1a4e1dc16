use super::*;

#[test]
fn callers_follow_files_that_are_changed_created_and_deleted() {
    let sandbox = Sandbox::new();
    let files = [
        ("include/work.h", "void work(long);\n"),
        ("work.cpp", "#include \"work.h\"\nvoid work(long) {}\n"),
        ("first.cpp", "#include \"work.h\"\nvoid first() { work(1); }\n"),
        ("quiet.cpp", "#include \"work.h\"\n"),
    ];
    let project = project(&sandbox, "p", &files);
    let mut client = sandbox.relay(&project);
    assert_eq!(names(&callers(&mut client, "work")), ["first"]);

    project.write("quiet.cpp", "#include \"work.h\"\nvoid second() { work(2); }\n");
    project.write("extra/new.cpp", "#include \"work.h\"\nvoid third() { work(3); }\n");
    project.replace("first.cpp", "void first", "void pad();\nvoid renamed");
    let graph = callers(&mut client, "work");
    assert_eq!(names(&graph), ["renamed", "second", "third"]);
    assert_eq!(place(&project, node(&graph, "renamed")), "first.cpp:3");
    assert_eq!(graph["complete"], true, "{graph}");
    project.replace("extra/new.cpp", "work.h", "unknown.h");
    assert_says(&callers(&mut client, "work")["note"], "extra/new.cpp");

    std::fs::remove_file(project.root.join("extra/new.cpp")).unwrap();
    assert_eq!(names(&callers(&mut client, "work")), ["renamed", "second"]);
}

#[test]
fn an_untouched_file_follows_its_headers_and_its_flags() {
    let sandbox = Sandbox::new();
    let main = "#include \"outer.h\"\n#include \"made.h\"\nint run() { return pick(1) + made; }\n";
    let files = [
        ("main.cpp", main),
        (".gitignore", "made.h\n"),
        ("include/made.h", "int made;\n"),
        ("include/outer.h", "#include \"inner.h\"\n"),
        ("include/inner.h", "inline int pick(long) { return 1; }\n"),
    ];
    let project = project(&sandbox, "p", &files);
    let mut client = sandbox.relay(&project);
    let mut find = |file, symbol| {
        let found = definition(&mut client, &project, file, "pick", symbol);
        assert_eq!(found["complete"], true, "{found}");
        place(&project, &found)
    };
    assert_eq!(find("main.cpp", "pick"), "include/inner.h:1");
    // The server now holds the header's text too.
    assert_eq!(find("include/inner.h", "pick"), "include/inner.h:1");

    let better = "#ifdef FAST\ninline int pick(int) { return 2; }\n#endif\ninline";
    project.replace("include/inner.h", "inline", better);
    assert_eq!(find("main.cpp", "pick"), "include/inner.h:4");

    project.write(
        "CMakeLists.txt",
        project.read("CMakeLists.txt") + "add_compile_definitions(FAST)\n",
    );
    assert_eq!(find("main.cpp", "pick"), "include/inner.h:2");

    project.write("include/made.h", "\nint made;\n");
    assert_eq!(find("main.cpp", "made"), "include/made.h:2");

    project.write("outer.h", "inline int pick(int) { return 3; }\n");
    assert_eq!(find("main.cpp", "pick"), "outer.h:1");

    project.replace("main.cpp", "outer.h", "inner.h");
    assert_eq!(find("main.cpp", "pick"), "include/inner.h:2");
}
