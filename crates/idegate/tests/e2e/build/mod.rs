//! Projects and builds, with real CMake, Ninja, Make and GCC.

mod errors;
mod folders;
mod projects;
mod waiting;

use serde_json::{Value, json};

use idegate_testkit::Client;

const PREAMBLE: &str = "cmake_minimum_required(VERSION 3.14)\nproject(p CXX)\n";
const MAIN: &str = "int main() { return 0; }\n";

/// No deadline but the tests' own, however loaded the machine is.
const PATIENT: &str = "default_timeout = 200\n";

fn build(client: &mut Client, arguments: Value) -> Value {
    client.call("build_solution", arguments).json()
}

fn projects(client: &mut Client) -> Vec<Value> {
    let found = client.call("search_project", json!({})).json();
    assert_eq!(found["complete"], true, "{found}");
    found["projects"].as_array().unwrap().clone()
}

fn names(client: &mut Client) -> Vec<String> {
    projects(client).iter().map(|project| project["name"].as_str().unwrap().into()).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}
