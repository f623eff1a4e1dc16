//! A JDK's `lib/modules`. It has a header, two tables of 32-bit numbers, the attributes of each
//! resource, the strings that those name, and then the resources' bytes.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::ZlibDecoder;
use rawzip::{FileReader, ReaderAt};

use crate::archive::{check_size, damaged, read_bounded};

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER_BYTES: usize = 28;
const COMPRESSION_HEADER_BYTES: usize = 29;

// The kinds of attribute.
const MODULE: usize = 1;
const PARENT: usize = 2;
const BASE: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED: usize = 6;
const UNCOMPRESSED: usize = 7;

pub struct Image {
    file: FileReader,
    /// All that comes before the resources.
    index: Vec<u8>,
    /// An image has the byte order of the machine that it was made for.
    to_number: fn([u8; 4]) -> u32,
    /// Where each part begins in `index`.
    offsets: usize,
    attributes: usize,
    strings: usize,
}

#[derive(Clone, Debug)]
pub struct Resource {
    offset: u64,
    length: u64,
    is_compressed: bool,
}

impl Image {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut index = vec![0; HEADER_BYTES];
        file.read_exact(&mut index)?;
        let header = index.as_chunks::<4>().0;
        let to_number = [u32::from_le_bytes, u32::from_be_bytes]
            .into_iter()
            .find(|to_number| to_number(header[0]) == MAGIC && to_number(header[1]) >> 16 == 1)
            .ok_or_else(|| damaged("it is not a runtime image of a known version"))?;
        let [table, attribute_bytes, string_bytes] =
            [4, 5, 6].map(|field| u64::from(to_number(header[field])));
        check_size(table * 8 + attribute_bytes + string_bytes)?;
        let offsets = HEADER_BYTES + table as usize * 4;
        let attributes = offsets + table as usize * 4;
        let strings = attributes + attribute_bytes as usize;
        index.resize(strings + string_bytes as usize, 0);
        file.read_exact(&mut index[HEADER_BYTES..])?;
        Ok(Self { file: file.into(), index, to_number, offsets, attributes, strings })
    }

    /// Names leave out the module.
    pub fn visit(&self, visit: &mut dyn FnMut(&str, Resource)) -> io::Result<()> {
        let mut name = String::new();
        for &offset in self.index[self.offsets..self.attributes].as_chunks().0 {
            let values = self.attributes_at((self.to_number)(offset) as usize)?;
            // These stand for folders.
            if matches!(self.string(values[MODULE])?, "" | "modules" | "packages") {
                continue;
            }
            let parent = self.string(values[PARENT])?;
            name.clear();
            name.extend([parent, if parent.is_empty() { "" } else { "/" }]);
            name.extend([self.string(values[BASE])?, ".", self.string(values[EXTENSION])?]);
            let is_compressed = values[COMPRESSED] != 0;
            let length = values[if is_compressed { COMPRESSED } else { UNCOMPRESSED }];
            visit(&name, Resource { offset: values[OFFSET], length, is_compressed });
        }
        Ok(())
    }

    pub fn read(&self, resource: &Resource) -> io::Result<Vec<u8>> {
        check_size(resource.length)?;
        let mut bytes = vec![0; resource.length as usize];
        let start = resource.offset.saturating_add(self.index.len() as u64);
        self.file.read_exact_at(&mut bytes, start.min(i64::MAX as u64 / 2))?;
        if !resource.is_compressed {
            return Ok(bytes);
        }
        // A magic number and two 64-bit sizes come before the name of the method.
        let (header, packed) = bytes.split_at_checked(COMPRESSION_HEADER_BYTES).ok_or_else(cut)?;
        match self.string((self.to_number)(header.as_chunks().0[5]).into())? {
            "zip" => read_bounded(ZlibDecoder::new(packed)),
            other => Err(damaged(format!("its classes are compressed with {other}"))),
        }
    }

    /// Each attribute is a byte with its kind and length, then a big-endian number.
    fn attributes_at(&self, offset: usize) -> io::Result<[u64; 8]> {
        let mut values = [0; 8];
        let mut rest = self.index[self.attributes..self.strings].get(offset..).ok_or_else(cut)?;
        while let [head @ 8..=u8::MAX, tail @ ..] = rest {
            let number;
            (number, rest) = tail.split_at_checked(usize::from(head & 7) + 1).ok_or_else(cut)?;
            if let Some(value) = values.get_mut(usize::from(head >> 3)) {
                *value = number.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
            }
        }
        Ok(values)
    }

    fn string(&self, offset: u64) -> io::Result<&str> {
        let rest = self.index[self.strings..].get(offset as usize..).ok_or_else(cut)?;
        Ok(CStr::from_bytes_until_nul(rest).map_err(damaged)?.to_str().unwrap_or_default())
    }
}

fn cut() -> io::Error {
    damaged("the runtime image is damaged")
}
