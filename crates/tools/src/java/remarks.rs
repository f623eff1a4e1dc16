//! What is said beside a type's source, or in its place.

use idegate_model::catalogue::closest;
use idegate_model::java::Module;
use idegate_model::libraries::{Form, Lack, Origin};
use idegate_model::pattern::Letters;
use idegate_system::text::shorten;

use super::query::Query;
use super::types::{Hit, Place, Types};

const MAX_SUGGESTIONS: usize = 10;
const MAX_USERS_CHARS: usize = 200;

/// `hits` are the types that the name fits equally, if it isn't qualified.
pub fn no_such_type(types: &Types, query: &Query, hits: &[Hit<'_>]) -> String {
    let list = |hits: &[Hit<'_>]| {
        let names = hits.iter().take(MAX_SUGGESTIONS).map(|hit| hit.name.to_string());
        names.collect::<Vec<_>>().join(", ")
    };
    let written = shorten(&query.text, 200);
    if !hits.is_empty() {
        let (count, names) = (hits.len(), list(hits));
        return format!(
            "`{written}` names {count} types. Pass a qualified name, such as: {names}."
        );
    }
    let search = |name: &str, is_fuzzy| {
        let mut hits = types.search(&Query::new(name, is_fuzzy).ok()?);
        hits.sort_by_key(|hit| hit.name.package != query.qualifier());
        (!hits.is_empty()).then(|| list(&hits))
    };
    let simple = query.last_part();
    let misspelt = || {
        let mut names = Vec::new();
        types.visit(Letters::of(""), &mut |name, _| {
            names.extend(Some(name.simple()).filter(|own| own.len().abs_diff(simple.len()) <= 2));
        });
        search(closest(simple, names)?, false)
    };
    // What was asked for may be a member, or an anonymous class.
    let owner = search(query.qualifier(), false);
    let likeliest =
        owner.or_else(|| search(simple, false)).or_else(misspelt).or_else(|| search(simple, true));
    let advice = match likeliest {
        Some(names) => format!("The likeliest: {names}."),
        None => "searchJavaTypes with matchMode fuzzy finds one by a part of its name.".to_owned(),
    };
    format!("Type `{written}` was not found in the project, its dependencies or the JDK. {advice}")
}

pub fn on_form(form: &Form, place: Place<'_>) -> Option<String> {
    let Place::Dependency(dependency) = place else { return None };
    let why = |lack: &Lack| match (lack, &dependency.origin) {
        (Lack::NoSources, Origin::Jdk(jdk)) => format!(
            "The JDK at {} has no src.zip; install its sources (on Debian, openjdk-{}-source).",
            jdk.home.display(),
            jdk.feature
        ),
        (Lack::NoSources, Origin::Library(_)) => {
            "No sources jar was to be had; one named NAME-sources.jar beside the jar would be used."
                .to_owned()
        }
        (Lack::NotIn(sources), _) => format!("{} does not declare it.", sources.display()),
        (Lack::Failed(error), _) => error.to_string(),
    };
    match form {
        Form::Original => None,
        Form::Decompiled(lack) => Some(format!(
            "This is decompiled, not the original source: comments are lost, and line numbers and \
             local names may differ. {}",
            why(lack)
        )),
        Form::Outline(lack, failure) => Some(format!(
            "This is an outline of the class file, not the original source: it has signatures and \
             no bodies. {} For the bodies: {failure}",
            why(lack)
        )),
    }
}

/// A newer JDK has members that the project's code can't use.
pub fn on_release(modules: &[Module], place: Place<'_>) -> Option<String> {
    let Place::Dependency(dependency) = place else { return None };
    let Origin::Jdk(jdk) = &dependency.origin else { return None };
    let release = dependency.users.iter().filter_map(|&user| modules[user].release).min()?;
    (release < jdk.feature).then(|| {
        format!(
            "This is from JDK {}, and the project targets Java {release}, which lacks what was \
             added since.",
            jdk.version
        )
    })
}

pub fn on_copies(modules: &[Module], hit: &Hit<'_>, shown: Place<'_>) -> String {
    let describe = |place: &Place<'_>| match place {
        Place::Dependency(dependency) if modules.len() > 1 => {
            let users: Vec<&str> =
                dependency.users.iter().map(|&user| &*modules[user].name).collect();
            let users = shorten(&users.join(", "), MAX_USERS_CHARS);
            format!("{} (used by {users})", place.uri_path())
        }
        _ => place.uri_path(),
    };
    let others = hit.places.iter().filter(|place| place.path() != shown.path());
    format!(
        "{} has {} copies. This is the one in {}. For another, pass its uriPath: {}.",
        hit.name,
        hit.places.len(),
        describe(&shown),
        others.map(describe).collect::<Vec<_>>().join(", ")
    )
}
