//! Go's expressions. A type is an expression too.

use tree_sitter::Node;

use super::{definitions, form};
use crate::code::ast::{Expr, ExprKind, Operator};
use crate::code::go_forms::{GoForm, types};
use crate::code::lower::{Lowering, binary, children, escapes, first_child, number};
use crate::files::Language;
use crate::text::Span;

pub(super) fn expression(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    lowering.nested(node, lower)
}

/// A field of the node. One that is missing, as in half-typed code, is undefined.
pub(super) fn field(lowering: &mut Lowering<'_>, node: Node<'_>, name: &str) -> Expr {
    optional(lowering, node.child_by_field_name(name), node)
}

fn optional(lowering: &mut Lowering<'_>, child: Option<Node<'_>>, parent: Node<'_>) -> Expr {
    match child {
        Some(child) => expression(lowering, child),
        None => Expr::new(ExprKind::Undefined, lowering.span(parent)),
    }
}

pub(super) fn inner(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    optional(lowering, first_child(node), node)
}

pub(super) fn string(lowering: &Lowering<'_>, node: Node<'_>) -> String {
    let written = lowering.source(node);
    let inside = written.get(1..written.len().saturating_sub(1)).unwrap_or("");
    if written.starts_with('`') { escapes::raw(inside) } else { escapes::unescape(inside, Language::Go) }
}

fn lower(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    match node.kind() {
        "identifier" | "type_identifier" | "package_identifier" => lowering.variable(node),
        "interpreted_string_literal" | "raw_string_literal" => Expr::text(&string(lowering, node), span),
        "int_literal" | "float_literal" => match number(lowering.source(node)) {
            Some(number) => Expr::number(number, span),
            None => lowering.opaque(node),
        },
        "iota" => Expr::number(lowering.iota as f64, span),
        "true" | "false" => Expr::new(ExprKind::Bool(node.kind() == "true"), span),
        "nil" => Expr::new(ExprKind::Null, span),
        "parenthesized_expression" | "parenthesized_type" | "type_elem" | "literal_element" => {
            inner(lowering, node)
        }
        "variadic_argument" => Expr::new(ExprKind::Spread(Box::new(inner(lowering, node))), span),
        "selector_expression" => select(lowering, node, "operand", "field"),
        "qualified_type" => select(lowering, node, "package", "name"),
        "index_expression" => {
            form(GoForm::Index, vec![field(lowering, node, "operand"), field(lowering, node, "index")], span)
        }
        "generic_type" => {
            let generic = field(lowering, node, "type");
            with_type_arguments(lowering, generic, node)
        }
        "type_instantiation_expression" => form(GoForm::Index, all(lowering, children(node)), span),
        "slice_expression" => slice(lowering, node),
        "call_expression" => call(lowering, node),
        // The parser also takes `f[T](x)` for a conversion.
        "type_conversion_expression" => {
            form(GoForm::Call, vec![field(lowering, node, "type"), field(lowering, node, "operand")], span)
        }
        "type_assertion_expression" => field(lowering, node, "operand"),
        "unary_expression" => unary(lowering, node),
        "binary_expression" => comparison_or_binary(lowering, node),
        "composite_literal" => {
            let of_type = field(lowering, node, "type");
            composite(lowering, of_type, node.child_by_field_name("body"), span)
        }
        "literal_value" => composite(lowering, Expr::new(ExprKind::Undefined, span), Some(node), span),
        "keyed_element" => {
            form(GoForm::Keyed, vec![field(lowering, node, "key"), field(lowering, node, "value")], span)
        }
        "func_literal" => definitions::function(lowering, node),
        "struct_type" => definitions::structure(lowering, node),
        "function_type" => definitions::function_type(lowering, node),
        "pointer_type" => Expr::operation(types::POINTER, vec![inner(lowering, node)], span),
        "slice_type" => Expr::operation(types::SLICE, vec![field(lowering, node, "element")], span),
        "array_type" | "implicit_length_array_type" => {
            let operands = vec![field(lowering, node, "element"), field(lowering, node, "length")];
            Expr::operation(types::ARRAY, operands, span)
        }
        "map_type" => Expr::operation(
            types::MAP,
            vec![field(lowering, node, "key"), field(lowering, node, "value")],
            span,
        ),
        "interface_type" => Expr::operation(types::INTERFACE, Vec::new(), span),
        "channel_type" => Expr::operation(types::CHANNEL, Vec::new(), span),
        _ => lowering.opaque(node),
    }
}

pub(super) fn all(lowering: &mut Lowering<'_>, nodes: Vec<Node<'_>>) -> Vec<Expr> {
    nodes.into_iter().map(|node| expression(lowering, node)).collect()
}

fn select(lowering: &mut Lowering<'_>, node: Node<'_>, of: &str, name: &str) -> Expr {
    let span = lowering.span(node);
    let name = Expr::text(lowering.field_source(node, name), span);
    form(GoForm::Select, vec![field(lowering, node, of), name], span)
}

fn with_type_arguments(lowering: &mut Lowering<'_>, generic: Expr, node: Node<'_>) -> Expr {
    let Some(arguments) = node.child_by_field_name("type_arguments") else { return generic };
    let span = Span::new(generic.span.start, lowering.span(arguments).end);
    let mut operands = vec![generic];
    operands.extend(all(lowering, children(arguments)));
    form(GoForm::Index, operands, span)
}

fn slice(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let of = field(lowering, node, "operand");
    let mut bounds = match node.child_by_field_name("start") {
        Some(start) => vec![expression(lowering, start)],
        None => vec![Expr::number(0.0, span)],
    };
    if let Some(end) = node.child_by_field_name("end") {
        bounds.push(expression(lowering, end));
    }
    Expr::new(ExprKind::Index(Box::new(of), Box::new(Expr::operation("slice", bounds, span))), span)
}

fn call(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let callee = field(lowering, node, "function");
    let mut operands = vec![with_type_arguments(lowering, callee, node)];
    let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
    operands.extend(all(lowering, arguments));
    form(GoForm::Call, operands, lowering.span(node))
}

fn unary(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let operand = field(lowering, node, "operand");
    match lowering.field_source(node, "operator") {
        "&" => form(GoForm::Address, vec![operand], span),
        "*" => form(GoForm::Dereference, vec![operand], span),
        "!" => not(operand, span),
        "+" => operand,
        "-" => Expr::binary(Operator::Subtract, Expr::number(0.0, span), operand, span),
        other => Expr::operation(other, vec![operand], span),
    }
}

fn not(operand: Expr, span: Span) -> Expr {
    Expr::new(ExprKind::Not(Box::new(operand)), span)
}

/// A field or a key that was never set is null to the evaluator, and must equal the zero value of its type.
fn comparison_or_binary(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let (left, right) = (field(lowering, node, "left"), field(lowering, node, "right"));
    let token = lowering.field_source(node, "operator");
    if !matches!(token, "==" | "!=") {
        return binary(token, left, right, span);
    }
    let is_zero = match &right.kind {
        ExprKind::Null => form(GoForm::IsNil, vec![left], span),
        ExprKind::Number(0) => not(left, span),
        ExprKind::Text(text) if text.is_empty() => not(left, span),
        _ => return binary(token, left, right, span),
    };
    if token == "==" { is_zero } else { not(is_zero, span) }
}

fn composite(lowering: &mut Lowering<'_>, of_type: Expr, body: Option<Node<'_>>, span: Span) -> Expr {
    let mut operands = vec![of_type];
    operands.extend(all(lowering, body.map(children).unwrap_or_default()));
    form(GoForm::Composite, operands, span)
}
