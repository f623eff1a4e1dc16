//! Descriptors and generic signatures (JVMS 4.3 and 4.7.9.1). The second grammar holds the first.

use crate::{MAX_DEPTH, Malformed, Parsed};

pub enum Type {
    Primitive(&'static str),
    Variable(String),
    /// An internal name, then the simple names of inner classes, each with its type arguments.
    Class(Vec<(String, Vec<Type>)>),
    /// With its number of dimensions.
    Array(Box<Type>, usize),
    /// `?`, or `? extends` or `? super` and a bound.
    Wildcard(&'static str, Option<Box<Type>>),
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Class(vec![(name.to_owned(), Vec::new())])
    }

    pub fn is(&self, internal_name: &str) -> bool {
        matches!(self, Self::Class(parts) if parts.len() == 1 && parts[0].0 == internal_name)
    }

    /// How many local variables a value takes.
    pub fn slots(&self) -> usize {
        if matches!(self, Self::Primitive("long" | "double")) { 2 } else { 1 }
    }
}

pub struct TypeParameter {
    pub name: String,
    pub bounds: Vec<Type>,
}

pub struct ClassSignature {
    pub generics: Vec<TypeParameter>,
    pub superclass: Type,
    pub interfaces: Vec<Type>,
}

pub struct MethodSignature {
    pub generics: Vec<TypeParameter>,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub throws: Vec<Type>,
}

pub fn of_field(text: &str) -> Parsed<Type> {
    Rest(text).read_type(0)
}

pub fn of_class(text: &str) -> Parsed<ClassSignature> {
    let mut rest = Rest(text);
    let (generics, superclass) = (rest.generics()?, rest.read_type(0)?);
    let mut interfaces = Vec::new();
    while !rest.0.is_empty() {
        interfaces.push(rest.read_type(0)?);
    }
    Ok(ClassSignature { generics, superclass, interfaces })
}

pub fn of_method(text: &str) -> Parsed<MethodSignature> {
    let mut rest = Rest(text);
    let generics = rest.generics()?;
    rest.expect('(')?;
    let (parameters, result) = (rest.types_until(')', 0)?, rest.read_type(0)?);
    let mut throws = Vec::new();
    while rest.eat('^') {
        throws.push(rest.read_type(0)?);
    }
    Ok(MethodSignature { generics, parameters, result, throws })
}

struct Rest<'a>(&'a str);

impl Rest<'_> {
    fn eat(&mut self, mark: char) -> bool {
        self.0.strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Parsed<()> {
        self.eat(mark).then_some(()).ok_or_else(unreadable)
    }

    fn name(&mut self, ends: &[char]) -> Parsed<String> {
        let (name, rest) = self.0.split_at(self.0.find(ends).ok_or_else(unreadable)?);
        self.0 = rest;
        Ok(name.to_owned())
    }

    fn generics(&mut self) -> Parsed<Vec<TypeParameter>> {
        let mut generics = Vec::new();
        if self.eat('<') {
            while !self.eat('>') {
                let (name, mut bounds) = (self.name(&[':'])?, Vec::new());
                while self.eat(':') {
                    if !self.0.starts_with([':', '>']) {
                        bounds.push(self.read_type(0)?);
                    }
                }
                generics.push(TypeParameter { name, bounds });
            }
        }
        Ok(generics)
    }

    fn types_until(&mut self, end: char, depth: usize) -> Parsed<Vec<Type>> {
        let mut types = Vec::new();
        while !self.eat(end) {
            types.push(self.read_type(depth)?);
        }
        Ok(types)
    }

    fn read_type(&mut self, depth: usize) -> Parsed<Type> {
        let letter = self.0.chars().next().filter(|_| depth < MAX_DEPTH).ok_or_else(unreadable)?;
        self.eat(letter);
        Ok(match letter {
            'B' => Type::Primitive("byte"),
            'C' => Type::Primitive("char"),
            'D' => Type::Primitive("double"),
            'F' => Type::Primitive("float"),
            'I' => Type::Primitive("int"),
            'J' => Type::Primitive("long"),
            'S' => Type::Primitive("short"),
            'V' => Type::Primitive("void"),
            'Z' => Type::Primitive("boolean"),
            '*' => Type::Wildcard("?", None),
            '+' => Type::Wildcard("? extends", Some(self.read_type(depth + 1)?.into())),
            '-' => Type::Wildcard("? super", Some(self.read_type(depth + 1)?.into())),
            '[' => {
                let dimensions = 1 + std::iter::from_fn(|| self.eat('[').then_some(())).count();
                Type::Array(self.read_type(depth + 1)?.into(), dimensions)
            }
            'T' => {
                let name = self.name(&[';'])?;
                self.expect(';')?;
                Type::Variable(name)
            }
            'L' => self.class(depth)?,
            _ => return Err(unreadable()),
        })
    }

    fn class(&mut self, depth: usize) -> Parsed<Type> {
        let mut parts = Vec::new();
        loop {
            let name = self.name(&['<', '.', ';'])?;
            let arguments = if self.eat('<') { self.types_until('>', depth + 1)? } else { vec![] };
            parts.push((name, arguments));
            if !self.eat('.') {
                return self.expect(';').map(|()| Type::Class(parts));
            }
        }
    }
}

fn unreadable() -> Malformed {
    Malformed::new("a type's descriptor can't be read")
}
