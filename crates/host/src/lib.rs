//! One workspace's process.

pub mod providers;
