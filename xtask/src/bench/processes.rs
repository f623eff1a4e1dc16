//! Watching and ending the processes of a sandbox.

use std::fs;
use std::time::Duration;

use idegate_testkit::{Sandbox, wait_until};

use crate::shell::succeeds;

/// Waits until the sandbox's processes rest, so that leftover work slows no warm figure.
pub fn settle(sandbox: &Sandbox) {
    let ticks = || sandbox.processes().into_iter().filter_map(|(pid, _)| cpu_ticks(pid)).sum();
    wait_until("the processes rest", || {
        let before: u64 = ticks();
        std::thread::sleep(Duration::from_millis(500));
        before.abs_diff(ticks()) <= 2
    });
}

fn cpu_ticks(pid: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let user_and_system = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<u64>().ok()).sum()
}

pub fn peak_resident_bytes(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    kilobytes.unwrap().trim().parse::<u64>().unwrap() * 1024
}

/// For peers that outlive their input.
pub fn kill_all(sandbox: &Sandbox) {
    for (pid, _) in sandbox.processes() {
        succeeds("kill", &["-s", "KILL", &pid.to_string()]);
    }
}
