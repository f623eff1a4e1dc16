use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use idegate_classfile::describe;
use idegate_testkit::{Finished, java};
use regex::Regex;

use crate::{Classes, KOTLIN, is_java, outline_in};

/// The classes of some jars, or with none of the JDK, as the JDK reads them.
fn classes(feature: u32, jars: &[PathBuf]) -> Classes {
    let mut dump = Command::new(java::jdk(feature).join("bin/java"));
    dump.arg("-XX:TieredStopAtLevel=1");
    dump.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/classes/Dump.java")).args(jars);
    let output = dump.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (mut rest, mut classes) = (output.stdout.as_slice(), Classes::new());
    while !rest.is_empty() {
        let mut block = |width: usize| {
            let length = rest.split_off(..width).unwrap().iter();
            rest.split_off(..length.fold(0, |sum, &byte| sum << 8 | usize::from(byte))).unwrap()
        };
        let name = str::from_utf8(block(2)).unwrap().strip_suffix(".class").unwrap();
        classes.insert(name.to_owned(), block(4).to_vec());
    }
    classes
}

fn assert_all_are_outlined(classes: &Classes) {
    assert!(classes.len() > 15_000, "only {} classes", classes.len());
    let mut wrong = Vec::new();
    for (name, bytes) in classes {
        let class = describe(bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(name.ends_with(&class.name), "{name} is described as {}", class.name);
        // A member is in the outline of the class around it.
        if class.outer.is_none() || class.is_local || class.is_anonymous {
            let text = outline_in(classes, name);
            if !is_java(&text) || text.contains("is missing or can't be read") {
                wrong.push(name);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}\n{}", outline_in(classes, wrong[0]));
}

#[test]
fn every_class_of_jdk_17_is_outlined() {
    assert_all_are_outlined(&classes(17, &[]));
}

#[test]
fn every_class_of_jdk_21_is_outlined() {
    assert_all_are_outlined(&classes(21, &[]));
}

#[test]
fn every_class_of_a_spring_boot_classpath_and_of_kotlins_library_is_outlined() {
    let jars = [java::spring_boot_jars(), vec![java::artifact(KOTLIN)]].concat();
    assert_all_are_outlined(&classes(21, &jars));
}

#[test]
fn every_class_of_jdk_25_is_outlined_and_some_are_compared_with_javap() {
    let classes = classes(25, &[]);
    assert_all_are_outlined(&classes);
    let names = [
        "java/lang/Math",
        "java/lang/String",
        "java/lang/invoke/MethodHandles",
        "java/util/Collections",
        "java/util/concurrent/CompletableFuture",
        "java/util/concurrent/ConcurrentHashMap",
        "java/util/stream/Collectors",
    ];
    let mut javap = Command::new(java::jdk(25).join("bin/javap"));
    let listing = Finished::of(javap.args(["-p", "-v"]).args(names)).succeeded();
    let listings: Vec<_> = listing.split("Classfile jrt:").skip(1).collect();
    assert_eq!(listings.len(), names.len());
    for (name, listing) in names.into_iter().zip(listings) {
        let (ours, theirs) = (members(&outline_in(&classes, name)), javap_members(listing));
        assert!(ours.len() > 40 && ours.len() == theirs.len(), "{name}: {ours:#?} {theirs:#?}");
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    }
}

/// The outermost class's, less what `javap` doesn't show.
fn members(outline: &str) -> Vec<String> {
    let member = Regex::new(r"(?m)^    (\w.*?)(?: = .*;|;| \{ /\* compiled code \*/ \})$").unwrap();
    let declarations = member.captures_iter(outline).map(|found| found[1].to_owned());
    declarations.map(|text| without_packages(&without_parameter_names(&text))).collect()
}

fn without_parameter_names(declaration: &str) -> String {
    let Some((head, rest)) = declaration.split_once('(') else { return declaration.to_owned() };
    let (mut text, mut depth) = (format!("{head}("), 0);
    let (parameters, tail) = rest.split_once(')').unwrap();
    for letter in parameters.chars().chain([')']) {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        if depth == 0 && matches!(letter, ',' | ')') && !parameters.is_empty() {
            text.truncate(text.rfind(' ').unwrap());
        }
        text.push(letter);
    }
    text + tail
}

fn javap_members(listing: &str) -> Vec<String> {
    let member = Regex::new(r"(?m)^  (\w.*);\n    descriptor: .*\n    flags: (.*)$").unwrap();
    let unbounded = Regex::new(r" extends java\.lang\.Object([,>])").unwrap();
    let nested = Regex::new(r"\$([A-Z][a-z])").unwrap();
    (member.captures_iter(listing))
        .filter(|found| !found[2].contains("ACC_SYNTHETIC") && &found[1] != "static {}")
        .map(|found| nested.replace_all(&found[1], ".$1").into_owned())
        .map(|text| unbounded.replace_all(&text, "$1").into_owned())
        .map(|text| without_packages(&text).replace("volatile transient", "transient volatile"))
        .collect()
}

fn without_packages(text: &str) -> String {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(java|jdk|sun)(\.[a-z]\w*)*\.").unwrap());
    PACKAGE.replace_all(text, "").into_owned()
}
