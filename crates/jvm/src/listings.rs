//! The types of each dependency, kept while its files stay the same.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use idegate_classfile::describe;
use idegate_model::libraries::{Dependency, Origin, TypeNames};
use idegate_model::{Cause, Gaps};
use idegate_system::files::Stamp;
use idegate_system::text::some_of;
use parking_lot::Mutex;

use crate::classes::{Class, Classes, files_of, fingerprint};
use crate::names::{is_nameable, may_be_local, type_names};

const MAX_THREADS: usize = 4;
const MAX_NAMED_FAILURES: usize = 5;

#[derive(Default)]
pub struct Listings(HashMap<PathBuf, Listing>);

struct Listing {
    /// `None` if a change could go unseen, so that it must be read again.
    version: Option<Version>,
    types: io::Result<Types>,
}

#[derive(PartialEq)]
struct Version {
    release: u32,
    stamps: Vec<Stamp>,
}

struct Types {
    names: Arc<TypeNames>,
    /// With the file's length.
    fingerprint: Option<(u64, u64)>,
}

impl Listings {
    pub fn current(
        &mut self,
        dependencies: &[Arc<Dependency>],
        gaps: &mut Gaps,
    ) -> Vec<(Arc<Dependency>, Arc<TypeNames>)> {
        self.refresh(dependencies);
        let mut listed: Vec<(Arc<Dependency>, Arc<TypeNames>)> = Vec::new();
        let (mut places, mut failures) = (HashMap::new(), Vec::new());
        for dependency in dependencies {
            match &self.0[dependency.path()].types {
                Ok(Types { names, fingerprint }) => {
                    let next = listed.len();
                    match fingerprint.map(|print| *places.entry(print).or_insert(next)) {
                        Some(place)
                            if place < next && !are_told_apart(&listed[place].0, dependency) =>
                        {
                            merge(&mut listed[place].0, dependency)
                        }
                        _ => listed.push((Arc::clone(dependency), Arc::clone(names))),
                    }
                }
                Err(error) => failures.push(format!("{} ({error})", dependency.path().display())),
            }
        }
        if let Some(failures) = some_of(failures.into_iter(), MAX_NAMED_FAILURES) {
            let note = format!(
                "Skipped, as it could not be read: {failures}. Replace it, or delete it so that \
                 the build tool fetches it again."
            );
            gaps.add(Cause::Limit, note);
        }
        listed
    }

    pub fn is_readable(&self, path: &Path) -> bool {
        self.0.get(path).is_some_and(|listing| listing.types.is_ok())
    }

    fn refresh(&mut self, dependencies: &[Arc<Dependency>]) {
        let is_stale = |dependency: &&Dependency| {
            let known = self.0.get(dependency.path()).and_then(|known| known.version.as_ref());
            known.is_none() || known != Version::of(dependency).as_ref()
        };
        let stale: Vec<&Dependency> = dependencies.iter().map(|d| &**d).filter(is_stale).collect();
        let (next, listings) = (AtomicUsize::new(0), Mutex::new(&mut self.0));
        let work = || {
            while let Some(dependency) = stale.get(next.fetch_add(1, Ordering::Relaxed)) {
                let listing = Listing::read(dependency);
                listings.lock().insert(dependency.path().to_owned(), listing);
            }
        };
        std::thread::scope(|scope| {
            if stale.len() > 1 {
                let cores = std::thread::available_parallelism().map_or(1, usize::from);
                for _ in 1..cores.min(MAX_THREADS) {
                    scope.spawn(work);
                }
            }
            work();
        });
        if self.0.len() > dependencies.len() {
            let used: HashSet<_> = dependencies.iter().map(|used| used.path()).collect();
            self.0.retain(|path, _| used.contains(path.as_path()));
        }
    }
}

/// Two versions may have the same classes and different sources.
fn are_told_apart(one: &Dependency, other: &Dependency) -> bool {
    let (Origin::Library(one), Origin::Library(other)) = (&one.origin, &other.origin) else {
        return true;
    };
    one.coordinates
        .as_ref()
        .zip(other.coordinates.as_ref())
        .is_some_and(|(one, other)| one != other)
}

/// Lets a jar stand for its copy too. The one that a build tool knows is likelier to have sources.
fn merge(kept: &mut Arc<Dependency>, copy: &Dependency) {
    let has_sources = |origin: &Origin| matches!(origin, Origin::Library(own) if own.sources.is_some() || own.coordinates.is_some());
    let kept = Arc::make_mut(kept);
    if !has_sources(&kept.origin) && has_sources(&copy.origin) {
        kept.origin = copy.origin.clone();
    }
    kept.users.extend(&copy.users);
    kept.users.sort_unstable();
    kept.users.dedup();
}

impl Version {
    /// `None` for a folder, whose stamp doesn't tell of the files deep in it.
    fn of(dependency: &Dependency) -> Option<Self> {
        let stamp = |file: PathBuf| {
            file.metadata().ok().filter(|about| about.is_file()).map(|about| Stamp::from(&about))
        };
        let stamps = files_of(&dependency.origin).into_iter().map(stamp).collect::<Option<_>>()?;
        Some(Self { release: dependency.release, stamps })
    }
}

impl Listing {
    fn read(dependency: &Dependency) -> Self {
        let version =
            Version::of(dependency).filter(|own| own.stamps.iter().all(Stamp::is_settled));
        let types = Types::read(dependency);
        // A failure may pass, as when too many files were open.
        Self { version: version.filter(|_| types.is_ok()), types }
    }
}

impl Types {
    fn read(dependency: &Dependency) -> io::Result<Self> {
        let classes = Classes::open(dependency)?;
        let all = classes.list(|_| true)?;
        let is_local = |class: &Class| {
            let about = classes.read(class).ok().and_then(|bytes| describe(&bytes).ok());
            about.is_some_and(|about| about.is_anonymous || about.is_local)
        };
        let names: Vec<&str> = all
            .iter()
            .filter(|class| {
                is_nameable(&class.name) && !(may_be_local(&class.name) && is_local(class))
            })
            .map(|class| class.name.as_str())
            .collect();
        let fingerprint = fingerprint(&all).zip(Stamp::of(dependency.path()).map(|own| own.length));
        Ok(Self { names: Arc::new(type_names(&names)), fingerprint })
    }
}
