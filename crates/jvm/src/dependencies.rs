//! Which libraries and JDKs the modules use, each once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use idegate_model::java::{Jdk, Module};
use idegate_model::libraries::{Dependency, Origin};
use idegate_model::{Answer, Cause, Gaps};

const HOW_TO_ADD_A_JDK: &str =
    "or name its folder in JAVA_HOME or under `[java] jdks` in config.toml";

pub fn of(modules: &[Module], jdks: &[Jdk]) -> Answer<Vec<Arc<Dependency>>> {
    let mut all = Distinct::default();
    let newest = jdks.iter().rev().max_by_key(|jdk| jdk.feature);
    for (user, module) in modules.iter().enumerate() {
        let jdk = module.choose_jdk(jdks).or(newest);
        let release = module.release.or(jdk.map(|jdk| jdk.feature)).unwrap_or(u32::MAX);
        for library in &module.libraries {
            all.add(&library.file, || Origin::Library(library.clone()), Some(user), release);
        }
        if let Some(jdk) = jdk {
            all.add(&jdk.home, || Origin::Jdk(jdk.clone()), Some(user), jdk.feature);
        }
    }
    if let ([], Some(jdk)) = (modules, jdks.first()) {
        all.add(&jdk.home, || Origin::Jdk(jdk.clone()), None, jdk.feature);
    }
    let value = all.dependencies.into_iter().map(Arc::new).collect();
    Answer { value, gaps: missing_jdk(modules, newest) }
}

fn missing_jdk(modules: &[Module], newest: Option<&Jdk>) -> Gaps {
    let target = modules.iter().filter_map(|module| module.release).max();
    let note = match (newest, target) {
        (None, _) => format!(
            "No JDK was found, so its types are missing. Run `idegate install java`, \
             {HOW_TO_ADD_A_JDK}."
        ),
        (Some(jdk), Some(target)) if target > jdk.feature => format!(
            "The project targets Java {target}, and no such JDK is installed, so the types are \
             those of JDK {} at {}. Install JDK {target}, {HOW_TO_ADD_A_JDK}.",
            jdk.version,
            jdk.home.display()
        ),
        _ => return Gaps::default(),
    };
    Gaps::one(Cause::ProviderUnavailable, note)
}

#[derive(Default)]
struct Distinct<'a> {
    dependencies: Vec<Dependency>,
    places: HashMap<&'a Path, usize>,
}

impl<'a> Distinct<'a> {
    fn add(
        &mut self,
        path: &'a Path,
        origin: impl FnOnce() -> Origin,
        user: Option<usize>,
        release: u32,
    ) {
        let place = *self.places.entry(path).or_insert_with(|| {
            self.dependencies.push(Dependency { origin: origin(), users: Vec::new(), release });
            self.dependencies.len() - 1
        });
        let dependency = &mut self.dependencies[place];
        dependency.release = dependency.release.max(release);
        if dependency.users.last() != user.as_ref() {
            dependency.users.extend(user);
        }
    }
}
