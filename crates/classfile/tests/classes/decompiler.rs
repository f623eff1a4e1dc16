use std::fs;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use idegate_classfile::Decompiler;
use idegate_model::java::Jdk;
use idegate_model::programs::{Program, Programs};
use idegate_model::{Call, Code, Result};
use idegate_system::environment::Environment;
use idegate_testkit::{PATIENCE, java, tools};

use crate::{KOTLIN, SHAPES, is_java, respelled};

/// The real Vineflower, and these JDKs.
struct Installed(&'static [u32]);

#[async_trait]
impl Programs for Installed {
    async fn find(&self, _: &Call, name: &str) -> Result<Program> {
        let path = tools().join("vineflower/vineflower.jar");
        Ok(Program { name: name.into(), path, arguments: Vec::new(), version: "1".into() })
    }

    fn jdks(&self, _: &Call) -> Vec<Jdk> {
        let jdk = |&feature| Jdk { home: java::jdk(feature), version: String::new(), feature };
        self.0.iter().map(jdk).collect()
    }
}

async fn decompile(
    jdks: &'static [u32],
    cache: &Path,
    classes: &[(String, Vec<u8>)],
) -> Result<String> {
    let call = Call::new(Arc::default(), Arc::new(Environment::current()), PATIENCE);
    let classpath = [java::artifact(KOTLIN), cache.join("absent.jar")];
    let decompiler = Decompiler::new(Arc::new(Installed(jdks)), cache);
    decompiler.decompile(&call, classes.to_vec(), &classpath).await
}

#[tokio::test]
async fn a_class_is_decompiled_with_its_nested_ones_and_kept_unless_that_is_damaged() {
    let cache = tempfile::tempdir().unwrap();
    let classes: Vec<_> = SHAPES.clone().into_iter().collect();
    let text = decompile(&[17], cache.path(), &classes).await.unwrap();
    for part in ["package geo;", "enum Unit", "new Object() {", "class Local", "\u{e9}"] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert!(is_java(&text), "{text}");

    assert_eq!(decompile(&[], cache.path(), &classes).await.unwrap(), text);
    let kept: Vec<_> = cache.path().read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(kept.len(), 1);
    fs::write(&kept[0], &fs::read(&kept[0]).unwrap()[..200]).unwrap();
    let error = decompile(&[], cache.path(), &classes).await.unwrap_err();
    assert_eq!(error.code, Code::ToolNotAvailable);
}

#[tokio::test]
async fn a_kotlin_class_is_decompiled_as_java() {
    let cache = tempfile::tempdir().unwrap();
    let pair = java::entry(&java::artifact(KOTLIN), "kotlin/Pair.class");
    let text = decompile(&[21], cache.path(), &[("kotlin/Pair".into(), pair)]).await.unwrap();
    assert!(text.contains("\n    public final A getFirst() {") && is_java(&text), "{text}");
}

#[tokio::test]
async fn no_name_becomes_a_path_and_a_failure_is_not_kept() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("one/two/cache");
    let name = "../../Escaped";
    let class = respelled(&SHAPES["geo/Shapes$1Local"], "geo/Shapes$1Local", name);
    let decompiled = decompile(&[25], &cache, &[(name.into(), class)]).await;
    let error = decompile(&[25], &cache, &[("geo/Junk".into(), b"junk".to_vec())]).await;
    assert!(error.unwrap_err().message.contains("could not decompile geo.Junk"));

    let count = |path: &Path| path.read_dir().unwrap().count();
    assert!(cache.ancestors().skip(1).take(3).all(|above| count(above) == 1));
    assert_eq!(count(&cache), usize::from(decompiled.is_ok()));
}
