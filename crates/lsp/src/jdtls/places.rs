//! Where a thing that another file declares is written, in the project or in a library.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use idegate_model::documents::MAX_SOURCE_BYTES;
use idegate_model::{Call, Code, Error, Location, Position, Result};
use idegate_system::files::{self, Stamp};
use idegate_system::{paths, text};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::facts::{Declaration, Key, Origin};
use super::{Jdtls, World};
use crate::Setup;

const MAX_REMEMBERED: usize = 4096;

/// A class's handle, the version of its library, and where its sources are.
type Class = (String, Option<Stamp>, Option<PathBuf>);

#[derive(Default)]
pub struct Places {
    /// By the hash of a text.
    declarations: Mutex<HashMap<u64, Arc<Vec<Declaration>>>>,
    /// The file that shows each, with the hash of its text.
    shown: Mutex<HashMap<Class, (PathBuf, u64)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LibrarySource {
    text: String,
    is_decompiled: bool,
}

fn folder(setup: &Setup) -> PathBuf {
    paths::resolve(&setup.cache.join("library-sources-1"))
}

/// The handle of the class whose text a file of ours has.
pub fn class_shown_in(setup: &Setup, file: &Path) -> Option<String> {
    file.starts_with(folder(setup)).then(|| text::read(&file.with_extension("origin")))?
}

impl Jdtls {
    pub(super) async fn locate(
        &self,
        call: &Call,
        world: &Arc<World>,
        origin: &Origin,
        key: &Key,
    ) -> Result<Option<Location>> {
        let file = match &origin.class_file {
            Some(class) => self.show(call, world, Path::new(&origin.path), class, key).await?,
            None => match world.sources.files.get(&origin.path) {
                Some((file, _)) => file.clone(),
                None => return Ok(None),
            },
        };
        let document = self.setup.documents.read(call, &file)?;
        let known = self.places.declarations.lock().get(&document.hash).cloned();
        let declarations = match known {
            Some(declarations) => declarations,
            None => {
                let (source, subject) =
                    (json!({"text": document.text}), file.display().to_string());
                self.session.ask(call, world, "declarations", &source, &subject).await?
            }
        };
        remember(&self.places.declarations, document.hash, Arc::clone(&declarations));
        // A decompiler's text may be too broken to outline.
        let top = origin.class_file.as_ref().map(|_| Position { line: 1, column: 1 });
        Ok(find(&declarations, key).or(top).map(|position| Location { file, position }))
    }

    /// A read-only file with a library class's text. Its name comes from that text's hash alone.
    async fn show(
        &self,
        call: &Call,
        world: &Arc<World>,
        library: &Path,
        handle: &str,
        key: &Key,
    ) -> Result<PathBuf> {
        let sources = self.sources_of(call, world, library).await?;
        let class = (handle.to_owned(), Stamp::of(library), sources.clone());
        let known = self.places.shown.lock().get(&class).cloned();
        if let Some((file, hash)) = known
            && self.setup.documents.read(call, &file).is_ok_and(|document| document.hash == hash)
        {
            return Ok(file);
        }
        let wanted =
            json!({"classFile": handle, "sources": sources, "mostBytes": MAX_SOURCE_BYTES});
        let subject = format!("{} in {}", key.owner, library.display());
        let found: Option<LibrarySource> =
            self.session.ask(call, world, "librarySource", &wanted, &subject).await?;
        let found = found.ok_or_else(|| {
            Error::new(Code::ServerUnavailable, format!("jdtls can't decompile {subject}."))
                .hint("getSourceCodeByFQN gives its outline.")
        })?;
        let (text, extension) = match found.is_decompiled {
            true => (found.text, "decompiled.java"),
            false => {
                (text::decode(found.text.chars().map(|own| own as u8).collect(), None).0, "java")
            }
        };
        let hash = files::hash(text.as_bytes());
        let file = folder(&self.setup).join(format!("{hash:016x}.{extension}"));
        files::write_atomically(&file.with_extension("origin"), handle.as_bytes())
            .and_then(|()| write_read_only(&file, &text))
            .map_err(|error| Error::internal(format!("{}: {error}", file.display())))?;
        remember(&self.places.shown, class, (file.clone(), hash));
        Ok(file)
    }

    /// A fetch that fails, or takes half of the time that is left, gives way to the decompiler.
    async fn sources_of(&self, call: &Call, world: &World, file: &Path) -> Result<Option<PathBuf>> {
        let Some(library) = world.layout.library(file) else {
            return Ok(world.layout.jdk_sources(file));
        };
        match self.setup.builder.sources_of(&call.limited_to(call.remaining() / 2), library).await {
            Err(error) if error.code == Code::Cancelled => Err(error),
            outcome => Ok(outcome.unwrap_or_default()),
        }
    }
}

fn remember<K: Eq + std::hash::Hash, V>(memory: &Mutex<HashMap<K, V>>, key: K, value: V) {
    let mut memory = memory.lock();
    if memory.len() >= MAX_REMEMBERED {
        memory.clear();
    }
    memory.insert(key, value);
}

fn write_read_only(file: &Path, text: &str) -> std::io::Result<()> {
    if std::fs::read(file).is_ok_and(|present| present == text.as_bytes()) {
        return Ok(());
    }
    files::write_atomically(file, text.as_bytes())?;
    let mut permissions = std::fs::metadata(file)?.permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(file, permissions)
}

/// What isn't written is placed at what it is generated from: its field, else its class.
fn find(declarations: &[Declaration], wanted: &Key) -> Option<Position> {
    let (mut owner, member) = (wanted.owner.as_str(), wanted.member.as_deref());
    let mut is_owner_written = true;
    loop {
        let own = || declarations.iter().filter(move |own| own.key.owner == owner);
        let named = own().filter(|own| is_owner_written && own.key.member.as_deref() == member);
        // A parameter's type that is written in full says more than a simple name.
        let written = named
            .filter(|own| has_parameters(&own.key, wanted))
            .max_by_key(|own| own.key.parameters.iter().flatten().map(String::len).sum::<usize>());
        let field = || {
            let fields = own().filter(|own| own.key.parameters.is_none());
            let is_source = |field: &&Declaration| {
                field.key.member.as_deref().zip(member).is_some_and(|(own, made)| makes(own, made))
            };
            fields
                .clone()
                .find(|field| field.key.member.as_deref() == member)
                .or(fields.clone().find(is_source))
        };
        let class = || own().find(|own| own.key.member.is_none());
        if let Some(found) = written.or_else(field).or_else(class) {
            return Some(found.position);
        }
        // Such as the class of a builder, whose methods are named after the outer class's fields.
        (owner, is_owner_written) = (owner.rsplit_once('.')?.0, false);
    }
}

fn has_parameters(written: &Key, wanted: &Key) -> bool {
    let is_same = |(written, full): (&String, &String)| {
        full.strip_suffix(written.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    match (&written.parameters, &wanted.parameters) {
        (Some(written), Some(full)) => {
            written.len() == full.len() && written.iter().zip(full).all(is_same)
        }
        (written, full) => written.is_none() && full.is_none(),
    }
}

fn makes(field: &str, accessor: &str) -> bool {
    let is_of = |property: &str| {
        property.eq_ignore_ascii_case(field)
            || field.strip_prefix("is").is_some_and(|flag| flag == property)
    };
    ["get", "set", "is", "with"].iter().filter_map(|verb| accessor.strip_prefix(verb)).any(is_of)
}
