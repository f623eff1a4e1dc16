//! What is peculiar to Java: our own adapter and evaluator, main classes and classpaths.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use idegate_testkit::java::{Pom, jdk, publish};
use idegate_testkit::signal;

use super::*;
use crate::java::maven::Repositories;

/// Each with the end of its result's first line.
const EXPRESSIONS: &[(&str, &str)] = &[
    ("number * 2 + 1 << 1", "(int) = 30"),
    ("1 / 2f + 'a'", "(float) = 97.5"),
    ("(byte) 200 >>> 28", "(int) = 15"),
    ("Integer.MAX_VALUE + 1 == -2147483648", "true"),
    ("0xFFFFFFFFL & ~1", "(long) = 4294967294"),
    ("missing != null && missing.isEmpty() ? 1 : -7 / 2", "-3"),
    (r#""n" + number + size + item + missing"#, r#""n7LARGEItem[name=tea, price=3]null""#),
    (r#"kind(hidden) + kind("s") + kind(number) + kind(1, 2)"#, r#""objectstringlongints 2""#),
    (r#"String.format("%d-%s", number, owner)"#, r#""7-ann""#),
    ("max(number, 2.5)", "(double) = 7.0"),
    (r#"sorted.get("b").contains(2) && hidden instanceof CharSequence"#, "true"),
    ("((String) hidden).length() + grid[0][1] + grid.length", "= 8"),
    (r#"new Item("pot", 9)"#, r#"Shop.Item {name = "pot", price = 9}"#),
    ("new int[2][1]", "size=2 {size=1 {0}, size=1 {0}}"),
    (r#"size == shop.Shop.Size.LARGE && owner == "ann""#, "true"),
    (r#"new String("ann") == "ann""#, "false"),
    ("java.time.Duration.ofSeconds(90)", "PT1M30S"),
    ("small += 200", "(byte) = -55"),
    ("boxed++ + boxed", "2001"),
    ("twice(21)", "42"),
    ("new HashSet<>(List.of(1, 2, 3))", "size=3 {1, 2, 3}"),
    ("new ArrayDeque<>(new LinkedList<>(List.of(1, 2)))", "size=2 {1, 2}"),
    ("new java.util.concurrent.ConcurrentHashMap<>(Map.of(1, 'c'))", "size=1 {[1] = 'c'}"),
    ("new LinkedHashMap<>(sorted)", r#"size=2 {["a"] = size=0 {}, ["b"] = size=2 {1, 2}}"#),
];

const MISTAKES: &[(&str, &str)] = &[
    ("missing.length()", "`missing` is null"),
    ("1 / 0", "Division by zero"),
    (r#"number = "s""#, "String can't be converted to int"),
    ("items.get(9)", "IndexOutOfBoundsException"),
    (r#"twice("s")"#, "No overload of Shop.twice takes (String)"),
    ("items.stream().map(x -> x)", "Lambdas"),
];

const SPIN: &str = r#"public class Spin {
  public static void main(String[] words) throws Exception {
    System.out.println("spinning");
    for (int turn = 0; !new java.io.File("quit").exists(); turn++) {
      Thread.sleep(5); // @turn
    }
  }
}
"#;

fn bench(source: &'static str, text: &str) -> Bench {
    let mut sandbox = Sandbox::new();
    sandbox.set("JAVA_HOME", jdk(17));
    let project = sandbox.project("面积 project", &[(source, text)]);
    Bench { client: sandbox.relay(&project), project, source, sandbox }
}

fn build(bench: &mut Bench) {
    let built = bench.call("build_solution", json!({"timeoutSeconds": 200})).json();
    assert_eq!(built["succeeded"], true, "{built}");
}

fn run(bench: &Bench, tool: &str, arguments: &[&str]) {
    let mut command = Command::new(jdk(17).join("bin").join(tool));
    Finished::of(command.args(arguments).current_dir(&bench.project.root)).succeeded();
}

#[test]
fn expressions_watches_and_inner_classes() {
    let mut bench = bench("src/shop/Shop.java", include_str!("Shop.java"));
    build(&mut bench);
    let places = ["@look", "@twice", "@lambda", "@comment", "@finally"].map(|mark| bench.at(mark));
    let started = bench.start(json!({"startProgram": null, "breakpoints": places}));
    assert_eq!(started["stop"]["line"], bench.line("@look"), "{started}");
    for (expression, end) in EXPRESSIONS {
        let result = bench.evaluate(expression);
        assert!(result.lines().next().unwrap().ends_with(end), "{result}");
    }
    for (expression, reason) in MISTAKES {
        let outcome = bench.call("evaluate_expression", json!({"expression": expression}));
        assert_contains(&outcome.failure("evaluation_failed")["message"], reason);
    }
    let hanging = bench.call("evaluate_expression", json!({"expression": "forever()"}));
    assert_contains(&hanging.failure("evaluation_failed")["message"], "was ended");

    let local = bench.call("set_breakpoint", json!({"watch": "number"})).json();
    assert_contains(&local["message"], "only fields");
    bench.call("set_breakpoint", json!({"watch": "mine.balance"})).json();
    let written = bench.resume();
    assert_contains(&written["stop"]["description"], "from 100 to 70 in Shop.Account.take");
    assert_locals(&written, &["amount = 30"]);

    assert_locals(&bench.resume(), &["number = 7"]);
    assert_eq!(bench.resume()["stop"]["line"], bench.line("@anonymous"));
    assert!(bench.evaluate("owner + number").ends_with("\"ann7\""));
    assert_eq!(bench.resume()["stop"]["line"], bench.line("@twice"));
    assert_locals(&bench.ask("step_out"), &["(return) = 8"]);

    // On the way is a sleep, which an interrupt left by the ended call would break.
    assert_eq!(bench.resume()["stop"]["line"], bench.line("@finally"));
    let origin = format!("\"x\" (thrown at Shop.java:{})", bench.line("@throw"));
    assert_contains(&bench.resume()["stop"]["description"], &origin);
    let blocked = bench.call("evaluate_expression", json!({"expression": "locked()"}));
    assert_contains(&blocked.failure("evaluation_failed")["message"], "needs a lock");
    let stacks = bench.call("get_call_stack", json!({"allThreads": true})).text();
    assert!(stacks.contains("held by holder"), "{stacks}");
}

#[test]
fn a_maven_module_runs_with_its_own_classpath() {
    let mut sandbox = Sandbox::new();
    sandbox.set("JAVA_HOME", jdk(17));
    let repositories = Repositories::new(&mut sandbox);
    let rate = "package acme; public class Rate { public static int get() { return 3; } }";
    publish(&repositories.remote, "acme:rate:1", &[("acme/Rate.java", rate)]);
    let mock = "package acme; public class Mock { }";
    publish(&repositories.remote, "acme:mock:1", &[("acme/Mock.java", mock)]);
    let module = |name: &str| Pom::new(&format!("demo:{name}:1")).parent("demo:all:1");
    let core = module("core").dependency("acme:rate:1");
    let app = module("app").dependency("demo:core:1").test_dependency("acme:mock:1");
    let source = "core/src/main/java/core/Tax.java";
    let tax = "package core;\npublic class Tax {\n  public static int on(int price) {\n    \
        return price * acme.Rate.get();\n  }\n}\n";
    let main = "package app; public class App { public static class Cli {
        public static void main(String... words) { System.exit(core.Tax.on(5)); } } }";
    let files = [
        ("pom.xml", &*Pom::new("demo:all:1").module("core").module("app").to_string()),
        ("core/pom.xml", &core.to_string()),
        ("app/pom.xml", &app.to_string()),
        (source, tax),
        ("app/src/main/java/app/App.java", main),
    ];
    let project = sandbox.project("modules", &files);
    let mut bench = Bench { client: sandbox.relay(&project), project, source, sandbox };

    let early =
        bench.call("start_debugging", json!({"startProgram": "Cli", "timeoutSeconds": 200}));
    assert_contains(&early.failure("file_not_found")["hint"], "build_solution");
    let listed = bench.call("search_project", json!({"query": "app"})).json();
    assert_eq!(listed["projects"][0]["isStartupProject"], true, "{listed}");
    build(&mut bench);

    let started = bench.run_to("return price");
    assert_eq!(started["stop"]["file"], bench.project.path(source));
    assert_eq!(started["warnings"], json!([]));
    assert_locals(&started, &["price = 5"]);
    assert_contains(&started["stop"]["stack"], "App.Cli.main at app/src/main/java/app/App.java:2");
    let mock = bench.call("evaluate_expression", json!({"expression": "new acme.Mock()"}));
    assert_contains(&mock.failure("evaluation_failed")["message"], "no class");
    assert_eq!(bench.resume()["exitCode"], 15);

    bench.project.replace(source, "price *", "price +");
    let stale = bench.start(json!({"startProgram": "app.App$Cli"}));
    assert_contains(&stale["warnings"][0], &format!("older than {source}"));

    let second = "package core; class Demo { public static void main(String[] words) { } }";
    bench.project.write("core/src/main/java/core/Demo.java", second);
    let unclear = bench.call("start_debugging", json!({"restart": true}));
    assert_contains(&unclear.failure("invalid_arguments")["hint"], "app.App.Cli, core.Demo");
}

#[test]
fn a_jar_without_local_variable_tables_says_so_and_a_damaged_adapter_is_made_again() {
    let mut bench = bench("Spin.java", SPIN);
    run(&bench, "javac", &["--release", "8", "-d", "out", "Spin.java"]);
    run(&bench, "jar", &["cfe", "spin.jar", "Spin", "-C", "out", "."]);
    let start = json!({"startProgram": "spin.jar", "breakpoints": [bench.at("@turn")]});
    assert_contains(&bench.start(start.clone())["stop"]["locals"], "without -g");

    let processes = bench.sandbox.processes();
    let adapter = processes.iter().find_map(|(_, line)| line.split_once(" idegate.Adapter"));
    let classes = adapter.unwrap().0.split_once("-cp ").unwrap().1;
    std::fs::write(format!("{classes}/idegate/Frame.class"), "damaged").unwrap();
    assert_eq!(bench.start(start)["stop"]["line"], bench.line("@turn"));

    let core = json!({"startProgram": "spin.jar", "coreFile": "Spin.java", "restart": true});
    bench.call("start_debugging", core).failure("unsupported");
}

#[test]
fn a_classpath_may_be_longer_than_an_argument() {
    let mut bench = bench("Spin.java", SPIN);
    build(&mut bench);
    let folder = |n| bench.project.path(&format!("库 #\"\\{n}{}", "x".repeat(200)));
    let folders = Vec::from_iter((0..700).map(folder));
    folders.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    let configuration = json!({"name": "long", "type": "java", "request": "launch",
        "mainClass": "Spin", "classPaths": folders});
    let configurations = json!({"configurations": [configuration]}).to_string();
    bench.project.write(".vscode/launch.json", &configurations);
    let started = bench.start(json!({"startProgram": "long", "breakpoints": [bench.at("@turn")]}));
    assert_eq!(started["stop"]["line"], bench.line("@turn"), "{started}");
    let classpath = r#"System.getProperty("java.class.path")"#;
    let is_whole = bench.evaluate(&format!("{classpath}.contains({})", json!(folders[699])));
    assert!(is_whole.ends_with("true"), "{is_whole}");
}

struct Outsider(Child);

impl Outsider {
    fn start(bench: &Bench, options: &[&str]) -> Self {
        let mut command = Command::new(jdk(17).join("bin/java"));
        command.args(options).args(["-cp", "out", "Spin"]).current_dir(&bench.project.root);
        let mut own =
            Self(command.env("LC_ALL", "C.UTF-8").stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(own.0.stdout.as_mut().unwrap()).lines();
        lines.find(|line| line.as_ref().unwrap() == "spinning").unwrap().unwrap();
        own
    }
}

impl Drop for Outsider {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// D7.
#[test]
fn an_attached_jvm_runs_on_even_when_the_adapter_is_killed() {
    let mut bench = bench("Spin.java", SPIN);
    run(&bench, "javac", &["-g", "-d", "out", "Spin.java"]);
    let place = bench.at("@turn");
    let attach = |to: &Outsider| json!({"attachPid": to.0.id(), "breakpoints": [place], "timeoutSeconds": 200});
    let mut plain = Outsider::start(&bench, &[]);
    let by_name = json!({"attachPid": plain.0.id(), "debugEngine": "jdi", "timeoutSeconds": 200});
    let refusal = bench.call("start_debugging", by_name).failure("debugger_failed");
    assert_contains(&refusal["message"], "-agentlib:jdwp=");
    assert!(!refusal.to_string().contains("ptrace"), "{refusal}");
    let native = bench.call("start_debugging", json!({"attachPid": plain.0.id()})).json();
    assert_contains(&native["debugEngine"], "gdb");
    assert_contains(&native["warnings"].to_string().into(), "JVM's native ones");
    bench.ask("stop_debugging");
    assert!(plain.0.try_wait().unwrap().is_none());
    drop(plain);

    let agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
    let mut outsider = Outsider::start(&bench, &[agent]);
    let hit = bench.call("start_debugging", attach(&outsider)).json();
    assert_eq!(hit["stop"]["file"], bench.project.path("Spin.java"), "{hit}");
    assert_contains(&bench.ask("stop_debugging")["message"], "Detached");
    assert_eq!(bench.call("start_debugging", attach(&outsider)).json()["state"], "break");
    signal(bench.sandbox.pids("idegate.Adapter")[0], "KILL");
    bench.project.write("quit", "");
    wait_until("it runs to its end", || outsider.0.try_wait().unwrap().is_some());
    assert!(outsider.0.wait().unwrap().success());
}
