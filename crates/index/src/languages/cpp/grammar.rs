//! Asks tree-sitter what a declarator declares.
//!
//! Names are replaced by numbered placeholders, so a whole project has only some hundreds of
//! different outlines, and each is parsed once.

use std::cell::RefCell;
use std::collections::HashMap;

use tree_sitter::{Node, Parser};

const MAX_REMEMBERED: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// The number of the name's placeholder.
    pub name: usize,
    /// As opposed to a pointer to one, or an object.
    pub is_function: bool,
}

struct Grammar {
    parser: Parser,
    remembered: HashMap<String, Option<Declared>>,
}

thread_local! {
    static GRAMMAR: RefCell<Grammar> = {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).expect("the versions are locked");
        RefCell::new(Grammar { parser, remembered: HashMap::new() })
    };
}

/// Reads a declaration such as `extern int (*n0[])();`. `None` if it isn't one.
pub fn read(outline: &str) -> Option<Declared> {
    GRAMMAR.with_borrow_mut(|Grammar { parser, remembered }| {
        if let Some(known) = remembered.get(outline) {
            return *known;
        }
        let declared =
            parser.parse(outline, None).and_then(|tree| declared(tree.root_node(), outline));
        if remembered.len() < MAX_REMEMBERED {
            remembered.insert(outline.to_owned(), declared);
        }
        declared
    })
}

fn declared(root: Node, outline: &str) -> Option<Declared> {
    let declaration = root.named_child(0).filter(|_| !root.has_error())?;
    let mut node = declaration.child_by_field_name("declarator")?;
    // The declarator nearest to the name decides: `*f()` is a function, and `(*f)()` a pointer.
    let mut is_function = false;
    while node.kind() != "identifier" {
        if node.kind() != "parenthesized_declarator" {
            is_function = node.kind() == "function_declarator";
        }
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
    let name = outline[node.byte_range()].strip_prefix('n')?.parse().ok()?;
    Some(Declared { name, is_function })
}
