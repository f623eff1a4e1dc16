//! Reads compile commands, and finds one for a file that has none.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use idegate_model::Language;
use idegate_model::builder::{CompileCommand, CompileCommands};

const FOLDER_OPTIONS: &[&str] =
    &["-I", "-iquote", "-isystem", "-idirafter", "/I", "-imsvc", "-external:I", "/external:I"];
const FILE_OPTIONS: &[&str] = &["-include", "-imacros", "/FI", "-FI"];

/// Where a command has the compiler look for headers, besides the compiler's own folders.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Search {
    pub folders: Vec<PathBuf>,
    /// Included before the first line, as spelled.
    pub forced: Vec<String>,
    /// Files of further arguments.
    pub response_files: Vec<PathBuf>,
}

impl Search {
    /// Blocks on the disk.
    pub fn of(command: &CompileCommand) -> Self {
        let mut search = Self::default();
        let mut arguments = Vec::new();
        for argument in command.arguments.iter().skip(1).filter(|argument| *argument != "-Xclang") {
            let Some(file) = argument.strip_prefix('@') else {
                arguments.push(argument.clone());
                continue;
            };
            let file = command.directory.join(file);
            let text = std::fs::read_to_string(&file).unwrap_or_default();
            arguments.extend(shlex::split(&text).unwrap_or_default());
            search.response_files.push(file);
        }
        let values = |options: &[&str]| {
            let value = |(index, argument): (usize, &String)| match options
                .iter()
                .find_map(|option| argument.strip_prefix(option))?
            {
                "" => arguments.get(index + 1).cloned(),
                joined => Some(joined.to_owned()),
            };
            arguments.iter().enumerate().filter_map(value).collect::<Vec<String>>()
        };
        search.folders =
            values(FOLDER_OPTIONS).iter().map(|folder| command.directory.join(folder)).collect();
        search.forced = values(FILE_OPTIONS);
        search
    }
}

/// The build's sources, those whose flags most likely suit `file` first.
pub fn likeliest_sources<'a>(file: &Path, commands: &'a CompileCommands) -> Vec<&'a PathBuf> {
    let mut sources: Vec<&PathBuf> = commands.keys().collect();
    sources.sort_by_cached_key(|&source| {
        let shared = source.components().zip(file.components()).take_while(|(a, b)| a == b).count();
        let is_namesake = source.file_stem() == file.file_stem();
        (Reverse((Language::of(source) == Language::of(file), is_namesake, shared)), source)
    });
    sources
}

/// For `a.tpp` or `a-inl.h`, each `a.h` beside it that might include it. Such a file makes sense
/// only after that header.
pub fn headers_completed_by(file: &Path) -> impl Iterator<Item = PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let endings = [".tpp", ".ipp", ".inl", ".tcc", "-inl.h", "_inl.h", "_impl.h", "_impl.hpp"];
    let stem = endings.into_iter().find_map(|ending| name.strip_suffix(ending)).map(String::from);
    let beside = move |stem: String| {
        ["h", "hpp", "hh", "hxx"]
            .map(|extension| file.with_file_name(format!("{stem}.{extension}")))
    };
    stem.into_iter().flat_map(beside).filter(|header| header.is_file())
}

/// For a project with no commands at all: the folders where headers usually are.
pub fn guess(file: &Path, roots: &[PathBuf]) -> CompileCommand {
    let above =
        file.ancestors().skip(1).filter(|folder| roots.iter().any(|root| folder.starts_with(root)));
    let folders =
        above.flat_map(|folder| [folder.to_owned(), folder.join("include"), folder.join("src")]);
    let includes =
        folders.filter(|folder| folder.is_dir()).map(|folder| format!("-I{}", folder.display()));
    let is_c = Language::of(file).is_some_and(|language| language.id == "c");
    let (compiler, input) = if is_c { ("clang", "guess.c") } else { ("clang++", "guess.cpp") };
    CompileCommand {
        directory: file.parent().unwrap_or(file).to_owned(),
        arguments: [compiler.into()].into_iter().chain(includes).chain([input.into()]).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_read_joined_or_apart() {
        let arguments = "c++ -Ia -I /b -isystem ../c -Xclang -include -Xclang pch.h -c x.cc";
        let arguments = arguments.split(' ').map(String::from).collect();
        let search = Search::of(&CompileCommand { directory: "/out".into(), arguments });
        assert_eq!(search.folders, ["/out/a", "/b", "/out/../c"].map(PathBuf::from));
        assert_eq!(search.forced, ["pch.h"]);
    }
}
