//! The declarations in a class file (JVMS 4). Its code is skipped.

use noak::reader::Attribute;

use crate::annotation::{Annotation, Value};
use crate::pool::{Budget, Constant, Cursor, Pool};
use crate::{Malformed, Parsed};

pub mod flag {
    pub const PUBLIC: u16 = 0x1;
    pub const PRIVATE: u16 = 0x2;
    pub const PROTECTED: u16 = 0x4;
    pub const STATIC: u16 = 0x8;
    pub const FINAL: u16 = 0x10;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const VOLATILE: u16 = 0x40;
    pub const BRIDGE: u16 = 0x40;
    pub const TRANSIENT: u16 = 0x80;
    pub const VARARGS: u16 = 0x80;
    pub const NATIVE: u16 = 0x100;
    pub const INTERFACE: u16 = 0x200;
    pub const ABSTRACT: u16 = 0x400;
    pub const STRICT: u16 = 0x800;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ANNOTATION: u16 = 0x2000;
    pub const ENUM: u16 = 0x4000;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// Internal, such as `java/util/Map$Entry`.
    pub name: String,
    /// Such as `Map.java`. It is the file's own claim, so never use it as a path.
    pub source_file: Option<String>,
    /// The internal name of the class directly around it, also for a local or anonymous one.
    pub outer: Option<String>,
    pub is_anonymous: bool,
    /// Named, and declared in a block.
    pub is_local: bool,
    pub is_synthetic: bool,
}

pub fn describe(class: &[u8]) -> Result<Description, Malformed> {
    let class = Class::read(class, &Budget::default())?;
    let nesting = class.nesting();
    Ok(Description {
        outer: class.outer().map(str::to_owned),
        is_anonymous: nesting.is_some_and(|it| it.simple_name.is_none()),
        is_local: nesting.is_some_and(|it| it.simple_name.is_some() && it.outer.is_none()),
        is_synthetic: class.has(flag::SYNTHETIC) || class.attributes.is_synthetic,
        name: class.name,
        source_file: class.attributes.source_file,
    })
}

pub struct Class {
    pub name: String,
    /// As declared: those of a nested class are from its `Nesting`.
    pub flags: u16,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub attributes: Attributes,
}

/// A field, method or record component.
pub struct Member {
    pub flags: u16,
    pub name: String,
    pub descriptor: String,
    pub attributes: Attributes,
}

/// A row of `InnerClasses`, which has one for every nested class that the file mentions.
pub struct Nesting {
    pub name: String,
    /// Only a member class has one.
    pub outer: Option<String>,
    pub simple_name: Option<String>,
    pub flags: u16,
}

#[derive(Default)]
pub struct Attributes {
    pub signature: Option<String>,
    pub annotations: Vec<Annotation>,
    pub is_deprecated: bool,
    pub is_synthetic: bool,
    pub constant: Option<Constant>,
    pub default: Option<Value>,
    pub throws: Vec<String>,
    pub parameter_names: Vec<Option<String>>,
    pub parameter_annotations: Vec<Vec<Annotation>>,
    /// The slots and names of the variables that are live when a method begins.
    pub first_locals: Vec<(usize, String)>,
    pub source_file: Option<String>,
    pub enclosing_class: Option<String>,
    pub nestings: Vec<Nesting>,
    pub permits: Vec<String>,
    pub components: Option<Vec<Member>>,
}

impl Class {
    pub fn read(bytes: &[u8], budget: &Budget) -> Parsed<Self> {
        let file = noak::reader::Class::new(bytes)?;
        let pool = &Pool { items: file.pool(), budget };
        let mut class = Self {
            name: pool.class(file.this_class().as_u16())?,
            flags: file.access_flags().bits(),
            superclass: file.super_class().map(|it| pool.class(it.as_u16())).transpose()?,
            interfaces: (file.interfaces().iter())
                .map(|it| pool.class(it?.as_u16()))
                .collect::<Parsed<_>>()?,
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: Attributes::read(file.attributes().iter(), pool)?,
        };
        for field in file.fields() {
            let field = field?;
            class.fields.push(Member {
                flags: field.access_flags().bits(),
                name: pool.text(field.name().as_u16())?,
                descriptor: pool.text(field.descriptor().as_u16())?,
                attributes: Attributes::read(field.attributes().iter(), pool)?,
            });
        }
        for method in file.methods() {
            let method = method?;
            class.methods.push(Member {
                flags: method.access_flags().bits(),
                name: pool.text(method.name().as_u16())?,
                descriptor: pool.text(method.descriptor().as_u16())?,
                attributes: Attributes::read(method.attributes().iter(), pool)?,
            });
        }
        class.flags = class.nesting().map_or(class.flags, |nesting| nesting.flags);
        Ok(class)
    }

    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub fn nesting(&self) -> Option<&Nesting> {
        self.attributes.nestings.iter().find(|nesting| nesting.name == self.name)
    }

