//! What reaches a symbol without spelling its name, and what only the compiler can see.

use idegate_testkit::{Project, Sandbox};
use serde_json::{Value, json};

use super::{assert_says, callers, names, node, place, project};

const LIBRARY: &str = "#pragma once
int work(int);
int do_stop();
extern int counter;
struct Base { virtual ~Base(); virtual int run(); };
template <class B> struct Mixin : B {};
using Parent = Base;
#define WORK() work(counter)
#define TWICE() (WORK() + WORK())
#define DO(action) do_##action()
struct One { int go(); }; struct Two { int go(); };
#define BOTH(method) (One().method() + Two().method())
#define FLAG(name) int FLAGS_##name = 0
#define CASE(name, parent) struct name##_Case : parent { int run() override; }; int name##_Case::run()
";

fn sources(sandbox: &Sandbox) -> Project {
    let classes = "#include \"library.h\"\nFLAG(port);\nstruct Aliased : Parent { int run() override { return 1; } };\n\
        struct Mixed : Mixin<Base> {};\nCASE(First, Aliased) { return 2; }\n\
        int local() { struct Inner : Base {}; return Inner().run(); }\n#ifdef NEVER\nstruct Hidden : Base {};\n#endif\n";
    let users = "#include \"library.h\"\nint nested() { return TWICE(); }\nint pasted() { return DO(stop); }\n\
        int dispatch(Base& base) { return base.run(); }\nint indirect(int (*pointer)()) { return pointer(); }\n\
        int both() { return BOTH(go); }\n";
    let library_user =
        "#include <stdlib.h>\nint absolute(int n) { int twice = n + n; return abs(twice); }\n";
    project(
        sandbox,
        "p",
        &[
            ("library.h", LIBRARY),
            ("classes.cpp", classes),
            ("users.cpp", users),
            ("plain.cpp", library_user),
        ],
    )
}

fn listed<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|entry| &entry[field]).collect()
}

#[test]
fn uses_through_macros_of_libraries_and_of_locals_are_found() {
    let sandbox = Sandbox::new();
    let project = sources(&sandbox);
    let mut client = sandbox.relay(&project);
    for (function, caller) in
        [("work", "nested"), ("do_stop", "pasted"), ("Two::go", "both"), ("abs", "absolute")]
    {
        let graph = callers(&mut client, function);
        assert_eq!((names(&graph), &graph["complete"]), (vec![caller], &json!(true)), "{graph}");
    }
    let absent = callers(&mut client, "absent");
    assert_eq!((&absent["found"], &absent["complete"]), (&json!(false), &json!(true)), "{absent}");

    let mut places = |arguments: Value| {
        let found = client.call("find_references", arguments).json();
        assert_eq!(found["complete"], true, "{found}");
        found["references"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| place(&project, one))
            .collect::<Vec<_>>()
    };
    assert_eq!(places(json!({"query": "counter"})), ["library.h:8", "users.cpp:2"]);
    assert_eq!(places(json!({"query": "WORK"})), ["library.h:9", "library.h:9"]);
    assert_eq!(places(json!({"file": "plain.cpp", "line": 2, "symbol": "n"})), ["plain.cpp:2"; 2]);
    client.call("find_references", json!({"file": "plain.cpp"})).failure("invalid_arguments");
}

#[test]
fn subclasses_come_through_aliases_mixins_and_macros_and_callees_through_overrides() {
    let sandbox = Sandbox::new();
    let project = sources(&sandbox);
    let mut client = sandbox.relay(&project);
    let base = client.call("get_type_hierarchy", json!({"typeName": "Base"})).json();
    assert_eq!(
        listed(&base["descendants"], "name"),
        ["Aliased", "local::Inner", "Mixed", "First_Case"],
        "{base}"
    );
    assert_eq!(listed(&base["descendants"], "depth"), [1, 1, 2, 2]);
    assert_eq!(
        (listed(&base["unresolved"], "line"), &base["complete"]),
        (vec![&json!(8)], &json!(true)),
        "{base}"
    );
    let aliased = client.call("get_type_hierarchy", json!({"typeName": "Aliased"})).json();
    assert_eq!(
        [listed(&aliased["ancestors"], "name"), listed(&aliased["siblings"], "name")],
        [["Base"], ["local::Inner"]]
    );

    let dispatch = client.call("get_call_graph", json!({"query": "dispatch"})).json();
    assert_eq!(node(&dispatch, "Aliased::run")["via"], "Base::run");
    let indirect = client.call("get_call_graph", json!({"query": "indirect"})).json();
    assert_eq!(indirect["complete"], false);
    assert_says(&indirect["unresolved"][0]["reason"], "pointer");
}

#[test]
fn what_macros_declare_is_owned_up_to_and_then_merged_in_once_the_server_is_up() {
    let sandbox = Sandbox::new();
    let project = sources(&sandbox);
    let mut client = sandbox.relay(&project);
    let place = project.path("classes.cpp:2");
    let cold = client.call("find_symbol", json!({"query": "FLAGS_port"})).text();
    assert!(cold.contains(&format!("Incomplete: A macro may declare it at {place}")), "{cold}");
    assert!(
        client
            .call("get_file_outline", json!({"file": "classes.cpp"}))
            .text()
            .contains("Incomplete:")
    );

    callers(&mut client, "work");
    let warm = client.call("find_symbol", json!({"query": "FLAGS_port"})).text();
    assert!(
        warm.starts_with(&format!("── FLAGS_port [variable, C++] ── {place}"))
            && !warm.contains("Incomplete:"),
        "{warm}"
    );
    let outline = client.call("get_file_outline", json!({"file": "classes.cpp"})).text();
    assert!(
        outline.contains("\n2 variable FLAGS_port") && !outline.contains("Incomplete:"),
        "{outline}"
    );
}
