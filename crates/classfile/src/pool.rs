//! The constant pool, and the attributes' bytes that point into it.

use std::cell::Cell;

use noak::reader::cpool::{ConstantPool, Index, Item};

use crate::{Malformed, Parsed};

/// A small file can use one long name many thousand times, so its size bounds nothing.
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(16 << 20))
    }
}

impl Budget {
    pub fn spend(&self, bytes: usize) -> Parsed<()> {
        let left = self.0.get().checked_sub(bytes);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Malformed::new("its declarations take more than 16 MiB"))
    }
}

pub enum Constant {
    /// Also a boolean, byte, char or short.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// UTF-16, since a Java string may hold half of a surrogate pair.
    Text(Vec<u16>),
}

pub struct Pool<'a> {
    pub items: &'a ConstantPool<'a>,
    pub budget: &'a Budget,
}

impl<'a> Pool<'a> {
    fn item(&self, index: u16) -> Parsed<&'a Item<'a>> {
        self.budget.spend(8)?;
        Ok(self.items.get(Index::<Item>::new(index)?)?)
    }

    pub fn bytes(&self, index: u16) -> Parsed<&'a [u8]> {
        let Item::Utf8(text) = self.item(index)? else { return Err(wrong_kind()) };
        Ok(text.content.as_bytes())
    }

    pub fn text(&self, index: u16) -> Parsed<String> {
        let bytes = self.bytes(index)?;
        self.budget.spend(bytes.len())?;
        Ok(str::from_utf8(bytes)
            .map_or_else(|_| String::from_utf16_lossy(&utf16(bytes)), str::to_owned))
    }

    /// A class's internal name.
    pub fn class(&self, index: u16) -> Parsed<String> {
        let Item::Class(class) = self.item(index)? else { return Err(wrong_kind()) };
        self.text(class.name.as_u16())
    }

    pub fn constant(&self, index: u16) -> Parsed<Constant> {
        let text = |index| {
            let bytes = self.bytes(index)?;
            self.budget.spend(bytes.len())?;
            Ok(Constant::Text(utf16(bytes)))
        };
        match self.item(index)? {
            Item::Integer(number) => Ok(Constant::Int(number.value)),
            Item::Long(number) => Ok(Constant::Long(number.value)),
            Item::Float(number) => Ok(Constant::Float(number.value)),
            Item::Double(number) => Ok(Constant::Double(number.value)),
            Item::String(string) => text(string.string.as_u16()),
            Item::Utf8(_) => text(index),
            _ => Err(wrong_kind()),
        }
    }
}

fn wrong_kind() -> Malformed {
    Malformed::new("a constant is of the wrong kind")
}

/// Modified UTF-8 spells each UTF-16 unit on its own.
fn utf16(bytes: &[u8]) -> Vec<u16> {
    let mut units: Vec<u16> = Vec::with_capacity(bytes.len());
    for byte in bytes.iter().copied().map(u16::from) {
        match (byte, units.last_mut()) {
            (0x80..0xc0, Some(unit)) => *unit = *unit << 6 | byte & 0x3f,
            (0xc0.., _) => units.push(byte & 0x1f),
            _ => units.push(byte),
        }
    }
    units
}

/// What is left to read of an attribute.
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Malformed::new("an attribute is cut short"))
    }

    pub fn byte(&mut self) -> Parsed<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn short(&mut self) -> Parsed<u16> {
        Ok(u16::from_be_bytes([self.byte()?, self.byte()?]))
    }

    /// An index into the pool that may be 0, for none.
    pub fn optional(&mut self) -> Parsed<Option<u16>> {
        Ok(Some(self.short()?).filter(|index| *index != 0))
    }

    /// Bytes that follow their 32-bit length.
    pub fn block(&mut self) -> Parsed<&'a [u8]> {
        let length = usize::from(self.short()?) << 16 | usize::from(self.short()?);
        self.take(length)
    }

    /// Items that follow their 16-bit count.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.short()?).map(|_| item(self)).collect()
    }
}
