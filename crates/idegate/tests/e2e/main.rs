//! The one end-to-end test program: the real binary against real servers, debuggers and build
//! tools. `cargo xtask test` installs those first.

mod audit;
mod build;
mod debugger;
mod edit_loop;
mod diagnostics;
mod gateway;
mod init;
mod java;
mod main_job;
mod navigation;

mod symbols;
mod toolchain;
