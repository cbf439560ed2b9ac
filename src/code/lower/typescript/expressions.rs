//! The expressions of TypeScript and JavaScript.

use tree_sitter::Node;

use super::definitions;
use super::modules::unquoted;
use crate::code::ast::{CONSTRUCTOR, Expr, ExprKind, Pattern, Property};
use crate::code::lower::{Lowering, MAX_DEPTH, binary, children, escapes, first_child, number};
use crate::files::Language;
use crate::text::Span;

pub(super) fn expression(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    lowering.nested(node, lower_expression)
}

pub(super) fn field(lowering: &mut Lowering<'_>, node: Node<'_>, name: &str) -> Expr {
    match node.child_by_field_name(name) {
        Some(child) => expression(lowering, child),
        None => lowering.opaque(node),
    }
}

fn all(lowering: &mut Lowering<'_>, node: Node<'_>) -> Vec<Expr> {
    children(node).into_iter().map(|child| expression(lowering, child)).collect()
}

fn inner(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match first_child(node) {
        Some(child) => expression(lowering, child),
        None => lowering.opaque(node),
    }
}

fn lower_expression(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let kind = match node.kind() {
        "identifier" | "shorthand_property_identifier" | "this" => return lowering.variable(node),
        "super" => ExprKind::Super,
        "undefined" => ExprKind::Undefined,
        "null" => ExprKind::Null,
        "true" => ExprKind::Bool(true),
        "false" => ExprKind::Bool(false),
        "number" => match number(lowering.source(node)) {
            Some(number) => return Expr::number(number, span),
            None => return lowering.opaque(node),
        },
        "string" | "template_string" => return string(lowering, node),
        "regex" => {
            let parts = ["pattern", "flags"].map(|name| Expr::text(lowering.field_source(node, name), span));
            return Expr::name("RegExp", span).call(parts.into(), span);
        }
        "parenthesized_expression"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "instantiation_expression"
        | "expression_statement" => return inner(lowering, node),
        "type_assertion" => match children(node).pop() {
            Some(value) => return expression(lowering, value),
            None => return lowering.opaque(node),
        },
        "array" => ExprKind::List(all(lowering, node)),
        "spread_element" => ExprKind::Spread(Box::new(inner(lowering, node))),
        "object" => {
            ExprKind::Object(children(node).into_iter().map(|entry| property(lowering, entry)).collect())
        }
        "member_expression" => {
            return field(lowering, node, "object").attribute(lowering.field_source(node, "property"), span);
        }
        "subscript_expression" => ExprKind::Index(
            Box::new(field(lowering, node, "object")),
            Box::new(field(lowering, node, "index")),
        ),
        "call_expression" => return call(lowering, node, "function"),
        "new_expression" => return call(lowering, node, "constructor"),
        "arrow_function"
        | "function_expression"
        | "function_declaration"
        | "generator_function"
        | "generator_function_declaration" => return definitions::function(lowering, node),
        "class" | "class_declaration" | "abstract_class_declaration" => {
            return definitions::class(lowering, node);
        }
        "enum_declaration" => return definitions::enumeration(lowering, node),
        "internal_module" => return definitions::namespace(lowering, node),
        "binary_expression" => {
            let (left, right) = (field(lowering, node, "left"), field(lowering, node, "right"));
            return binary(lowering.field_source(node, "operator"), left, right, span);
        }
        "unary_expression" => return unary(lowering, node),
        "ternary_expression" => ExprKind::Conditional(Box::new(
            ["condition", "consequence", "alternative"].map(|name| field(lowering, node, name)),
        )),
        "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
            return assignment(lowering, node);
        }
        "jsx_element" | "jsx_self_closing_element" | "meta_property" => return lowering.opaque(node),
        other => return Expr::operation(other, all(lowering, node), span),
    };
    Expr::new(kind, span)
}

fn call(lowering: &mut Lowering<'_>, node: Node<'_>, callee_field: &str) -> Expr {
    let span = lowering.span(node);
    let written = lowering.field_source(node, callee_field);
    let arguments = match node.child_by_field_name("arguments") {
        Some(list) if list.kind() == "arguments" => all(lowering, list),
        // A tag such as `dedent` is taken to leave the words of its template as they are.
        Some(template) => return expression(lowering, template),
        None => Vec::new(),
    };
    match (written, arguments.first().map(|first| &first.kind)) {
        ("require" | "import", Some(ExprKind::Text(specifier))) => {
            Expr::new(ExprKind::Require(specifier.clone()), span)
        }
        ("import", _) => Expr::name("require", span).call(arguments, span),
        ("super", _) => Expr::new(ExprKind::Super, span).attribute(CONSTRUCTOR, span).call(arguments, span),
        _ => field(lowering, node, callee_field).call(arguments, span),
    }
}

