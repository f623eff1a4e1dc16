//! A class's declarations as Java source, without the code.

mod literals;
mod members;
mod names;
mod types;

use std::collections::HashSet;

use self::names::Names;
use crate::class::{Class, flag};
use crate::pool::Budget;
use crate::signature::{self, ClassSignature, Type};
use crate::{MAX_DEPTH, Malformed, Parsed};

/// The class, with its member classes, which `load` gives by internal name. A comment stands for
/// one that is missing or damaged.
pub fn outline(class: &[u8], load: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<String, Malformed> {
    let mut loader = Loader { load, budget: Budget::default(), seen: HashSet::new() };
    let class = Class::read(class, &loader.budget)?;
    loader.seen.insert(class.name.clone());
    let tree = loader.tree(class, 0);

    // Which names can be short is known only when all have been seen, so it is written twice.
    let mut writer = Writer { names: Names::new(&tree), text: String::new(), depth: 0 };
    writer.class(&tree)?;
    writer.text.clear();
    writer.names.settle();
    writer.class(&tree)?;
    let mut heading = writer.names.heading()?;
    if let Some(outer) = tree.class.outer() {
        heading += &format!("// Declared in {}.\n", literals::commented(&outer.replace('/', ".")));
    }
    Ok(heading + &writer.text)
}

struct Tree {
    class: Class,
    /// With the name of each that can't be read.
    members: Vec<Result<Tree, String>>,
}

struct Loader<'a> {
    load: &'a dyn Fn(&str) -> Option<Vec<u8>>,
    budget: Budget,
    seen: HashSet<String>,
}

impl Loader<'_> {
    fn tree(&mut self, class: Class, depth: usize) -> Tree {
        let mut members = Vec::new();
        for nesting in &class.attributes.nestings {
            let Some(simple_name) = &nesting.simple_name else { continue };
            if nesting.outer.as_ref() == Some(&class.name)
                && nesting.flags & flag::SYNTHETIC == 0
                && self.seen.insert(nesting.name.clone())
            {
                members.push(self.member(&nesting.name, depth + 1).ok_or(simple_name.clone()));
            }
        }
        Tree { class, members }
    }

    fn member(&mut self, name: &str, depth: usize) -> Option<Tree> {
        self.budget.spend(name.len()).ok().filter(|()| depth < MAX_DEPTH)?;
        let class = Class::read(&(self.load)(name)?, &self.budget).ok()?;
        (class.name == name).then(|| self.tree(class, depth))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Annotation,
    Class,
    Enum,
    Interface,
    Record,
}

impl Kind {
    fn of(class: &Class) -> Self {
        match class.superclass.as_deref() {
            _ if class.has(flag::ANNOTATION) => Self::Annotation,
            _ if class.has(flag::INTERFACE) => Self::Interface,
            // The body of an enum's constant has the flag too.
            Some("java/lang/Enum") if class.has(flag::ENUM) => Self::Enum,
            Some("java/lang/Record") if class.attributes.components.is_some() => Self::Record,
            _ => Self::Class,
        }
    }

    fn keyword(self) -> &'static str {
        match self {
            Self::Annotation => "@interface",
            Self::Class => "class",
            Self::Enum => "enum",
            Self::Interface => "interface",
            Self::Record => "record",
        }
    }

    fn is_interface(self) -> bool {
        matches!(self, Self::Interface | Self::Annotation)
    }
}

struct Writer<'a> {
    names: Names<'a>,
    text: String,
    depth: usize,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
    }

    fn paragraph(&mut self) {
        if !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
    }

    fn class(&mut self, tree: &Tree) -> Parsed<()> {
        let (class, kind) = (&tree.class, Kind::of(&tree.class));
        self.annotation_lines(&class.attributes)?;
        let declaration = self.declaration(class, kind)?;
        self.line(&(declaration + " {"));
        self.depth += 1;
        self.fields(class, kind)?;
        self.methods(class, kind)?;
        for member in &tree.members {
            self.paragraph();
            match member {
                Ok(member) => self.class(member)?,
                Err(name) => self.line(&format!(
                    "// The class file of the nested type {} is missing or can't be read.",
                    literals::commented(name)
                )),
            }
        }
        self.depth -= 1;
        self.line("}");
        Ok(())
    }

    fn declaration(&mut self, class: &Class, kind: Kind) -> Parsed<String> {
        let mut shown = flag::PUBLIC | flag::PROTECTED | flag::PRIVATE;
        if kind == Kind::Class {
            shown |= flag::ABSTRACT | flag::STATIC | flag::FINAL;
        }
        let mut text = modifiers(class.flags & shown);
        let is_sealed =
            !class.attributes.permits.is_empty() && matches!(kind, Kind::Class | Kind::Interface);
        if is_sealed {
            text += "sealed ";
        }
        text += &format!("{} {}", kind.keyword(), self.names.declare(names::simple_name(class))?);

        let ClassSignature { generics, superclass, mut interfaces } = signature_of(class);
        text += &self.generics(&generics)?;
        if kind == Kind::Record {
            text += &self.components(class)?;
        }
        if kind == Kind::Class && !superclass.is("java/lang/Object") {
            text += &self.clause("extends", &[superclass])?;
        }
        if kind == Kind::Annotation {
            interfaces.clear();
        }
        text += &self
            .clause(if kind.is_interface() { "extends" } else { "implements" }, &interfaces)?;
        if is_sealed {
            text += &self.clause("permits", &named(&class.attributes.permits))?;
        }
        Ok(text)
    }
}

/// The JVM doesn't check generic signatures, so a class with a broken one is still a class.
fn signature_of(class: &Class) -> ClassSignature {
    let generic = class.attributes.signature.as_deref().and_then(|it| signature::of_class(it).ok());
    generic.unwrap_or_else(|| ClassSignature {
        generics: Vec::new(),
        superclass: Type::named(class.superclass.as_deref().unwrap_or("java/lang/Object")),
        interfaces: named(&class.interfaces),
    })
}

fn named(internal_names: &[String]) -> Vec<Type> {
    internal_names.iter().map(|name| Type::named(name)).collect()
}

/// Each is followed by a space. Flags that mean something else to the caller must be cleared.
fn modifiers(flags: u16) -> String {
    const WORDS: [(u16, &str); 11] = [
        (flag::PUBLIC, "public "),
        (flag::PROTECTED, "protected "),
        (flag::PRIVATE, "private "),
        (flag::ABSTRACT, "abstract "),
        (flag::STATIC, "static "),
        (flag::FINAL, "final "),
        (flag::TRANSIENT, "transient "),
        (flag::VOLATILE, "volatile "),
        (flag::SYNCHRONIZED, "synchronized "),
        (flag::NATIVE, "native "),
        (flag::STRICT, "strictfp "),
    ];
    WORDS.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, word)| *word).collect()
}
