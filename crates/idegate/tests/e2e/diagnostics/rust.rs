//! Rust, through the real Cargo.

use std::collections::BTreeSet;
use std::fs;

use idegate_testkit::{Agent, Client, Dialect, Finished, Project, Sandbox, wait_until};
use serde_json::{Value, json};

use super::SETTINGS;

const FILES: &[(&str, &str)] = &[
    SETTINGS,
    ("Cargo.toml", "[workspace]\nmembers = ['geo', 'app']\nresolver = '2'\n"),
    ("geo/Cargo.toml", "[package]\nname = 'geo'\nedition = '2021'\n"),
    ("geo/src/lib.rs", "#![doc = include_str!(\"../about.md\")]\npub mod shapes;\n"),
    ("geo/about.md", "Shapes.\n"),
    (SHAPES, "pub fn area(side: u32) -> u32 {\n    side\n}\n"),
    ("geo/tests/t.rs", "#[test]\nfn t() {\n    geo::shapes::area(1);\n}\n"),
    ("app/Cargo.toml", "[package]\nname = 'app'\n[dependencies]\ngeo.path = '../geo'\n"),
    ("app/src/main.rs", "fn main() {\n    geo::shapes::area(2);\n}\n"),
    ("own/Cargo.toml", "[workspace]\n[package]\nname = 'own'\n[dependencies]\ngeo.path = '../geo'"),
    ("own/src/main.rs", "fn main() {\n    geo::shapes::area(3);\n}\n"),
];
const SHAPES: &str = "geo/src/shapes.rs";
const MAIN: &str = "app/src/main.rs";
const USERS: [&str; 3] = [MAIN, "geo/tests/t.rs", "own/src/main.rs"];
const MOVED: &str = "pub fn f(s: String) {\r\n    drop(s); /* 中😀 */ drop(s);\r\n}\r\n";

struct Bench {
    client: Client,
    project: Project,
    sandbox: Sandbox,
}

impl Bench {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let project = sandbox.project("p q#", FILES);
        Self { client: sandbox.relay(&project), project, sandbox }
    }

    fn check(&mut self, file: &str) -> Value {
        self.client.call("get_diagnostics", json!({"files": [file]})).json()
    }

    #[track_caller]
    fn assert_breaks(&mut self, file: &str, broken: &[&str]) {
        let answer = self.check(file);
        let found = answer["diagnostics"].as_array().unwrap().iter();
        let found: BTreeSet<_> = found.map(|own| own["file"].as_str().unwrap().into()).collect();
        assert_eq!(found, broken.iter().map(|file| self.project.path(file)).collect(), "{answer}");
        assert_eq!(answer["complete"], true, "{answer}");
    }

    #[track_caller]
    fn incomplete(&mut self, file: &str, reason: &str) -> Value {
        let answer = self.check(file);
        let note = answer["note"].as_str().unwrap_or_default();
        assert!(answer["complete"] == false && note.contains(reason), "{answer}");
        answer
    }

    fn listing(&self) -> String {
        Finished::of(self.sandbox.program("find").arg(&self.project.root)).succeeded()
    }
}

#[test]
fn cargo_sees_every_edit_and_writes_nothing_among_the_sources() {
    let mut bench = Bench::new();
    let listing = bench.listing();
    bench.assert_breaks(SHAPES, &[]);
    assert_eq!(bench.listing(), listing);

    // E3 by a file that is older than the last check, then E1.
    bench.project.replace(SHAPES, "side: u32", "side: u32, _: u32");
    let mut touch = bench.sandbox.program("touch");
    Finished::of(touch.args(["-d", "2001-01-01", &bench.project.path(SHAPES)])).succeeded();
    bench.assert_breaks(SHAPES, &USERS);
    bench.project.replace(SHAPES, ", _: u32", "");
    bench.assert_breaks(SHAPES, &[]);

    // E2, with a module that git ignores.
    bench.project.write(".gitignore", "made/\n");
    bench.project.write("app/src/made/mod.rs", "pub fn fresh() {}\n");
    bench.project.write(MAIN, "mod made;\nfn main() {\n    made::fresh();\n}\n");
    bench.assert_breaks(MAIN, &[]);
    bench.project.replace("app/src/made/mod.rs", "fresh", "stale");
    bench.assert_breaks(MAIN, &[MAIN]);
    bench.project.write(MAIN, "fn main() {}\n");

    bench.project.write("app/src/stray.rs", "fn f() -> u8 { \"\" }\n");
    bench.incomplete("app/src/stray.rs", "no `mod` leads to it");

    // rust-analyzer finds nothing here.
    bench.project.write(SHAPES, format!("\u{feff}{MOVED}"));
    let found = &bench.incomplete(SHAPES, "not checked yet")["diagnostics"];
    let place = json!([found[0]["code"], found[0]["line"], found[0]["column"], found[1]]);
    assert_eq!(place, json!(["E0382", 2, 28, null]), "{found}");

    bench.project.write(SHAPES, b"// \xD6\xD0\xCE\xC4\n");
    let answer = bench.incomplete(SHAPES, "not checked yet");
    assert!(answer["diagnostics"].to_string().contains("UTF-8"), "{answer}");

    fs::write(bench.project.path("app/Cargo.toml"), "[package]\nname = 3\n").unwrap();
    bench.incomplete(MAIN, "`cargo check` failed");
}

