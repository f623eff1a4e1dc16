//! What to call each class and member: short where that is unambiguous, and always valid Java.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use unicode_ident::{is_xid_continue, is_xid_start};

use super::{Tree, literals};
use crate::class::Class;
use crate::pool::Budget;
use crate::{MAX_DEPTH, Parsed};

pub struct Names<'a> {
    /// The internal name of the class that is outlined.
    own: &'a str,
    /// Each member class's outer class and simple name. A `$` in a name proves nothing.
    nested: HashMap<&'a str, (&'a str, &'a str)>,
    /// The top-level classes that are mentioned.
    mentioned: BTreeSet<String>,
    /// The names of declared types and type variables, which hide imports.
    declared: HashSet<String>,
    /// Those of `mentioned` that go by their simple names.
    short: BTreeSet<String>,
    respelled: BTreeMap<String, String>,
    budget: Budget,
}

impl<'a> Names<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let (mut nested, mut trees) = (HashMap::new(), vec![tree]);
        while let Some(tree) = trees.pop() {
            trees.extend(tree.members.iter().flatten());
            for nesting in &tree.class.attributes.nestings {
                if let (Some(outer), Some(simple_name)) = (&nesting.outer, &nesting.simple_name) {
                    nested.insert(nesting.name.as_str(), (outer.as_str(), simple_name.as_str()));
                }
            }
        }
        Self {
            own: &tree.class.name,
            nested,
            mentioned: BTreeSet::new(),
            declared: HashSet::new(),
            short: BTreeSet::new(),
            respelled: BTreeMap::new(),
            budget: Budget::default(),
        }
    }

    /// Chooses the short names, once every name has been asked for.
    pub fn settle(&mut self) {
        let mut bearers = HashMap::<&str, usize>::new();
        for name in &self.mentioned {
            *bearers.entry(split(name).1).or_default() += 1;
        }
        let is_clear = |name: &str| bearers[name] == 1 && !self.declared.contains(name);
        let short = self.mentioned.iter().filter(|it| *it == self.own || is_clear(split(it).1));
        self.short = short.cloned().collect();
        self.budget = Budget::default();
    }

    /// The package, the imports, and a word on each name that had to be changed.
    pub fn heading(&mut self) -> Parsed<String> {
        let package = split(self.own).0;
        let mut paragraphs = [const { String::new() }; 3];
        if !package.is_empty() {
            paragraphs[0] = format!("package {};\n", self.qualified(package)?);
        }
        for name in std::mem::take(&mut self.short) {
            if ![package, "java/lang", ""].contains(&split(&name).0) {
                paragraphs[1] += &format!("import {};\n", self.qualified(&name)?);
            }
        }
        for (name, spelling) in &self.respelled {
            let name = literals::commented(name);
            paragraphs[2] +=
                &format!("// {spelling} stands for \"{name}\", which Java can't name.\n");
        }
        Ok(paragraphs.into_iter().filter(|it| !it.is_empty()).map(|it| it + "\n").collect())
    }

    pub fn class(&mut self, internal_name: &str) -> Parsed<String> {
        let (mut top, mut inner) = (internal_name, Vec::new());
        while let Some((outer, simple_name)) = self.nested.get(top)
            && inner.len() < MAX_DEPTH
        {
            inner.push(*simple_name);
            top = outer;
        }
        if !self.mentioned.contains(top) {
            self.mentioned.insert(top.to_owned());
        }
        let mut text = self.qualified(if self.short.contains(top) { split(top).1 } else { top })?;
        for simple_name in inner.into_iter().rev() {
            text += &format!(".{}", self.identifier(simple_name)?);
        }
        Ok(text)
    }

    /// The name of a type or type variable that the outline declares.
    pub fn declare(&mut self, name: &str) -> Parsed<String> {
        self.declared.insert(name.to_owned());
        self.identifier(name)
    }

    /// Other languages and obfuscators use names that Java can't.
    pub fn identifier(&mut self, name: &str) -> Parsed<String> {
        self.budget.spend(name.len())?;
        if is_identifier(name) {
            return Ok(name.to_owned());
        }
        let spelling = format!("${}", name.replace(|letter| !may_continue(letter), "_"));
        self.respelled.insert(name.to_owned(), spelling.clone());
        Ok(spelling)
    }

    fn qualified(&mut self, internal_name: &str) -> Parsed<String> {
        let parts: Parsed<Vec<_>> =
            internal_name.split('/').map(|it| self.identifier(it)).collect();
        Ok(parts?.join("."))
    }
}

pub fn simple_name(class: &Class) -> &str {
    let of_member = class.nesting().filter(|nesting| nesting.outer.is_some());
    of_member.and_then(|it| it.simple_name.as_deref()).unwrap_or(split(&class.name).1)
}

/// Into the package and the rest.
fn split(internal_name: &str) -> (&str, &str) {
    internal_name.rsplit_once('/').unwrap_or(("", internal_name))
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|letter| is_xid_start(letter) || matches!(letter, '_' | '$'))
        && name.chars().all(may_continue)
        && KEYWORDS.binary_search(&name).is_err()
}

fn may_continue(letter: char) -> bool {
    is_xid_continue(letter) || letter == '$'
}

/// Sorted.
#[rustfmt::skip]
const KEYWORDS: [&str; 54] = [
    "_", "abstract", "assert", "boolean", "break", "byte", "case", "catch", "char", "class", "const",
    "continue", "default", "do", "double", "else", "enum", "extends", "false", "final", "finally",
    "float", "for", "goto", "if", "implements", "import", "instanceof", "int", "interface", "long",
    "native", "new", "null", "package", "private", "protected", "public", "return", "short",
    "static", "strictfp", "super", "switch", "synchronized", "this", "throw", "throws", "transient",
    "true", "try", "void", "volatile", "while",
];
