//! Telling from the names of class files alone which types they are, so that few need be unpacked.

use idegate_model::libraries::{TypeName, TypeNames};

/// Far more than a file system allows a class file, and so than any compiler writes.
const MAX_NAME_BYTES: usize = 1024;

/// Whether a class, by its internal name, is a type that source code can name.
pub fn is_nameable(internal: &str) -> bool {
    let (package, name) = internal.rsplit_once('/').unwrap_or(("", internal));
    // Anonymous and local classes have a number after a `$`.
    let is_numbered = |pair: &[u8]| pair[0] == b'$' && pair[1].is_ascii_digit();
    internal.len() <= MAX_NAME_BYTES
        && !matches!(name, "" | "module-info" | "package-info")
        && !name.as_bytes().windows(2).any(is_numbered)
        && !name.contains('.')
        // Such as `META-INF` and `BOOT-INF`, which are not on the classpath.
        && !package.bytes().any(|byte| matches!(byte, b'-' | b'.'))
        && !internal.starts_with('/')
}

/// Kotlin and Groovy name a local class after its function, so only its class file can tell.
pub fn may_be_local(internal: &str) -> bool {
    internal.as_bytes().windows(2).any(|pair| pair[0] == b'$' && !pair[1].is_ascii_uppercase())
}

/// A `$` stands for nesting where what comes before it is a class too. `sorted` has internal names.
pub fn type_names(sorted: &[&str]) -> TypeNames {
    let mut names = TypeNames::default();
    let (mut folder, mut package, mut name) = ("", String::new(), String::new());
    for &internal in sorted {
        let (own_folder, own_name) = internal.rsplit_once('/').unwrap_or(("", internal));
        if own_folder != folder {
            (folder, package) = (own_folder, own_folder.replace('/', "."));
        }
        own_name.clone_into(&mut name);
        let (start, mut end) = (internal.len() - own_name.len(), own_name.len());
        for (at, _) in own_name.rmatch_indices('$') {
            if at + 1 < end && sorted.binary_search(&&internal[..start + at]).is_ok() {
                name.replace_range(at..=at, ".");
                end = at;
            }
        }
        names.push(TypeName { package: &package, name: &name });
    }
    names.shrink_to_fit();
    names
}
