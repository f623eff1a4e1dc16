//! What the tools must know of each family of languages: its habits, and the words for them.

use std::path::Path;

use idegate_model::Language;
use idegate_model::language::{CPP, JAVA};
use idegate_model::names::{self, QualifiedName};
use idegate_model::semantics::Entity;
use idegate_model::symbols::Symbol;

pub struct Dialect {
    pub language: &'static Language,
    pub model: Model,
    /// What stands between the parts of a name that is likelier this family's than another's.
    separators: &'static [&'static str],
    /// Called by the language itself, as `begin` is by a range-for. The compiler doesn't report
    /// those calls, so looking in more files would find nothing more.
    pub protocol_methods: &'static [&'static str],
    /// A call that is written after one of these runs that very method, never an override.
    pub direct_call_prefixes: &'static [&'static str],
    /// A method with one of these words can't be overridden.
    pub sealing_words: &'static [&'static str],
    /// The words by which the index finds the head of every type that has bases.
    pub head_words: &'static [&'static str],
    /// Bases that no type needs to name, and that hierarchies leave out.
    pub implicit_bases: &'static [&'static str],
    /// A workspace that has one of these words may have members that no source shows.
    pub generators: &'static [&'static str],
    pub words: Words,
}

/// How a file gets at what others declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// By including their text. There are macros, templates, operators and forward declarations,
    /// and a method is virtual where it says so.
    Headers,
    /// From compiled libraries and other sources alike. All is defined where it is declared, and
    /// a method is virtual unless it says otherwise.
    Classpath,
}

pub struct Words {
    /// How a file outside the build was read.
    pub guessed: &'static str,
    /// What a far-reaching error comes to.
    pub broken: &'static str,
    /// Why a name resolves to nothing: in a file with an error, which follows, and in one without.
    pub unresolved_by_error: &'static str,
    pub unresolved: &'static str,
    /// Of something that resolves and has no place.
    pub placeless: &'static str,
    /// Of a word that the index has no declaration of.
    pub undeclared: &'static str,
}

pub static DIALECTS: &[Dialect] = &[
    Dialect {
        language: &CPP,
        model: Model::Headers,
        separators: &["::"],
        protocol_methods: &[
            "begin",
            "end",
            "await_ready",
            "await_suspend",
            "await_resume",
            "await_transform",
            "get_return_object",
            "initial_suspend",
            "final_suspend",
            "return_value",
            "return_void",
            "yield_value",
            "unhandled_exception",
        ],
        direct_call_prefixes: &["::"],
        sealing_words: &[],
        head_words: &[],
        implicit_bases: &[],
        generators: &[],
        words: Words {
            guessed: "read with guessed flags",
            broken: "Headers are missing or broken",
            unresolved_by_error: "dependent on a template's arguments, or on the error",
            unresolved: "dependent on a template's arguments, or on how a macro uses it",
            placeless: "is built in, or defined by the build's flags",
            undeclared: "local, made by a macro, or from a dependency",
        },
    },
    Dialect {
        language: &JAVA,
        model: Model::Classpath,
        separators: &[".", "#"],
        protocol_methods: &["iterator", "hasNext", "next", "close", "toString"],
        direct_call_prefixes: &["super.", "super::"],
        sealing_words: &["static", "private", "final"],
        head_words: &["extends", "implements", "new"],
        implicit_bases: &["java.lang.Object", "java.lang.Enum", "java.lang.Record"],
        generators: &["lombok"],
        words: Words {
            guessed: "read with a guessed classpath",
            broken: "Imports or supertypes are missing",
            unresolved_by_error: "perhaps because of the error",
            unresolved: "the compiler binds it to nothing",
            placeless: "has no source: it is a package, is built in, or is in a class that can't be read",
            undeclared: "local, generated, or from a dependency (see searchJavaTypes)",
        },
    },
];

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.family() == other.family()
    }
}

impl Dialect {
    /// A file of no known language is a header without an extension.
    pub fn of(file: &Path) -> &'static Self {
        let family = Language::of(file).map(|language| language.family);
        DIALECTS.iter().find(|own| Some(own.family()) == family).unwrap_or(&DIALECTS[0])
    }

    pub fn of_entity(entity: &Entity) -> &'static Self {
        let place = entity.seen_at.as_ref().or(entity.place());
        Self::of(place.map_or(Path::new(""), |place| &place.file))
    }

    /// The one that a name's spelling points to, if any.
    pub fn of_query(text: &str) -> Option<&'static Self> {
        let name = text.split('(').next().unwrap_or_default();
        DIALECTS.iter().find(|own| own.separators.iter().any(|sign| name.contains(sign)))
    }

    pub fn family(&self) -> &'static str {
        self.language.family
    }

    pub fn has_headers(&self) -> bool {
        self.model == Model::Headers
    }

    pub fn declares(&self, symbol: &Symbol) -> bool {
        symbol.language.family == self.family()
    }

    pub fn spell(&self, name: &QualifiedName) -> String {
        name.to_string().replace("::", self.language.scope_separator)
    }

    pub fn is_operator(&self, name: &str) -> bool {
        self.has_headers() && names::operator(name).is_some()
    }

    /// Whether even a file that never writes its name may call it.
    pub fn is_unspoken(&self, entity: &Entity) -> bool {
        self.has_headers() && entity.is_called_without_its_name()
    }

    pub fn constructs(&self, constructor: &Entity, class: &Entity) -> bool {
        match self.model {
            Model::Headers => constructor.constructs(class),
            Model::Classpath => constructed_by(constructor) == Some(&class.qualified_name),
        }
    }
}

/// The qualified name of the class, if `entity` is a constructor with a dotted name.
pub fn constructed_by(entity: &Entity) -> Option<&str> {
    let (owner, name) = entity.qualified_name.rsplit_once('.')?;
    (owner.rsplit('.').next() == Some(name)).then_some(owner)
}

/// Whether a declaration has one of `words` before its parameters.
pub fn says(symbol: &Symbol, words: &[&str]) -> bool {
    let head = symbol.signature.split('(').next().unwrap_or_default();
    head.split(' ').any(|word| words.contains(&word))
}
