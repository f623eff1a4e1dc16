//! Tools that read the types of a Java project, its dependencies and its JDK.

mod excerpt;
mod get_source_code_by_fqn;
mod query;
mod remarks;
mod search_java_types;
mod types;

use crate::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<search_java_types::SearchJavaTypes>(),
    Entry::of::<get_source_code_by_fqn::GetSourceCodeByFqn>(),
];
