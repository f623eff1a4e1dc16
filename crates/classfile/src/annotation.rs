//! Annotations and their values (JVMS 4.7.16). Read here because the parser crates recurse into
//! them without a bound.

use crate::pool::{Constant, Cursor, Pool};
use crate::signature::{self, Type};
use crate::{MAX_DEPTH, Malformed, Parsed};

pub struct Annotation {
    pub of: Type,
    pub elements: Vec<(String, Value)>,
}

pub enum Value {
    /// With its type's letter in a descriptor.
    Constant(u8, Constant),
    Enum(Type, String),
    Class(Type),
    Annotation(Annotation),
    Array(Vec<Value>),
}

impl Annotation {
    pub fn read_all(bytes: &mut Cursor, pool: &Pool) -> Parsed<Vec<Self>> {
        bytes.list(|bytes| Self::read(bytes, pool, 0))
    }

    fn read(bytes: &mut Cursor, pool: &Pool, depth: usize) -> Parsed<Self> {
        let of = read_type(bytes, pool)?;
        let elements = bytes
            .list(|bytes| Ok((pool.text(bytes.short()?)?, Value::read(bytes, pool, depth + 1)?)))?;
        Ok(Self { of, elements })
    }
}

impl Value {
    pub fn read(bytes: &mut Cursor, pool: &Pool, depth: usize) -> Parsed<Self> {
        if depth > MAX_DEPTH {
            return Err(Malformed::new("an annotation is nested too deeply"));
        }
        pool.budget.spend(8)?;
        Ok(match bytes.byte()? {
            b'e' => Self::Enum(read_type(bytes, pool)?, pool.text(bytes.short()?)?),
            b'c' => Self::Class(read_type(bytes, pool)?),
            b'@' => Self::Annotation(Annotation::read(bytes, pool, depth)?),
            b'[' => Self::Array(bytes.list(|bytes| Self::read(bytes, pool, depth + 1))?),
            letter => Self::Constant(letter, pool.constant(bytes.short()?)?),
        })
    }
}

fn read_type(bytes: &mut Cursor, pool: &Pool) -> Parsed<Type> {
    signature::of_field(&pool.text(bytes.short()?)?)
}
