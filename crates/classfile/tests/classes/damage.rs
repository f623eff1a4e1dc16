use idegate_classfile::{describe, outline};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{SHAPES, respelled};

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_a_bounded_outline(class: Index, changes in prop::collection::vec(any::<(Index, u8)>(), 1..5)) {
        let mut bytes = SHAPES.values().nth(class.index(SHAPES.len())).unwrap().clone();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Ok(text) = outline(&bytes, &|name| SHAPES.get(name).cloned()) {
            prop_assert!(describe(&bytes).is_ok());
            prop_assert!(text.ends_with("}\n") && text.len() < 20_000, "{text}");
        }
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let class = &SHAPES["geo/Shapes"];
    assert!((0..class.len()).all(|length| outline(&class[..length], &|_| None).is_err()));
}

#[test]
fn a_signature_that_nests_too_deeply_gives_way_to_the_descriptor() {
    let endless = "La<".repeat(20_000);
    let class = respelled(&SHAPES["geo/Shapes"], "Lgeo/Shapes<TT;>.Cursor<*>;", &endless);
    assert!(outline(&class, &|_| None).unwrap().contains("private Shapes.Cursor cursor;"));
}

/// A class `A` with one annotation, whose element has this value. Constant 5 is a long text.
fn annotated(value: &[u8]) -> Vec<u8> {
    let text =
        |text: &str| [&[1][..], &(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let annotations = [&[0, 1, 0, 4, 0, 1, 0, 1], value].concat();
    [
        &b"\xca\xfe\xba\xbe\0\0\0\x34\0\x06"[..],
        &text("A"),
        &[7, 0, 1],
        &text("RuntimeVisibleAnnotations"),
        &text("LA;"),
        &text(&"x".repeat(60_000)),
        &[0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 3],
        &(annotations.len() as u32).to_be_bytes(),
        &annotations,
    ]
    .concat()
}

#[test]
fn annotations_that_nest_or_repeat_without_end_are_refused() {
    let read = |value: &[u8]| outline(&annotated(value), &|_| None).map_err(|it| it.to_string());
    assert_eq!(read(b"[\0\x01s\0\x01").unwrap(), "@A(A = {\"A\"})\nclass A {\n}\n");
    assert!(read(&b"[\0\x01".repeat(500_000)).unwrap_err().contains("nested too deeply"));
    let repeated = [&b"[\xff\xff"[..], &b"s\0\x05".repeat(0xffff)].concat();
    assert!(read(&repeated).unwrap_err().contains("more than 16 MiB"));
}
