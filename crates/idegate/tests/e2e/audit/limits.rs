//! Answers that a limit, a depth or the deadline cuts.

use super::*;
use idegate_testkit::signal;

#[test]
fn a_cut_list_of_references_gives_the_true_total() {
    let source = |file| {
        let lines = (0..501).map(|n| format!("int user_{file}_{n}() {{ return work(); }}\n"));
        format!("#include \"base.h\"\n{}", lines.collect::<String>())
    };
    let [a, b, c] = ["a", "b", "c"].map(source);
    let sandbox = Sandbox::new();
    let files = [SMALL[0], SMALL[1], ("a.cpp", &a), ("b.cpp", &b), ("c.cpp", &c)];
    let project = project(&sandbox, "p", &files);
    let mut client = sandbox.relay(&project);

    let cut = references(&mut client, "work");
    assert_eq!((entries(&cut["references"]).len(), &cut["total"]), (100, &json!(1503)));
    assert_incomplete(&cut, "maxResults");
    let graph = callers(&mut client, "work");
    assert_eq!(entries(&graph["nodes"]).len(), 50);
    assert_incomplete(&graph, "1503");

    let all = json!({"query": "work", "maxResults": 2000});
    let long = client.call("find_references", all.clone());
    assert!(long.text.chars().count() <= 20_000);
    assert_eq!(long.json()["total"], 1503);
    assert_incomplete(&long.json(), "max_output_length");

    project.write("idegate.toml", format!("{SETTINGS}max_output_length = 1000000\n"));
    let whole = complete(client.call("find_references", all).json());
    let expected =
        ["a", "b", "c"].map(|file| (2..503).map(move |line| format!("{file}.cpp:{line}")));
    assert_eq!(places(&project, &whole["references"]), sorted(expected.into_iter().flatten()));
}

#[test]
fn hundreds_of_subclasses_are_all_given_or_counted() {
    let lines = (0..300).map(|n| format!("struct Shared{n} : Base {{}};\n"));
    let source = format!("#include \"base.h\"\n{}", lines.collect::<String>());
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", &[SMALL[0], ("a.cpp", &source)]);
    let mut client = sandbox.relay(&project);
    assert_incomplete(&hierarchy(&mut client, "Base"), "300");
    project.write("idegate.toml", format!("{SETTINGS}max_output_length = 1000000\n"));
    let whole = complete(hierarchy(&mut client, "Base"));
    assert_eq!(names(&whole["descendants"]), sorted((0..300).map(|n| format!("Shared{n}"))));
}

#[test]
fn a_graph_goes_as_deep_as_asked_and_ends_at_a_cycle() {
    let header = "int leaf(), one(), two(), three(), both();\n";
    let files = [
        ("all.h", header),
        ("a.cpp", "#include \"all.h\"\nint leaf() { return 0; }\nint two() { return one(); }\n"),
        ("b.cpp", "#include \"all.h\"\nint one() { return leaf() + three(); }\n"),
        ("c.cpp", "#include \"all.h\"\nint three() { return two(); }\n"),
        ("d.cpp", "#include \"all.h\"\nint both() { return three() + leaf(); }\n"),
    ];
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", &files);
    let mut client = sandbox.relay(&project);
    let mut ask = |query, direction, depth| {
        client
            .call("get_call_graph", json!({"query": query, "direction": direction, "depth": depth}))
    };
    let expected = ["1 both", "1 one", "2 two", "3 three"];
    for (depth, count) in [(1, 2), (2, 3), (3, 4), (10, 4)] {
        let graph = complete(ask("leaf", "callers", depth).json());
        assert_eq!(levels(&graph["nodes"]), expected[..count]);
    }
    let callees = complete(ask("both", "callees", 10).json());
    assert_eq!(levels(&callees["nodes"]), ["1 leaf", "1 three", "2 two", "3 one"]);
    assert!(ask("leaf", "callers", 11).is_error);
}

#[test]
fn at_the_deadline_comes_what_is_known_and_the_next_call_goes_on() {
    let sandbox = Sandbox::new();
    let project = project(&sandbox, "p", &[SMALL, &[("late.cpp", "")]].concat());
    let mut client = sandbox.relay(&project);
    assert_users(&mut client, &project, &["first.cpp"]);

    // A paused server stands for a file that takes long to parse.
    let server = servers::pid(&mut client);
    signal(server, "STOP");
    project.write("late.cpp", user("Late"));
    project.write("idegate.toml", "default_timeout = 6\n");
    let calls = searches().map(|(tool, arguments, list)| (client.begin(tool, arguments), list));
    let outcomes = calls.map(|(id, list)| (id, list, client.finish(id)));
    signal(server, "CONT");
    for (id, list, outcome) in outcomes {
        let answer = outcome.json();
        assert_incomplete(&answer, "again");
        assert!(list != "nodes" || answer["timedOut"] == true, "{answer}");
        let found = places(&project, &answer[list]);
        assert!(found.iter().any(|place| place.starts_with("first.cpp")), "{answer}");
        assert!(client.inbox.iter().any(|message| message["params"]["progressToken"] == id));
    }

    project.write("idegate.toml", SETTINGS);
    assert_users(&mut client, &project, &["first.cpp", "late.cpp"]);
}
