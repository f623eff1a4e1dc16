//! Bare jdtls on a plain folder.

use std::path::Path;
use std::time::{Duration, Instant};

use idegate_testkit::{PATIENCE, Project, Sandbox, java, tools};
use serde_json::{Value, json};

use super::{JDK, MAIN_FILE, NAME, PACKAGE, Text};
use crate::bench::clangd::items;
use crate::bench::lsp::Connection;
use crate::bench::processes::settle;
use crate::bench::report::{median, milliseconds_since, timed};

const JVM_OPTIONS: &str = "-Declipse.application=org.eclipse.jdt.ls.core.id1 \
    -Declipse.product=org.eclipse.jdt.ls.core.product -Dosgi.bundles.defaultStartLevel=4 \
    -Dosgi.checkConfiguration=true -Dosgi.sharedConfiguration.area.readOnly=true \
    -Dosgi.configuration.cascaded=true -Xms100m -Xmx2G -XX:+UseParallelGC -XX:GCTimeRatio=4 \
    -XX:AdaptiveSizePolicyWeight=90 --add-modules=ALL-SYSTEM \
    --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED";
const POLL: Duration = Duration::from_millis(100);

/// Times are in milliseconds.
pub struct Figures {
    pub source: f64,
    pub source_with_cache: f64,
    pub decompiled: f64,
    pub warm_search: f64,
    pub megabytes: f64,
}

pub fn measure(binary: &Path, with_sources: &Project, without: &Project) -> Figures {
    let sandbox = super::sandbox(binary);
    let (mut server, source) = spawn_to_text(&sandbox, with_sources, Text::Source);
    settle(&sandbox);
    let search = |_| timed(|| find(&mut server), |uri| assert!(uri.is_some()));
    let warm_search = median((0..21).map(search));
    let megabytes = super::resident_megabytes(&sandbox);
    server.shut_down();
    let source_with_cache = spawn_to_text(&sandbox, with_sources, Text::Source).1;
    let decompiled = spawn_to_text(&super::sandbox(binary), without, Text::Decompiled).1;
    Figures { source, source_with_cache, decompiled, warm_search, megabytes }
}

/// It answers before it knows, so it is asked until it finds the type.
fn spawn_to_text(sandbox: &Sandbox, project: &Project, expected: Text) -> (Connection, f64) {
    let spawned = Instant::now();
    let mut server = start(sandbox, project);
    let uri = loop {
        if let Some(uri) = find(&mut server) {
            break uri;
        }
        assert!(spawned.elapsed() < PATIENCE, "jdtls never found {NAME}");
        std::thread::sleep(POLL);
    };
    let text = server.request("java/classFileContents", json!({"uri": uri}));
    let time = milliseconds_since(spawned);
    expected.check(text.as_str().unwrap());
    (server, time)
}

fn find(server: &mut Connection) -> Option<Value> {
    let symbols = server.request("workspace/symbol", json!({"query": NAME}));
    let found = items(&symbols).find(|it| it["name"] == NAME && it["containerName"] == PACKAGE);
    found.map(|symbol| symbol["location"]["uri"].clone())
}

fn start(sandbox: &Sandbox, project: &Project) -> Connection {
    let home = tools().join("java/libexec/jdtls");
    let launcher = (home.join("plugins").read_dir().unwrap().flatten())
        .find(|jar| jar.file_name().to_string_lossy().starts_with("org.eclipse.equinox.launcher_"));
    // With a network it would look up Gradle's versions.
    let mut command = sandbox.program("unshare");
    command.args(["--map-root-user", "--net"]).arg(java::jdk(JDK).join("bin/java"));
    command.args(JVM_OPTIONS.split_whitespace());
    command.arg(format!("-Duser.home={}", sandbox.folder.display()));
    command.arg(format!("-Dosgi.sharedConfiguration.area={}/config_linux", home.display()));
    command.arg("-jar").arg(launcher.unwrap().path());
    command.arg("-configuration").arg(sandbox.folder.join("configuration"));
    command.arg("-data").arg(sandbox.folder.join("data"));

    let root = format!("file://{}", project.path(""));
    let options = json!({
        "workspaceFolders": [root],
        "triggerFiles": [format!("{root}/{MAIN_FILE}")],
        "extendedClientCapabilities": {"classFileContentsSupport": true},
        "settings": {"java": {
            "project": {"referencedLibraries": ["lib/**/*.jar"], "sourcePaths": ["src"]},
            "import": {"maven": {"enabled": false}, "gradle": {"enabled": false}},
            "eclipse": {"downloadSources": false},
            "maven": {"downloadSources": false},
            "telemetry": {"enabled": false},
            "contentProvider": {"preferred": "fernflower"},
        }},
    });
    let mut server = Connection::start(command);
    let greeting = json!({"rootUri": root, "capabilities": {}, "initializationOptions": options});
    server.request("initialize", greeting);
    server.notify("initialized", json!({}));
    server
}
