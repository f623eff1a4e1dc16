//! Stopping where asked, and seeing what is there.

use super::case::{assert_ended, assert_one_line, local, value_of};
use super::*;

/// Also containers' contents (D4), and locals after a call (D5).
pub fn scenario(mut case: Case) {
    case.break_at("@call", json!({"condition": "i == 3"}));
    let started = case.launch("factorial", json!({}));
    case.assert_at(&started, "@call");
    assert_contains(&started["debugEngine"], case.subject.debugger);
    assert_eq!(started["warnings"], json!([]));
    let stop = &started["stop"];
    assert_eq!(stop["reason"], "breakpoint", "{stop}");
    assert_eq!(stop["output"], "round 1\nround 2\nround 3\n");
    assert_contains(&stop["function"], "factorial");
    assert_contains(&stop["source"], &format!("▶ {} │", case.line("@call")));
    assert_contains(&stop["stack"], "main");
    assert_eq!((local(&started, "i"), local(&started, "result")), (3, 2));
    assert!(stop.to_string().chars().count() < 1800, "{stop}");
    assert_eq!(case.ask("list_breakpoints")["breakpoints"][0]["verified"], true);

    values(&mut case);

    let inside = case.ask("step_into");
    case.assert_at(&inside, "@multiply");
    assert_eq!(inside["stop"]["reason"], "step");
    assert_eq!((local(&inside, "a"), local(&inside, "b")), (2, 3));
    let stack = case.call("get_call_stack", json!({})).text();
    let frames: Vec<&str> = stack.lines().collect();
    assert!(frames[0].contains("times") && case.has_frame(frames[0], "@multiply"), "{stack}");
    assert!(frames[1].contains("factorial") && case.has_frame(frames[1], "@call"), "{stack}");
    let outer = case.call("list_local_variables", json!({"frame": 1})).text();
    assert_eq!(value_of(&outer, "result"), "2");

    let next = case.ask("step_over");
    case.assert_at(&next, "@give");
    assert_eq!(local(&next, "product"), 6);
    assert_contains(&next["stop"]["changed"], "product");
    assert_contains(&case.ask("step_out")["stop"]["function"], "factorial");

    // Debuggers differ in how many steps the rest of the call and the loop's head take.
    let round = case.line("@round");
    let mut steps = (0..5).map(|_| case.ask("step_over"));
    let fourth = steps.find(|reply| reply["stop"]["line"] == round).expect("no next round");
    assert_eq!((local(&fourth, "i"), local(&fourth, "result")), (4, 6));
    case.evaluate("result = 7");
    assert_eq!(value_of(&case.evaluate("result"), "result"), "7");
    assert_eq!(value_of(&case.call("list_local_variables", json!({})).text(), "result"), "7");

    let end = case.resume();
    assert_ended(&end, 40);
    assert_eq!(end["output"], "round 4\nround 5\nresult 140");
    assert_eq!(case.ask("get_debugger_state")["state"], "design");
    case.wait_until_nothing_is_left();
}

