//! End-to-end tests: symbols.
