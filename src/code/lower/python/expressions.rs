//! Python's expressions and type hints.

use tree_sitter::Node;

use super::{assignment, definitions};
use crate::code::ast::{
    Argument, Expr, ExprKind, Function, Operator, Pattern, Property, Spanned, Statement, StatementKind,
};
use crate::code::lower::{
    Lowering, MAX_DEPTH, binary, children, escapes, fields, first_child, number, parse,
};
use crate::files::Language;

pub(super) fn expression(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    lowering.nested(node, lower_expression)
}

pub(super) fn field(lowering: &mut Lowering<'_>, node: Node<'_>, name: &str) -> Expr {
    match node.child_by_field_name(name) {
        Some(child) => expression(lowering, child),
        None => lowering.opaque(node),
    }
}

fn all(lowering: &mut Lowering<'_>, nodes: Vec<Node<'_>>) -> Vec<Expr> {
    nodes.into_iter().map(|node| expression(lowering, node)).collect()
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
        "identifier" => return lowering.variable(node),
        "none" => ExprKind::Null,
        "true" => ExprKind::Bool(true),
        "false" => ExprKind::Bool(false),
        "ellipsis" => ExprKind::Name("Ellipsis".into()),
        "integer" | "float" => match number(lowering.source(node)) {
            Some(number) => return Expr::number(number, span),
            None => return lowering.opaque(node),
        },
        "string" => return string(lowering, &[node], node),
        "concatenated_string" => return string(lowering, &children(node), node),
        "parenthesized_expression" | "await" | "type" => return inner(lowering, node),
        "list" | "tuple" | "set" | "expression_list" => ExprKind::List(all(lowering, children(node))),
        "list_splat" => ExprKind::Spread(Box::new(inner(lowering, node))),
        "dictionary" => {
            ExprKind::Object(children(node).into_iter().map(|entry| property(lowering, entry)).collect())
        }
        "attribute" => {
            return field(lowering, node, "object").attribute(lowering.field_source(node, "attribute"), span);
        }
        "subscript" => {
            let of = field(lowering, node, "value");
            return index(of, all(lowering, fields(node, "subscript")), node, lowering);
        }
        "slice" => {
            let colons = lowering.source(node).find(':').unwrap_or(0);
            let mut operands = all(lowering, children(node));
            if colons == 0 {
                operands.insert(0, Expr::number(0.0, span));
            }
            return Expr::operation("slice", operands, span);
        }
        "call" if lowering.field_source(node, "function") == "super" => ExprKind::Super,
        "call" => {
            let callee = field(lowering, node, "function");
            ExprKind::Call(Box::new(callee), arguments(lowering, node.child_by_field_name("arguments")))
        }
        "lambda" => ExprKind::Function(Box::new(definitions::function(lowering, node))),
        "binary_operator" | "boolean_operator" => {
            let (left, right) = (field(lowering, node, "left"), field(lowering, node, "right"));
            return binary(lowering.field_source(node, "operator"), left, right, span);
        }
        "comparison_operator" => return comparison(lowering, node),
        "not_operator" => ExprKind::Not(Box::new(field(lowering, node, "argument"))),
        "unary_operator" => {
            let operand = field(lowering, node, "argument");
            return binary(lowering.field_source(node, "operator"), Expr::number(0.0, span), operand, span);
        }
        "conditional_expression" => match <[Expr; 3]>::try_from(all(lowering, children(node))) {
            Ok([then, condition, otherwise]) => ExprKind::Conditional(Box::new([condition, then, otherwise])),
            Err(_) => return lowering.opaque(node),
        },
        "assignment" | "augmented_assignment" => return assignment(lowering, node),
        "named_expression" => {
            let target = pattern(lowering, node.child_by_field_name("name"));
            return Expr::assign(target, field(lowering, node, "value"), true, span);
        }
        "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
            return comprehension(lowering, node);
        }
        "generic_type" | "union_type" | "member_type" => return annotation(lowering, node),
        other => return Expr::operation(other, all(lowering, children(node)), span),
    };
    Expr::new(kind, span)
}

