//! The system's table of processes.

use std::fs;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug)]
pub(super) struct Process {
    pub id: u32,
    pub parent: u32,
    pub session: u32,
    /// With the id, this tells a process from a later one that reuses the id.
    pub started: u64,
    resident_pages: u64,
}

/// `None` for a process that has ended, even if its parent has not collected it yet.
pub(super) fn process(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The name before these fields may hold spaces and brackets.
    let after_name = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
    let fields: Vec<&str> = after_name.split_whitespace().collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    // The first thread shows as a zombie while the others still hold the process's files.
    if matches!(*fields.first()?, "Z" | "X") && number(17)? <= 1 {
        return None;
    }
    Some(Process {
        id,
        parent: number(1)? as u32,
        session: number(3)? as u32,
        started: number(19)?,
        resident_pages: number(21)?,
    })
}

/// The members of these leaders' sessions, and their descendants that left those sessions.
pub(super) fn trees(leaders: &[u32]) -> Vec<Process> {
    let ids = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = ids.filter_map(|entry| process(entry.file_name().to_str()?.parse().ok()?));
    let (mut members, mut others): (Vec<_>, Vec<_>) =
        all.partition(|process| leaders.contains(&process.session));
    let mut next = 0;
    while let Some(parent) = members.get(next).map(|member| member.id) {
        members.extend(others.extract_if(.., |other| other.parent == parent));
        next += 1;
    }
    members
}

pub fn is_alive(id: u32) -> bool {
    process(id).is_some()
}

/// A link to the process's executable, which can be read even if the file has been replaced.
pub fn executable_link(id: u32) -> PathBuf {
    format!("/proc/{id}/exe").into()
}

pub fn resident_bytes(id: u32) -> Option<u64> {
    process(id).map(|process| process.resident_pages * page_bytes())
}

/// The memory of an owned child and of all that it started.
pub fn tree_resident_bytes(leader: u32) -> u64 {
    trees(&[leader]).iter().map(|process| process.resident_pages).sum::<u64>() * page_bytes()
}

fn page_bytes() -> u64 {
    // SAFETY: sysconf only reads a constant.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}
