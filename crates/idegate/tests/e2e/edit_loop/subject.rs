//! One small program in each language: a function, three files that call it, and an old error.

use super::*;

pub struct Subject {
    files: &'static [(&'static str, &'static str)],
    /// Declares `area(int side)`.
    pub library: &'static str,
    /// Sorted. Each has one call, `area(2)`.
    pub users: [&'static str; 3],
    /// Has an error at `long_gone`, below the comment `// top`.
    pub legacy: &'static str,
    /// Files that aren't there yet: one that declares something, and one that uses it.
    pub additions: [(&'static str, &'static str); 2],
}

pub const SIGNATURE: &str = "area(int side)";
pub const WIDER_SIGNATURE: &str = "area(int side, int other)";
pub const CALL: &str = "area(2)";

const LISTS: &str = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n\
    file(GLOB sources src/*.cpp)\nadd_library(p ${sources})\n\
    target_include_directories(p PRIVATE include)\n";

pub const CPP: Subject = Subject {
    files: &[
        ("CMakeLists.txt", LISTS),
        ("include/shape.h", "#pragma once\ninline int area(int side) { return side * side; }\n"),
        ("include/all.h", "#pragma once\n#include \"shape.h\"\n"),
        ("src/first.cpp", "#include \"shape.h\"\nint first() { return area(2); }\n"),
        ("src/second.cpp", "#include <shape.h>\r\n\r\nint second() { return area(2); }\r\n"),
        ("src/third.cpp", "#include \"all.h\"\n\n\n/* 中😀 */ int third() { return area(2); }\n"),
        ("src/legacy.cpp", "// top\nint fine() { return 1; }\nint old() { return long_gone; }\n"),
    ],
    library: "include/shape.h",
    users: ["src/first.cpp", "src/second.cpp", "src/third.cpp"],
    legacy: "src/legacy.cpp",
    additions: [
        ("include/fresh.h", "#pragma once\nstruct Fresh {};\n"),
        ("src/keen.cpp", "#include \"fresh.h\"\nFresh made;\n"),
    ],
};

pub const JAVA: Subject = Subject {
    files: &[
        (
            "src/geo/Shape.java",
            "package geo;\npublic class Shape {\n  public static int area(int side) { return side; }\n}\n",
        ),
        (
            "src/app/First.java",
            "package app;\nimport geo.Shape;\nclass First { int size = Shape.area(2); }\n",
        ),
        (
            "src/app/Second.java",
            "package app;\r\nimport static geo.Shape.*;\r\n\r\nclass Second { int size = area(2); }\r\n",
        ),
        ("src/geo/Third.java", "package geo;\nclass Third extends Shape { int size = area(2); }\n"),
        (
            "src/app/Legacy.java",
            "package app;\nclass Legacy {\n// top\nint fine() { return 1; }\nint old() { return long_gone; }\n}\n",
        ),
    ],
    library: "src/geo/Shape.java",
    users: ["src/app/First.java", "src/app/Second.java", "src/geo/Third.java"],
    legacy: "src/app/Legacy.java",
    additions: [
        ("src/extra/Fresh.java", "package extra;\npublic class Fresh {}\n"),
        ("src/app/Keen.java", "package app;\nclass Keen { extra.Fresh made; }\n"),
    ],
};

impl Subject {
    /// In a folder whose name has a space, and not under git.
    pub fn loose(&self, sandbox: &Sandbox) -> Project {
        sandbox.project("my app", self.files)
    }

    pub fn committed(&self, sandbox: &Sandbox) -> Project {
        let project = self.loose(sandbox);
        commit(&project);
        project
    }

    #[track_caller]
    pub fn assert_reports_users(&self, report: &str, project: &Project) {
        self.users.iter().for_each(|user| assert_reports(report, project, user, CALL));
        assert_lacks(report, "long_gone");
        assert_lacks(report, "predate");
    }
}
