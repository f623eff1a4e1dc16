//! Files as users keep them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{User, assert_has, json_of};

const SERVERS: &str = "\u{feff}{\r\n\t// the team's\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\":\"db\", \"n\": 1.50}, /* 数据库 */\r\n\t},\r\n}";
const SETTINGS: &str = "{\n    \"hooks\": {\n  \n        \"Stop\": [\n\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"make\"}]}\n        ]\n    },\n    \"model\": \"x\"\n}\n";
const CODEX: &str = "\u{feff}# 团队的设置，请不要随便修改\r\nmodel   = 'x'\r\n\r\n[mcp_servers.db]  # keep\r\ncommand = 'db'\r\n";

fn keeps_every_byte(old: &[u8], new: &[u8]) -> bool {
    let mut rest = new.iter();
    new.len() > old.len() && old.iter().all(|byte| rest.any(|other| other == byte))
}

/// Case E8.
#[test]
fn only_our_entries_change_and_undo_restores_the_bytes() {
    let files = [
        (".mcp.json", SERVERS),
        (".claude/settings.json", SETTINGS),
        (".codex/config.toml", CODEX),
    ];
    let user = User::with(&files);
    let before = user.tree();
    user.init(&[]).succeeded();
    for (file, old) in files {
        let new = user.project.read(file);
        assert!(keeps_every_byte(old.as_bytes(), new.as_bytes()), "{new}");
        let line_ends = if old.contains('\r') { new.matches('\n').count() } else { 0 };
        assert_eq!(new.matches("\r\n").count(), line_ends, "{new:?}");
    }
    assert_has(
        &user.project.read(".mcp.json"),
        "/* 数据库 */\r\n\t\t\"idegate\": {\r\n\t\t\t\"command\"",
    );
    let stop = &json_of(&user.project, ".claude/settings.json")["hooks"]["Stop"];
    assert_has(&user.project.read(".claude/settings.json"), "{\n  \n        \"Stop\": [\n\n");
    assert_eq!(stop[1]["hooks"][0]["command"], "idegate hook || true");

    let once = user.tree();
    user.init(&[]).succeeded();
    assert_eq!(user.tree(), once);
    user.init(&["--undo"]).succeeded();
    assert_eq!(user.tree(), before);
}

#[test]
fn encodings_modes_and_links_are_kept() {
    let user = User::with(&[(".claude/settings.json", "")]);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let gbk = encoding_rs::GBK.encode(&CODEX[3..]).0;
    user.project.write(".codex/config.toml", &gbk);
    user.project.write("shared/servers", utf16(SERVERS));
    let (shared, link) = (user.project.path("shared/servers"), user.project.root.join(".mcp.json"));
    fs::set_permissions(&shared, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("shared/servers", &link).unwrap();
    let before = user.tree();

    user.init(&[]).succeeded();
    let servers = fs::read(&shared).unwrap();
    assert!(keeps_every_byte(&utf16(SERVERS), &servers));
    assert!(servers.windows(14).any(|bytes| bytes == utf16("idegate")));
    assert!(keeps_every_byte(&gbk, &fs::read(user.project.path(".codex/config.toml")).unwrap()));
    user.init(&["--undo"]).succeeded();
    assert_eq!(user.tree(), before);
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&shared).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_faulty_file_is_named_and_left_while_the_others_are_done() {
    let files = [
        (".mcp.json", "{\n  \"mcpServers\": {\n    \"db\": oops\n  }\n}\n", ":3: not valid JSON"),
        (".codex/config.toml", "model = 'x'\n[mcp_servers\n", ":2: not valid TOML"),
        (".cursor/hooks.json", "{\n\n\n  \"hooks\": []\n}", ":4: `hooks` must be a JSON object"),
        (".clinerules/hooks/PostToolUse", "#!/bin/sh\nmake\n", ": an event can have only one"),
    ];
    let user = User::with(&files.map(|(file, text, _)| (file, text)));
    let finished = user.init(&[]);
    assert_eq!(finished.code, 1);
    for (file, text, complaint) in files {
        assert_has(&finished.stderr, &format!("{file}{complaint}"));
        assert_eq!(user.project.read(file), text);
    }
    for file in [".claude/settings.json", ".codex/hooks.json", ".cursor/mcp.json"] {
        assert_has(&user.project.read(file), "idegate");
    }
}

#[test]
fn the_users_own_entries_are_respected() {
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"command": "nice '/opt/idegate' hook"}]}]}}"#;
    let servers = [
        (
            ".mcp.json",
            r#"{"mcpServers": {"idegate": {"type": "http", "url": "http://127.0.0.1:1/"}}}"#,
        ),
        (".codex/config.toml", "[mcp_servers.ide]\ncommand = '/opt/idegate'\n"),
    ];
    let user = User::with(&servers);
    user.project.write(".claude/settings.json", hooks);
    let before = user.tree();
    assert_has(&user.init(&[]).succeeded(), ".mcp.json (your own idegate entry is kept)");
    servers.iter().for_each(|(file, text)| assert_eq!(user.project.read(file), *text));
    let events = &json_of(&user.project, ".claude/settings.json")["hooks"];
    assert_eq!(events["Stop"].as_array().unwrap().len(), 1);
    assert!(events["PostToolUse"].is_array());
    for _ in 0..2 {
        user.init(&["--undo"]).succeeded();
        assert_eq!(user.tree(), before);
    }
}
