use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use idegate_model::Gaps;
use idegate_model::java::{Jdk, Library};
use idegate_model::libraries::{Dependency, Origin};
use idegate_model::pattern::Letters;
use idegate_testkit::java::{system_jdk, write_zip};
use proptest::prelude::*;
use tempfile::tempdir;

use crate::archive::{Archive, MAX_ENTRY_BYTES};
use crate::classes::Classes;
use crate::image::Image;
use crate::listings::Listings;
use crate::originals::{self, Wanted};

fn library(file: &Path, release: u32) -> Arc<Dependency> {
    let origin = Origin::Library(Library { file: file.to_owned(), ..Library::default() });
    Arc::new(Dependency { origin, users: Vec::new(), release })
}

fn jdk(home: &Path) -> Arc<Dependency> {
    let origin = Origin::Jdk(Jdk { home: home.to_owned(), version: "17".into(), feature: 17 });
    Arc::new(Dependency { origin, users: Vec::new(), release: 17 })
}

/// Each entry holds its own name.
fn zip(file: PathBuf, names: &[&str]) -> PathBuf {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    write_zip(&file, &names.iter().map(|name| (name, name)).collect::<Vec<_>>());
    file
}

fn listed(listings: &mut Listings, dependencies: &[Arc<Dependency>]) -> (Vec<String>, Gaps) {
    let (mut names, mut gaps) = (Vec::new(), Gaps::default());
    for (_, types) in listings.current(dependencies, &mut gaps) {
        types.visit(Letters::of(""), &mut |name| names.push(name.to_string()));
    }
    (names, gaps)
}

fn types(dependency: Arc<Dependency>) -> Vec<String> {
    let (names, gaps) = listed(&mut Listings::default(), &[dependency]);
    assert_eq!(gaps.note(), None);
    names
}

fn class(dependency: &Dependency, name: &str) -> Vec<u8> {
    let classes = Classes::open(dependency).unwrap();
    classes.read(&classes.list(|own| own == name).unwrap()[0]).unwrap()
}

#[test]
fn a_dollar_is_nesting_only_after_another_class() {
    let folder = tempdir().unwrap();
    let names = "Top a/$Gson$Types a/$Gson$Types$Impl a/Map a/Map$ a/Map$1 a/Map$1Local$In \
        a/Map$Entry a/Map$Entry$Key a/package-info module-info BOOT-INF/classes/a/B ../Up /Root";
    let names: Vec<String> = names.split(' ').map(|name| format!("{name}.class")).collect();
    let jar = zip(folder.path().join("a.jar"), &names.iter().map(|own| &**own).collect::<Vec<_>>());
    assert_eq!(
        types(library(&jar, 17)).join(" "),
        "Top a.$Gson$Types a.$Gson$Types.Impl a.Map a.Map$ a.Map.Entry a.Map.Entry.Key"
    );
}

#[test]
fn a_multi_release_jar_gives_the_classes_of_the_release() {
    let folder = tempdir().unwrap();
    let jar = folder.path().join("a.jar");
    let write = |manifest| {
        let entries = [
            ("META-INF/MANIFEST.MF", manifest),
            ("a/A.class", "base"),
            ("META-INF/versions/11/a/A.class", "11"),
            ("META-INF/versions/9/a/A.class", "9"),
            ("META-INF/versions/21/a/New.class", "21"),
        ];
        write_zip(&jar, &entries);
    };
    write("Manifest-Version: 1.0\r\nMulti-Release: true\r\n");
    assert_eq!(types(library(&jar, 17)), ["a.A"]);
    assert_eq!(types(library(&jar, 21)), ["a.A", "a.New"]);
    for (release, content) in [(8, "base"), (10, "9"), (21, "11")] {
        assert_eq!(class(&library(&jar, release), "a/A"), content.as_bytes());
    }
    write("Manifest-Version: 1.0\r\n");
    assert_eq!(class(&library(&jar, 21), "a/A"), b"base");
}

#[test]
fn copies_are_one_and_a_replaced_or_damaged_jar_is_seen() {
    let folder = tempdir().unwrap();
    let jars = ["a.jar", "copy.jar"].map(|name| zip(folder.path().join(name), &["A.class"]));
    let (mut listings, both) = (Listings::default(), jars.each_ref().map(|jar| library(jar, 17)));
    assert_eq!(listed(&mut listings, &both).0, ["A"]);
    zip(jars[1].clone(), &["B.class"]);
    assert_eq!(listed(&mut listings, &both).0, ["A", "B"]);
    std::fs::write(&jars[0], &std::fs::read(&jars[0]).unwrap()[..60]).unwrap();
    let (names, gaps) = listed(&mut listings, &both);
    assert_eq!(names, ["B"]);
    assert!(gaps.note().unwrap().contains("a.jar (it is cut short"), "{gaps:?}");
}

