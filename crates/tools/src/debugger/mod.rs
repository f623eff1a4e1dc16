//! Tools for the debugger.

use crate::Entry;

pub const TOOLS: &[Entry] = &[];
