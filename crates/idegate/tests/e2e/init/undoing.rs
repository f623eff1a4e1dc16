//! `--undo` where the old bytes can't simply come back.

use serde_json::json;

use super::{User, assert_has, json_of};

#[test]
fn later_edits_are_kept() {
    let files = [
        (".mcp.json", "{\r\n  // old\r\n  \"mcpServers\": {\r\n    \"db\": {}\r\n  }\r\n}\r\n"),
        (".codex/config.toml", "# old\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n"),
    ];
    let user = User::with(&files);
    user.init(&[]).succeeded();
    files.iter().for_each(|(file, _)| user.project.replace(file, "old", "new"));
    let mut settings = json_of(&user.project, ".claude/settings.json");
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "make"}));
    user.project.write(".claude/settings.json", settings.to_string());
    user.project.replace(".codex/hooks.json", "\"timeout\": 30", "\"timeout\": 90");
    user.init(&[]).succeeded();

    assert_has(&user.init(&["--undo"]).succeeded(), "hooks.json (your own idegate entry is kept)");
    for (file, text) in files {
        assert_eq!(user.project.read(file), text.replace("old", "new"));
    }
    assert_eq!(
        json_of(&user.project, ".claude/settings.json"),
        json!({"hooks": {"Stop": [{"hooks": [{"command": "make"}]}]}})
    );
    assert_eq!(user.project.read(".codex/hooks.json").matches("idegate hook").count(), 1);
}

#[test]
fn a_colleague_can_undo_it() {
    let inline = "mcp_servers = { db = { command = 'db' } }\n";
    let mut user = User::with(&[(".codex/config.toml", inline), (".cursorrules", "")]);
    user.init(&[]).succeeded();
    assert_has(&user.project.read(".codex/config.toml"), "idegate = { command = \"idegate\"");
    let other = user.sandbox.folder.join("other-home");
    user.sandbox.set("IDEGATE_HOME", other);
    user.init(&["--undo"]).succeeded();
    assert_eq!(user.project.read(".codex/config.toml"), inline);
    assert_eq!(user.tree().values().flatten().count(), 2, "{:?}", user.tree().keys());
}
