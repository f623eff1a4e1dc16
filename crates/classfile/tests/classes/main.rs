//! The crate against real compilers' class files, `javap` and Vineflower.

mod damage;
mod decompiler;
mod libraries;
mod outline;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use idegate_testkit::java;

/// By internal name.
type Classes = BTreeMap<String, Vec<u8>>;

const KOTLIN: &str = "org.jetbrains.kotlin:kotlin-stdlib:2.2.21";

static SHAPES: LazyLock<Classes> = LazyLock::new(|| {
    let files = java::compile(&[("geo/Shapes.java", include_str!("Shapes.java"))]);
    files.into_iter().map(|(file, bytes)| (file.replace(".class", ""), bytes)).collect()
});

fn outline_in(classes: &Classes, name: &str) -> String {
    // The classes of a multi-release jar have a folder before their names.
    let folder = name.strip_suffix(&idegate_classfile::describe(&classes[name]).unwrap().name);
    let load =
        |name: &str| classes.get(&format!("{}{name}", folder?)).or(classes.get(name)).cloned();
    idegate_classfile::outline(&classes[name], &load)
        .unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn is_java(text: &str) -> bool {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).unwrap();
    !parser.parse(text, None).unwrap().root_node().has_error()
}

/// Replaces a text in a class file's constant pool.
fn respelled(class: &[u8], old: &str, new: &str) -> Vec<u8> {
    let constant =
        |text: &str| [&[1][..], &(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let old = constant(old);
    let start = class.windows(old.len()).position(|bytes| bytes == old).unwrap();
    [&class[..start], &constant(new), &class[start + old.len()..]].concat()
}
