//! The audit: every place that may stand for a symbol resolves to it, resolves to something else,
//! or is reported as unresolved. None is dropped.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::mentions::{Mention, Role};
use idegate_model::names::QualifiedName;
use idegate_model::semantics::{Coverage, Entity, Reach, Region, Unit};
use idegate_model::{Cause, Document, Language, Position, Result};

use super::subjects;
use super::survey::Survey;

/// Called by the language itself, as `begin` is by a range-for. The compiler doesn't report those
/// calls, so looking in more files would find nothing more.
const PROTOCOL_METHODS: &[&str] = &[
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
];

pub struct Use {
    /// Which of the targets it refers to.
    pub target: usize,
    pub document: Arc<Document>,
    pub position: Position,
    /// Its file's declarations.
    pub regions: Arc<Vec<Region>>,
}

#[derive(Default)]
struct Candidate {
    /// Of the text that the mentions were found in.
    hash: Option<u64>,
    /// By the name that they may stand for.
    mentions: BTreeMap<String, Vec<Mention>>,
    targets: Vec<usize>,
    likelihood: u8,
}

pub struct Audit<'a> {
    pub survey: &'a Survey<'a>,
    pub targets: &'a [Entity],
    /// Whatever else this matches counts as the first target.
    pub open_query: Option<&'a QualifiedName>,
    /// Whether places that run no code count too: an `#ifdef`, or a macro's definition.
    pub counts_every_reference: bool,
}

