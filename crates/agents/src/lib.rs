//! What is particular to each coding agent: its configuration files and its hooks.

pub mod hook;
pub mod init;
