//! A relay as a desktop application starts it: in no project, and with a bare `PATH`.

use serde_json::json;

use idegate_testkit::java::spring_boot;
use idegate_testkit::{Client, Sandbox, tools};

use super::SETTINGS;
use super::replies::{SEARCH, Source, search, search_with};

fn bare_relay(sandbox: &Sandbox) -> Client {
    let mut command = sandbox.command(&["stdio"]);
    command.env_clear().current_dir("/").env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
    command.env("HOME", std::env::home_dir().unwrap()).env("IDEGATE_HOME", &sandbox.home);
    command.env("IDEGATE_PORT", "0").env("IDEGATE_TOOLS", tools());
    Client::start(command)
}

#[test]
fn it_answers_for_the_jdk_at_once_and_for_a_project_once_opened_also_after_a_restart() {
    let sandbox = Sandbox::new();
    sandbox.configure(SETTINGS);
    let project = spring_boot(&sandbox);
    let template = "org.springframework.web.client.RestTemplate";

    let mut client = bare_relay(&sandbox);
    let found = client.call(SEARCH, json!({"name": "java.util.List", "workspacePaths": []}));
    assert_eq!(found.json(), json!(["java.util.List"]));
    let hint = found.hints.concat();
    assert!(hint.contains("JDK") && hint.contains("open_workspace"), "{hint}");
    let list = client.call("getSourceCodeByFQN", json!({"fullyQualifiedName": "java.util.List"}));
    Source::of(&list).assert_has(&["interface List<E>", "boolean add(E "], &[]);
    assert_eq!(sandbox.status()["instances"], json!([]));

    let unopened = json!({"name": "RestTemplate", "workspacePaths": [project.root]});
    let refused = client.call(SEARCH, unopened.clone()).failure("no_workspace");
    assert!(refused.to_string().contains("open_workspace"), "{refused}");

    client.call("open_workspace", json!({"path": project.root})).json();
    assert_eq!(search(&mut client, "RestTemplate"), [template]);
    assert_eq!(search(&mut client, "ShopApplication"), ["shop.ShopApplication"]);

    drop(client);
    sandbox.run(&["stop"]).succeeded();
    let mut client = bare_relay(&sandbox);
    assert_eq!(search_with(&mut client, unopened), json!([template]));
    assert_eq!(search(&mut client, "ShopApplication"), ["shop.ShopApplication"]);
}
