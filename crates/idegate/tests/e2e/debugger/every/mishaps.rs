//! Wrong requests, crashes, and programs that are hard on their streams.

use super::case::{assert_ended, assert_one_line, local, run, value_of};
use super::*;

pub fn mistakes(mut case: Case) {
    let started = case.launch_to("factorial", "@round");
    assert_eq!(local(&started, "i"), 1);
    let missing = case.subject.start_program.replace("app", "absent").replace("ain", "issing");
    let arguments = case.start_arguments("factorial", json!({"startProgram": missing}));
    let refusal = case.call("start_debugging", arguments).failure("file_not_found");
    assert_one_line(&refusal["message"]);
    assert_contains(&refusal["message"], &missing);

    for expression in ["nonesuch", "1 +"] {
        let outcome = case.call("evaluate_expression", json!({"expression": expression}));
        let failure = outcome.failure("evaluation_failed");
        assert_one_line(&failure["message"]);
        assert_eq!(failure["state"], "break");
    }
    assert_eq!(value_of(&case.evaluate("i"), "i"), "1");

    // It moves to a line with code or stays unbound, and says which.
    assert_one_line(&case.break_at("@nothing", json!({}))["message"]);
    case.clear_breakpoints();

    // A compiled language can refuse the condition at once; another learns of it at the first hit.
    let bad = case.break_at("@give", json!({"condition": "nonesuch > 1"}));
    let reason = if bad["verified"] == false {
        bad["message"].clone()
    } else {
        let hit = case.resume();
        case.assert_at(&hit, "@give");
        hit["stop"]["description"].clone()
    };
    assert_one_line(&reason);
    let without_condition = json!(reason.as_str().unwrap().replace("(if nonesuch > 1)", ""));
    assert_contains(&without_condition, "nonesuch");
    case.clear_breakpoints();
    assert_ended(&case.resume(), 20);
}

/// D1.
pub fn crashes(mut case: Case) {
    for crash in case.subject.crashes {
        let reply = case.launch(crash.mode, json!({}));
        case.assert_at(&reply, &format!("@{}", crash.mode));
        let stop = &reply["stop"];
        let reason = if crash.name.starts_with("SIG") { "signal" } else { "exception" };
        assert_eq!(stop["reason"], reason, "{stop}");
        assert_contains(&stop["description"], crash.name);
        assert_contains(
            &json!(format!("{}{}", stop["description"], stop["output"])),
            crash.message,
        );
        assert!(value_of(stop["locals"].as_str().unwrap(), "mode").contains(crash.mode), "{stop}");
        assert!(stop.to_string().chars().count() < 1800, "{stop}");
        assert_ended(&case.resume(), crash.exit_code);
    }
}

pub fn core_file(mut case: Case) {
    // Where the system puts a core differs between machines, so gdb writes this one.
    let gdb = idegate_testkit::tools().join("cpp/bin/gdb");
    let gdb = ["env", "SHELL=/bin/sh", gdb.to_str().unwrap(), "-nx", "-batch", "app"];
    let commands = ["-ex", "run fault", "-ex", "generate-core-file dump"];
    run(&case.sandbox, &case.project, &[&gdb[..], &commands].concat());

    let opened = case.launch("", json!({"coreFile": "dump", "startArguments": null}));
    case.assert_at(&opened, "@fault");
    assert_contains(&opened["stop"]["description"], "SIGSEGV");
    assert_contains(&opened["stop"]["locals"], "\"fault\"");
    case.call("step_over", json!({})).failure("unsupported");
    assert_eq!(case.ask("stop_debugging")["state"], "stopped");
    case.wait_until_nothing_is_left();
}

/// D6, and a child process that runs to its end.
pub fn streams(mut case: Case) {
    let word = "it's \"two\" $(words) *";
    for input in [json!("typed\n"), Value::Null] {
        let given = json!({"startArguments": ["echo", word], "stdin": input,
            "environmentVariablesJson": {"GIVEN": "a b=$c"}});
        let end = case.launch("echo", given);
        assert_ended(&end, 0);
        let typed = input.as_str().unwrap_or_default();
        let expected = format!("[{word}] [a b=$c]\n{typed}error\nchild\nchild gave 5, no newline");
        assert_eq!(end["output"], expected);
    }

    let flooded = case.launch("flood", json!({}));
    assert_ended(&flooded, 0);
    assert!(flooded.to_string().len() < 3000);
    let last = case.call("get_program_output", json!({"maxLines": 1})).text();
    assert!(last.contains("019999\nIncomplete: ") && last.contains("were not kept"), "{last}");
}
