//! Make, Cargo, dotnet, Go and npm scripts, each for real, and several in one workspace.

use std::path::Path;

use super::*;
use idegate_testkit::{Project, Sandbox, tools, wait_until};

fn open(files: &[(&str, &str)]) -> (Client, Project, Sandbox) {
    let mut sandbox = Sandbox::new();
    sandbox.configure(PATIENT);
    let own = ["test-go/bin", "test-node/bin", "test-scripts/node_modules/.bin"];
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = own.map(|own| tools().join(own)).into_iter();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&inherited))).unwrap();
    let project = sandbox.project("p q", files);
    sandbox.set("PATH", path).set("DOTNET_ROOT", tools().join("test-dotnet/lib/dotnet"));
    sandbox.set("CARGO_TARGET_DIR", project.path("target"));
    (sandbox.relay(&project), project, sandbox)
}

#[track_caller]
fn passes(client: &mut Client, arguments: Value) -> Value {
    let built = build(client, arguments);
    assert_eq!(built["succeeded"], true, "{built}");
    built
}

/// Each error as `file:line:column code`, sorted, and the whole result.
#[track_caller]
fn fails(client: &mut Client, project: &Project, arguments: Value) -> (Vec<String>, Value) {
    let built = build(client, arguments);
    assert_eq!(built["succeeded"], false, "{built}");
    let place = |error: &Value| {
        let file = error["file"].as_str().unwrap_or_else(|| panic!("no file in {built}"));
        let file = Path::new(file).strip_prefix(&project.root).unwrap().display();
        let code = error["code"].as_str().unwrap_or_default();
        format!("{file}:{}:{} {code}", error["line"], error["column"]).trim().to_owned()
    };
    let mut places: Vec<_> = built["errors"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    (places, built)
}

fn listed(client: &mut Client, name: &str) -> Value {
    let all = projects(client);
    let found = all.iter().find(|own| own["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {all:?}")).clone()
}

#[track_caller]
fn output_of(client: &mut Client, program: Value) -> Value {
    let arguments = json!({"startProgram": program, "waitForBreak": true});
    client.call("start_debugging", arguments).json()["output"].take()
}

fn package(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n")
}

#[test]
fn make_is_listed_without_running_and_its_build_is_cancelled() {
    let makefile = "NAME := app\nX := $(shell touch ran)\nall: $(NAME)\n\
        $(NAME): a.o sub/b.o\n\t$(CC) -o $@ $^\nsub/b.o: sub/b.c\n\t$(MAKE) -C sub b.o\n\
        slow:\n\t@echo halfway; sleep 987\n";
    let (mut client, project, sandbox) = open(&[
        ("Makefile", makefile),
        ("a.c", "#warning old\nint main(void) { return 0; }\n"),
        ("sub/Makefile", "inner:\n"),
        ("sub/b.c", "int b;\n"),
    ]);
    assert_eq!(names(&mut client), ["all", "app", "slow"]);
    assert!(!project.root.join("ran").exists());
    assert_eq!(passes(&mut client, json!({}))["warningCount"], 1);
    assert!(Path::new(text(&listed(&mut client, "app")["outputTarget"])).is_file());

    project.write("a.c", "int a = nope;\n");
    project.write("sub/b.c", "/* é */ int b = nope;\n");
    assert_eq!(fails(&mut client, &project, json!({})).0, ["a.c:1:9", "sub/b.c:1:17"]);

    let slow = json!({"target": "slow", "timeoutSeconds": 1});
    assert_eq!(build(&mut client, slow)["state"], "running");
    wait_until("it is halfway", || {
        client.call("get_build_output", json!({})).text().contains("halfway")
    });
    client.call("cancel_build", json!({})).json();
    wait_until("the recipe ends", || sandbox.pids("sleep 987").is_empty());

    project.write("Makefile", "all:\n    true\n");
    assert_eq!(fails(&mut client, &project, json!({})).0, ["Makefile:2:null"]);
}

#[test]
fn cargo_builds_a_workspace_with_its_examples() {
    let (mut client, project, _sandbox) = open(&[
        ("Cargo.toml", "[workspace]\nmembers = ['app', 'base']\nresolver = '2'\n"),
        ("app/Cargo.toml", &package("app")),
        ("app/src/main.rs", "fn main() { let idle = 1; println!(\"ran\"); }\n"),
        ("base/Cargo.toml", &package("base")),
        ("base/src/lib.rs", ""),
        ("base/examples/demo.rs", "fn main() { println!(\"shown\"); }\n"),
    ]);
    assert_eq!(names(&mut client), ["app", "base", "demo"]);
    assert!(!project.root.join("Cargo.lock").exists() && !project.root.join("target").exists());
    let built = passes(&mut client, json!({}));
    assert_eq!(json!([built["configuration"], built["warningCount"]]), json!(["Debug", 1]));
    let log = client.call("get_build_output", json!({})).text();
    assert!(log.contains("warning: unused variable") && !log.contains("\"reason\""), "{log}");
    assert_eq!(listed(&mut client, "app")["isStartupProject"], true);
    assert_eq!(output_of(&mut client, Value::Null), "ran\n");
    assert_eq!(output_of(&mut client, json!("demo")), "shown\n");
    passes(&mut client, json!({"target": "demo", "configuration": "Release"}));
    assert!(project.root.join("target/release/examples/demo").is_file());

    // The first makes a message that is longer than a line of the log may be.
    let long = format!("fn main() {{ let _ = \"𝄞\"; nope(); }} // {}\n", "x".repeat(70_000));
    project.write("app/src/main.rs", long);
    project.write("base/src/lib.rs", "pub fn f() -> u8 { \"\" }\n");
    let (places, built) = fails(&mut client, &project, json!({}));
    assert_eq!(places, ["app/src/main.rs:1:26 E0425", "base/src/lib.rs:1:20 E0308"]);
    assert_eq!(built["failedProjects"], 2);

    project.write("base/Cargo.toml", "[package]\nname = \n");
    assert_eq!(fails(&mut client, &project, json!({})).0, ["base/Cargo.toml:2:8"]);
    assert_eq!(client.call("search_project", json!({})).json()["complete"], false);
}

#[test]
fn go_compiles_a_workspace_with_its_tests_and_leaves_nothing() {
    let (mut client, project, _sandbox) = open(&[
        ("go.work", "go 1.22\n\nuse (\n\t./app // the program\n\t./base\n)\n"),
        ("app/go.mod", "module example.test/app\n\ngo 1.22\n"),
        ("app/main.go", "package main\n\nfunc main() { println(\"ran\") }\n"),
        ("base/go.mod", "module example.test/base\n\ngo 1.22\n"),
        ("base/base.go", "package base\n"),
        ("apart/go.mod", "module example.test/apart\n\ngo 1.22\n"),
        ("apart/apart.go", "package apart\n\nvar A = nope\n"),
    ]);
    assert_eq!(names(&mut client), ["app", "base", "apart"]);
    assert_eq!(listed(&mut client, "app")["outputTarget"], project.path("app"));
    assert!(text(&passes(&mut client, json!({}))["message"]).contains("Not built: apart/go.mod"));
    let count = |folder| std::fs::read_dir(project.root.join(folder)).unwrap().count();
    assert_eq!((count(""), count("app")), (4, 2));
    assert_eq!(fails(&mut client, &project, json!({"target": "apart"})).0, ["apart/apart.go:3:9"]);

    project.write("app/main.go", "package main\n\nfunc main() { println(\"é\", nope) }\n");
    project.write("base/base_test.go", "package base\n\nvar _ int = \"\"\n");
    let (places, built) = fails(&mut client, &project, json!({}));
    assert_eq!(places, ["app/main.go:3:28", "base/base_test.go:3:13"]);
    assert_eq!(built["failedProjects"], 2);
}

#[test]
fn dotnet_builds_solutions_and_leaves_no_server() {
    let csproj = |kind: &str| {
        format!(
            "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><OutputType>{kind}</OutputType>\
            <TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>\
            <UseAppHost>false</UseAppHost><EnableNETAnalyzers>false</EnableNETAnalyzers>\
            </PropertyGroup></Project>"
        )
    };
    let sln = "\u{feff}\r\nMicrosoft Visual Studio Solution File, Format Version 12.00\r\n\
        Project(\"{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}\") = \"App\", \"App\\App.csproj\", \
        \"{11111111-1111-1111-1111-111111111111}\"\r\nEndProject\r\nGlobal\r\n\
        GlobalSection(SolutionConfigurationPlatforms) = preSolution\r\n\
        Debug|Any CPU = Debug|Any CPU\r\nEndGlobalSection\r\n\
        GlobalSection(ProjectConfigurationPlatforms) = postSolution\r\n\
        {11111111-1111-1111-1111-111111111111}.Debug|Any CPU.ActiveCfg = Debug|Any CPU\r\n\
        {11111111-1111-1111-1111-111111111111}.Debug|Any CPU.Build.0 = Debug|Any CPU\r\n\
        EndGlobalSection\r\nEndGlobal\r\n";
    let (mut client, project, sandbox) = open(&[
        ("All.sln", sln),
        (
            "nuget.config",
            "<configuration><packageSources><clear/></packageSources></configuration>",
        ),
        ("App/App.csproj", &csproj("Exe")),
        ("App/Main.cs", "int idle = 1;\n"),
        ("Base/Base.csproj", &csproj("Library")),
        ("Base/B.cs", "class B { string s = \"𝄞\" + nope; }\n"),
    ]);
    assert_eq!(names(&mut client), ["App", "Base"]);
    assert!(!project.root.join("App/obj").exists());
    let program = listed(&mut client, "App")["outputTarget"].take();
    let built = passes(&mut client, json!({}));
    assert!(
        built["warningCount"] == 1 && text(&built["message"]).contains("Base.csproj"),
        "{built}"
    );
    assert!(Path::new(text(&program)).is_file(), "{program}");
    let broken = ["Base/B.cs:1:28 CS0103"];
    assert_eq!(fails(&mut client, &project, json!({"target": "Base"})).0, broken);

    project.write("All.slnx", "<Solution><Project Path=\"Base/Base.csproj\"/></Solution>");
    let (places, built) = fails(&mut client, &project, json!({"configuration": "release"}));
    assert_eq!(places, broken);
    assert_eq!(json!([built["configuration"], built["failedProjects"]]), json!(["Release", 1]));
    assert_eq!(sandbox.pids("test-dotnet"), [0; 0]);
}

#[test]
fn scripts_run_by_the_projects_package_manager() {
    let manifest = |name: &str, script: &str, needs: Value| {
        json!({"name": name, "version": "1.0.0", "scripts": {"build": script}, "dependencies": needs}).to_string()
    };
    let tsc = "tsc --noEmit --lib es5 --skipLibCheck a.ts";
    let (mut client, project, _sandbox) = open(&[
        ("package.json", r#"{"workspaces": ["parts/*"]}"#),
        ("parts/app/package.json", &manifest("app", "esbuild a.ts", json!({"base": "*"}))),
        ("parts/app/a.ts", "export const a = 1;\n"),
        ("parts/base/package.json", &manifest("base", tsc, json!({}))),
        ("parts/base/a.ts", "export const b = 1;\n"),
    ]);
    assert_eq!(names(&mut client), ["base", "app"]);
    passes(&mut client, json!({}));
    project.write("parts/app/a.ts", "const s = \"é\"; let x = ;\n");
    project.write("parts/base/a.ts", "const s = \"𝄞\" + nope;\n");
    let both = ["parts/app/a.ts:1:24", "parts/base/a.ts:1:17 TS2304"];
    assert_eq!(fails(&mut client, &project, json!({"target": "app"})).0, both[..1]);

    // One script for all, in which the same path means a file of each package.
    let top = r#"{"workspaces": ["parts/*"], "scripts": {"build": "npm run build --workspaces"}}"#;
    project.write("package.json", top);
    let (places, built) = fails(&mut client, &project, json!({}));
    assert_eq!((places, &built["failedProjects"]), (both.map(String::from).into(), &json!(2)));

    project.write("package.json", r#"{"scripts": {"build": "pnpm -r --no-bail run build"}}"#);
    project.write("pnpm-workspace.yaml", "packages:\n  - 'parts/*' # all\n");
    project.write("parts/app/package.json", manifest("app", "vite build", json!({})));
    project.write("parts/app/index.html", "<script type=module src=/a.ts></script>");
    assert_eq!(fails(&mut client, &project, json!({})).0, both);
    assert!(client.call("get_build_output", json!({})).text().contains("/pnpm run build"));
}

#[test]
fn builds_beside_cmake_are_listed_and_built_only_on_request() {
    let (mut client, project, _sandbox) = open(&[
        ("CMakeLists.txt", &format!("{PREAMBLE}add_executable(app main.cpp)\n")),
        ("main.cpp", "#include <stdio.h>\nint main() { puts(\"ours\"); }\n"),
        ("Makefile", "app:\n\tfalse\n"),
        ("docs/package.json", r#"{"scripts": {"build": "false"}}"#),
        ("rust/Cargo.toml", &package("helper")),
        ("rust/src/main.rs", "fn main() {}\n"),
        ("third_party/x/Cargo.toml", "broken"),
        ("lint/package.json", "{}"),
    ]);
    assert_eq!(names(&mut client), ["app", "helper", "docs", "app"]);
    let built = passes(&mut client, json!({}));
    let unbuilt = "Not built: rust/Cargo.toml, docs/package.json, Makefile.";
    assert!(text(&built["message"]).contains(unbuilt), "{built}");
    assert!(!project.root.join("target").exists());
    for name in [Value::Null, json!("app")] {
        assert_eq!(output_of(&mut client, name), "ours\n");
    }
    passes(&mut client, json!({"target": "app"}));
    passes(&mut client, json!({"target": "helper"}));
    assert!(Path::new(text(&listed(&mut client, "helper")["outputTarget"])).is_file());
    assert_eq!(build(&mut client, json!({"target": "Makefile"}))["succeeded"], false);

    project.write("rust/Cargo.toml", "broken");
    passes(&mut client, json!({}));
    let missed = client.call("build_solution", json!({"target": "helper"}));
    assert!(text(&missed.failure("invalid_arguments")["hint"]).contains("can't read"));
    project.write("idegate.toml", "[build]\ncommand = 'true'\n");
    assert_eq!(passes(&mut client, json!({}))["message"], Value::Null);
}

#[test]
fn with_no_build_at_the_top_those_of_the_subfolders_are_built() {
    let (mut client, project, _sandbox) = open(&[
        ("docs/Makefile", "html:\n\tfalse\n"),
        ("native/Makefile", "all: a.o\n"),
        ("native/a.c", "int a = nope;\n"),
        ("server/go.mod", "module example.test/server\n\ngo 1.22\n"),
        ("server/s.go", "package server\n\nvar A = nope\n"),
    ]);
    let (places, built) = fails(&mut client, &project, json!({}));
    assert_eq!(places, ["native/a.c:1:9", "server/s.go:3:9"]);
    assert!(
        built["failedProjects"] == 2 && text(&built["message"]).contains("docs/Makefile"),
        "{built}"
    );
}

#[test]
fn a_missing_tool_is_named() {
    let mut sandbox = Sandbox::without_tools();
    let nowhere = sandbox.folder.join("nowhere");
    sandbox.set("HOME", nowhere);
    let manifest = r#"{"scripts": {"build": "true"}, "packageManager": "bun@1.2.0"}"#;
    let mut client = sandbox.relay(&sandbox.project("p", &[("package.json", manifest)]));
    let refusal = client.call("build_solution", json!({})).failure("tool_not_available");
    assert!(text(&refusal["message"]).contains("`bun`"), "{refusal}");
}
