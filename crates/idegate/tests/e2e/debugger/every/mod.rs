//! What every language and debugger must do alike. Each language has the same program, whose
//! first argument picks what it does, and whose lines are named by `@marks`.

mod case;
mod lifetime;
mod looking;
mod mishaps;
mod subject;

use self::case::Case;
use self::lifetime::*;
use self::looking::*;
use self::mishaps::*;
use super::*;

/// One test, `every::subject::theme`, for each theme of each subject.
macro_rules! table {
    ($($name:ident = $subject:ident: $($theme:ident)*;)*) => {$(
        mod $name {$(
            #[test]
            fn $theme() {
                super::$theme(super::Case::new(&super::subject::$subject));
            }
        )*}
    )*};
}

table! {
    // The files beside this folder hold gdb to the other themes, in more detail.
    cpp_gdb = CPP_GDB: scenario mistakes killed data_breakpoint core_file container two_workspaces
        many_starts;
    cpp_lldb = CPP_LLDB: scenario breakpoints mistakes crashes streams running deadlock killed
        data_breakpoint core_file attach container two_workspaces many_starts;
    rust_gdb = RUST_GDB: scenario breakpoints mistakes crashes streams running deadlock killed
        data_breakpoint core_file attach container;
    rust_lldb = RUST_LLDB: scenario breakpoints mistakes crashes streams running deadlock killed
        data_breakpoint core_file attach container;
    python = PYTHON: scenario breakpoints mistakes crashes streams running deadlock killed
        no_data_breakpoint two_workspaces many_starts;
    java = JAVA: scenario breakpoints mistakes crashes streams running deadlock killed
        two_workspaces many_starts;
    go = GO: scenario breakpoints mistakes crashes streams running deadlock killed
        no_data_breakpoint attach container two_workspaces many_starts;
}
