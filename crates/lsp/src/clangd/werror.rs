//! Which warnings a build's `-Werror` makes errors.

use std::path::Path;

use idegate_model::builder::CompileCommand;
use idegate_system::paths;

/// Those that gcc gives too, for the same code and flags, with the groups that they belong to.
const SHARED_WITH_GCC: &[(&str, &[&str])] = &[
    ("#warnings", &["cpp"]),
    ("comment", &[]),
    ("delete-non-abstract-non-virtual-dtor", &["delete-non-virtual-dtor"]),
    ("deprecated-declarations", &["deprecated"]),
    ("discarded-qualifiers", &[]),
    ("division-by-zero", &["div-by-zero"]),
    ("format", &[]),
    ("format-extra-args", &["format"]),
    ("format-insufficient-args", &["format"]),
    ("ignored-qualifiers", &[]),
    ("incompatible-pointer-types", &[]),
    ("macro-redefined", &[]),
    ("misleading-indentation", &[]),
    ("parentheses", &[]),
    ("reorder-ctor", &["reorder"]),
    ("return-stack-address", &["return-local-addr"]),
    ("return-type", &[]),
    ("sign-compare", &[]),
    ("switch", &[]),
    ("uninitialized", &[]),
    ("unused-but-set-variable", &["unused"]),
    ("unused-function", &["unused"]),
    ("unused-label", &["unused"]),
    ("unused-local-typedef", &["unused-local-typedefs", "unused"]),
    ("unused-parameter", &[]),
    ("unused-result", &[]),
    ("unused-value", &["unused"]),
    ("unused-variable", &["unused"]),
];

/// clangd is not given `-Werror`, since the build's compiler may lack a warning that clang has.
/// `code` is such as `-Wunused-variable`.
pub fn is_error(command: &CompileCommand, code: &str) -> bool {
    let Some(warning) = code.strip_prefix("-W") else { return false };
    let arguments = || command.arguments.iter().map(String::as_str);
    let last = arguments().rfind(|own| ["-Werror", "-Wno-error", "/WX", "/WX-"].contains(own));
    if !matches!(last, Some("-Werror" | "/WX")) {
        return false;
    }
    let shared = SHARED_WITH_GCC.iter().find(|(name, _)| *name == warning);
    let groups = shared.map_or(&[][..], |(_, groups)| groups);
    let mut spared = arguments().filter_map(|own| own.strip_prefix("-Wno-error="));
    if spared.any(|name| name == warning || groups.contains(&name)) {
        return false;
    }
    shared.is_some() || arguments().any(|own| own == code) || is_clang(command)
}

/// `c++` is often a link to the real compiler.
fn is_clang(command: &CompileCommand) -> bool {
    let is_named_so =
        |path: &Path| path.file_name().is_some_and(|own| own.to_string_lossy().contains("clang"));
    let compiler = command.arguments.first().map(Path::new);
    compiler.is_some_and(|own| is_named_so(own) || is_named_so(&paths::resolve(own)))
}
