use std::collections::HashMap;
use std::io::Write;
use std::sync::{Barrier, Mutex};

#[allow(dead_code)]
struct Point {
    x: i32,
    y: i32,
}

fn times(a: i32, b: i32) -> i32 {
    let product = a * b; // @multiply
    std::hint::black_box(product) // @give
}

#[allow(unused_variables)]
fn factorial() -> i32 {
    let many: Vec<i32> = (1000..6000).collect();
    let numbers = vec![11, 22, 33];
    let word = String::from("面积");
    let ages = HashMap::from([("ann", 37)]);
    let point = Point { x: 10, y: 20 };
    let mut result = 1;
    for i in 1..6 {
        say("round", i, "\n"); // @round
        // @nothing
        result = times(result, i); // @call
    }
    say("result", result, ""); // @done
    result % 100
}

fn say(what: &str, number: i32, end: &str) {
    print!("{what} {number}{end}");
}

fn echo(argument: &str) {
    println!("[{argument}] [{}]", std::env::var("GIVEN").unwrap());
    print!("{}", std::io::read_to_string(std::io::stdin()).unwrap());
    eprintln!("error");
    let child = std::process::Command::new("sh").args(["-c", "echo child; exit 5"]).status();
    print!("child gave {}, no newline", child.unwrap().code().unwrap());
}

fn spin() {
    println!("spinning");
    let pause = std::time::Duration::from_millis(2);
    while !std::path::Path::new("quit").exists() {
        std::thread::sleep(pause); // @turn
    }
}

fn deadlock() {
    let (first, second, both) = (Mutex::new(()), Mutex::new(()), Barrier::new(2));
    std::thread::scope(|scope| {
        let _held = first.lock();
        scope.spawn(|| {
            let _held = second.lock();
            both.wait();
            let _wanted = first.lock(); // @worker
        });
        both.wait();
        let _wanted = second.lock(); // @waiter
    });
}

fn scribble(cell: &mut i32) {
    *cell = 666; // @scribble
}

fn corrupt() -> i32 {
    let mut balance = 100;
    let other = times(2, 3); // @sound
    scribble(&mut balance);
    i32::from(balance == other)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let mode = arguments[1].clone();
    let mut code = 0;
    match mode.as_str() {
        "factorial" => code = factorial(),
        "corrupt" => code = corrupt(),
        "echo" => echo(&arguments[2]),
        "deadlock" => deadlock(),
        "flood" => (0..20000).for_each(|i| println!("{i:01000}")),
        "spin" => {
            spin(); // @spin
        }
        "fault" => unsafe { *(8 as *mut i32) = 1 }, // @fault
        _ => code = mode.parse().expect("no such luck"), // @throw
    }
    std::io::stdout().flush().unwrap();
    std::process::exit(code);
}
