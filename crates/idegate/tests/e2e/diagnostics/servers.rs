//! Python, Go and TypeScript, each on its real server.

use std::collections::BTreeSet;
use std::fs;

use idegate_testkit::{Agent, Client, Dialect, Finished, Project, Sandbox, signal};
use serde_json::{Value, json};

/// A project in which three files call `area`, of `library`, with one argument.
struct Case {
    server: &'static str,
    files: &'static [(&'static str, &'static str)],
    library: &'static str,
    users: [&'static str; 3],
    /// Gives `area` a second parameter.
    widening: (&'static str, &'static str),
    /// A module in a new folder, and a new file that uses `fresh` of it.
    new_files: [(&'static str, &'static str); 2],
    /// A file with one error, at the `nowhere` on its last line.
    faulty: (&'static str, &'static str),
}

const PYTHON: Case = Case {
    server: "ty",
    files: &[
        ("shapes/__init__.py", "from .core import area as area\n"),
        ("shapes/core.py", "def area(side: int) -> int:\n    return side\n"),
        ("a.py", "from shapes.core import area\narea(1)\n"),
        ("b.py", "import shapes\nshapes.area(2)\n"),
        ("c.py", "from shapes import (\n    area,\n)\narea(3)\n"),
    ],
    library: "shapes/core.py",
    users: ["a.py", "b.py", "c.py"],
    widening: ("side: int", "side: int, other: int"),
    new_files: [
        ("new/deep/made.py", "fresh = 1\n"),
        ("user.py", "from new.deep.made import fresh\nprint(fresh)\n"),
    ],
    faulty: ("faulty.py", "import sys\r\nprint(sys.argv, '中😀', nowhere)\r\n"),
};

const GO: Case = Case {
    server: "gopls",
    files: &[
        ("go.mod", "module example.test/geo\n\ngo 1.24\n"),
        ("core.go", "package geo\n\nfunc Area(side int) int { return side }\n"),
        ("a.go", "package geo\n\nvar A = Area(1)\n"),
        ("b/b.go", "package b\n\nimport \"example.test/geo\"\n\nvar B = geo.Area(2)\n"),
        ("c/c.go", "package c\n\nimport (\n\tg \"example.test/geo\"\n)\n\nvar C = g.Area(3)\n"),
    ],
    library: "core.go",
    users: ["a.go", "b/b.go", "c/c.go"],
    widening: ("side int", "side, other int"),
    new_files: [
        ("new/made/made.go", "package made\n\nconst Xfresh = 1\n"),
        ("user.go", "package geo\n\nimport \"example.test/geo/new/made\"\n\nvar U = made.Xfresh\n"),
    ],
    faulty: ("faulty/f.go", "package faulty\r\n\r\nvar F = \"中😀\" + nowhere\r\n"),
};

const TYPESCRIPT: Case = Case {
    server: "tsc",
    files: &[
        ("tsconfig.json", "// Ours.\n{\"compilerOptions\": {\"checkJs\": true, \"noEmit\": true}}"),
        ("shapes/index.ts", "export * from './core';\n"),
        ("shapes/core.ts", "export function area(side: number) { return side; }\n"),
        ("a.ts", "import { area } from './shapes/core.js';\narea(1);\n"),
        ("b.tsx", "import * as shapes from './shapes';\nshapes.area(2);\n"),
        ("c.js", "import { area } from \"./shapes\";\narea(3);\n"),
    ],
    library: "shapes/core.ts",
    users: ["a.ts", "b.tsx", "c.js"],
    widening: ("side: number", "side: number, other: number"),
    new_files: [
        ("new/deep/made.ts", "export const fresh = 1;\n"),
        ("user.ts", "import { fresh } from './new/deep/made';\nexport const user = fresh;\n"),
    ],
    faulty: ("faulty.ts", "export {};\r\nconsole.log('中😀', nowhere);\r\n"),
};

const TYPESCRIPT_5: Case = Case { server: "typescript-language-server", ..TYPESCRIPT };
const MANIFEST: &str = "node_modules/typescript/package.json";

struct Bench {
    client: Client,
    project: Project,
    sandbox: Sandbox,
}

impl Bench {
    fn of(case: &Case) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.set("GOPROXY", "off");
        let project = sandbox.project("p q", case.files);
        if case.server == TYPESCRIPT_5.server {
            project.write(MANIFEST, r#"{"version": "5.4.5"}"#);
            project.write("node_modules/typescript/lib/tsserver.js", "process.exit(1)");
        }
        Self { client: sandbox.relay(&project), project, sandbox }
    }

