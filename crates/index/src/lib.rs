//! The embedded syntax index.
