use super::*;
use crate::languages::{PlaceRole, Reason};

const FIXTURE: &str = include_str!("Fixture.java.txt");

fn declared(text: &str) -> Vec<String> {
    let describe = |own: &crate::languages::Declaration| {
        assert!(text[own.name_offset..].starts_with(own.name.trim_matches(['{', '}'])));
        let name = [&own.scope[..], std::slice::from_ref(&own.name)].concat().join(".");
        format!("{} {name}: {}", own.kind.name(), own.signature)
    };
    extract(text).declarations.iter().map(describe).collect()
}

#[test]
fn every_kind_of_declaration_has_its_scope_and_signature() {
    assert_eq!(extract(FIXTURE).doubts, []);
    let expected: Vec<&str> = include_str!("fixture.expected.txt").lines().collect();
    assert_eq!(declared(FIXTURE), expected);
    assert_eq!(declared(&FIXTURE.replace('\n', "\r\n")), expected);
    assert_eq!(declared(&format!("// A comment.\n{FIXTURE}").replace('\n', "\r")), expected);
}

#[test]
fn compact_source_files_and_modules_are_read() {
    assert_eq!(
        declared("import module java.base;\nint count = 1;\nvoid main() { int local; }"),
        ["field count: int count = 1", "method main: void main()"]
    );
    assert_eq!(declared("open module a.b { requires c; }"), ["module a.b: open module a.b"]);
}

#[test]
fn what_the_grammar_cannot_read_is_in_doubt() {
    let text = "class A {\n  int before;\n  void f() { int x = = 1; }\n  int after;\n}";
    let doubts = extract(text).doubts;
    let doubted: Vec<_> = doubts.iter().map(|own| (own.reason, &text[own.range.clone()])).collect();
    assert!(matches!(doubted[..], [(Reason::Unparsed, line)] if line.starts_with("  void f()")));
    assert_eq!(declared(text).len(), 4);
    for text in ["class A { void f() { if (x) { }\n void g() {} }", "class A { } void g() {} }"] {
        assert_eq!(extract(text).doubts[0].reason, Reason::UnbalancedBraces);
        assert!(!type_names::read(text).is_balanced);
    }
}

#[test]
fn no_cut_of_a_file_is_misread_without_a_doubt() {
    let whole = declared(FIXTURE);
    for (end, _) in FIXTURE.char_indices().step_by(7) {
        let text = &FIXTURE[..end];
        let is_right = declared(text).iter().all(|own| whole.contains(own));
        assert!(is_right || !members(text).unparsed.is_empty(), "{text}");
        assert!(type_names::read(text).names.len() <= members(FIXTURE).types.len());
    }
}

#[test]
fn places_are_in_code_and_know_their_role() {
    let text = "package a.X; import a.X.Y; import static b.X; import c.X.*;
        /** X */ class A extends X implements b.X<T> { // X
          void f() { X(); a.X(\"X\", \"\"\"\n X\"\"\"); g(a::X, a.X, new X(), new b.X<T>() {});
            X: for (;;) break X; } }";
    let describe = |place: Place| {
        let role = match place.role {
            PlaceRole::TypeHead { name, offset } => {
                format!("base of {name}@{}", &text[offset..][..1])
            }
            role => format!("{role:?}"),
        };
        let dot = if place.is_qualified { "." } else { "" };
        format!("{dot}{role}{}", if place.is_called { "()" } else { "" })
    };
    let found: Vec<_> = places(text, &|word| word == "X").into_iter().map(describe).collect();
    let expected = ".Directive, .Directive, .Code, .Directive, base of A@A, .base of A@A, Code(), \
        .Code(), .Code(), .Code, Code(), .base of @{()";
    assert_eq!(found.join(", "), expected);
}

#[test]
fn a_member_spans_its_documentation_and_annotations() {
    let text = "package p;\nclass A {\n  int x; // Of x.\n  A() {}\n  // A section.\n\n  \
        // Of f.\n  void f() { new B() { void g() {} }; }\n  /** Of g. */\n\n  // More.\n  \
        @Old\n  void g() {}\n  interface B { void h(); }\n}";
    let found = members(text);
    let spans = found.methods.iter().map(|own| (&*own.owner, &*own.name, &text[own.span.clone()]));
    assert_eq!(
        spans.collect::<Vec<_>>(),
        [
            ("A", "A", "A() {}"),
            ("A", "f", "// Of f.\n  void f() { new B() { void g() {} }; }"),
            ("A", "g", "/** Of g. */\n\n  // More.\n  @Old\n  void g() {}"),
            ("A.B", "h", "void h();"),
        ]
    );
}

#[test]
fn the_quick_reading_finds_the_types_that_the_grammar_does() {
    let (quick, parsed) = (type_names::read(FIXTURE), members(FIXTURE));
    let names = parsed.types.iter().map(|own| format!("{}.{}", own.owner, own.name));
    let names: Vec<_> = names.map(|name| name.trim_start_matches('.').to_owned()).collect();
    assert_eq!(names, ["Circle", "Circle.Op", "Circle.Op.Größe", "Shape", "Point", "Marker"]);
    assert_eq!((quick.package, quick.names, quick.is_balanced), (parsed.package, names, true));
}
