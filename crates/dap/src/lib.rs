//! Debugging through debug adapters.
