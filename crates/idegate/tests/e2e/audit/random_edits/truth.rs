//! Who calls what in a [`Program`], by the rules of C++ and with no parser.

use std::collections::BTreeSet;
use std::iter::successors;

use super::program::{Body, CLASSES, FUNCTIONS, METHODS, Program};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Lib(usize),
    Fast(usize),
    Method { class: usize, method: usize },
}

/// Calls are written `caller file:line`.
#[derive(Debug, Default, PartialEq)]
pub struct Truth {
    pub calls: BTreeSet<String>,
    /// Calls that an answer may fairly give or leave out.
    pub debatable: BTreeSet<String>,
    /// The name is in a dependent call, or in a file that doesn't compile.
    pub is_hard: bool,
}

fn lineage(class: usize) -> impl Iterator<Item = usize> {
    successors(Some(class), |&class| CLASSES[class].1)
}

impl Target {
    pub fn query(self) -> String {
        match self {
            Self::Lib(f) => format!("lib::f{f}"),
            Self::Fast(f) => format!("fast::f{f}"),
            Self::Method { class, method } => format!("{}::{}", CLASSES[class].0, METHODS[method]),
        }
    }

    fn name(self) -> String {
        self.query().split_once("::").unwrap().1.to_owned()
    }
}

impl Program {
    pub fn targets(&self) -> Vec<Target> {
        let mut targets: Vec<Target> = (0..FUNCTIONS).map(Target::Lib).collect();
        targets.extend((0..FUNCTIONS).filter(|&f| self.has_fast_overload[f]).map(Target::Fast));
        for class in 0..CLASSES.len() {
            let declared = (0..METHODS.len()).filter(|&method| self.declares(class, method));
            targets.extend(declared.map(|method| Target::Method { class, method }));
        }
        targets
    }

    /// What the name in a body stands for, before any virtual dispatch.
    fn named_by(&self, body: Body) -> Target {
        match body {
            Body::WithInt(f) if self.has_fast_overload[f] => Target::Fast(f),
            Body::Macro(m) => self.named_by(Body::WithInt(self.macros[m])),
            Body::NestedMacro(m) => self.named_by(Body::Macro(self.nested_macros[m])),
            Body::Virtual { class, method }
            | Body::Qualified { class, method }
            | Body::Dependent { class, method } => {
                let class = lineage(class).find(|&class| self.declares(class, method)).unwrap();
                Target::Method { class, method }
            }
            Body::WithInt(f)
            | Body::WithLong(f)
            | Body::InTemplate(f)
            | Body::Inactive(f)
            | Body::Mention(f)
            | Body::BrokenArgument(f)
            | Body::Unclosed(f) => Target::Lib(f),
        }
    }

    pub fn truth(&self, target: Target) -> Truth {
        let mut truth = Truth::default();
        for (file, functions) in &self.files {
            let is_broken = functions.iter().any(|(_, body)| body.is_broken());
            for (position, &(number, body)) in functions.iter().enumerate() {
                let named = self.named_by(body);
                if named.name() != target.name() {
                    continue;
                }
                truth.is_hard |= is_broken || matches!(body, Body::Dependent { .. });
                let call = format!("user{number} {file}:{}", Self::line(position));
                match (body, named, target) {
                    (Body::Inactive(_) | Body::Mention(_), ..) => false,
                    (Body::BrokenArgument(f), ..) if self.has_fast_overload[f] => {
                        truth.debatable.insert(call)
                    }
                    _ if named == target => truth.calls.insert(call),
                    (
                        Body::Virtual { class: held, .. } | Body::Dependent { class: held, .. },
                        Target::Method { class: base, .. },
                        Target::Method { class, .. },
                    ) if lineage(class).any(|one| one == base) => {
                        // A `Side*` may call the base's method, yet never points to a `Leaf`.
                        match lineage(class).any(|one| one == held) {
                            true => truth.calls.insert(call),
                            false => truth.debatable.insert(call),
                        }
                    }
                    _ => false,
                };
            }
        }
        truth
    }
}
