//! Tools that answer from the index.

use crate::Entry;

pub const TOOLS: &[Entry] = &[];
