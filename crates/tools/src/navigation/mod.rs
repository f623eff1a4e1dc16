//! Tools that need a compiler's view.

use crate::Entry;

pub const TOOLS: &[Entry] = &[];
