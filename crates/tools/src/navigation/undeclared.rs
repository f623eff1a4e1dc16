//! Subjects that the index has no declaration of, being a library's or generated. The compiler is
//! asked what the uses of the name mean.

use idegate_model::mentions::FileMentions;
use idegate_model::names::QualifiedName;
use idegate_model::semantics::{Entity, Reach};
use idegate_model::{Code, Location, Result};

use super::subjects::{Subject, matches};
use super::survey::{Survey, Unresolved};
use super::{excerpt, generated};
use crate::dialect::Dialect;

#[derive(Default)]
pub struct Sightings {
    /// One for each place.
    pub matching: Vec<Subject>,
    /// Something of that name in another scope.
    pub namesake: Option<Entity>,
    pub unresolved: Vec<Unresolved>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    FirstMatch,
    LastFile,
}

impl Sightings {
    /// Fails if the name is used and there is no server to ask.
    pub async fn of(
        survey: &Survey<'_>,
        query: &QualifiedName,
        dialect: &'static Dialect,
        until: Until,
    ) -> Result<Self> {
        let mut seen = Self::default();
        for found in likeliest_files(survey, query, dialect).await? {
            let (name, file) = (dialect.spell(query), found.file.display());
            survey.call.report(format!("Looking for {name} in {file}"));
            match seen.look_in(survey, query, &found).await {
                Err(error) if error.code == Code::ToolNotAvailable => return Err(error),
                outcome => drop(survey.tolerate(outcome)),
            }
            if until == Until::FirstMatch && !seen.matching.is_empty() {
                break;
            }
        }
        Ok(seen)
    }

    /// Fields and locals, which nothing calls.
    pub async fn drop_variables(&mut self, survey: &Survey<'_>) {
        for subject in std::mem::take(&mut self.matching) {
            let entity = &subject.entity;
            let symbol = match entity.place().filter(|place| survey.holds(&place.file)) {
                Some(place) => excerpt::symbol_at(survey, place).await,
                None => None,
            };
            let is_field = symbol.is_some_and(|own| !own.kind.is_callable() && !own.kind.is_type())
                && generated::origin(survey, entity).await.is_none();
            if !is_field && entity.reach != Reach::Function {
                self.matching.push(subject);
            }
        }
    }

    async fn look_in(
        &mut self,
        survey: &Survey<'_>,
        query: &QualifiedName,
        FileMentions { file, mentions, .. }: &FileMentions,
    ) -> Result<()> {
        for mention in mentions.iter().filter(|own| own.is_spelled() && own.is_compiled()) {
            let unit = survey.unit(file).await?;
            let entities = unit.resolve(survey.call, mention.position).await?;
            if entities.is_empty() {
                self.unresolved.push(survey.unresolved(&*unit, mention.position).await?);
            }
            for entity in entities {
                if matches(query, &entity) {
                    let seen_at = Location { file: file.clone(), position: mention.position };
                    self.matching.push(Subject { entity, seen_at, symbol: None });
                } else if self.namesake.is_none() && !entity.scope().is_empty() {
                    self.namesake = Some(entity);
                }
            }
        }
        Ok(())
    }
}

async fn likeliest_files(
    survey: &Survey<'_>,
    query: &QualifiedName,
    dialect: &'static Dialect,
) -> Result<Vec<FileMentions>> {
    let mut files = survey.mentions(&query.name, dialect).await?;
    let Some(scope) = query.scope.last() else { return Ok(files) };
    let symbols = &survey.workspace.symbols;
    if dialect.has_headers() {
        // A macro that makes a member is given its name inside the class.
        let mut owners = symbols.named(survey.call, scope).await?.value;
        owners.retain(|own| own.kind.is_type() && own.is_definition && dialect.declares(own));
        files.retain(|own| {
            owners.is_empty() || owners.iter().any(|owner| owner.location.file == own.file)
        });
    } else {
        let naming = symbols.files_naming(survey.call, scope).await?.value;
        files.sort_by_key(|own| naming.binary_search(&own.file).is_err());
    }
    Ok(files)
}