/// Several indices are one tuple.
fn index(of: Expr, mut indices: Vec<Expr>, node: Node<'_>, lowering: &Lowering<'_>) -> Expr {
    let span = lowering.span(node);
    let index = if indices.len() == 1 { indices.remove(0) } else { Expr::new(ExprKind::List(indices), span) };
    Expr::new(ExprKind::Index(Box::new(of), Box::new(index)), span)
}

fn property(lowering: &mut Lowering<'_>, node: Node<'_>) -> Property {
    if node.kind() != "pair" {
        return Property { key: None, value: inner(lowering, node) };
    }
    Property { key: Some(field(lowering, node, "key")), value: field(lowering, node, "value") }
}

pub(super) fn arguments(lowering: &mut Lowering<'_>, list: Option<Node<'_>>) -> Vec<Argument> {
    let Some(list) = list else { return Vec::new() };
    if list.kind() != "argument_list" {
        return vec![Argument::Positional(expression(lowering, list))];
    }
    let mut arguments = Vec::new();
    for node in children(list) {
        arguments.push(match node.kind() {
            "keyword_argument" => {
                let name = lowering.field_source(node, "name").into();
                let span = lowering.span(node.child_by_field_name("name").unwrap_or(node));
                Argument::Keyword(Spanned { kind: name, span }, field(lowering, node, "value"))
            }
            "dictionary_splat" => Argument::Keywords(inner(lowering, node)),
            _ => Argument::Positional(expression(lowering, node)),
        });
    }
    arguments
}

fn comparison(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let tokens: Vec<&str> =
        node.children_by_field_name("operators", &mut node.walk()).map(|token| token.kind()).collect();
    let operands = all(lowering, children(node));
    match (<[Expr; 2]>::try_from(operands), &tokens[..]) {
        (Ok([left, right]), ["not in"]) => {
            Expr::new(ExprKind::Not(Box::new(Expr::binary(Operator::In, left, right, span))), span)
        }
        (Ok([left, right]), _) => binary(&tokens.join(" "), left, right, span),
        (Err(operands), _) => Expr::operation(&tokens.join(" "), operands, span),
    }
}

/// Adjacent literals are one string.
fn string(lowering: &mut Lowering<'_>, literals: &[Node<'_>], whole: Node<'_>) -> Expr {
    let span = lowering.span(whole);
    let (mut parts, mut text) = (Vec::new(), String::new());
    for &literal in literals {
        let mut prefix = String::new();
        for piece in children(literal) {
            match piece.kind() {
                "string_start" => prefix = lowering.source(piece).to_ascii_lowercase(),
                "string_content" => {
                    let mut written = lowering.source(piece).to_owned();
                    if prefix.contains('f') {
                        written = written.replace("{{", "{").replace("}}", "}");
                    }
                    if prefix.contains('r') {
                        text += &escapes::raw(&written);
                    } else {
                        text += &escapes::unescape(&written, Language::Python);
                    }
                }
                "interpolation" => {
                    parts.push(Expr::text(&std::mem::take(&mut text), span));
                    parts.push(interpolation(lowering, piece));
                }
                _ => {}
            }
        }
    }
    if parts.is_empty() {
        return Expr::text(&text, span);
    }
    parts.push(Expr::text(&text, span));
    Expr::new(ExprKind::Template(parts), span)
}

fn interpolation(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let (span, value) = (lowering.span(node), field(lowering, node, "expression"));
    let format =
        [lowering.field_source(node, "type_conversion"), lowering.field_source(node, "format_specifier")];
    match format.concat().as_str() {
        "" | "!s" | ":d" | ":s" => value,
        "!r" => Expr::name("repr", span).call(vec![value], span),
        other => Expr::operation("format", vec![value, Expr::text(other, span)], span),
    }
}

