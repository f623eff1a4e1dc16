//! Tools that need a compiler's view. Our index says which files matter; each of those is then
//! asked on its own.

mod call_graph;
mod definitions;
mod excerpt;
mod get_call_graph;
mod go_to_definition;
mod occurrences;
mod survey;

use crate::Entry;

pub const TOOLS: &[Entry] =
    &[Entry::of::<go_to_definition::GoToDefinition>(), Entry::of::<get_call_graph::GetCallGraph>()];
