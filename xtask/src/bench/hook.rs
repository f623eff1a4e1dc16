//! The post-edit hook on googletest, beside bare clangd.

use std::path::Path;

use anyhow::Result;
use idegate_testkit::{Agent, Dialect, Finished, Project, Sandbox};

use super::clangd::Clangd;
use super::corpus::Corpus;
use super::processes::settle;
use super::report::{Report, Target, median, timed};

/// Over a few, the ratio moves between runs by as much as the target allows.
const EDITS: u32 = 31;
const IDLE_CALLS: usize = 51;
/// Each with a line in a function's body, before which edits go. The first is a unit of the build,
/// and the second is included by `gtest-all.cc`.
const FILES: [(&str, &str); 2] = [
    ("googletest/samples/sample1_unittest.cc", "  EXPECT_EQ(1, Factorial(-5));"),
    ("googletest/src/gtest-port.cc", "  const size_t file_size = GetFileSize(file);"),
];

pub fn run(binary: &Path, report: &mut Report) -> Result<()> {
    let corpus = Corpus::googletest()?;
    let (sandbox, project) = &corpus.fresh(binary);
    sandbox.configure("hook_timeout = 200\n");
    commit(sandbox, project);
    let mut agent = Agent::new(sandbox, project, Dialect::ClaudeCode, "bench");
    agent.start_session();
    for subject in FILES {
        edits(sandbox, project, &mut agent, subject, report);
    }
    settle(sandbox);
    nothing_to_check(&mut agent, project, report);
    Ok(())
}

fn edits(
    sandbox: &Sandbox,
    project: &Project,
    agent: &mut Agent,
    (file, anchor): (&str, &str),
    report: &mut Report,
) {
    let mut clangd = Clangd::start(sandbox, project, &["--background-index=false"]);
    clangd.open(project, file);
    assert_eq!(clangd.errors(1), [""; 0]);
    assert_eq!(agent.edit(file, anchor, &format!("  // Warm.\n{anchor}")), "");
    settle(sandbox);

    // The two take turns on the same texts, none of which either has seen before.
    let mut version = 1;
    let mut edit = |old: &str, new: &str, error: Option<&str>| {
        let tool = agent.edit_tool(file, old, new);
        let before = timed(|| agent.before(&tool), |said| assert_eq!(said, ""));
        project.replace(file, old, new);
        let check = |said: String| {
            assert!(error.map_or(said.is_empty(), |name| said.contains(name)), "{said}");
        };
        let ours = timed(|| agent.after(&tool), check);
        version += 1;
        let bare = || {
            clangd.change(project, file, version);
            clangd.errors(version)
        };
        [before, ours, timed(bare, |errors| check(errors.concat()))]
    };
    let (mut breaking, mut sound) = (Vec::new(), Vec::new());
    for round in 0..EDITS {
        let name = format!("undeclared{round}");
        breaking.push(edit(anchor, &format!("  (void){name};\n{anchor}"), Some(&name)));
        sound.push(edit(&name, &round.to_string(), None));
    }
    let file = file.rsplit('/').next().unwrap();
    for (kind, times) in [("an edit that breaks the file", &breaking), ("a sound edit", &sound)] {
        let [ours, bare] = [1, 2].map(|column| median(times.iter().map(|row| row[column])));
        let work = format!("{file}, warm hook after {kind}");
        report.add(&work, ours, "ms", Target::None);
        report.add(&format!("{work}: bare clangd"), bare, "ms", Target::None);
        report.add(&format!("{work}: over bare clangd"), ours / bare, "×", Target::AtMost(1.2));
    }
    let work = format!("{file}, hook after the first edit that breaks the file");
    report.add(&work, breaking[0][1], "ms", Target::None);
    let before = median(sound.iter().map(|row| row[0]));
    report.add(&format!("{file}, hook before an edit"), before, "ms", Target::AtMost(20.0));
}

fn nothing_to_check(agent: &mut Agent, project: &Project, report: &mut Report) {
    let [mut before, mut after, mut notes] = [const { Vec::new() }; 3];
    let silent = |said: String| assert_eq!(said, "");
    for round in 0..IDLE_CALLS {
        let tool = agent.shell_tool("ls");
        before.push(timed(|| agent.before(&tool), silent));
        after.push(timed(|| agent.after(&tool), silent));
        let tool = agent.edit_tool("notes.md", "", "");
        silent(agent.before(&tool));
        project.write("notes.md", round.to_string());
        notes.push(timed(|| agent.after(&tool), silent));
    }
    for (moment, times) in [
        ("before a shell command", before),
        ("after a shell command that changed nothing", after),
        ("after an edit of a file that isn't source", notes),
    ] {
        report.add(
            &format!("googletest, hook {moment}"),
            median(times),
            "ms",
            Target::AtMost(20.0),
        );
    }
}

fn commit(sandbox: &Sandbox, project: &Project) {
    for arguments in [&["init"][..], &["add", "--all"], &["commit", "--message", "Start"]] {
        let mut git = sandbox.program("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(&project.root);
        git.args(["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]);
        Finished::of(git.args(arguments)).succeeded();
    }
}
