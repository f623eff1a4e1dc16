//! Whether time and memory grow faster than the number of classes.

use std::path::Path;

use idegate_testkit::{Project, Sandbox, java};

use super::{MAIN_FILE, hide_decompiler, sandbox, spawn_to_type, warm_search};
use crate::bench::processes::{peak_resident_bytes, settle};
use crate::bench::report::{Report, Target, median, megabytes};

const JARS: [usize; 2] = [250, 1000];
const CLASSES_PER_JAR: usize = 200;
const FIGURES: [(&str, &str); 4] = [
    ("no cache, spawn to an outline", "ms"),
    ("with a cache, spawn to an outline", "ms"),
    ("warm fuzzy search", "ms"),
    ("host's peak memory", "MB"),
];

pub fn projects(sandbox: &Sandbox) -> [Project; 2] {
    let files = [(MAIN_FILE, "class Main {}\n")];
    let projects = JARS.map(|jars| sandbox.project(&format!("jars{jars}"), &files));
    for jar in 0..JARS[1] {
        let class = |number| {
            let name = format!("library{jar}/{}", class_name(jar, number));
            (format!("{name}.class"), empty_class(&name))
        };
        let classes: Vec<_> = (0..CLASSES_PER_JAR).map(class).collect();
        for (project, _) in projects.iter().zip(JARS).filter(|&(_, jars)| jar < jars) {
            java::write_zip(&project.root.join(format!("lib/library{jar}.jar")), &classes);
        }
    }
    projects
}

pub fn run(binary: &Path, projects: &[Project; 2], runs: usize, report: &mut Report) {
    let [few, many] =
        [0, 1].map(|size| (0..runs).map(|_| measure(binary, &projects[size])).collect::<Vec<_>>());
    for (index, (work, unit)) in FIGURES.into_iter().enumerate() {
        let figures = [&few, &many].map(|runs| median(runs.iter().map(|run| run[index])));
        for (jars, figure) in JARS.into_iter().zip(figures) {
            report.add(&format!("{jars} jars, {work}"), figure, unit, Target::None);
        }
        let target = Target::AtMost((JARS[1] / JARS[0]) as f64);
        let work = format!("{} jars, {work}: growth", JARS[1]);
        report.add(&work, figures[1] / figures[0], "×", target);
    }
}

fn measure(binary: &Path, project: &Project) -> [f64; FIGURES.len()] {
    let mut sandbox = sandbox(binary);
    hide_decompiler(&mut sandbox);
    // The same at both sizes, since what a search costs depends on the name.
    let (package, name) = (format!("library{}", JARS[0] - 1), class_name(JARS[0] - 1, 0));
    let check = |text: &str| assert!(text.contains(&format!("public class {name} ")), "{text}");
    let (mut client, cold) = spawn_to_type(&sandbox, project, &package, &name, check);
    settle(&sandbox);
    let warm = warm_search(&mut client, &package, &name, "fuzzy");
    let memory = megabytes(peak_resident_bytes(sandbox.host_pid(project).unwrap()));
    drop(client);
    sandbox.run(&["stop"]).succeeded();
    [cold, spawn_to_type(&sandbox, project, &package, &name, check).1, warm, memory]
}

fn class_name(jar: usize, number: usize) -> String {
    format!("Part{number}OfLibrary{jar}")
}

fn empty_class(name: &str) -> Vec<u8> {
    const JAVA_8_WITH_FOUR_CONSTANTS: &[u8] = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05";
    const PUBLIC_2_EXTENDS_4: &[u8] = b"\0\x21\0\x02\0\x04\0\0\0\0\0\0\0\0";
    let class = |name: &str, index: u8| {
        [&[1, 0, name.len() as u8], name.as_bytes(), &[7, 0, index]].concat()
    };
    let (own, object) = (class(name, 1), class("java/lang/Object", 3));
    [JAVA_8_WITH_FOUR_CONSTANTS, &own, &object, PUBLIC_2_EXTENDS_4].concat()
}
