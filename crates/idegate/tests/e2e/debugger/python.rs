//! What is peculiar to Python. The rest is in `every`.

use std::process::{Command, Stdio};

use super::*;

fn bench(text: &str) -> Bench {
    let sandbox = Sandbox::new();
    let project = sandbox.project("it's a $project", &[("main.py", text)]);
    Bench { client: sandbox.relay(&project), project, source: "main.py", sandbox }
}

fn start(bench: &mut Bench, breakpoints: &[String]) -> Value {
    bench.start(json!({"startProgram": "main.py", "breakpoints": breakpoints}))
}

/// The Python that `install` provides, for which debugpy has compiled parts.
fn installed_python() -> std::path::PathBuf {
    idegate_testkit::tools().join("python/bin/python")
}

const VALUES: &str = r#"import os, sys
from typing import Optional
LIMIT = 3
class Slotted:
    __slots__ = ("size",)
    def __init__(self): self.size = 2
    @property
    def costly(self): raise SystemExit(9)
class Broken:
    def __repr__(self): raise ValueError("no repr")
def outer():
    shared = 1
    def bump():
        nonlocal shared
        shared += 1
    x, big, slotted, broken = 1, list(range(100_000)), Slotted(), Broken()
    ring = []; ring.append(ring)
    inner()
    print(x, shared, LIMIT)
def inner():
    return "done"
outer()
sys.exit(3)
"#;

/// debugpy traces in one way up to Python 3.11, and in another after it.
#[test]
fn values_are_read_and_assigned_on_the_system_s_python_and_on_a_new_one() {
    for python in ["/usr/bin/python3".into(), installed_python()] {
        let mut bench = bench(VALUES);
        let mut venv = Command::new(python);
        venv.args(["-m", "venv", "--without-pip", ".venv"]).current_dir(&bench.project.root);
        Finished::of(&mut venv).succeeded();
        let place = bench.at("return \"done\"");
        start(&mut bench, &[place]);
        assert!(bench.evaluate("sys.prefix").contains("$project/.venv"));
        let globals = bench.call("list_local_variables", json!({"frame": 2})).text();
        assert_eq!(globals.trim(), "LIMIT (int) = 3");

        bench.call("evaluate_expression", json!({"expression": "x = 5", "frame": 1})).text();
        assert_locals(
            &bench.ask("step_out"),
            &[
                "(return) = 'done'",
                "x = 5",
                "slotted = Slotted(size=2)",
                "broken = <can't be shown: ValueError: no repr>",
            ],
        );
        assert!(bench.evaluate("big").starts_with("big (list) = size=100000 [0, 1, 2,"));
        let page = json!({"expressions": ["big"], "start": 99_999});
        let page = bench.call("get_variable_detail", page).json();
        assert_eq!(page["details"][0]["children"][0]["value"], "99999", "{page}");
        assert!(bench.evaluate("[x * n for n in (1, 2)]").contains("= [5, 10]"));
        assert!(bench.evaluate("LIMIT += 1").ends_with("= 4"));
        bench.evaluate("bump()");
        let leaving = bench.call("evaluate_expression", json!({"expression": "slotted.costly"}));
        assert_eq!(leaving.failure("evaluation_failed")["message"], "SystemExit: 9");
        let endless = json!({"expression": "print('looping', flush=True)\nwhile True: pass"});
        let endless = bench.client.begin("evaluate_expression", endless);
        bench.wait_for_output("looping");
        bench.client.notify("notifications/cancelled", json!({"requestId": endless}));

        let end = bench.resume();
        assert_eq!(
            (&end["exitCode"], &end["output"]),
            (&json!(3), &json!("looping\n5 2 4\n")),
            "{end}"
        );
        assert!(!bench.project.root.join("__pycache__").exists());
    }
}

