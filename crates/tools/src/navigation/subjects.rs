//! From a name, as people write it, to the things that the compiler knows by that name.

use futures::{StreamExt, stream};
use idegate_model::mentions::FileMentions;
use idegate_model::names::QualifiedName;
use idegate_model::semantics::Entity;
use idegate_model::symbols::{Symbol, SymbolKind};
use idegate_model::{Cause, Code, Error, Location, Result};
use serde_json::{Value, json};

use super::survey::{FILES_AT_ONCE, Survey};

const MAX_LISTED: usize = 20;

/// One thing that the name stands for.
pub struct Subject {
    pub entity: Entity,
    /// A place where the compiler resolves the name to it.
    pub seen_at: Location,
    pub symbol: Option<Symbol>,
}

#[derive(Default)]
pub struct Subjects {
    pub found: Vec<Subject>,
    /// Set where the index doesn't know the name, as for a library's. Then a search may meet more
    /// things that it matches, such as overloads.
    pub open_query: Option<QualifiedName>,
    /// Whether anything has that name, even if the compiler couldn't confirm it.
    pub exists: bool,
    /// What to try, where nothing has.
    pub advice: Option<String>,
}

pub fn parse(parameter: &str, text: &str) -> Result<QualifiedName> {
    let name = QualifiedName::parse(text);
    if name.name.is_empty() {
        return Err(Error::invalid_arguments(format!("`{parameter}` holds no name."))
            .hint("Pass one such as Circle::area."));
    }
    Ok(name)
}

pub fn matches(query: &QualifiedName, entity: &Entity) -> bool {
    let own = QualifiedName::parse(&entity.qualified_name);
    own.name == query.name && query.matches_scope(&own.scope)
}

impl Subjects {
    /// Fails if there is something of that name and no server can say what it is.
    pub async fn named(
        survey: &Survey<'_>,
        query: &QualifiedName,
        is_wanted: fn(SymbolKind) -> bool,
    ) -> Result<Self> {
        let mut declared = survey.workspace.symbols.named(survey.call, &query.name).await?;
        // The compiler is about to be asked what macros declare.
        declared.gaps.remove(Cause::MacroMade);
        let (mut symbols, others): (Vec<_>, Vec<_>) = survey
            .take(declared)
            .into_iter()
            .partition(|symbol| query.matches(symbol) && is_wanted(symbol.kind));
        // A class's name means the class, and its definition says all that its declarations would.
        if symbols.iter().any(|symbol| symbol.kind.is_type() && symbol.is_definition) {
            symbols.retain(|symbol| {
                symbol.kind != SymbolKind::Constructor
                    && (symbol.is_definition || !symbol.kind.is_type())
            });
        }
        if !symbols.is_empty() {
            return Self::declared(survey, symbols).await;
        }
        let mut subjects = Self::undeclared(survey, query).await?;
        if subjects.found.is_empty() {
            if !query.scope.is_empty() && others.iter().any(|other| is_wanted(other.kind)) {
                survey.gap(Cause::Unresolved, format!("Nothing is declared as {query}. If it is inherited, or named through an alias, ask by its own name."));
            }
            subjects.advice = Some(match others.first() {
                Some(other) => format!(
                    "There is the {} {}; find_symbol lists more.",
                    other.kind.name(),
                    other.qualified_name()
                ),
                None => "No code here declares or uses that name; find_symbol finds similar ones."
                    .into(),
            });
        }
        Ok(subjects)
    }

