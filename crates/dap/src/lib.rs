//! The [`Debugger`](idegate_model::debugger::Debugger) over the Debug Adapter Protocol.
//!
//! `connection` speaks the protocol over any pair of streams, `session` gives it meaning, and
//! `adapters` is the table of what differs between adapters. Only `launcher` knows that an
//! adapter is a child process.

mod adapters;
mod breakpoints;
mod connection;
mod debugger;
mod launcher;
mod output;
mod protocol;
mod record;
mod session;

pub use self::debugger::DapDebugger;