#[test]
fn a_module_runs_as_with_dash_m_and_stops_in_a_method_and_at_its_own_breakpoint_call() {
    let mut bench = bench(
        "import unittest\nclass Other:\n    def test_sum(self): pass\nclass Sums(unittest.TestCase):\n    \
        def test_sum(self):\n        total = 1 + 1\n        Other().test_sum()\n        breakpoint()\n        \
        self.assertEqual(total, 3)\n",
    );
    let arguments = json!({"startProgram": "-m unittest", "startArguments": ["main"],
        "breakpoints": ["Sums.test_sum"]});
    let first = bench.start(arguments);
    assert_eq!(first["stop"]["line"], bench.line("total = 1"), "{first}");
    assert_eq!(first["warnings"], json!([]));
    let second = bench.resume();
    assert_eq!(second["stop"]["line"], bench.line("assertEqual"), "{second}");
    assert_contains(&second["stop"]["description"], "breakpoint()");
    let end = bench.resume();
    assert_eq!(end["exitCode"], 1);
    assert_contains(&end["output"], "AssertionError: 2 != 3");
}

#[test]
fn children_run_freely_and_a_thread_s_exception_and_a_fatal_signal_are_told() {
    let mut bench = bench(
        r#"import multiprocessing, os, signal, threading
def say(word):
    print(word, flush=True)
def fail(key):
    return {}[key]
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        child = multiprocessing.get_context(method).Process(target=say, args=[method])
        child.start()
        child.join()
    say("parent")
    worker = threading.Thread(target=fail, args=["lost"])
    worker.start()
    worker.join()
    os.kill(os.getpid(), signal.SIGKILL)
"#,
    );
    bench.break_at("child.start", json!({"logMessage": "by {method}"}));
    let place = bench.at("print(word");
    let own = start(&mut bench, &[place]);
    assert_locals(&own, &["word = 'parent'"]);
    assert_eq!(own["stop"]["output"], "by fork\nfork\nby spawn\nspawn\n");
    let failed = bench.resume();
    assert_eq!(failed["stop"]["description"], "KeyError: 'lost'", "{failed}");
    assert_eq!(failed["stop"]["line"], bench.line("return {}"));
    let end = bench.resume();
    assert_eq!(end["exitCode"], 137);
    assert_contains(&end["message"], "SIGKILL");
}

#[test]
fn every_thread_that_comes_to_a_breakpoint_is_reported() {
    let mut bench = bench(
        "import threading\nall_here = threading.Barrier(6)\ndef work(n):\n    all_here.wait()\n    \
        return n\nfor n in range(6):\n    threading.Thread(target=work, args=[n]).start()\n",
    );
    let place = bench.at("return n");
    let (mut reply, mut seen) = (start(&mut bench, &[place]), Vec::new());
    while reply["state"] == "break" {
        seen.push(reply["stop"]["locals"].as_str().unwrap().to_owned());
        reply = bench.resume();
    }
    seen.sort();
    assert_eq!(seen, Vec::from_iter((0..6).map(|n| format!("n (int) = {n}"))));
    assert_eq!(reply["exitCode"], 0);
}

#[test]
fn a_syntax_error_is_printed_and_attaching_is_left_to_gdb() {
    let mut bench = bench("x = (\n");
    let end = start(&mut bench, &[]);
    assert_eq!(end["exitCode"], 1, "{end}");
    assert_contains(&end["output"], "SyntaxError");

    let mut command = Command::new(installed_python());
    let mut outsider = command.args(["-c", "input()"]).stdin(Stdio::piped()).spawn().unwrap();
    let attached = bench.call("start_debugging", json!({"attachPid": outsider.id()})).json();
    assert_contains(&attached["debugEngine"], "gdb");
    assert_contains(&attached["warnings"].to_string().into(), "interpreter's native ones");
    bench.ask("stop_debugging");
    let by_name = json!({"attachPid": outsider.id(), "debugEngine": "debugpy"});
    let refusal = bench.call("start_debugging", by_name);
    assert_contains(&refusal.failure("unsupported")["hint"], "debugEngine=gdb");
    std::io::Write::write_all(outsider.stdin.as_mut().unwrap(), b"\n").unwrap();
    assert!(outsider.wait().unwrap().success());
}

#[test]
fn a_module_of_the_program_shadows_a_standard_one_as_it_does_without_a_debugger() {
    let mut bench = bench("import json, os, queue\nprint(json.OWN, queue.OWN, os.sep)\n");
    for file in ["json/__init__.py", "queue.py", "os.py"] {
        bench.project.write(file, "OWN = 7\n");
    }
    let place = bench.at("print");
    assert_eq!(start(&mut bench, &[place])["stop"]["reason"], "breakpoint");
    assert_eq!(bench.resume()["output"], "7 7 /\n");
}