    pub fn outer(&self) -> Option<&str> {
        let of_member = self.nesting().and_then(|nesting| nesting.outer.as_deref());
        of_member.or(self.attributes.enclosing_class.as_deref())
    }
}

impl Member {
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub fn is_synthetic(&self) -> bool {
        self.has(flag::SYNTHETIC) || self.attributes.is_synthetic
    }
}

impl Attributes {
    fn read<'a>(
        list: impl Iterator<Item = Result<Attribute<'a>, noak::error::DecodeError>>,
        pool: &Pool,
    ) -> Parsed<Self> {
        let mut attributes = Self::default();
        for attribute in list {
            let attribute = attribute?;
            let bytes = &mut Cursor(attribute.content());
            match pool.bytes(attribute.name().as_u16())? {
                b"Code" => attributes.first_locals = first_locals(bytes, pool)?,
                b"Record" => attributes.components = Some(bytes.list(|it| component(it, pool))?),
                name => attributes.add(name, bytes, pool)?,
            }
        }
        Ok(attributes)
    }

    /// Reads an attribute that holds no other attributes.
    fn add(&mut self, name: &[u8], bytes: &mut Cursor, pool: &Pool) -> Parsed<()> {
        let class = |bytes: &mut Cursor| pool.class(bytes.short()?);
        let optional_text =
            |bytes: &mut Cursor| bytes.optional()?.map(|it| pool.text(it)).transpose();
        match name {
            b"AnnotationDefault" => self.default = Some(Value::read(bytes, pool, 0)?),
            b"ConstantValue" => self.constant = Some(pool.constant(bytes.short()?)?),
            b"Deprecated" => self.is_deprecated = true,
            b"EnclosingMethod" => self.enclosing_class = Some(class(bytes)?),
            b"Exceptions" => self.throws = bytes.list(class)?,
            b"InnerClasses" => {
                self.nestings = bytes.list(|bytes| {
                    Ok(Nesting {
                        name: class(bytes)?,
                        outer: bytes.optional()?.map(|it| pool.class(it)).transpose()?,
                        simple_name: optional_text(bytes)?.filter(|name| !name.is_empty()),
                        flags: bytes.short()?,
                    })
                })?;
            }
            b"MethodParameters" => {
                for _ in 0..bytes.byte()? {
                    self.parameter_names.push(optional_text(bytes)?);
                    let _flags = bytes.short()?;
                }
            }
            b"PermittedSubclasses" => self.permits = bytes.list(class)?,
            b"RuntimeVisibleAnnotations" => self.annotations = Annotation::read_all(bytes, pool)?,
            b"RuntimeVisibleParameterAnnotations" => {
                for _ in 0..bytes.byte()? {
                    self.parameter_annotations.push(Annotation::read_all(bytes, pool)?);
                }
            }
            b"Signature" => self.signature = optional_text(bytes)?,
            b"SourceFile" => self.source_file = optional_text(bytes)?,
            b"Synthetic" => self.is_synthetic = true,
            _ => {}
        }
        Ok(())
    }
}

fn component(bytes: &mut Cursor, pool: &Pool) -> Parsed<Member> {
    let (name, descriptor) = (pool.text(bytes.short()?)?, pool.text(bytes.short()?)?);
    let mut attributes = Attributes::default();
    bytes.list(|it| attributes.add(pool.bytes(it.short()?)?, &mut Cursor(it.block()?), pool))?;
    Ok(Member { flags: 0, name, descriptor, attributes })
}

fn first_locals(code: &mut Cursor, pool: &Pool) -> Parsed<Vec<(usize, String)>> {
    let (_limits, _instructions) = (code.take(4)?, code.block()?);
    code.list(|handler| handler.take(8).map(drop))?;
    let mut locals = Vec::new();
    code.list(|attribute| {
        let (name, content) = (pool.bytes(attribute.short()?)?, attribute.block()?);
        if name == b"LocalVariableTable" {
            Cursor(content).list(|row| {
                let (start, _length, name) = (row.short()?, row.short()?, row.short()?);
                let (_descriptor, slot) = (row.short()?, row.short()?);
                if start == 0 {
                    locals.push((usize::from(slot), pool.text(name)?));
                }
                Ok(())
            })?;
        }
        Ok(())
    })?;
    Ok(locals)
}
