//! A report is short, and comes in time.

use super::subject::{SIGNATURE, WIDER_SIGNATURE};
use super::*;
use idegate_testkit::signal;

/// Runs `act` while clangd stands still and the hook has one second.
fn with_a_stalled_server(sandbox: &Sandbox, act: impl FnOnce() -> String) -> String {
    let servers = sandbox.pids("clangd");
    assert!(!servers.is_empty());
    sandbox.configure("hook_timeout = 1\n");
    servers.iter().for_each(|&pid| signal(pid, "STOP"));
    let report = act();
    servers.iter().for_each(|&pid| signal(pid, "CONT"));
    sandbox.configure(PATIENT);
    report
}

#[test]
fn a_late_result_is_rechecked_and_goes_to_the_agent_that_made_the_edit() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    let mut author = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "author");
    let mut other = Agent::new(&sandbox, &project, Dialect::Codex, "other");
    assert_silent(author.start_session() + &other.start_session());
    assert_silent(author.edit(CPP.library, "side * side", "side"));

    let edit = || author.edit(CPP.library, SIGNATURE, WIDER_SIGNATURE);
    let excuse = with_a_stalled_server(&sandbox, edit);
    assert!(excuse.contains(OUT_OF_TIME) && excuse.lines().count() == 1, "{excuse}");
    assert_silent(other.shell("ls") + &other.edit(CPP.legacy, "// top", "// top\n// more"));
    CPP.assert_reports_users(&author.shell("ls"), &project);
    assert_silent(author.shell("ls"));
    assert_silent(author.edit(CPP.library, WIDER_SIGNATURE, SIGNATURE));

    let edit = || author.edit(CPP.library, SIGNATURE, "area()");
    assert!(with_a_stalled_server(&sandbox, edit).contains(OUT_OF_TIME));
    project.replace(CPP.library, "area()", SIGNATURE);
    assert_silent(author.shell("ls") + &author.end_turn());
}

#[test]
fn many_errors_and_long_lines_make_a_short_report_that_counts_them() {
    let sandbox = patient_sandbox();
    let project = CPP.committed(&sandbox);
    let mut agent = Agent::new(&sandbox, &project, Dialect::Codex, "agent");
    let line = |number| format!("int value{number} = {}_{number};", "很长".repeat(40));
    let report = agent.create("src/many.cpp", &(0..17).map(line).collect::<Vec<_>>().join("\n"));
    assert!(report.contains("src/many.cpp:1:") && report.contains("17 new"), "{report}");
    assert!(report.chars().count() <= LONGEST_REPORT, "{report}");

    let wide = format!("int wide = {}typo;\n", "1 + ".repeat(800));
    let report = agent.create("src/wide.cpp", &wide);
    assert!(report.contains("src/wide.cpp:1:") && report.contains("+ typo;"), "{report}");
    assert!(report.chars().count() <= LONGEST_REPORT, "{report}");
    let reminder = agent.end_turn();
    assert!((1..=LONGEST_REPORT).contains(&reminder.chars().count()), "{reminder}");
}

#[test]
fn a_checkout_of_200_files_gets_a_bounded_answer() {
    let sandbox = patient_sandbox();
    let project = CPP.loose(&sandbox);
    let write_all = |value: &str| {
        for number in 0..200 {
            project.write(&format!("src/unit{number}.cpp"), format!("int v{number} = {value};\n"));
        }
        commit(&project);
    };
    write_all("typo");
    git(&project, &["branch", "broken"]);
    write_all("0");
    let mut agent = Agent::new(&sandbox, &project, Dialect::ClaudeCode, "agent");
    assert_silent(agent.start_session() + &agent.edit(CPP.legacy, "// top", "// the top"));

    sandbox.configure("hook_timeout = 3\n");
    let report = agent.shell("git checkout --quiet broken");
    assert!((1..=LONGEST_REPORT).contains(&report.chars().count()), "{report}");
    assert_lacks(&report, "long_gone");
}
