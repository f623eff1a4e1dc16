use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};

use super::*;

/// A file's name, the comment before its code, and a comment that ends the line before that. In
/// GBK and Shift-JIS the latter's last byte is a backslash's, which would hide the code.
const SAVED: [(&str, &str, &str); 8] = [
    ("plain", "中😀", ""),
    ("crlf", "中😀", ""),
    ("marked", "中😀", ""),
    ("little", "中😀", ""),
    ("big", "中😀", ""),
    ("chinese", "计算圆的面积", "这个函数用来计算所有图形的面积乗"),
    ("japanese", "円の面積を計算する", "これはすべての図形の面積を計算する機能"),
    ("latin", "carré déjà créé", "Calcule la surface d'un carré déjà créé à côté"),
];

fn encode(name: &str, text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match name {
        "crlf" => text.replace('\n', "\r\n").into(),
        "marked" => marked.into(),
        "little" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "big" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "chinese" => GBK.encode(text).0.into(),
        "japanese" => SHIFT_JIS.encode(text).0.into(),
        "latin" => WINDOWS_1252.encode(text).0.into(),
        _ => text.into(),
    }
}

fn column(line: &str, word: &str) -> usize {
    line[..line.find(word).unwrap()].chars().count() + 1
}

fn check_every_encoding(server_settings: &str) {
    let sandbox = Sandbox::new();
    sandbox.configure(server_settings);
    let sources = SAVED.map(|(name, ..)| format!("{name}.cpp"));
    let files: Vec<_> = sources.iter().map(|file| (file.as_str(), "")).collect();
    let project = project(&sandbox, "p", &[&SMALL[..2], &files].concat());
    let lines = |name: &str, comment: &str| {
        [
            format!(
                "/* {comment} */ struct In_{name} : Base {{ int get() {{ return work(); }} }};"
            ),
            format!("/* {comment} */ int use_{name}(In_{name} it) {{ return it.get() + work(); }}"),
        ]
    };
    for (name, comment, ending) in SAVED {
        let [in_header, in_source] = lines(name, comment);
        let header = format!("#include \"base.h\"\n// {ending}\n{in_header}\n");
        let source = format!("#include \"{name}.h\"\n// {ending}\n{in_source}\n");
        let has_trap = encode(name, &source).windows(2).any(|pair| pair == b"\\\n");
        assert_eq!(has_trap, ["chinese", "japanese"].contains(&name));
        project.write(&format!("{name}.h"), encode(name, &header));
        project.write(&format!("{name}.cpp"), encode(name, &source));
    }
    let mut client = sandbox.relay(&project);

    let uses = complete(references(&mut client, "work"));
    let graph = complete(callers(&mut client, "work"));
    let family = complete(hierarchy(&mut client, "Base"));
    assert_eq!(uses["total"], 2 * SAVED.len(), "{uses}");
    assert_eq!(call_sites(&project, &graph), places(&project, &uses["references"]));
    assert_eq!(
        places(&project, &family["descendants"]),
        sorted(SAVED.map(|(name, ..)| format!("{name}.h:3")))
    );

    for (name, comment, _) in SAVED {
        let (header, source) = (format!("{name}.h"), format!("{name}.cpp"));
        let [in_header, in_source] = lines(name, comment);
        for (file, line, container) in [
            (&header, &in_header, format!("In_{name}::get")),
            (&source, &in_source, format!("use_{name}")),
        ] {
            let is_here = |entry: &&Value| entry["file"] == project.path(file);
            let found = entries(&uses["references"]).iter().find(is_here).unwrap();
            assert_eq!(
                json!([found["line"], found["column"], found["text"], found["container"]]),
                json!([3, column(line, "work"), line, container])
            );
            let node = entries(&graph["nodes"]).iter().find(is_here).unwrap();
            assert_eq!(json!([node["name"], node["calls"][0]["text"]]), json!([container, line]));
            let outline = client.call("get_file_outline", json!({"file": file})).text();
            assert!(outline.contains(&format!("_{name}")), "{outline}");
        }

        let at_call = json!({"file": source, "line": 3, "column": column(&in_source, "get")});
        let found = complete(client.call("go_to_definition", at_call).json());
        assert_eq!(place(&project, &found), format!("{header}:3"));
        assert_eq!(found["column"], column(&in_header, "get"), "{found}");
        let at_definition = json!({"file": header, "line": 3, "column": found["column"]});
        let back = complete(client.call("find_references", at_definition).json());
        assert_eq!(places(&project, &back["references"]), [format!("{source}:3")]);
        assert_eq!(back["references"][0]["column"], column(&in_source, "get"), "{back}");
        let shown = client.call("find_symbol", json!({"query": format!("use_{name}")})).text();
        assert!(shown.contains(&in_source), "{shown}");
    }
    let counts_in_utf16 = !sandbox.pids("--offset-encoding=utf-16").is_empty();
    assert_eq!(counts_in_utf16, !server_settings.is_empty());
}

#[test]
fn columns_and_text_are_right_with_a_utf8_server() {
    check_every_encoding("");
}

#[test]
fn columns_and_text_are_right_with_a_utf16_server() {
    check_every_encoding("[programs.clangd]\nextra_arguments = ['--offset-encoding=utf-16']\n");
}
