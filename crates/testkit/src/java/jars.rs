//! Jars made on the spot.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Pom, jdk};
use crate::{Finished, Project};

/// The entries of an archive: names, and contents.
pub type Files = Vec<(String, Vec<u8>)>;

/// The class files of sources like `("geo/Circle.java", "package geo; …")`, with debug information,
/// by JDK 17.
pub fn compile(sources: &[(&str, &str)]) -> Files {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Project { root: temporary.path().to_owned() };
    sources.iter().for_each(|(file, text)| folder.write(file, text));
    let mut javac = Command::new(jdk(17).join("bin/javac"));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8", "-d", "classes"]);
    Finished::of(javac.args(sources.iter().map(|(file, _)| file)).current_dir(&folder.root))
        .succeeded();
    let mut classes = files_under(&folder.root.join("classes"), "");
    classes.sort();
    classes
}

/// Compiles sources into a jar.
pub fn jar(path: &Path, sources: &[(&str, &str)]) {
    write_zip(path, &compile(sources));
}

/// Puts a library with its pom and its sources jar into a folder laid out as a Maven repository,
/// and returns the jar.
pub fn publish(repository: &Path, coordinates: &str, sources: &[(&str, &str)]) -> PathBuf {
    let [group, name, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
        panic!("{coordinates} is not group:name:version");
    };
    let folder = repository.join(group.replace('.', "/")).join(name).join(version);
    let file = |end: &str| folder.join(format!("{name}-{version}{end}"));
    jar(&file(".jar"), sources);
    write_zip(&file("-sources.jar"), sources);
    fs::write(file(".pom"), Pom::new(coordinates).to_string()).unwrap();
    file(".jar")
}

/// One entry of an archive, as the JDK's `jar` unpacks it.
pub fn entry(archive: &Path, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut jar = Command::new(jdk(17).join("bin/jar"));
    Finished::of(jar.arg("xf").arg(archive).arg(name).current_dir(&folder)).succeeded();
    fs::read(folder.path().join(name)).unwrap()
}

/// Writes an uncompressed archive. Unlike `jar`, this starts no JVM and takes any name.
pub fn write_zip(path: &Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
    const VERSION_UTF8_STORED_1980: &[u8] = b"\x14\0\0\x08\0\0\0\0\x21\0";
    let short = |number: usize| u16::try_from(number).unwrap().to_le_bytes();
    let long = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in files {
        let (name, content) = (name.as_ref().as_bytes(), content.as_ref());
        let (sum, size) = (crc32(content).to_le_bytes(), long(content.len()));
        let header =
            [VERSION_UTF8_STORED_1980, &sum, &size, &size, &short(name.len()), &[0; 2]].concat();
        directory.extend(
            [&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &long(body.len()), name].concat(),
        );
        body.extend([&b"PK\x03\x04"[..], &header, name, content].concat());
    }
    let (count, size, start) = (short(files.len()), long(directory.len()), long(body.len()));
    let end = [&b"PK\x05\x06\0\0\0\0"[..], &count, &count, &size, &start, &[0; 2]].concat();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, [body, directory, end].concat()).unwrap();
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |sum: u32, _| (sum >> 1) ^ (0xEDB8_8320 * (sum & 1));
    !bytes.iter().fold(!0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift))
}

fn files_under(folder: &Path, prefix: &str) -> Files {
    let mut files = Files::new();
    for entry in folder.read_dir().unwrap().flatten() {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(files_under(&entry.path(), &format!("{name}/")));
        } else {
            files.push((name, fs::read(entry.path()).unwrap()));
        }
    }
    files
}