/// A comprehension is a function that fills a collection in loops, and that is called at once.
fn comprehension(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    const RESULT: &str = "%result";
    let span = lowering.span(node);
    let clauses = children(node);
    let Some(&element) = clauses.first() else { return lowering.opaque(node) };
    let result = Expr::name(RESULT, span);
    let (empty, add) = if element.kind() == "pair" {
        let place = ExprKind::Index(Box::new(result), Box::new(field(lowering, element, "key")));
        let value = field(lowering, element, "value");
        (
            ExprKind::Object(Vec::new()),
            Expr::assign(Pattern::Place(Expr::new(place, span)), value, false, span),
        )
    } else {
        let item = expression(lowering, element);
        (ExprKind::List(Vec::new()), result.attribute("append", span).call(vec![item], span))
    };
    let mut fill = add.into_statement();
    for &clause in clauses[1..].iter().take(MAX_DEPTH).rev() {
        let kind = if clause.kind() == "for_in_clause" {
            let item = pattern(lowering, clause.child_by_field_name("left"));
            StatementKind::For { item, items: field(lowering, clause, "right"), body: vec![fill] }
        } else {
            StatementKind::If { condition: inner(lowering, clause), then: vec![fill], otherwise: Vec::new() }
        };
        fill = Statement { kind, span };
    }
    let body = vec![
        Statement::declare(RESULT, Expr::new(empty, span), span),
        fill,
        Statement { kind: StatementKind::Return(Expr::name(RESULT, span)), span },
    ];
    Expr::new(ExprKind::Function(Box::new(Function { body, ..Function::default() })), span)
        .call(Vec::new(), span)
}

pub(super) fn pattern(lowering: &mut Lowering<'_>, node: Option<Node<'_>>) -> Pattern {
    let Some(node) = node else { return Pattern::Ignored };
    if lowering.depth >= MAX_DEPTH {
        return Pattern::Ignored;
    }
    lowering.depth += 1;
    let lowered = match node.kind() {
        "identifier" => Pattern::Name(lowering.source(node).into()),
        "attribute" | "subscript" => Pattern::Place(expression(lowering, node)),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            Pattern::List(children(node).into_iter().map(|item| pattern(lowering, Some(item))).collect())
        }
        "list_splat_pattern" => Pattern::Rest(Box::new(pattern(lowering, first_child(node)))),
        _ => Pattern::Ignored,
    };
    lowering.depth -= 1;
    lowered
}

/// A type hint. In one, a string is code, but for the values of `Literal` and the notes of `Annotated`.
pub(super) fn annotation(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    lowering.nested(node, lower_annotation)
}

fn lower_annotation(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    match (node.kind(), &children(node)[..]) {
        ("type" | "parenthesized_expression", &[only]) => annotation(lowering, only),
        ("string", &[_, content, _]) => quoted_annotation(lowering, content),
        ("union_type" | "binary_operator", &[left, right]) => {
            let (left, right) = (annotation(lowering, left), annotation(lowering, right));
            Expr::binary(Operator::BitOr, left, right, span)
        }
        ("member_type", &[of, name]) => annotation(lowering, of).attribute(lowering.source(name), span),
        ("generic_type", &[of, list]) => generic(lowering, node, of, &children(list)),
        ("subscript", [of, arguments @ ..]) => generic(lowering, node, *of, arguments),
        ("generic_type" | "union_type" | "member_type", _) => lowering.opaque(node),
        _ => expression(lowering, node),
    }
}

fn generic(lowering: &mut Lowering<'_>, node: Node<'_>, of: Node<'_>, arguments: &[Node<'_>]) -> Expr {
    let name = lowering.source(of);
    let mut lowered = Vec::new();
    for (position, &argument) in arguments.iter().enumerate() {
        let is_value = name.ends_with("Literal") || (name.ends_with("Annotated") && position > 0);
        lowered.push(if is_value { expression(lowering, argument) } else { annotation(lowering, argument) });
    }
    index(expression(lowering, of), lowered, node, lowering)
}

fn quoted_annotation(lowering: &mut Lowering<'_>, content: Node<'_>) -> Expr {
    let text = lowering.source(content);
    let Some(tree) = parse(text, Language::Python, "") else { return lowering.opaque(content) };
    let Some(statement) = first_child(tree.root_node()) else { return lowering.opaque(content) };
    if tree.root_node().has_error() {
        return lowering.opaque(content);
    }
    let hint = match statement.kind() {
        "expression_statement" => first_child(statement).unwrap_or(statement),
        _ => statement,
    };
    let mut quoted = Lowering { depth: lowering.depth, ..Lowering::new(text, lowering.span(content).start) };
    annotation(&mut quoted, hint)
}
