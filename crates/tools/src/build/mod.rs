//! Tools for projects and builds.

use crate::Entry;

pub const TOOLS: &[Entry] = &[];
