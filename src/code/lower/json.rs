//! A JSON file that JavaScript imports. It is a module that exports its one value.

use std::sync::Arc;

use super::MAX_DEPTH;
use crate::code::ast::{Expr, ExprKind, Module, Pattern, Property};
use crate::files::{Language, Source};
use crate::syntax::{Kind, Node};

/// `None` if the file does not parse.
pub fn lower_json(source: Arc<Source>) -> Option<Module> {
    let tree = source.tree().ok()?;
    let root = tree.stream().items().next()?;
    let span = root.span();
    let exports = Pattern::Place(Expr::name("module", span).attribute("exports", span));
    Some(Module {
        source,
        language: Language::TypeScript,
        body: vec![Expr::assign(exports, value(root, 0), false, span).into_statement()],
        errors: Vec::new(),
        name_uses: Vec::new(),
        reassigned: Vec::new(),
        signs: Vec::new(),
    })
}

fn value(node: Node<'_>, depth: usize) -> Expr {
    let span = node.span();
    let kind = match node.kind() {
        _ if depth >= MAX_DEPTH => {
            return Expr::operation("code", vec![Expr::text(node.source(), span)], span);
        }
        Kind::Null | Kind::Stream => ExprKind::Null,
        Kind::Bool => ExprKind::Bool(node.as_bool() == Some(true)),
        Kind::Number => return Expr::number(node.as_f64().unwrap_or_default(), span),
        Kind::String => return Expr::text(node.text(), span),
        Kind::List => ExprKind::List(node.items().map(|item| value(item, depth + 1)).collect()),
        Kind::Map => {
            let mut properties = Vec::new();
            for (key, entry) in node.entries() {
                let key = Expr::text(key, entry.entry_span());
                properties.push(Property { key: Some(key), value: value(entry, depth + 1) });
            }
            ExprKind::Object(properties)
        }
    };
    Expr::new(kind, span)
}
