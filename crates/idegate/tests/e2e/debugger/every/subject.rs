//! All that differs between the languages and their debuggers.

pub struct Subject {
    pub source: &'static str,
    pub text: &'static str,
    pub build: Build,
    pub start_program: &'static str,
    /// `debugEngine`, where the debugger is not the default.
    pub engine: Option<&'static str>,
    /// The debugger's name in replies.
    pub debugger: &'static str,
    /// Part of the adapter's command line.
    pub adapter: &'static str,
    /// An expression for the length of `numbers`.
    pub length: &'static str,
    pub crashes: &'static [Crash],
    /// Its share of a hundred starts.
    pub starts: usize,
}

pub enum Build {
    Nothing,
    Command(&'static [&'static str]),
    Solution,
    /// The debugger builds it. The command makes an `app` to attach to.
    OnStart(&'static [&'static str]),
}

pub struct Crash {
    /// The program's argument, and the mark on the line at fault.
    pub mode: &'static str,
    pub name: &'static str,
    pub message: &'static str,
    pub exit_code: i32,
}

const fn crash(
    mode: &'static str,
    name: &'static str,
    message: &'static str,
    exit_code: i32,
) -> Crash {
    Crash { mode, name, message, exit_code }
}

pub const CPP_GDB: Subject = Subject {
    source: "main.cpp",
    text: include_str!("programs/main.cpp"),
    build: Build::Command(&["g++", "-g", "-pthread", "-o", "app", "main.cpp"]),
    start_program: "app",
    engine: None,
    debugger: "gdb",
    adapter: "-i dap",
    length: "numbers.size()",
    crashes: &[
        crash("fault", "SIGSEGV", "0x0", 139),
        crash("abort", "SIGABRT", "", 134),
        crash("throw", "", "std::invalid_argument", 134),
    ],
    starts: 50,
};

pub const CPP_LLDB: Subject = Subject {
    engine: Some("lldb-dap"),
    debugger: "lldb",
    adapter: "lldb-dap",
    starts: 20,
    ..CPP_GDB
};

pub const RUST_GDB: Subject = Subject {
    source: "main.rs",
    text: include_str!("programs/main.rs"),
    build: Build::Command(&["rustc", "--edition=2021", "-g", "-o", "app", "main.rs"]),
    engine: Some("gdb"),
    length: "numbers.len()",
    crashes: &[crash("fault", "SIGSEGV", "0x8", 139), crash("throw", "anic", "no such luck", 101)],
    starts: 0,
    ..CPP_GDB
};

pub const RUST_LLDB: Subject =
    Subject { engine: Some("lldb-dap"), debugger: "lldb", adapter: "lldb-dap", ..RUST_GDB };

pub const PYTHON: Subject = Subject {
    source: "main.py",
    text: include_str!("programs/main.py"),
    build: Build::Nothing,
    start_program: "main.py",
    engine: None,
    debugger: "debugpy",
    adapter: "idegate_debugpy",
    length: "len(numbers)",
    crashes: &[crash("throw", "JSONDecodeError", "Expecting value", 1)],
    starts: 10,
};

pub const JAVA: Subject = Subject {
    source: "src/demo/Main.java",
    text: include_str!("programs/Main.java"),
    build: Build::Solution,
    start_program: "demo.Main",
    engine: None,
    debugger: "jdi",
    adapter: "Adapter",
    length: "numbers.size()",
    crashes: &[crash("throw", "NumberFormatException", "For input string", 1)],
    starts: 10,
};

pub const GO: Subject = Subject {
    source: "main.go",
    text: include_str!("programs/main.go"),
    build: Build::OnStart(&["go", "build", "-gcflags=all=-N -l", "-o", "app", "main.go"]),
    start_program: "main.go",
    engine: None,
    debugger: "delve",
    adapter: "dlv dap",
    length: "len(numbers)",
    crashes: &[
        crash("fault", "anic", "nil pointer dereference", 2),
        crash("throw", "anic", "negative Repeat count", 2),
    ],
    starts: 10,
};
