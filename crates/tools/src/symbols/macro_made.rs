//! Symbols that macros declare, which only the compiler can see. They are asked for only once a
//! server is up, so that the symbol tools never wait for a project to be configured.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use idegate_model::language::CPP;
use idegate_model::mentions::Mention;
use idegate_model::names::QualifiedName;
use idegate_model::semantics::Region;
use idegate_model::symbols::{Search, Symbol};
use idegate_model::{Call, Cause, Gaps, Language, Location, Result, Workspace};

const MAX_FILES: usize = 4;
const PATIENCE: Duration = Duration::from_secs(10);

/// The symbols that the compiler sees in `file`. `None` where it can't be asked in time.
pub async fn in_file(workspace: &Workspace, call: &Call, file: &Path) -> Option<Vec<Symbol>> {
    let started = workspace.semantics.servers();
    let language = Language::of(file)
        .filter(|own| started.iter().any(|server| own.servers.contains(&server.name.as_str())))?;
    let call = call.limited_to(PATIENCE);
    let unit = workspace.semantics.unit(&call, file).await.ok()?.value;
    let regions = unit.regions(&call).await.ok()?;
    let symbol = |region: &Region| {
        let QualifiedName { name, scope, .. } = QualifiedName::parse(&region.qualified_name);
        Symbol {
            signature: format!("{} {name} (made by a macro)", region.kind.name()),
            name,
            depth: scope.len() as u32,
            scope,
            kind: region.kind,
            language,
            location: Location { file: file.to_owned(), position: region.position },
            first_line: region.span.start.line,
            last_line: region.span.end.line,
            is_definition: true,
        }
    };
    let is_sound = !unit.errors(&call).await.ok()?.iter().any(|error| error.is_far_reaching);
    is_sound.then(|| regions.iter().map(symbol).collect())
}

/// For a name that the index has no declaration of. `gaps` ends up naming the places not asked.
pub async fn named(
    workspace: &Workspace,
    call: &Call,
    search: &Search,
    gaps: &mut Gaps,
) -> Result<Vec<Symbol>> {
    let may_declare = |mention: &&Mention| {
        mention.is_compiled()
            && !mention.is_in_function
            && (mention.is_macro_argument || !mention.is_spelled())
    };
    if search.language.is_some_and(|language| language.family != CPP.family) {
        return Ok(Vec::new());
    }
    let naming = workspace.symbols.mentions(call, &search.name.name, Some(CPP.family), Vec::new());
    let files = naming.await?.value;
    let places =
        files.iter().filter_map(|own| Some((&own.file, own.mentions.iter().find(may_declare)?)));
    let (mut symbols, mut unasked) = (Vec::new(), BTreeSet::new());
    let call = call.limited_to(PATIENCE);
    for (index, (file, mention)) in places.enumerate() {
        match if index < MAX_FILES { in_file(workspace, &call, file).await } else { None } {
            Some(own) => symbols.extend(own),
            None => drop(unasked.insert(format!("{}:{}", file.display(), mention.position.line))),
        }
    }
    if !(symbols.is_empty() && unasked.is_empty()) {
        gaps.remove(Cause::MacroMade);
    }
    if let Some(first) = unasked.first() {
        let more = if unasked.len() > 1 {
            format!(" and in {} more files", unasked.len() - 1)
        } else {
            String::new()
        };
        gaps.add(
            Cause::MacroMade,
            format!("A macro may declare it at {first}{more}, which syntax alone can't show."),
        );
    }
    let is_wanted = |symbol: &Symbol| {
        search.name.matches(symbol)
            && (search.kinds.is_empty() || search.kinds.contains(&symbol.kind))
            && search.language.is_none_or(|language| language.family == symbol.language.family)
    };
    symbols.retain(is_wanted);
    Ok(symbols)
}