    async fn declared(survey: &Survey<'_>, symbols: Vec<Symbol>) -> Result<Self> {
        let resolve = |symbol: Symbol| async move {
            let Location { file, position } = symbol.location.clone();
            survey.call.report(format!("Parsing {}", file.display()));
            let unit = survey.unit(&file).await?;
            let mut entities = unit.resolve(survey.call, position).await?;
            survey.rely_on_if_flawed(&*unit).await?;
            // An alias comes along with what it stands for.
            entities.sort_by_key(|entity| entity.name == symbol.name);
            let Some(entity) = entities.pop() else {
                survey.add_unresolved(&*unit, position).await?;
                return Ok(None);
            };
            Ok(Some(Subject { entity, seen_at: symbol.location.clone(), symbol: Some(symbol) }))
        };
        let outcomes: Vec<Result<Option<Subject>>> =
            stream::iter(symbols).map(resolve).buffered(FILES_AT_ONCE).collect().await;
        if let Some(Err(error)) = outcomes.first()
            && error.code != Code::TimedOut
            && outcomes.iter().all(Result::is_err)
        {
            return Err(error.clone());
        }
        let mut subjects = Self { exists: true, ..Self::default() };
        outcomes
            .into_iter()
            .filter_map(|outcome| survey.tolerate(outcome).flatten())
            .for_each(|subject| subjects.add(subject));
        if subjects.found.is_empty() && !survey.call.is_over() {
            survey.gap(Cause::Unresolved, "The compiler sees no declaration of it in this build, so nothing was searched for.");
        }
        Ok(subjects)
    }

    /// For what a library or a macro declares: asks about its uses until one resolves.
    async fn undeclared(survey: &Survey<'_>, query: &QualifiedName) -> Result<Self> {
        let mut files = survey.mentions(&query.name).await?;
        if let Some(scope) = query.scope.last() {
            let mut owners = survey.workspace.symbols.named(survey.call, scope).await?.value;
            owners.retain(|owner| owner.kind.is_type() && owner.is_definition);
            files.retain(|own| {
                owners.is_empty() || owners.iter().any(|owner| owner.location.file == own.file)
            });
        }
        let mut subjects = Self { open_query: Some(query.clone()), ..Self::default() };
        let mut unresolved = Vec::new();
        for FileMentions { file, mentions, .. } in files {
            survey.call.report(format!("Looking for {query} in {}", file.display()));
            let search = async {
                for mention in
                    mentions.iter().filter(|mention| mention.is_spelled() && mention.is_compiled())
                {
                    let unit = survey.unit(&file).await?;
                    let entities = unit.resolve(survey.call, mention.position).await?;
                    if entities.is_empty() {
                        unresolved.push(survey.unresolved(&*unit, mention.position).await?);
                    }
                    for entity in entities.into_iter().filter(|entity| matches(query, entity)) {
                        subjects.add(Subject {
                            entity,
                            seen_at: Location { file: file.clone(), position: mention.position },
                            symbol: None,
                        });
                    }
                }
                Ok::<_, Error>(())
            };
            match search.await {
                Err(error) if error.code == Code::ToolNotAvailable => return Err(error),
                outcome => drop(survey.tolerate(outcome)),
            }
            subjects.exists = !subjects.found.is_empty();
            if subjects.exists {
                return Ok(subjects);
            }
        }
        unresolved.into_iter().for_each(|place| survey.list_unresolved(place));
        Ok(subjects)
    }

    pub fn add(&mut self, subject: Subject) {
        match self.found.iter_mut().find(|known| known.entity.is(&subject.entity)) {
            Some(known)
                if known.entity.definition.is_none() && subject.entity.definition.is_some() =>
            {
                *known = subject
            }
            Some(_) => {}
            None => self.found.push(subject),
        }
    }

    /// Adds to a reply what was merged, or what to try where nothing was found.
    pub fn describe_in(&self, reply: &mut Value, survey: &Survey<'_>) {
        let listed = |Subject { entity, seen_at, symbol }: &Subject| {
            let place = entity.place().unwrap_or(seen_at);
            let signature = symbol.as_ref().map(|symbol| &symbol.signature);
            json!({"name": entity.qualified_name, "signature": signature, "file": place.file, "line": place.position.line})
        };
        if self.found.len() > 1 {
            reply["matches"] = self.found.iter().take(MAX_LISTED).map(listed).collect();
        }
        if self.found.len() > MAX_LISTED {
            survey.gap(
                Cause::Limit,
                format!("{} symbols match and are merged; qualify the name.", self.found.len()),
            );
        }
        if let Some(advice) = &self.advice {
            reply["message"] = advice.as_str().into();
        }
    }
}
