//! Every type that the workspace's Java files declare. An edit costs one file's reading.

use std::sync::Arc;

use idegate_model::documents::{Documents, Revision};
use idegate_model::language::JAVA;
use idegate_model::symbols::DeclaredType;
use idegate_model::{Answer, Call, Cause, Code, Gaps};
use parking_lot::Mutex;

use crate::files::{File, Files};
use crate::languages::java::type_names;
use crate::{notes, work};

#[derive(Default)]
pub struct JavaTypes(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    types: Arc<[DeclaredType]>,
    gaps: Gaps,
    /// Set where every file was read.
    revision: Option<Revision>,
}

impl JavaTypes {
    pub fn of(
        &self,
        documents: &dyn Documents,
        call: &Call,
        files: &Files,
    ) -> Answer<Arc<[DeclaredType]>> {
        let mut latest = self.0.lock();
        if latest.revision != Some(files.revision) {
            let java = || files.list.iter().map(Arc::as_ref).filter(|file| *file.language == JAVA);
            let unread: Vec<&File> = java().filter(|file| file.types.get().is_none()).collect();
            let mut gaps = read(documents, call, &unread);
            latest.revision = gaps.is_empty().then_some(files.revision);
            let known = || java().filter_map(|file| Some((&file.path, file.types.get()?)));
            let broken = known().filter(|(_, own)| !own.is_balanced).map(|(file, _)| &**file);
            gaps.merge(notes::unbalanced_types(broken));
            let types = known().flat_map(|(file, own)| {
                own.names.iter().map(|name| DeclaredType {
                    package: own.package.clone(),
                    name: name.clone(),
                    file: file.clone(),
                })
            });
            let types: Arc<[DeclaredType]> = types.collect();
            if types != latest.types {
                latest.types = types;
            }
            latest.gaps = gaps;
        }
        Answer { value: Arc::clone(&latest.types), gaps: latest.gaps.clone() }
    }
}

fn read(documents: &dyn Documents, call: &Call, files: &[&File]) -> Gaps {
    let failures = Mutex::new(Vec::new());
    let done = work::in_parallel(files, |_, file| {
        if call.is_over() {
            return false;
        }
        match documents.read(call, &file.path) {
            Ok(document) => _ = file.types.set(type_names::read(&document.text)),
            Err(error) if error.code == Code::FileNotFound => {}
            Err(error) => failures.lock().push((file.path.clone(), error)),
        }
        true
    });
    let mut gaps = notes::skipped_files(failures.into_inner());
    if done < files.len() {
        let left = files.len() - done;
        let note = format!("{left} Java files are still to be read. Call again to include them.");
        gaps.add(Cause::Loading, note);
    }
    gaps
}
