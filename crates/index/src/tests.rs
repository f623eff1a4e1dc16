//! What can't be seen from outside: which files a cold call parses, and a call out of time.

use idegate_model::documents::{Changes, Revision, Snapshot};
use idegate_model::names::QualifiedName;
use idegate_model::{Cause, Document, call::UNBOUNDED};
use idegate_system::text::Format;

use super::*;

/// `/0.cc` to `/99.cc`, each with one function.
struct Numbered;

#[async_trait]
impl Documents for Numbered {
    async fn snapshot(&self, _: &Call) -> Result<Answer<Snapshot>> {
        let mut files: Vec<PathBuf> = (0..100).map(|n| format!("/{n}.cc").into()).collect();
        files.sort();
        Ok(Answer::complete(Snapshot {
            revision: Revision(1),
            files: Arc::new(files),
            clones: Vec::new(),
        }))
    }

    fn changes_since(&self, _: Revision) -> Changes {
        Changes::Unknown
    }

    fn read(&self, _: &Call, file: &Path) -> Result<Arc<Document>> {
        let text =
            format!("void run_step_{}() {{ helper(); }}", file.file_stem().unwrap().display());
        Ok(Arc::new(Document::new(file.into(), text, Format::UTF_8)))
    }
}

fn call(time: Duration) -> Call {
    Call::new(Arc::default(), Arc::default(), time)
}

#[tokio::test]
async fn a_cold_call_is_complete_and_parses_only_what_could_match() {
    let cache = tempfile::tempdir().unwrap();
    let (index, call) = (Index::new(Arc::new(Numbered), cache.path()), call(UNBOUNDED));
    let background_rests = index.workers.priority();
    let named = index.named(&call, "run_step_7").await.unwrap();
    assert!(named.value.len() == 1 && named.gaps.is_empty());
    assert_eq!(index.progress(), IndexProgress { indexed_files: 1, total_files: 100 });

    let search =
        Search { name: QualifiedName::parse("rS4"), language: None, kinds: vec![], limit: 3 };
    let cold = index.search(&call, &search).await.unwrap();
    assert!(cold.value.total == 11 && cold.gaps.is_empty());
    assert_eq!(index.progress().indexed_files, 12);
    assert!(index.files_naming(&call, "help").await.unwrap().value.is_empty());

    drop(background_rests);
    while index.progress().indexed_files < 100 {
        tokio::task::yield_now().await;
    }
    assert_eq!(index.search(&call, &search).await.unwrap().value.symbols, cold.value.symbols);
    assert_eq!(index.files_naming(&call, "helper").await.unwrap().value.len(), 100);
}

#[tokio::test]
async fn a_search_out_of_time_says_how_much_is_missing() {
    let cache = tempfile::tempdir().unwrap();
    let index = Index::new(Arc::new(Numbered), cache.path());
    let snapshot = Numbered.snapshot(&call(UNBOUNDED)).await.unwrap().value;
    let files = Files::default().updated(&snapshot, &Changes::Unknown);
    let gaps = index.workers.search(&call(Duration::ZERO), &files, None, |_| true);
    assert!(gaps.has(Cause::Loading) && gaps.note().unwrap().starts_with("100 of 100 files"));
}

#[tokio::test]
async fn a_stored_table_spares_a_parse_and_a_damaged_store_is_passed_over() {
    let cache = tempfile::tempdir().unwrap();
    let file = cache.path().join("index");
    let index = Index::new(Arc::new(Numbered), cache.path());
    index.warm_up(&call(UNBOUNDED)).await;
    while !file.exists() {
        tokio::task::yield_now().await;
    }
    let mut stored = Store::new(file.clone()).load();
    assert_eq!(stored.len(), 100);

    let snapshot = Numbered.snapshot(&call(UNBOUNDED)).await.unwrap().value;
    let files = Files::default().updated(&snapshot, &Changes::Unknown);
    let [same, changed] = [0, 1].map(|number| &files.list[number]);
    let document = Numbered.read(&call(UNBOUNDED), &same.path).unwrap();
    [same, changed].iter().for_each(|own| own.offer(stored.remove(&own.path).unwrap()));
    assert_eq!([same, changed].map(|own| own.parse(&document)), [false, true]);

    let mut bytes = std::fs::read(&file).unwrap();
    bytes[100] ^= 1;
    std::fs::write(&file, bytes).unwrap();
    assert!(Store::new(file).load().is_empty());
}
