//! What only clangd's dump of the syntax tree tells.

use std::ops::Range;

use idegate_model::semantics::Unit;
use idegate_model::{Call, Position, Result};
use serde::Deserialize;
use serde_json::json;

use super::unit::ClangdUnit;
use crate::protocol::{self, Encoding, Point};
use crate::source::Said;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    kind: String,
    detail: String,
    /// clang's own one-line dump of the node.
    pub arcana: String,
    /// Missing for what a macro's body contributes.
    range: Option<protocol::Range>,
    children: Vec<Node>,
}

impl Node {
    pub fn is_dependent(&self) -> bool {
        self.kind.starts_with("Unresolved") || self.kind.contains("DependentScope")
    }

    /// Whether this, as a callee, is a function's name rather than a value that points to one.
    fn names_a_function(&self) -> bool {
        match (self.kind.as_str(), self.children.first()) {
            ("ImplicitCast", _) if self.detail == "LValueToRValue" => false,
            ("ImplicitCast" | "Paren", Some(inner)) => inner.names_a_function(),
            ("DeclRef", _) => !self.arcana.contains("Var 0x"),
            (kind, _) => {
                matches!(kind, "Member" | "CXXPseudoDestructor" | "Recovery") || self.is_dependent()
            }
        }
    }

    fn collect_indirect_calls(&self, outer: Option<Point>, found: &mut Vec<Point>) {
        let start = self.range.map(|range| range.start).or(outer);
        if matches!(self.kind.as_str(), "Call" | "CXXMemberCall")
            && self.children.first().is_some_and(|callee| !callee.names_a_function())
        {
            found.extend(start);
        }
        self.children.iter().for_each(|child| child.collect_indirect_calls(start, found));
    }
}

impl ClangdUnit {
    /// The smallest node around `span`.
    async fn node_around(&self, call: &Call, span: Range<Position>) -> Result<Said<Node>> {
        let params = |encoding: Encoding| {
            let [start, end] = [span.start, span.end].map(|at| encoding.point(self.document(), at));
            json!({"textDocument": {"uri": self.source.uri()}, "range": {"start": start, "end": end}})
        };
        self.source.request(call, "textDocument/ast", params).await
    }

    pub async fn node_at(&self, call: &Call, position: Position) -> Result<Node> {
        let end = Position { column: position.column + 1, ..position };
        Ok(self.node_around(call, position..end).await?.value)
    }

    pub async fn indirect_calls(
        &self,
        call: &Call,
        span: Range<Position>,
    ) -> Result<Vec<Position>> {
        let said = self.node_around(call, span).await?;
        let mut points = Vec::new();
        said.value.collect_indirect_calls(None, &mut points);
        Ok(points
            .into_iter()
            .filter_map(|point| said.server.encoding.position(self.document(), point))
            .collect())
    }
}
