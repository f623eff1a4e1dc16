//! Random edits to a program whose call graph is known, with a question straight after each.
//! `EDITS_SEED` picks another run.

mod editor;
mod program;
mod truth;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use self::editor::Editor;
use self::program::Program;
use self::truth::Target;
use super::*;

const EDITS: usize = 200;

type Texts = BTreeMap<String, String>;

/// Touches only the files that differ. A new file with the text of a lost one is a rename.
fn save(project: &Project, before: &Texts, after: &Texts, through_temporary: bool) {
    let path = |file: &str| project.root.join(file);
    let mut lost = before.iter().find(|(file, _)| !after.contains_key(*file));
    for (file, text) in after.iter().filter(|(file, text)| before.get(*file) != Some(text)) {
        fs::create_dir_all(path(file).parent().unwrap()).unwrap();
        if let Some((old, _)) = lost.take_if(|(_, old_text)| *old_text == text) {
            fs::rename(path(old), path(file)).unwrap();
        } else if through_temporary {
            project.write("saving.tmp", text);
            fs::rename(path("saving.tmp"), path(file)).unwrap();
        } else {
            project.write(file, text);
        }
    }
    lost.into_iter().for_each(|(file, _)| fs::remove_file(path(file)).unwrap());
}

fn calls(project: &Project, graph: &Value) -> BTreeSet<String> {
    let of_node = |node: &Value| {
        let name = node["name"].as_str().unwrap().to_owned();
        places(project, &node["calls"]).into_iter().map(move |place| format!("{name} {place}"))
    };
    entries(&graph["nodes"]).iter().flat_map(of_node).collect()
}

#[derive(Debug, Default)]
struct Counts {
    asked: usize,
    complete: usize,
    right: usize,
}

#[test]
fn no_answer_after_an_edit_is_both_wrong_and_complete() {
    let seed = std::env::var("EDITS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut editor = Editor::new(seed);
    let sandbox = Sandbox::new();
    let project = sandbox.project("p", &[("idegate.toml", SETTINGS)]);
    save(&project, &Texts::new(), &editor.program.texts(), false);
    let mut client = sandbox.relay(&project);

    let (mut ordinary, mut hard) = (Counts::default(), Counts::default());
    let mut kinds = BTreeMap::<&str, usize>::new();
    let (mut wrong, mut doubts) = (Vec::new(), Vec::new());
    let mut ask = |program: &Program, target: Target, occasion: &str| {
        let truth = program.truth(target);
        let arguments = json!({"query": target.query(), "direction": "callers", "maxResults": 500});
        let graph = client.call("get_call_graph", arguments).json();
        let found = calls(&project, &graph);
        let missing = &truth.calls - &found;
        let extra = &(&found - &truth.calls) - &truth.debatable;
        let is_right = graph["found"] == true && missing.is_empty() && extra.is_empty();
        let is_complete = graph["complete"] == true;
        let counts = if truth.is_hard { &mut hard } else { &mut ordinary };
        counts.asked += 1;
        counts.complete += usize::from(is_complete);
        counts.right += usize::from(is_right);
        let report = format!("{occasion}: missing {missing:?}, extra {extra:?} in {graph}");
        if is_complete && !is_right {
            if wrong.is_empty() {
                println!("the files at the first wrong answer:");
                program.texts().iter().for_each(|(file, text)| println!("── {file}\n{text}"));
            }
            wrong.push(report);
        } else if !is_complete && !truth.is_hard {
            doubts.push(report);
        }
    };

    // Every answer is asked for once, so that there is always an old one to be wrongly kept.
    for target in editor.program.targets() {
        ask(&editor.program, target, "at first");
    }
    for round in 1..=EDITS {
        let before = editor.program.clone();
        let kind = std::iter::repeat_with(|| (editor.edit(), editor.program.texts()))
            .find_map(|(kind, texts)| (texts != before.texts()).then_some(kind))
            .unwrap();
        *kinds.entry(kind).or_default() += 1;
        let Editor { program, random, .. } = &mut editor;
        save(&project, &before.texts(), &program.texts(), random.bool());

        // The question is one whose answer the edit changed, if there is any.
        let mut targets = program.targets();
        random.shuffle(&mut targets);
        let changed = targets.iter().find(|&&target| program.truth(target) != before.truth(target));
        ask(program, *changed.unwrap_or(&targets[0]), &format!("edit {round}, {kind}"));
    }

    println!("seed {seed}, edits: {kinds:?}");
    println!("ordinary calls: {ordinary:?}\ndependent calls or broken code: {hard:?}");
    println!("wrong and complete: {}", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(ordinary.asked >= EDITS / 2 && hard.asked > 0);
    assert!(ordinary.complete * 100 >= ordinary.asked * 95, "{}", doubts.join("\n"));
}