#[test]
fn the_projects_own_toolchain_checks() {
    let mut bench = Bench::new();
    bench.project.write("own/rust-toolchain.toml", "[toolchain]\npath = '/no/such/toolchain'\n");
    bench.incomplete("own/src/main.rs", "/no/such/toolchain");
    bench.assert_breaks(MAIN, &[]);
}

#[test]
fn a_build_script_that_hangs_is_ended_once_it_is_mended() {
    let mut bench = Bench::new();
    bench.project.write("idegate.toml", "default_timeout = 1\n");
    bench.project.write("app/build.rs", "fn main() {\n    loop { std::thread::park() }\n}\n");
    let mut ask = || bench.client.call("get_diagnostics", json!({"files": [MAIN]})).text;
    let scripts = || bench.sandbox.pids("build-script-build");
    wait_until("the script runs", || {
        ask();
        !scripts().is_empty()
    });
    bench.project.write("app/build.rs", "fn main() {}\n");
    bench.project.write(MAIN, "fn main() {\n    absent();\n}\n");
    wait_until("the file is checked", || ask().contains("E0425"));
    wait_until("the script is gone", || scripts().is_empty());
}

#[test]
fn a_macro_that_hangs_is_ended_once_it_is_mended() {
    let sandbox = Sandbox::new();
    let with_body = |body: &str| {
        format!(
            "use proc_macro::TokenStream as T;\n#[proc_macro]\npub fn m(t: T) -> T {{ {body} }}"
        )
    };
    let files = [
        ("idegate.toml", "default_timeout = 1\n"),
        ("Cargo.toml", "[workspace]\n[package]\nname = 'app'\n[dependencies]\nm.path = 'm'\n"),
        ("src/main.rs", "extern crate m;\nm::m! { fn main() { absent() } }\n"),
        ("m/Cargo.toml", "[package]\nname = 'm'\nedition = '2021'\n[lib]\nproc-macro = true\n"),
    ];
    let project = sandbox.project("p", &files);
    let mark = sandbox.project("marks", &[]).root.join("expanding");
    let hang = format!("std::fs::write({mark:?}, \"\").unwrap(); loop {{ std::thread::park() }}");
    project.write("m/src/lib.rs", with_body(&hang));
    let mut client = sandbox.relay(&project);
    let mut ask = || client.call("get_diagnostics", json!({"files": ["src/main.rs"]})).text;
    wait_until("the macro runs", || {
        ask();
        mark.exists()
    });
    project.write("m/src/lib.rs", with_body("t"));
    wait_until("the file is checked", || ask().contains("E0425"));
}

#[test]
fn the_hook_tells_new_rust_errors_from_old_ones() {
    let bench = Bench::new();
    let old = format!("{MOVED}fn main() {{}}\n");
    bench.project.write(MAIN, &old);
    let mut agent = Agent::new(&bench.sandbox, &bench.project, Dialect::ClaudeCode, "one");

    // E4, as the first call.
    assert_eq!(agent.edit(MAIN, "pub fn f", "const A: u8 = 1;\n\npub fn f"), "");
    let report = agent.edit(SHAPES, "side: u32", "side: u32, _: u32");
    assert!(report.contains("2 new errors") && !report.contains(MAIN), "{report}");
    assert!(USERS[1..].iter().all(|file| report.contains(file)), "{report}");
}
