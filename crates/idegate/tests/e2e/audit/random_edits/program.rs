//! A C++ program as data, and its text.

use std::collections::BTreeMap;

use crate::audit::cmake_lists;

pub const FUNCTIONS: usize = 6;
pub const MACROS: usize = 3;
pub const METHODS: [&str; 2] = ["run", "step"];
/// Each class with its base. `Other` only shares the methods' names.
pub const CLASSES: [(&str, Option<usize>); 6] = [
    ("Base", None),
    ("Middle", Some(0)),
    ("Lower", Some(1)),
    ("Leaf", Some(2)),
    ("Side", Some(0)),
    ("Other", None),
];

/// The whole body of a function.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// Goes to `lib`'s function, which takes a `long`, unless `fast` has one for an `int`.
    WithInt(usize),
    WithLong(usize),
    Macro(usize),
    NestedMacro(usize),
    Virtual {
        class: usize,
        method: usize,
    },
    Qualified {
        class: usize,
        method: usize,
    },
    /// A template's call on its parameter, instantiated for this class.
    Dependent {
        class: usize,
        method: usize,
    },
    /// A template's call that doesn't depend on its parameter.
    InTemplate(usize),
    Inactive(usize),
    /// The name in a comment, a string and a local variable.
    Mention(usize),
    BrokenArgument(usize),
    Unclosed(usize),
}

#[derive(Clone, Default)]
pub struct Program {
    pub has_fast_overload: [bool; FUNCTIONS],
    pub overrides: [[bool; METHODS.len()]; CLASSES.len()],
    /// The function that each macro calls, and the macro that each nested one uses.
    pub macros: [usize; MACROS],
    pub nested_macros: [usize; MACROS],
    /// Sources and headers, with each function's number and body.
    pub files: BTreeMap<String, Vec<(usize, Body)>>,
}

impl Body {
    pub fn is_broken(self) -> bool {
        matches!(self, Self::BrokenArgument(_) | Self::Unclosed(_))
    }

    /// Always three lines, with the call on the second.
    fn text(self, prefix: &str, name: &str) -> String {
        let plain = |parameter: &str, code: String| {
            format!("{prefix}int {name}({parameter}) {{\n  {code}\n}}\n")
        };
        let pointer = |class: usize| format!("{}* it", CLASSES[class].0);
        match self {
            Self::WithInt(f) => plain("", format!("return f{f}(1);")),
            Self::WithLong(f) => plain("", format!("return f{f}(1L);")),
            Self::Macro(m) => plain("", format!("return CALL{m}();")),
            Self::NestedMacro(m) => plain("", format!("return NEST{m};")),
            Self::Virtual { class, method } => {
                plain(&pointer(class), format!("return it->{}();", METHODS[method]))
            }
            Self::Qualified { class, method } => plain(
                &pointer(class),
                format!("return it->{}::{}();", CLASSES[class].0, METHODS[method]),
            ),
            Self::Dependent { class, method } => format!(
                "template <class T> int {name}(T* it) {{\n  return it->{}();\n}} template int {name}({});\n",
                METHODS[method],
                pointer(class)
            ),
            Self::InTemplate(f) => {
                format!("template <class T> int {name}(T) {{\n  return f{f}(1L);\n}}\n")
            }
            Self::Inactive(f) => {
                format!("#ifdef NEVER\nint {name}() {{ return f{f}(1); }}\n#endif\n")
            }
            Self::Mention(f) => {
                plain("", format!("int f{f} = sizeof \"f{f}(1)\"; return f{f}; // f{f}(1)"))
            }
            Self::BrokenArgument(f) => plain("", format!("return f{f}(missing());")),
            Self::Unclosed(f) => format!("{prefix}int {name}() {{\n  return f{f}(1L);\n\n"),
        }
    }
}

impl Program {
    pub fn declares(&self, class: usize, method: usize) -> bool {
        CLASSES[class].1.is_none() || self.overrides[class][method]
    }

    /// The line of the call in a file's function, by that function's position.
    pub fn line(position: usize) -> usize {
        4 + 3 * position
    }

    pub fn texts(&self) -> BTreeMap<String, String> {
        let mut texts = BTreeMap::new();
        let mut sources = vec!["headers.cpp"];
        let mut includes = String::new();
        for (file, functions) in &self.files {
            let is_header = file.ends_with(".h");
            let (first, prefix) = if is_header { ("#pragma once", "inline ") } else { ("", "") };
            let bodies = functions.iter().map(|(n, body)| body.text(prefix, &format!("user{n}")));
            texts.insert(
                file.clone(),
                format!("{first}\n#include \"api.h\"\n{}", bodies.collect::<String>()),
            );
            match is_header {
                true => includes += &format!("#include \"{file}\"\n"),
                false => sources.push(file),
            }
        }
        let api = "#pragma once\n#include \"functions.h\"\n#include \"classes.h\"\n#include \"macros.h\"\n";
        let shared = [
            ("CMakeLists.txt", cmake_lists(&sources)),
            ("headers.cpp", includes),
            ("api.h", api.into()),
            ("functions.h", self.functions_header()),
            ("classes.h", self.classes_header()),
            ("macros.h", self.macros_header()),
        ];
        texts.extend(shared.map(|(file, text)| (file.to_owned(), text)));
        texts
    }

    fn functions_header(&self) -> String {
        let mut text = "#pragma once\nnamespace fast {}\n".to_owned();
        for f in 0..FUNCTIONS {
            text += &format!("namespace lib {{ int f{f}(long); }}\n");
            if self.has_fast_overload[f] {
                text += &format!("namespace fast {{ int f{f}(int); }}\n");
            }
        }
        text + "using namespace lib;\nusing namespace fast;\n"
    }

    fn classes_header(&self) -> String {
        let mut text = "#pragma once\n".to_owned();
        for (class, (name, base)) in CLASSES.iter().enumerate() {
            let (prefix, base) = match base {
                Some(base) => ("", format!(" : {}", CLASSES[*base].0)),
                None => ("virtual ", String::new()),
            };
            text += &format!("struct {name}{base} {{\n");
            for method in (0..METHODS.len()).filter(|&method| self.declares(class, method)) {
                text += &format!("  {prefix}int {}() {{ return 0; }}\n", METHODS[method]);
            }
            text += "};\n";
        }
        text
    }

    fn macros_header(&self) -> String {
        let pair = |m: usize| {
            let (f, inner) = (self.macros[m], self.nested_macros[m]);
            format!("#define CALL{m}() f{f}(1)\n#define NEST{m} (CALL{inner}() + 1)\n")
        };
        format!("#pragma once\n{}", (0..MACROS).map(pair).collect::<String>())
    }
}
