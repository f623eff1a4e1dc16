//! Projects, builds and compile commands from build tools.
