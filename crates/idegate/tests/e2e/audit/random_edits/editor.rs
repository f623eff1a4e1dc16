//! Random changes to a [`Program`].

use fastrand::Rng;

use super::program::{Body, CLASSES, FUNCTIONS, MACROS, METHODS, Program};

pub struct Editor {
    pub program: Program,
    pub random: Rng,
    last_number: usize,
}

impl Editor {
    pub fn new(seed: u64) -> Self {
        let mut editor =
            Self { program: Program::default(), random: Rng::with_seed(seed), last_number: 0 };
        editor.program.overrides = [[true, false]; CLASSES.len()];
        editor.program.macros = [0, 1, 2];
        editor.program.nested_macros = [0, 1, 2];
        for extension in ["cpp", "cpp", "cpp", "cpp", "h", "h"] {
            editor.create_file(extension);
        }
        editor
    }

    /// Makes one change, and says what kind it was. It may happen to change nothing.
    pub fn edit(&mut self) -> &'static str {
        // Code stays broken or dependent for a few edits only, so that most calls are ordinary.
        let is_hard = |body: &Body| body.is_broken() || matches!(body, Body::Dependent { .. });
        let bodies = self.program.files.values_mut().flatten().map(|(_, body)| body);
        if let Some(body) = bodies.into_iter().find(|body| is_hard(body))
            && self.random.usize(..4) == 0
        {
            *body = Body::WithInt(self.random.usize(..FUNCTIONS));
            return "mend a call";
        }
        let file = self.random.choice(self.program.files.keys()).unwrap().clone();
        let extension = if file.ends_with(".h") { "h" } else { "cpp" };
        let (function, file_count) = (self.function(), self.program.files.len());
        let (f, m) = (self.random.usize(..FUNCTIONS), self.random.usize(..MACROS));
        let (class, method) =
            (self.random.usize(..CLASSES.len()), self.random.usize(..METHODS.len()));
        let functions = self.program.files.get_mut(&file).unwrap();
        let at = self.random.usize(..functions.len());
        match self.random.usize(..100) {
            0..18 => {
                functions.insert(at, function);
                "add a function"
            }
            18..28 if functions.len() > 1 => {
                functions.remove(at);
                "remove a function"
            }
            28..33 => {
                functions[at].0 = function.0;
                "rename a function"
            }
            33..42 => {
                self.program.has_fast_overload[f] ^= true;
                "add or remove an overload"
            }
            42..52 => {
                self.program.overrides[class][method] ^= true;
                "add or remove an override"
            }
            52..57 => {
                self.program.macros[m] = f;
                "change a macro"
            }
            57..61 => {
                self.program.nested_macros[m] = self.random.usize(..MACROS);
                "change a nested macro"
            }
            61..65 => {
                functions[at].1 = Body::Dependent { class, method };
                "add a dependent call"
            }
            65..70 => {
                functions[at].1 =
                    if self.random.bool() { Body::BrokenArgument(f) } else { Body::Unclosed(f) };
                "break a function"
            }
            70..74 if file_count < 9 => {
                let extension = if self.random.bool() { "h" } else { "cpp" };
                self.create_file(extension);
                "create a file"
            }
            74..78 if file_count > 5 => {
                self.program.files.remove(&file);
                "delete a file"
            }
            78..82 => {
                let (functions, name) =
                    (self.program.files.remove(&file).unwrap(), self.file_name(extension));
                self.program.files.insert(name, functions);
                "rename a file"
            }
            _ => {
                functions[at].1 = function.1;
                "change a call"
            }
        }
    }

    fn number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    fn file_name(&mut self, extension: &str) -> String {
        format!("part{}/file{}.{extension}", self.random.usize(..3), self.number())
    }

    fn create_file(&mut self, extension: &str) {
        let (name, functions) =
            (self.file_name(extension), (0..5).map(|_| self.function()).collect());
        self.program.files.insert(name, functions);
    }

    fn function(&mut self) -> (usize, Body) {
        let (f, m) = (self.random.usize(..FUNCTIONS), self.random.usize(..MACROS));
        let (class, method) =
            (self.random.usize(..CLASSES.len()), self.random.usize(..METHODS.len()));
        let body = match self.random.usize(..20) {
            0..4 => Body::WithInt(f),
            4..6 => Body::WithLong(f),
            6..8 => Body::Macro(m),
            8..10 => Body::NestedMacro(m),
            10..16 => Body::Virtual { class, method },
            16 => Body::Qualified { class, method },
            17 => Body::InTemplate(f),
            18 => Body::Inactive(f),
            _ => Body::Mention(f),
        };
        (self.number(), body)
    }
}
