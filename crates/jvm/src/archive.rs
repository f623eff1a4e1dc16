//! Listing and reading the files in a zip, an aar, a runtime image or a folder. All is read into
//! memory, so no name in an archive ever becomes a path.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipArchive, ZipLocator};

use crate::image::{Image, Resource};

pub const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// A directory record has three fields of up to 64 KiB.
const BUFFER_BYTES: usize = 256 << 10;
const MAX_SCRIPT_BYTES: u64 = 64 << 10;

pub enum Archive {
    Zip(ZipArchive<Box<dyn ReaderAt + Send + Sync>>),
    Image(Image),
    Folder(PathBuf),
}

/// Where in its archive a file is.
#[derive(Clone, Debug)]
pub enum Entry {
    Zip { place: rawzip::ZipArchiveEntryWayfinder, method: CompressionMethod, checksum: u32 },
    Image(Resource),
    File(PathBuf),
}

impl Archive {
    /// A folder, or any kind of zip.
    pub fn open(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        match metadata.file_type() {
            kind if kind.is_dir() => Ok(Self::Folder(path.to_owned())),
            kind if kind.is_file() => Self::zip_file(path, metadata.len()),
            _ => Err(damaged("it is not a regular file")),
        }
    }

    fn zip_file(path: &Path, length: u64) -> io::Result<Self> {
        let from = |start: u64| {
            let reader = Shifted { file: File::open(path)?.into(), start };
            let zip = Self::zip(Box::new(reader), length.saturating_sub(start))?;
            if let Self::Zip(zip) = &zip {
                zip.entries(&mut vec![0; BUFFER_BYTES]).next_entry().map_err(damaged)?;
            }
            Ok(zip)
        };
        // rawzip itself passes over a script in front, except in a zip64 archive.
        from(0).or_else(|error| {
            let mut head = Vec::new();
            File::open(path)?.take(MAX_SCRIPT_BYTES).read_to_end(&mut head)?;
            match head.windows(4).position(|bytes| bytes == b"PK\x03\x04") {
                Some(start @ 1..) => from(start as u64),
                _ => Err(error),
            }
        })
    }

    pub fn in_memory(bytes: Vec<u8>) -> io::Result<Self> {
        let length = bytes.len() as u64;
        Self::zip(Box::new(bytes), length)
    }

    fn zip(reader: Box<dyn ReaderAt + Send + Sync>, length: u64) -> io::Result<Self> {
        match ZipLocator::new().locate_in_reader(reader, &mut [0; 4096], length) {
            Ok(zip) => Ok(Self::Zip(zip)),
            Err((_, error)) => Err(damaged(format!("it is cut short, or not a zip: {error}"))),
        }
    }

    /// Names have `/` between their parts.
    pub fn visit(&self, visit: &mut dyn FnMut(&str, Entry)) -> io::Result<()> {
        match self {
            Self::Zip(zip) => {
                let mut buffer = vec![0; BUFFER_BYTES];
                let mut records = zip.entries(&mut buffer);
                while let Some(record) = records.next_entry().map_err(damaged)? {
                    let entry = Entry::Zip {
                        place: record.wayfinder(),
                        method: record.compression_method(),
                        checksum: record.crc32(),
                    };
                    match str::from_utf8(record.file_path().as_ref()) {
                        Ok(name) if name.contains('\\') => visit(&name.replace('\\', "/"), entry),
                        Ok(name) => visit(name, entry),
                        // Java would not load it either.
                        Err(_) => {}
                    }
                }
            }
            Self::Image(image) => image.visit(&mut |name, at| visit(name, Entry::Image(at)))?,
            Self::Folder(folder) => {
                for file in files_under(folder) {
                    let name = file.strip_prefix(folder).unwrap_or(&file).to_string_lossy();
                    visit(&name.replace('\\', "/"), Entry::File(file));
                }
            }
        }
        Ok(())
    }

    pub fn matching(&self, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<(String, Entry)>> {
        let mut found = Vec::new();
        self.visit(&mut |name, entry| {
            if is_wanted(name) {
                found.push((name.to_owned(), entry));
            }
        })?;
        Ok(found)
    }

    pub fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        match (self, entry) {
            (Self::Zip(zip), &Entry::Zip { place, method, .. }) => {
                check_size(place.uncompressed_size_hint())?;
                let entry = zip.get_entry(place).map_err(damaged)?;
                match method {
                    CompressionMethod::STORE => {
                        read_bounded(entry.verifying_reader(entry.reader()))
                    }
                    CompressionMethod::DEFLATE => {
                        read_bounded(entry.verifying_reader(DeflateDecoder::new(entry.reader())))
                    }
                    other => Err(damaged(format!("an entry is compressed with {other}"))),
                }
            }
            (Self::Image(image), Entry::Image(resource)) => image.read(resource),
            (Self::Folder(_), Entry::File(file)) => read_bounded(File::open(file)?),
            _ => Err(io::Error::other("the entry is of another archive")),
        }
    }
}

/// A file without its beginning.
struct Shifted {
    file: FileReader,
    start: u64,
}

impl ReaderAt for Shifted {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.file.read_at(buffer, offset.saturating_add(self.start))
    }
}

/// Regular files, in a fixed order.
pub fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

/// Trusts no size that the archive declares.
pub fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_ENTRY_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_ENTRY_BYTES {
        let message = format!("an entry unpacks to more than {} MiB", MAX_ENTRY_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

pub fn damaged(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.to_string())
}
