//! `compile_flags.txt`: one argument a line, for every source under its folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use idegate_model::Language;
use idegate_model::builder::{CompileCommand, CompileCommands};
use idegate_model::language::{C, CPP};
use regex::Regex;

use crate::compile_database::split;
use crate::output::pattern;

pub const FILE: &str = "compile_flags.txt";

static SEVERAL_OPTIONS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-.*\s--?[A-Za-z]"));
static OPTION_AND_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(-[IDUFx]|-i(?:system|quote|nclude|dirafter|macros|sysroot)|-target|--sysroot)\s+(.+)$",
    )
});

/// Also takes comments, and lines written as for a shell, which clangd would silently misread.
pub fn parse(text: &str) -> Vec<String> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let words = |line: &str| {
        let several = SEVERAL_OPTIONS.is_match(line).then(|| split(line)).flatten();
        several.unwrap_or_else(|| match OPTION_AND_VALUE.captures(line) {
            Some(parts) => {
                let bare = parts[2].strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                vec![parts[1].to_owned(), bare.unwrap_or(&parts[2]).to_owned()]
            }
            None => vec![line.to_owned()],
        })
    };
    lines.flat_map(words).collect()
}

/// The commands of `files`, each from the nearest folder above it that has flags.
pub fn commands(flags: &HashMap<&Path, &[String]>, files: &[PathBuf]) -> CompileCommands {
    let mut groups: HashMap<&Path, Vec<(&PathBuf, &Language)>> = HashMap::new();
    for file in files {
        if let Some(language) = Language::of(file).filter(|own| own.family == CPP.family)
            && let Some(folder) = file.ancestors().find(|folder| flags.contains_key(folder))
        {
            groups.entry(folder).or_default().push((file, language));
        }
    }
    let mut commands = CompileCommands::new();
    for (folder, mut files) in groups {
        // A header takes the flags of a source that includes it, unless there are only headers.
        if files.iter().any(|(file, language)| !language.is_header(file)) {
            files.retain(|(file, language)| !language.is_header(file));
        }
        for (file, language) in files {
            let arguments = arguments(flags[folder], file, language);
            commands.insert(file.clone(), CompileCommand { directory: folder.into(), arguments });
        }
    }
    commands
}

fn arguments(flags: &[String], file: &Path, language: &Language) -> Vec<String> {
    let is_for_c = |flag: &String| flag.strip_prefix("-std=").map(|name| !name.contains("++"));
    let is_c = match language.is_header(file) {
        true => flags.iter().rev().find_map(is_for_c) == Some(true),
        false => *language == C,
    };
    // Clang refuses the other language's standard, and one file of flags serves both.
    let names_language = flags.iter().any(|flag| flag.starts_with("-x"));
    let flags = flags.iter().filter(|flag| names_language || is_for_c(flag) != Some(!is_c));
    let compiler = if is_c { "clang" } else { "clang++" };
    [compiler.to_owned()]
        .into_iter()
        .chain(flags.cloned())
        .chain([file.display().to_string()])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_one_argument_unless_it_plainly_is_more() {
        let text = "# why\r\n-Imy dir \r\n\r\n-isystem other dir\r-DA=1 -DB\n-DC=\"x y\"";
        assert_eq!(
            parse(text),
            ["-Imy dir", "-isystem", "other dir", "-DA=1", "-DB", "-DC=\"x y\""]
        );
    }

    #[test]
    fn each_file_takes_the_nearest_flags_that_suit_its_language() {
        let (outer, inner) = (parse("-std=c++20\n-DA"), parse("-DB"));
        let flags = HashMap::from([(Path::new("/p"), &*outer), (Path::new("/p/lib"), &*inner)]);
        let files = ["/p/a.c", "/p/a.h", "/p/lib/b.hpp", "/q/c.c"].map(PathBuf::from);
        let commands = commands(&flags, &files);
        assert_eq!(commands.len(), 2);
        assert_eq!(commands[&files[0]].arguments, ["clang", "-DA", "/p/a.c"]);
        assert_eq!(commands[&files[2]].arguments, ["clang++", "-DB", "/p/lib/b.hpp"]);
    }
}