    fn check(&mut self, file: &str) -> Value {
        self.client.call("get_diagnostics", json!({"files": [file]})).json()
    }

    /// The files with errors, by an answer that must be complete.
    #[track_caller]
    fn broken_by(&mut self, file: &str) -> Vec<String> {
        let answer = self.check(file);
        assert_eq!(answer["complete"], true, "{answer}");
        self.files_in(&answer)
    }

    fn files_in(&self, answer: &Value) -> Vec<String> {
        let root = self.project.path("") + "/";
        let found = answer["diagnostics"].as_array().unwrap().iter();
        let files = found.map(|own| own["file"].as_str().unwrap().replace(&root, ""));
        BTreeSet::from_iter(files).into_iter().collect()
    }

    #[track_caller]
    fn assert_clean(&mut self, file: &str) {
        let answer = self.check(file);
        assert!(answer["complete"] == true && answer["diagnostics"] == json!([]), "{answer}");
    }

    #[track_caller]
    fn assert_incomplete(&mut self, file: &str, reason: &str) {
        let answer = self.check(file);
        let note = answer["note"].as_str().unwrap_or_default();
        assert!(answer["complete"] == false && note.contains(reason), "{answer}");
    }

    fn server(&self, name: &str) -> Option<u32> {
        let status = self.sandbox.status();
        let mut servers = status["instances"][0]["servers"].as_array()?.iter();
        Some(servers.find(|server| server["name"] == name)?["pid"].as_u64()? as u32)
    }

