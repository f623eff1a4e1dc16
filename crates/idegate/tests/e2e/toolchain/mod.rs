//! End-to-end tests: toolchain.