#[test]
fn a_zip64_jar_is_read_also_with_a_script_in_front() {
    let folder = tempdir().unwrap();
    let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
    for index in 0..=u32::from(u16::MAX) {
        let name = if index == 7 { "a/A.class".to_owned() } else { index.to_string() };
        let (mut entry, configuration) = zip.new_file(name.as_str()).start().unwrap();
        let mut writer = configuration.wrap(&mut entry);
        writer.write_all(b"x").unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    let (bytes, jar) = (zip.finish().unwrap(), folder.path().join("a.jar"));
    for script in ["", "#!/bin/sh\nexec java -jar \"$0\"\n"] {
        std::fs::write(&jar, [script.as_bytes(), &bytes].concat()).unwrap();
        assert_eq!(class(&library(&jar, 17), "a/A"), b"x");
    }
}

#[test]
fn an_entry_is_unpacked_only_up_to_the_limit_whatever_size_it_declares() {
    let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
    let file = zip.new_file("big").compression_method(rawzip::CompressionMethod::DEFLATE);
    let (mut entry, configuration) = file.start().unwrap();
    // A flushed block stands alone, so it can be repeated.
    let mut block = DeflateEncoder::new(Vec::new(), Compression::fast());
    block.write_all(&vec![0; 1 << 20]).and_then(|()| block.flush()).unwrap();
    entry.write_all(&block.get_ref().repeat((MAX_ENTRY_BYTES >> 20) as usize + 1)).unwrap();
    entry.finish(configuration.wrap(std::io::sink()).finish().unwrap().1).unwrap();
    let archive = Archive::in_memory(zip.finish().unwrap()).unwrap();
    assert!(archive.read(&archive.matching(|_| true).unwrap()[0].1).is_err());
    let endless = crate::archive::read_bounded(std::io::repeat(0)).unwrap_err();
    assert_eq!(endless.kind(), std::io::ErrorKind::FileTooLarge);
}

#[cfg(unix)]
#[test]
fn a_jdk_without_an_image_is_read_from_its_jmods_or_jars() {
    let (real, folder) = (system_jdk(17).unwrap(), tempdir().unwrap());
    std::os::unix::fs::symlink(real.join("jmods"), folder.path().join("jmods")).unwrap();
    let from_jmods = types(jdk(folder.path()));
    assert!(from_jmods.iter().any(|name| name == "java.util.Map.Entry"));
    assert_eq!(class(&jdk(folder.path()), "java/util/List"), class(&jdk(&real), "java/util/List"));

    zip(folder.path().join("jre/lib/rt.jar"), &["java/util/List.class"]);
    zip(folder.path().join("jre/lib/ext/zipfs.jar"), &["com/sun/Zip.class"]);
    assert_eq!(types(jdk(folder.path())), ["com.sun.Zip", "java.util.List"]);
}

#[test]
fn a_source_file_is_found_by_its_package_wherever_it_lies() {
    let folder = tempdir().unwrap();
    let sources = folder.path().join("sources.jar");
    let latin_1 = b"// Gr\xfc\xdfe f\xfcr die Stra\xdfe\r\npackage a.b;\r\n";
    let entries: [(&str, &[u8]); 6] = [
        ("x/a/b/A.java", b"package x.a.b;"),
        ("some.module/a/b/A.java", latin_1),
        ("META-INF/versions/11/a/b/A.java", b"package a.b; // 11"),
        ("commonMain/Maps.kt", b"package a.b"),
        ("jvmMain/deep/Maps.kt", b"@file:JvmName(\"M\")\npackage a.b\n"),
        ("B.java", b"package c;"),
    ];
    write_zip(&sources, &entries);
    let find = |file: &str, nested: Option<&str>, version| {
        let nested = nested.map(str::to_owned);
        let wanted = Wanted { package: "a.b".into(), file: file.into(), nested, version };
        originals::find(&sources, &wanted, None).unwrap()
    };
    assert_eq!(
        find("A.java", None, 0).unwrap().text,
        "// Grüße für die Straße\r\npackage a.b;\r\n"
    );
    assert_eq!(find("A.java", None, 11).unwrap().text, "package a.b; // 11");
    assert!(find("Maps.kt", None, 0).unwrap().path.ends_with("sources.jar!/jvmMain/deep/Maps.kt"));
    assert!(find("B.java", None, 0).is_none() && find("A.java", Some("ABuilder"), 0).is_none());
}

fn read_all(archive: &Archive) {
    for (_, entry) in archive.matching(|_| true).unwrap_or_default() {
        assert!(archive.read(&entry).unwrap_or_default().len() as u64 <= MAX_ENTRY_BYTES);
    }
}

proptest! {
    #[test]
    fn a_changed_jar_gives_an_error_or_the_true_content(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let folder = tempdir().unwrap();
        let names = ["a/A.class", "a/A$B.class"];
        let mut bytes = std::fs::read(zip(folder.path().join("a.jar"), &names)).unwrap();
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(archive) = Archive::in_memory(bytes) {
            for (_, entry) in archive.matching(|_| true).unwrap_or_default() {
                if let Ok(content) = archive.read(&entry) {
                    prop_assert!(names.iter().any(|name| name.as_bytes() == content));
                }
            }
        }
    }

    #[test]
    fn no_image_makes_the_reader_panic(
        offsets in [0..24u32, 0..24],
        rest in prop::collection::vec(prop_oneof![0..64u8, any::<u8>()], 60..120),
    ) {
        let header = [0xCAFE_DADA, 1 << 16, 0, 2, 2, 24, 32, 0, 0, offsets[0], offsets[1]];
        let folder = tempdir().unwrap();
        let file = folder.path().join("modules");
        std::fs::write(&file, [header.map(u32::to_le_bytes).as_flattened(), &rest].concat()).unwrap();
        read_all(&Archive::Image(Image::open(&file).unwrap()));
    }
}