    fn listing(&self) -> String {
        Finished::of(self.sandbox.program("find").arg(&self.project.root)).succeeded()
    }
}

fn edit_loop(case: &Case) -> Bench {
    let mut bench = Bench::of(case);
    let (library, (narrow, wide)) = (case.library, case.widening);
    bench.client.call("get_session_info", json!({})).json();
    assert_eq!(bench.server(case.server), None);
    let listing = bench.listing();
    bench.assert_clean(library);
    let server = bench.server(case.server).unwrap();

    // E3, then E1.
    bench.project.replace(library, narrow, wide);
    assert_eq!(bench.broken_by(library), case.users);
    let mut sed = bench.sandbox.program("sed");
    Finished::of(sed.args(["-i", &format!("s/{wide}/{narrow}/"), &bench.project.path(library)]))
        .succeeded();
    bench.assert_clean(case.users[0]);
    bench.assert_clean(library);
    assert_eq!(bench.listing(), listing);

    // E2, and then the new module goes.
    let [(module, _), (user, _)] = case.new_files;
    case.new_files.iter().for_each(|(file, text)| bench.project.write(file, text));
    bench.assert_clean(user);
    fs::remove_dir_all(bench.project.path("new")).unwrap();
    let answer = bench.check(user);
    assert_eq!(bench.files_in(&answer), [user], "{answer}");
    assert_eq!(bench.server(case.server), Some(server), "all that took no restart");

    // Nobody watches a generated file that git ignores.
    bench.project.write(".gitignore", "new/\n");
    bench.project.write(module, case.new_files[0].1);
    bench.assert_clean(user);
    bench.project.replace(module, "fresh", "stale");
    let answer = bench.check(user);
    assert_eq!(bench.files_in(&answer), [user], "{answer}");
    fs::remove_file(bench.project.path(user)).unwrap();

    signal(bench.server(case.server).unwrap(), "KILL");
    let (faulty, text) = case.faulty;
    bench.project.write(faulty, format!("\u{feff}{text}"));
    let answer = bench.check(faulty);
    let before = text.lines().last().unwrap().split("nowhere").next().unwrap();
    let found = &answer["diagnostics"][0];
    assert_eq!(found["line"], text.lines().count(), "{answer}");
    assert_eq!(found["column"], before.chars().count() + 1, "{answer}");
    bench
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn python_is_checked_in_its_own_environment() {
    let mut bench = edit_loop(&PYTHON);
    let latin = b"# coding: latin-1\n# Fl\xe4che\ndef area(side: int) -> int:\n    return side\n";
    bench.project.write(PYTHON.library, latin);
    bench.assert_clean("a.py");

    bench.project.write("uses.py", "import installed\n");
    bench.assert_incomplete("uses.py", "no virtual environment");
    let mut python = bench.sandbox.program("/usr/bin/python3");
    let home = bench.project.path("own-env");
    Finished::of(python.args(["-m", "venv", "--without-pip", &home])).succeeded();
    bench.project.write("own-env/.gitignore", "*\n");
    assert_eq!(bench.broken_by("uses.py"), ["uses.py"]);
    let library = fs::read_dir(home + "/lib").unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/installed.py"), "").unwrap();
    bench.assert_clean("uses.py");

    bench.project.write("ty.toml", "[src]\nexclude = ['faulty.py']\n");
    bench.assert_incomplete("faulty.py", "set to skip");
}

#[test]
fn go_is_checked() {
    let mut bench = edit_loop(&GO);
    bench.project.write("tagged.go", "//go:build never\n\npackage geo\n\nvar T int = \"\"\n");
    bench.assert_incomplete("tagged.go", "could not check");
    fs::remove_file(bench.project.path("tagged.go")).unwrap();
    bench.project.write("b/b.go", utf16(&bench.project.read("b/b.go")));
    bench.assert_incomplete("b/b.go", "UTF-8");
    bench.project.replace("go.mod", "/geo", "/other");
    let answer = bench.check("c/c.go");
    assert_eq!(bench.files_in(&answer), ["c/c.go"], "{answer}");
}

#[test]
fn typescript_and_javascript_are_checked() {
    let mut bench = edit_loop(&TYPESCRIPT);
    bench.project.write(TYPESCRIPT.library, utf16(&bench.project.read(TYPESCRIPT.library)));
    bench.assert_clean(TYPESCRIPT.library);

    bench.project.write("loose.ts", "export function f(x) { return x; }\n");
    assert_eq!(bench.broken_by("loose.ts"), ["loose.ts"]);
    bench.project.replace("tsconfig.json", "\"noEmit\"", "\"strict\": false, \"noEmit\"");
    bench.assert_clean("loose.ts");

    bench.project.write(MANIFEST, r#"{"version": "4.9.5"}"#);
    bench.assert_incomplete("a.ts", "TypeScript 4.9.5");
}

#[test]
fn a_project_on_typescript_5_is_checked_by_ours() {
    let mut bench = edit_loop(&TYPESCRIPT_5);
    assert_eq!(bench.server("tsc"), None);
    bench.project.write("syntax.ts", "export const x = (;\n");
    assert_eq!(bench.broken_by("syntax.ts"), ["syntax.ts"]);
}

/// The old texts that the hook has checked must be gone by the next call.
#[test]
fn the_hook_tells_new_errors_from_old_ones() {
    for case in [&PYTHON, &GO, &TYPESCRIPT, &TYPESCRIPT_5] {
        let mut bench = Bench::of(case);
        let (faulty, text) = case.faulty;
        bench.project.write(faulty, text);
        bench.sandbox.configure("hook_timeout = 120\n");
        let mut agent = Agent::new(&bench.sandbox, &bench.project, Dialect::ClaudeCode, "one");
        agent.start_session();
        let tool = agent.shell_tool("./edit");
        agent.before(&tool);
        bench.project.write(faulty, format!("\n{text}"));
        bench.project.replace(case.library, case.widening.0, case.widening.1);
        let told = agent.after(&tool);
        assert!(case.users.iter().all(|user| told.contains(user)), "{told}");
        assert!(!told.contains("nowhere"), "{told}");
        bench.project.write("notes.txt", "So that no answer is remembered.");
        assert_eq!(bench.broken_by(case.library), case.users);
    }
}

#[test]
fn a_missing_server_is_named_with_its_remedy() {
    let sandbox = Sandbox::without_tools();
    let project = sandbox.project("p", TYPESCRIPT.files);
    let outcome = sandbox.relay(&project).call("get_diagnostics", json!({"files": ["a.ts"]}));
    assert!(outcome.text.contains("idegate install typescript"), "{outcome:?}");
    assert!(!outcome.text.contains("\"complete\":true"), "{outcome:?}");
}
