//! A log of bounded size: its beginning and its end.

use std::collections::VecDeque;

use idegate_model::builder::{LogExcerpt, LogWindow};

const HEAD_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 16 << 20;
/// The tail is kept in blocks, and loses its oldest whole.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Log {
    head: String,
    tail: VecDeque<String>,
    tail_bytes: usize,
    total_lines: usize,
    dropped_lines: usize,
}

impl Log {
    pub fn is_empty(&self) -> bool {
        self.total_lines == 0
    }

    pub fn push(&mut self, line: &str) {
        self.total_lines += 1;
        if self.tail.is_empty() && self.head.len() + line.len() < HEAD_BYTES {
            return self.head.extend([line, "\n"]);
        }
        match self.tail.back_mut() {
            Some(block) if block.len() + line.len() < BLOCK_BYTES => block.extend([line, "\n"]),
            _ => self.tail.push_back(format!("{line}\n")),
        }
        self.tail_bytes += line.len() + 1;
        while self.tail_bytes > TAIL_BYTES {
            let block = self.tail.pop_front().unwrap_or_default();
            self.tail_bytes -= block.len();
            self.dropped_lines += block.lines().count();
        }
    }

    pub fn excerpt(&self, window: LogWindow) -> LogExcerpt {
        let gap = format!("[{} lines are not kept]", self.dropped_lines);
        let gap = (self.dropped_lines > 0).then_some(gap.as_str());
        let tail = self.tail.iter().flat_map(|block| block.lines());
        let (lines, is_cut) = window.select(self.head.lines().chain(gap).chain(tail));
        LogExcerpt {
            lines,
            total_lines: self.total_lines,
            dropped_lines: self.dropped_lines,
            is_cut,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_first_and_last_lines_and_its_count() {
        let mut log = Log::default();
        (0..20_000).for_each(|number| log.push(&format!("{number:01000}")));
        assert!(log.head.len() <= HEAD_BYTES && log.tail_bytes <= TAIL_BYTES);
        let read = |max_lines, max_chars, from_end| {
            log.excerpt(LogWindow { max_lines, max_chars, from_end })
        };
        assert_eq!(read(1, 5_000, false).lines[0].parse(), Ok(0));
        let end = read(10, 2_500, true);
        let numbers: Vec<u32> = end.lines.iter().map(|line| line.parse().unwrap()).collect();
        assert_eq!((numbers, end.is_cut, end.total_lines), (vec![19_998, 19_999], true, 20_000));
        let all = read(usize::MAX, usize::MAX, false);
        assert_eq!(all.lines.len() + all.dropped_lines, 20_001, "one line marks the gap");
    }
}
