//! Semantics from language servers.
