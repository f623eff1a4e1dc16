//! `idegate hook`: each client's dialect, whose change a file is, and faults. The everyday cases are
//! in `edit_loop`.

mod changes;
mod dialects;
mod faults;

use idegate_testkit::{Agent, Dialect, Project, Sandbox};
use serde_json::{Value, json};

use crate::edit_loop::{assert_lacks, assert_reports, assert_silent, commit, git, patient_sandbox};

fn project(sandbox: &Sandbox) -> Project {
    let build = "cmake_minimum_required(VERSION 3.20)\nproject(app C)\n\
        file(GLOB sources CONFIGURE_DEPENDS *.c)\nadd_library(app ${sources})\n";
    let files = [
        ("CMakeLists.txt", build),
        ("a.h", "enum { one = 1 };\n"),
        ("a.c", "#include \"a.h\"\nint a = one;\n"),
        ("b.c", "int b = 2;\n"),
        ("old.c", "int old = long_gone;\n"),
        ("README.md", "An app.\n"),
    ];
    let project = sandbox.project("app", &files);
    commit(&project);
    project
}