fn unary(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let operand = field(lowering, node, "argument");
    match (lowering.field_source(node, "operator"), operand.kind) {
        ("delete", ExprKind::Attribute(of, name)) => {
            Expr::operation("delete", vec![*of, Expr::text(&name, span)], span)
        }
        ("delete", ExprKind::Index(of, key)) => Expr::operation("delete", vec![*of, *key], span),
        ("!", kind) => Expr::new(ExprKind::Not(Box::new(Expr::new(kind, operand.span))), span),
        (sign @ ("-" | "+"), kind) => {
            binary(sign, Expr::number(0.0, span), Expr::new(kind, operand.span), span)
        }
        (other, kind) => Expr::operation(other, vec![Expr::new(kind, operand.span)], span),
    }
}

fn assignment(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let is_update = node.kind() == "update_expression";
    let side = if is_update { "argument" } else { "left" };
    let target = pattern(lowering, node.child_by_field_name(side));
    let mut value = if is_update { Expr::number(1.0, span) } else { field(lowering, node, "right") };
    let operator = lowering.field_source(node, "operator");
    // `+=` and `++` both end in a character to drop.
    if let Some(token) = operator.get(..operator.len().wrapping_sub(1)) {
        value = binary(token, field(lowering, node, side), value, span);
    }
    if let Pattern::Name(name) = &target
        && lowering.functions > 0
    {
        lowering.reassigned.push(name.clone());
    }
    Expr::assign(target, value, false, span)
}

pub(super) fn key(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "computed_property_name" => inner(lowering, node),
        "string" | "number" => expression(lowering, node),
        _ => Expr::text(lowering.source(node), lowering.span(node)),
    }
}

fn property(lowering: &mut Lowering<'_>, node: Node<'_>) -> Property {
    let name = node.child_by_field_name("key").or(node.child_by_field_name("name")).unwrap_or(node);
    let value = match node.kind() {
        "pair" => field(lowering, node, "value"),
        "method_definition" => lowering.nested(node, definitions::function),
        "shorthand_property_identifier" => expression(lowering, node),
        _ => return Property { key: None, value: inner(lowering, node) },
    };
    Property { key: Some(key(lowering, name)), value }
}

fn string(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let text = lowering.text;
    let literal = |start: usize, end: usize| {
        Expr::text(&escapes::unescape(Span::new(start, end).of(text), Language::TypeScript), span)
    };
    let mut parts = Vec::new();
    let mut start = node.start_byte() + 1;
    for substitution in children(node).into_iter().filter(|child| child.kind() == "template_substitution") {
        parts.push(literal(start, substitution.start_byte()));
        parts.push(inner(lowering, substitution));
        start = substitution.end_byte();
    }
    let last = literal(start, node.end_byte().saturating_sub(1));
    if parts.is_empty() {
        return last;
    }
    parts.push(last);
    Expr::new(ExprKind::Template(parts), span)
}

pub(super) fn pattern(lowering: &mut Lowering<'_>, node: Option<Node<'_>>) -> Pattern {
    let Some(node) = node else { return Pattern::Ignored };
    if lowering.depth >= MAX_DEPTH {
        return Pattern::Ignored;
    }
    lowering.depth += 1;
    let lowered = match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => Pattern::Name(lowering.source(node).into()),
        "member_expression" | "subscript_expression" | "non_null_expression" | "parenthesized_expression" => {
            Pattern::Place(expression(lowering, node))
        }
        "rest_pattern" => Pattern::Rest(Box::new(pattern(lowering, first_child(node)))),
        "assignment_pattern" | "object_assignment_pattern" => {
            let target = pattern(lowering, node.child_by_field_name("left"));
            Pattern::WithDefault(Box::new(target), field(lowering, node, "right"))
        }
        "array_pattern" => list_pattern(lowering, node),
        "object_pattern" => object_pattern(lowering, node),
        _ => Pattern::Ignored,
    };
    lowering.depth -= 1;
    lowered
}

/// Commas are counted, since `[, second]` leaves a hole.
fn list_pattern(lowering: &mut Lowering<'_>, node: Node<'_>) -> Pattern {
    let mut items = Vec::new();
    let mut commas = 0;
    for child in node.children(&mut node.walk()) {
        if child.kind() == "," {
            commas += 1;
            items.resize_with(commas, || Pattern::Ignored);
        } else if child.is_named() && !child.is_extra() {
            items.push(pattern(lowering, Some(child)));
        }
    }
    Pattern::List(items)
}

fn object_pattern(lowering: &mut Lowering<'_>, node: Node<'_>) -> Pattern {
    let mut entries = Vec::new();
    for entry in children(node) {
        let (name, target) = match entry.kind() {
            "rest_pattern" => (None, first_child(entry)),
            "pair_pattern" => (Some(lowering.field_source(entry, "key")), entry.child_by_field_name("value")),
            "object_assignment_pattern" => (Some(lowering.field_source(entry, "left")), Some(entry)),
            _ => (Some(lowering.source(entry)), Some(entry)),
        };
        entries.push((name.map(|name| unquoted(name).into()), pattern(lowering, target)));
    }
    Pattern::Object(entries)
}
