use idegate_classfile::{describe, outline};

use crate::{SHAPES, is_java, outline_in, respelled};

#[test]
fn an_outline_has_what_the_source_declares() {
    let text = outline_in(&SHAPES, "geo/Shapes");
    assert!(text == include_str!("Shapes.outline"), "{text}");
    assert!(is_java(&text));
}

#[test]
fn a_description_tells_member_local_and_anonymous_classes_apart() {
    let kind = |name: &str| {
        let class = describe(&SHAPES[name]).unwrap();
        assert_eq!((&*class.name, class.source_file.as_deref()), (name, Some("Shapes.java")));
        (class.outer, class.is_local, class.is_anonymous)
    };
    let shapes = || Some("geo/Shapes".to_owned());
    assert_eq!(kind("geo/Shapes"), (None, false, false));
    assert_eq!(kind("geo/Shapes$Unit"), (shapes(), false, false));
    assert_eq!(kind("geo/Shapes$1Local"), (shapes(), true, false));
    assert_eq!(kind("geo/Shapes$1"), (shapes(), false, true));
}

#[test]
fn a_nested_class_that_is_missing_or_is_another_class_is_said_to_be() {
    let shapes = &SHAPES["geo/Shapes"];
    for nested in [None, Some(shapes.clone()), Some(b"junk".to_vec())] {
        let text = outline(shapes, &|_| nested.clone()).unwrap();
        assert!(text.contains("nested type Unit is missing or can't be read"), "{text}");
        assert!(is_java(&text));
    }
}

#[test]
fn a_name_that_java_cannot_write_is_changed_and_said_to_be() {
    let class = respelled(&SHAPES["geo/Shapes"], "draw", "box-impl\n");
    let text = outline(&respelled(&class, "dates", "goto"), &|_| None).unwrap();
    assert!(text.contains("// $box_impl_ stands for \"box-impl?\""), "{text}");
    assert!(text.contains("void $box_impl_(") && text.contains(" $goto;"), "{text}");
    assert!(is_java(&text));
}