impl Audit<'_> {
    /// The uses, declarations aside, in order of file and position.
    pub async fn uses(&self) -> Vec<Use> {
        let candidates = self.survey.tolerate(self.candidates().await).unwrap_or_default();
        let search = |(file, candidate): (PathBuf, Candidate)| async move {
            self.in_file(&file, candidate).await
        };
        let searched = self.survey.search_files("uses", candidates, search).await;
        let (mut uses, mut in_macros, mut expanded) = (Vec::new(), Vec::new(), HashSet::new());
        for found in searched {
            uses.extend(found.uses);
            in_macros.extend(found.in_macros);
            expanded.extend(found.expanded);
        }
        // A name in a macro's definition is the target's if an expansion of that macro is.
        let is_meant = |(name, place): &(String, Use)| {
            expanded.contains(name) || self.targets[place.target].is_macro
        };
        uses.extend(in_macros.into_iter().filter(is_meant).map(|(_, place)| place));
        uses.sort_by(|one, other| {
            (&one.document.path, one.position).cmp(&(&other.document.path, other.position))
        });
        uses
    }

    /// Time may run out, so the likeliest come first: a target's own files, then those that also
    /// name its class.
    async fn candidates(&self) -> Result<Vec<(PathBuf, Candidate)>> {
        let survey = self.survey;
        let mut files: BTreeMap<PathBuf, Candidate> = BTreeMap::new();
        for name in self.targets.iter().map(|target| &target.name).collect::<BTreeSet<_>>() {
            let namesakes =
                || self.targets.iter().enumerate().filter(|(_, target)| target.name == *name);
            let is_unspoken = namesakes().any(|(_, target)| target.is_called_without_its_name());
            let is_operator = idegate_model::names::operator(name).is_some();
            let mut naming = Vec::new();
            for found in if is_operator { Vec::new() } else { survey.mentions(name).await? } {
                let candidate = files.entry(found.file.clone()).or_default();
                candidate.hash = Some(found.hash);
                candidate.mentions.insert(name.clone(), found.mentions);
                naming.push(found.file);
            }
            if is_unspoken {
                let snapshot = survey.take(survey.workspace.documents.snapshot(survey.call).await?);
                naming.extend(
                    snapshot.files.iter().filter(|file| Language::of(file).is_some()).cloned(),
                );
                naming.sort();
                naming.dedup();
            }
            if is_unspoken || PROTOCOL_METHODS.contains(&name.as_str()) {
                let note = format!(
                    "`{name}` can be called without being named, and such implicit calls may be missing."
                );
                survey.gap(Cause::Unresolved, note);
            }
            for (index, target) in namesakes() {
                let naming_class = match target.scope().pop().filter(|_| naming.len() > 1) {
                    Some(class) => {
                        survey.workspace.symbols.files_naming(survey.call, &class).await?.value
                    }
                    None => Vec::new(),
                };
                for file in &naming {
                    let is_own = [&target.definition, &target.declaration]
                        .into_iter()
                        .flatten()
                        .any(|place| place.file == *file);
                    if is_own || target.reach != Reach::Function {
                        let candidate = files.entry(file.clone()).or_default();
                        candidate.targets.push(index);
                        let likelihood = 2 * u8::from(is_own)
                            + u8::from(naming_class.binary_search(file).is_ok());
                        candidate.likelihood = candidate.likelihood.max(likelihood);
                    }
                }
            }
        }
        let mut files: Vec<_> =
            files.into_iter().filter(|(_, candidate)| self.needs_parsing(candidate)).collect();
        files.sort_by_key(|(_, candidate)| std::cmp::Reverse(candidate.likelihood));
        Ok(files)
    }

    fn needs_parsing(&self, candidate: &Candidate) -> bool {
        let counts = |mention: &Mention| self.counts_every_reference || mention.is_compiled();
        candidate.targets.iter().map(|&index| &self.targets[index]).any(|target| {
            target.is_called_without_its_name()
                || candidate.mentions.get(&target.name).is_some_and(|own| own.iter().any(counts))
        })
    }

    async fn in_file(&self, file: &Path, mut candidate: Candidate) -> Result<InFile> {
        let unit = self.survey.unit(file).await?;
        let mut found = InFile::default();
        candidate.targets.retain(|&index| {
            let target = &self.targets[index];
            // What the build doesn't compile is worth a guess only where it names the target.
            let is_wild_guess = candidate.mentions.is_empty()
                && candidate.likelihood == 0
                && unit.coverage() == Coverage::Guessed;
            !is_wild_guess && (self.open_query.is_some() || can_use(&*unit, target, self.survey))
        });
        if candidate.targets.is_empty() || !self.survey.is_as_indexed(&*unit, candidate.hash) {
            return Ok(found);
        }
        for name in candidate
            .targets
            .iter()
            .map(|&index| &self.targets[index].name)
            .collect::<BTreeSet<_>>()
        {
            let mentions = candidate.mentions.get(name).map_or(&[][..], Vec::as_slice);
            let own = candidate.targets.iter().map(|&index| (index, self.targets[index].clone()));
            let targets = own.filter(|(_, target)| target.name == *name).collect();
            self.account(&*unit, targets, mentions, &mut found).await?;
        }
        self.survey.rely_on_if_flawed(&*unit).await?;
        Ok(found)
    }

    /// Accounts for the mentions of one name in one file.
    async fn account(
        &self,
        unit: &dyn Unit,
        mut targets: Vec<(usize, Entity)>,
        mentions: &[Mention],
        found: &mut InFile,
    ) -> Result<()> {
        let call = self.survey.call;
        let is_broken = !unit.errors(call).await?.is_empty();
        let regions = unit.regions(call).await?;
        let place = |target, position| Use {
            target,
            document: Arc::clone(unit.document()),
            position,
            regions: Arc::clone(&regions),
        };
        let (first, name) = (targets[0].0, targets[0].1.name.clone());
        let mut meanings = Vec::new();
        for mention in mentions {
            let is_asked = mention.is_spelled() && mention.is_compiled();
            let entities =
                if is_asked { unit.resolve(call, mention.position).await? } else { Vec::new() };
            for entity in &entities {
                let is_new = !targets.iter().any(|(_, target)| target.is(entity));
                if is_new && self.open_query.is_some_and(|query| subjects::matches(query, entity)) {
                    targets.push((first, entity.clone()));
                }
            }
            meanings.push(entities);
        }
        let (mut uses, mut declarations) = (BTreeSet::new(), HashSet::new());
        for (index, target) in &targets {
            for reference in unit.references(call, target).await? {
                if reference.is_declaration {
                    declarations.insert(reference.position);
                } else {
                    uses.insert((reference.position, *index));
                }
            }
        }
        // Where a macro stands for the name, or a bare name may be a macro's argument that means
        // several things at once, the spelling settles nothing.
        let is_unsettled = |mention: &Mention| {
            let is_bare = !mention.is_called && !mention.is_qualified && mention.is_macro_argument;
            mention.is_compiled() && (is_bare || !mention.is_spelled())
        };
        let settled: HashSet<Position> = mentions
            .iter()
            .filter(|mention| !is_unsettled(mention))
            .map(|mention| mention.position)
            .collect();
        for (index, target) in targets.iter().filter(|(_, target)| !target.is_macro) {
            let is_implicit = target.is_called_without_its_name();
            if is_implicit && !uses.iter().any(|(_, own)| own == index)
                || settled.len() < mentions.len()
            {
                let expanded = unit.expanded_uses(call, target).await?.into_iter();
                uses.extend(
                    expanded
                        .filter(|at| is_implicit || !settled.contains(at))
                        .map(|at| (at, *index)),
                );
            }
        }
        for (mention, entities) in mentions.iter().zip(meanings) {
            let at = mention.position;
            let is_used = uses.range((at, 0)..=(at, usize::MAX)).next().is_some();
            let namesakes: Vec<&Entity> =
                entities.iter().filter(|entity| entity.name == name).collect();
            let is_open = mention.is_in_template || is_broken;
            let is_unresolved = match &mention.role {
                Role::MacroBody(macro_name) => {
                    found.in_macros.extend(
                        self.counts_every_reference.then(|| (macro_name.clone(), place(first, at))),
                    );
                    false
                }
                Role::Directive => false,
                _ if declarations.contains(&at)
                    || targets[0].1.is_macro && !mention.is_spelled() =>
                {
                    false
                }
                _ if !mention.is_spelled() => {
                    found.expanded.extend(mention.through.iter().filter(|_| is_used).cloned());
                    !is_used && (is_open || self.survey.is_inactive(unit, at).await?)
                }
                // The call could still be to any of these overloads.
                _ if is_used => {
                    let is_undecided = namesakes
                        .iter()
                        .any(|other| !targets.iter().any(|(_, target)| target.is(other)));
                    is_undecided && is_open && mention.is_called
                }
                // A word that a macro makes a string or another name of is no use of the symbol.
                _ if entities.is_empty() => {
                    let is_mere_word =
                        mention.is_macro_argument && !mention.is_called && !mention.is_qualified;
                    !is_mere_word || is_open || self.survey.is_inactive(unit, at).await?
                }
                // Where a class is constructed, its name resolves to the constructor.
                _ if let Some(own) = entities
                    .iter()
                    .find(|entity| targets.iter().any(|(_, class)| entity.constructs(class))) =>
                {
                    let is_declared_here = [&own.declaration, &own.definition]
                        .into_iter()
                        .flatten()
                        .any(|own| own.position == at);
                    uses.extend((!is_declared_here).then_some((at, first)));
                    false
                }
                // An argument's type may bring in a function that the template itself can't see.
                _ if mention.is_in_template && mention.is_called && !mention.is_qualified => {
                    targets.iter().any(|(_, target)| target.reach == Reach::Anywhere)
                        && unit.is_dependent(call, at).await?
                }
                _ => false,
            };
            if is_unresolved {
                uses.retain(|&(position, _)| position != at);
                self.survey.add_unresolved(unit, at).await?;
            }
        }
        found.uses.extend(uses.into_iter().map(|(position, target)| place(target, position)));
        Ok(())
    }
}

#[derive(Default)]
struct InFile {
    uses: Vec<Use>,
    /// Mentions in macros' definitions, each with its macro.
    in_macros: Vec<(String, Use)>,
    /// The macros that were seen to expand to a use.
    expanded: Vec<String>,
}

/// A source can't use a member, or another source's own function, whose declaration it doesn't
/// include. A header can, through whatever includes it.
fn can_use(unit: &dyn Unit, target: &Entity, survey: &Survey<'_>) -> bool {
    let is_header =
        |file: &Path| Language::of(file).is_none_or(|language| language.is_header(file));
    let Some(declared) = target
        .declaration
        .as_ref()
        .filter(|at| target.reach != Reach::Anywhere && survey.holds(&at.file))
    else {
        return true;
    };
    let knows_its_includes = unit.coverage() == Coverage::Built || !is_header(&declared.file);
    is_header(&unit.document().path) || !knows_its_includes || unit.may_include(&declared.file)
}
