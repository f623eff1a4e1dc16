//! Who imports a file, judged by the last word of each import, so that no search path is needed.
//! Importers of importers count too: in all these languages a type can be passed on unnamed.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use idegate_model::{Answer, Call, Code, Gaps};
use parking_lot::Mutex;

use super::Plain;

/// What each file imports, with the hash of the text that says so.
#[derive(Default)]
pub struct Imports(Mutex<HashMap<PathBuf, (u64, Vec<String>)>>);

impl Imports {
    /// Blocks on the disk.
    pub fn dependants(
        &self,
        plain: &Plain,
        call: &Call,
        files: &[PathBuf],
        changed: &[PathBuf],
    ) -> Answer<Vec<PathBuf>> {
        let (row, documents) = (plain.row, &plain.setup.documents);
        let mut gaps = Gaps::default();
        let mut known = self.0.lock();
        let mut earlier = std::mem::take(&mut *known);
        for file in files.iter().filter(|file| row.serves(file)) {
            match documents.read(call, file) {
                Ok(document) => {
                    let same = earlier.remove(file).filter(|(hash, _)| *hash == document.hash);
                    let read = || (document.hash, (row.imports)(file, &document.text));
                    known.insert(file.clone(), same.unwrap_or_else(read));
                }
                Err(error) if error.code == Code::FileNotFound => {}
                Err(error) => gaps.add_error(&error),
            }
        }
        let mut importers = HashMap::<&str, Vec<&PathBuf>>::new();
        for (file, (_, names)) in known.iter() {
            names.iter().for_each(|name| importers.entry(name).or_default().push(file));
        }
        let mut reached: BTreeSet<&PathBuf> = changed.iter().collect();
        // The nearest first.
        let mut order: Vec<&PathBuf> = reached.iter().copied().collect();
        let (first_dependant, mut next) = (order.len(), 0);
        while let Some(&file) = order.get(next) {
            next += 1;
            let document = documents.read(call, file).ok();
            for name in (row.names)(file, document.as_ref().map(|own| own.text.as_str())) {
                let mut found = importers.remove(name.as_str()).unwrap_or_default();
                found.sort();
                order.extend(found.into_iter().filter(|file| reached.insert(file)));
            }
        }
        Answer { value: order.into_iter().skip(first_dependant).cloned().collect(), gaps }
    }
}
