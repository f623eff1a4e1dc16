//! The workspace's files and their text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use idegate_system::{files, text};
use serde::{Deserialize, Serialize};

use crate::{Answer, Call, Result};

pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// `file` is absolute and resolved (`paths::resolve`), as every path is above the providers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Location {
    pub file: PathBuf,
    #[serde(flatten)]
    pub position: Position,
}

/// One version of a file, decoded. Line ends are as they were; a byte-order mark is gone.
#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub text: String,
    pub format: text::Format,
    /// Of `text`.
    pub hash: u64,
    line_starts: Vec<u32>,
}

impl Document {
    pub fn new(path: PathBuf, text: String, format: text::Format) -> Self {
        let bytes = text.as_bytes();
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&end| bytes[end] == b'\n' || bytes.get(end + 1) != Some(&b'\n'));
        let line_starts = [0].into_iter().chain(line_ends.map(|end| end as u32 + 1)).collect();
        Self { path, hash: files::hash(bytes), text, format, line_starts }
    }

    /// The empty line after a final line end doesn't count.
    pub fn line_count(&self) -> u32 {
        let ends_with_line_end = self.line_starts.last() == Some(&(self.text.len() as u32));
        (self.line_starts.len() as u32 - u32::from(ends_with_line_end)).max(1)
    }

    /// A line without its line end.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = self.line_start(line)?;
        let end = self.line_start(line + 1).unwrap_or(self.text.len());
        Some(self.text[start..end].trim_end_matches(['\n', '\r']))
    }

    pub fn line_start(&self, line: u32) -> Option<usize> {
        self.line_starts.get(line.checked_sub(1)? as usize).map(|&start| start as usize)
    }

    /// The line that holds a byte offset into `text`.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= offset) as u32
    }

    /// The position of a byte offset into `text`.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_at(offset);
        let before = &self.text[self.line_starts[line as usize - 1] as usize..offset];
        Position { line, column: before.chars().count() as u32 + 1 }
    }

    /// The byte offset of a position, which may be one past the line's last character.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let line = self.line(position.line)?;
        let mut offsets = line.char_indices().map(|(offset, _)| offset).chain([line.len()]);
        Some(
            self.line_start(position.line)?
                + offsets.nth(position.column.checked_sub(1)? as usize)?,
        )
    }
}

/// Counts the barriers at which something had changed. Zero is before the first look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub u64);

/// The workspace's files at one barrier.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub revision: Revision,
    /// Every file under the roots that is neither ignored nor excluded, sorted.
    pub files: Arc<Vec<PathBuf>>,
    /// Separate clones under the roots. Each is a workspace of its own, so its files are left out.
    pub clones: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// These were created, changed or deleted; a rename is one of each. May name too many.
    Files(Vec<PathBuf>),
    /// Too much to list, or too long ago: check everything.
    Unknown,
}

#[async_trait]
pub trait Documents: Send + Sync {
    /// The freshness barrier: the result reflects every edit saved before this was called.
    async fn snapshot(&self, call: &Call) -> Result<Answer<Snapshot>>;

    /// Reflects every edit saved before `call` began, which takes one barrier however often the call
    /// asks. It may lack what the call itself has written.
    async fn snapshot_for(&self, call: &Call) -> Result<Answer<Snapshot>> {
        self.snapshot(call).await
    }

    /// What changed after `revision`, up to the latest snapshot that anyone took.
    fn changes_since(&self, revision: Revision) -> Changes;

    /// The present text of any file, in the workspace or not. Blocks on the disk. Fails with
    /// `file_not_found`, or with `limit_exceeded` past [`MAX_SOURCE_BYTES`].
    fn read(&self, call: &Call, file: &Path) -> Result<Arc<Document>>;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(text: &str) -> Document {
        Document::new("/a.c".into(), text.into(), text::Format::UTF_8)
    }

    #[test]
    fn every_kind_of_line_end_ends_a_line() {
        let document = document("a\r\nb\nc\rd\n");
        let lines: Vec<_> = (1..=document.line_count()).filter_map(|n| document.line(n)).collect();
        assert_eq!(lines, ["a", "b", "c", "d"]);
    }

    #[test]
    fn columns_count_characters() {
        let document = document("\n/* 中😀 */ int x;");
        let offset = document.text.find('x').unwrap();
        let position = Position { line: 2, column: 14 };
        assert_eq!(document.position(offset), position);
        assert_eq!(document.offset(position), Some(offset));
        assert_eq!(document.offset(Position { line: 2, column: 17 }), None);
    }
}
