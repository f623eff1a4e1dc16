//! The Java types that the workspace's checked-in files don't declare, and their source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::java::{Jdk, Library, Module};
use crate::pattern::Letters;
use crate::symbols::DeclaredType;
use crate::{Answer, Call, Error, Result};

/// A Java type's qualified name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName<'a> {
    /// Empty for the unnamed package.
    pub package: &'a str,
    /// With the types around it: `Map.Entry`. A `$` is truly a part of a name.
    pub name: &'a str,
}

impl<'a> TypeName<'a> {
    pub fn simple(self) -> &'a str {
        let dot = self.name.bytes().rposition(|byte| byte == b'.');
        &self.name[dot.map_or(0, |dot| dot + 1)..]
    }

    pub fn top_level(self) -> Self {
        Self { name: self.name.split('.').next().unwrap_or_default(), ..self }
    }

    /// As class files have it: `java/util/Map$Entry`.
    pub fn internal(self) -> String {
        let slash = if self.package.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", self.package.replace('.', "/"), self.name.replace('.', "$"))
    }
}

impl std::fmt::Display for TypeName<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let dot = if self.package.is_empty() { "" } else { "." };
        write!(formatter, "{}{dot}{}", self.package, self.name)
    }
}

/// Many names in little memory.
#[derive(Debug, Default)]
pub struct TypeNames {
    text: String,
    /// Ranges of `text`.
    packages: Vec<(u32, u32)>,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    /// Of the simple name.
    letters: Letters,
    package: u32,
    name: (u32, u32),
}

impl TypeNames {
    /// Takes least room when the types of a package come together.
    pub fn push(&mut self, name: TypeName<'_>) {
        if self.packages.last().is_none_or(|&last| self.part(last) != name.package) {
            let package = self.append(name.package);
            self.packages.push(package);
        }
        let (letters, package) = (Letters::of(name.simple()), self.packages.len() as u32 - 1);
        let name = self.append(name.name);
        self.rows.push(Row { letters, package, name });
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.packages.shrink_to_fit();
        self.rows.shrink_to_fit();
    }

    /// Visits the types whose simple names have all of these letters.
    pub fn visit<'a>(&'a self, letters: Letters, visit: &mut dyn FnMut(TypeName<'a>)) {
        for row in self.rows.iter().filter(|row| row.letters.include(letters)) {
            let package = self.part(self.packages[row.package as usize]);
            visit(TypeName { package, name: self.part(row.name) });
        }
    }

    fn append(&mut self, part: &str) -> (u32, u32) {
        let start = self.text.len() as u32;
        self.text += part;
        (start, self.text.len() as u32)
    }

    fn part(&self, (start, end): (u32, u32)) -> &str {
        &self.text[start as usize..end as usize]
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    Library(Library),
    Jdk(Jdk),
}

/// A library or JDK, as the workspace's modules use it.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub origin: Origin,
    /// Indices of the modules that use it.
    pub users: Vec<usize>,
    /// The Java version that chooses among the classes of a multi-release jar.
    pub release: u32,
}

impl Dependency {
    pub fn path(&self) -> &Path {
        match &self.origin {
            Origin::Library(library) => &library.file,
            Origin::Jdk(jdk) => &jdk.home,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Classpath {
    /// The types in the modules' generated source folders.
    pub generated: Vec<DeclaredType>,
    /// In the order of the modules and their classpaths. Equal jars are here once.
    pub dependencies: Vec<(Arc<Dependency>, Arc<TypeNames>)>,
}

/// The file that declares a type, or the nearest thing to it.
#[derive(Clone, Debug)]
pub struct Source {
    /// A file, or `archive!/entry`.
    pub path: String,
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Original,
    Decompiled(Lack),
    /// Signatures alone, with the reason why it wasn't decompiled.
    Outline(Lack, Error),
}

/// Why there is no original text.
#[derive(Clone, Debug)]
pub enum Lack {
    /// There is no sources jar, or no `src.zip`.
    NoSources,
    /// These sources don't have the file.
    NotIn(PathBuf),
    /// The sources could not be fetched or read.
    Failed(Error),
}

#[async_trait]
pub trait Libraries: Send + Sync {
    /// As the files are now. With no module, it is the default JDK. What can't be read is a gap.
    async fn classpath(&self, call: &Call, modules: &Arc<Vec<Module>>)
    -> Result<Answer<Classpath>>;

    /// The best text to be had for one of a dependency's types.
    async fn source(
        &self,
        call: &Call,
        modules: &[Module],
        dependency: &Arc<Dependency>,
        name: TypeName<'_>,
    ) -> Result<Source>;
}