fn values(case: &mut Case) {
    let length = case.subject.length;
    assert_eq!(value_of(&case.evaluate(length), length), "3");
    let locals = case.call("list_local_variables", json!({})).text();
    for (name, parts) in [
        ("numbers", &["11", "22", "33"][..]),
        ("word", &["面积"]),
        ("ages", &["ann", "37"]),
        ("point", &["{…}"]),
    ] {
        let value = value_of(&locals, name);
        assert!(parts.iter().all(|part| value.contains(part)), "{name} in\n{locals}");
    }
    let point = case.evaluate("point");
    assert_eq!((value_of(&point, "x"), value_of(&point, "y")), ("10", "20"));

    let mut detail = |expression: &str, start: usize| {
        let asked = json!({"expressions": [expression], "start": start});
        case.call("get_variable_detail", asked).json()["details"][0].take()
    };
    let children = |detail: &Value| -> Vec<String> {
        let all = detail["children"].as_array().unwrap_or_else(|| panic!("{detail}"));
        all.iter().map(|child| child["value"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(children(&detail("numbers", 0)), ["11", "22", "33"]);
    let page = detail("many", 2500);
    let shown = children(&page);
    assert!(
        shown.len() > 10 && shown.iter().zip(3500..).all(|(own, n)| *own == n.to_string()),
        "{page}"
    );
    assert_contains(&page["hint"], &format!("start={}", 2500 + shown.len()));
    let last = detail("many", 4998);
    assert_eq!(children(&last), ["5998", "5999"]);
    assert_eq!(last["truncated"], false);
}

/// Also one that is bound late (D8): gdb's and Java's all are.
pub fn breakpoints(mut case: Case) {
    let first = case.launch("factorial", json!({"breakpoints": ["times"]}));
    assert_contains(&first["stop"]["function"], "times");
    assert_eq!((local(&first, "a"), local(&first, "b")), (1, 1));
    assert_eq!(first["warnings"], json!([]));
    assert_eq!(case.ask("list_breakpoints")["breakpoints"][0]["verified"], true);
    case.call("delete_breakpoint", json!({"name": "times"})).json();

    let counted = case.break_at("@round", json!({"hitCount": 2, "condition": "i != 2"}));
    assert_eq!(counted["verified"], true, "{counted}");
    case.break_at("@give", json!({"logMessage": "{a} by {b}", "condition": "b > 1"}));
    assert_eq!(local(&case.resume(), "i"), 4);
    // A change to another breakpoint in the file must not start the count anew.
    case.break_at("@done", json!({}));
    assert_eq!(local(&case.resume(), "i"), 5);
    let done = case.resume();
    case.assert_at(&done, "@done");
    assert_ended(&case.resume(), 20);
    let output = case.output();
    let logged: Vec<&str> = output.lines().filter(|line| line.contains(" by ")).collect();
    assert_eq!(logged, ["1 by 2", "2 by 3", "6 by 4", "24 by 5"], "{output}");
}

/// No locals while it runs (D3), and a stop that no call awaited (D2).
pub fn running(mut case: Case) {
    assert_eq!(case.launch("spin", json!({"waitForBreak": false}))["state"], "running");
    case.wait_for_output("spinning");
    for tool in ["list_local_variables", "get_call_stack", "step_over"] {
        assert_eq!(case.call(tool, json!({})).failure("not_in_break_mode")["state"], "running");
    }
    let paused = case.ask("pause_execution");
    assert_eq!(paused["stop"]["reason"], "pause", "{paused}");
    assert_contains(&paused["stop"]["function"], "spin");
    assert_eq!(case.ask("continue_execution")["state"], "running");

    case.break_at("@turn", json!({}));
    wait_until("it stops", || case.ask("get_session_info")["state"] == "break");
    let state = case.ask("get_debugger_state");
    case.assert_at(&state, "@turn");
    assert_eq!(state["stop"]["reason"], "breakpoint");
    case.clear_breakpoints();
    // The line calls only the standard library, which a step passes over.
    assert_contains(&case.ask("step_into")["stop"]["function"], "spin");
    case.project.write("quit", "");
    assert_ended(&case.resume(), 0);
}

pub fn deadlock(mut case: Case) {
    case.launch("deadlock", json!({"waitForBreak": false}));
    let mut stacks = String::new();
    wait_until("both threads wait", || {
        assert_eq!(case.ask("continue_execution")["state"], "running");
        let paused = case.ask("pause_execution");
        assert_eq!(paused["stop"]["reason"], "pause", "{paused}");
        stacks = case.call("get_call_stack", json!({"allThreads": true})).text();
        case.has_frame(&stacks, "@worker") && case.has_frame(&stacks, "@waiter")
    });
    let worker = stacks.split("Thread ").find(|stack| case.has_frame(stack, "@worker")).unwrap();
    let id: i64 = worker.split(' ').next().unwrap().parse().unwrap();
    let alone = case.call("get_call_stack", json!({"threadId": id})).text();
    assert!(case.has_frame(&alone, "@worker") && !case.has_frame(&alone, "@waiter"), "{alone}");
    assert_eq!(case.ask("stop_debugging")["state"], "stopped");
    case.wait_until_nothing_is_left();
}

pub fn data_breakpoint(mut case: Case) {
    case.launch_to("corrupt", "@sound");
    let watch = case.call("set_breakpoint", json!({"watch": "balance"})).json();
    assert_eq!(watch["verified"], true, "{watch}");
    let stop = case.resume()["stop"].take();
    assert_eq!(stop["reason"], "watch", "{stop}");
    assert_contains(&stop["function"], "scribble");
    assert_contains(&stop["source"], "@scribble");
    assert_contains(&stop["description"], "balance");
    let balance = json!({"expression": "balance", "frame": 1});
    assert_eq!(value_of(&case.call("evaluate_expression", balance).text(), "balance"), "666");
    case.clear_breakpoints();
    assert_ended(&case.resume(), 0);
}

/// What a debugger can't do is said by its name.
pub fn no_data_breakpoint(mut case: Case) {
    case.launch_to("factorial", "@done");
    let watch = case.call("set_breakpoint", json!({"watch": "result"})).json();
    assert_eq!(watch["verified"], false, "{watch}");
    assert_one_line(&watch["message"]);
    assert_contains(&watch["message"], case.subject.debugger);
    assert_ended(&case.resume(), 20);
}
