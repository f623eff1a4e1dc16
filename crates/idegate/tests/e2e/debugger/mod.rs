//! End-to-end tests: debugger.
