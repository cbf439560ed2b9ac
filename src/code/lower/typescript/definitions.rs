//! The functions, classes, enums and namespaces of TypeScript and JavaScript.

use tree_sitter::Node;

use super::expressions::{expression, key, pattern};
use super::modules::{declared_names, unquoted};
use super::statements;
use crate::code::ast::{
    Argument, CONSTRUCTOR, Class, Expr, ExprKind, Function, Member, MemberKind, Parameter, ParameterKind,
    Pattern, Property, Spanned, Statement, StatementKind,
};
use crate::code::lower::{Lowering, MAX_DEPTH, children, first_child, has_token};

pub(super) fn function(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut function = Function {
        name: node
            .child_by_field_name("name")
            .map(|name| Spanned { kind: lowering.source(name).into(), span: lowering.span(name) }),
        // An arrow function sees the `this` around it.
        receiver: (node.kind() != "arrow_function").then(|| "this".into()),
        is_getter: node.kind() == "method_definition" && has_token(node, "get"),
        is_async: has_token(node, "async"),
        ..Function::default()
    };
    let written = match node.child_by_field_name("parameters") {
        Some(list) => children(list),
        None => Vec::from_iter(node.child_by_field_name("parameter")),
    };
    for node in written {
        let span = lowering.span(node);
        if lowering.field_source(node, "pattern") == "this" {
            continue;
        }
        let parameter = parameter(lowering, node);
        // `constructor(private server)` also sets `this.server`.
        if let Some(name) = parameter.name()
            && (has_token(node, "accessibility_modifier") || has_token(node, "readonly"))
        {
            let place = Pattern::Place(Expr::name("this", span).attribute(name, span));
            function.body.push(Expr::assign(place, Expr::name(name, span), false, span).into_statement());
        }
        function.parameters.push(Spanned { kind: parameter, span });
    }
    lowering.functions += 1;
    match node.child_by_field_name("body") {
        Some(block) if block.kind() == "statement_block" => {
            function.body.extend(statements(lowering, children(block)));
        }
        Some(value) => {
            let span = lowering.span(value);
            function.body.push(Statement { kind: StatementKind::Return(expression(lowering, value)), span });
        }
        None => {}
    }
    lowering.functions -= 1;
    Expr::new(ExprKind::Function(Box::new(function)), lowering.span(node))
}

fn parameter(lowering: &mut Lowering<'_>, node: Node<'_>) -> Parameter {
    let (pattern, kind) = match pattern(lowering, node.child_by_field_name("pattern").or(Some(node))) {
        Pattern::Rest(inner) => (*inner, ParameterKind::Rest),
        other => (other, ParameterKind::Usual),
    };
    let annotation = node.child_by_field_name("type").and_then(first_child);
    Parameter {
        pattern,
        kind,
        annotation: annotation.and_then(|annotation| type_name(lowering, annotation)),
        default: node.child_by_field_name("value").map(|value| expression(lowering, value)),
    }
}

/// Only a type that is one name is kept. It tells what a parameter is when no call shows that.
fn type_name(lowering: &Lowering<'_>, node: Node<'_>) -> Option<Expr> {
    match node.kind() {
        "type_identifier" => Some(Expr::name(lowering.source(node), lowering.span(node))),
        "generic_type" => type_name(lowering, node.child_by_field_name("name")?),
        _ => None,
    }
}

pub(super) fn class(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut class = Class { name: lowering.field_source(node, "name").into(), ..Class::default() };
    for heritage in children(node).into_iter().filter(|child| child.kind() == "class_heritage") {
        for base in children(heritage).into_iter().filter_map(|clause| clause.child_by_field_name("value")) {
            class.bases.push(Argument::Positional(expression(lowering, base)));
        }
    }
    let mut decorators = Vec::new();
    for member in node.child_by_field_name("body").map(children).unwrap_or_default() {
        let (mut value, kind) = match member.kind() {
            "decorator" => {
                decorators.extend(first_child(member));
                continue;
            }
            "method_definition" if !has_token(member, "set") => {
                (function(lowering, member), MemberKind::Shared)
            }
            "public_field_definition" => match member.child_by_field_name("value") {
                Some(value) => (expression(lowering, value), MemberKind::Field),
                None => continue,
            },
            _ => continue,
        };
        let mut span = lowering.span(member);
        // A decorator's arguments may describe a tool. What it does to the method is not followed.
        for decorator in decorators.drain(..).take(MAX_DEPTH).rev() {
            span.start = lowering.span(decorator).start;
            let unknown = Expr::operation("decorator", vec![expression(lowering, decorator)], span);
            value = Expr::new(ExprKind::Decorate(Box::new(unknown), Box::new(value)), span);
        }
        let name = match unquoted(lowering.field_source(member, "name")) {
            "constructor" => CONSTRUCTOR,
            name => name,
        };
        let kind = if has_token(member, "static") { MemberKind::Static } else { kind };
        let lowered =
            Member { name: name.into(), annotation: None, value: Some(value), kind, docstring: None };
        class.members.push(Spanned { kind: lowered, span });
    }
    Expr::new(ExprKind::Class(Box::new(class)), lowering.span(node))
}

/// An enum is an object. A member with no value counts on from the one before it.
pub(super) fn enumeration(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut properties = Vec::new();
    let mut next = 0.0;
    for member in node.child_by_field_name("body").map(children).unwrap_or_default() {
        let value = match member.child_by_field_name("value") {
            Some(value) => expression(lowering, value),
            None => Expr::number(next, lowering.span(member)),
        };
        if let ExprKind::Number(bits) = value.kind {
            next = f64::from_bits(bits) + 1.0;
        }
        let name = member.child_by_field_name("name").unwrap_or(member);
        properties.push(Property { key: Some(key(lowering, name)), value });
    }
    Expr::new(ExprKind::Object(properties), lowering.span(node))
}

/// A namespace is a function that returns its variables, and that is called at once.
pub(super) fn namespace(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let mut body = statements(lowering, node.child_by_field_name("body").map(children).unwrap_or_default());
    body.retain(|statement| !matches!(statement.kind, StatementKind::Export { .. }));
    let mut properties = Vec::new();
    for name in declared_names(&body) {
        properties.push(Property { key: Some(Expr::text(&name, span)), value: Expr::name(&name, span) });
    }
    body.push(Statement { kind: StatementKind::Return(Expr::new(ExprKind::Object(properties), span)), span });
    Expr::new(ExprKind::Function(Box::new(Function { body, ..Function::default() })), span)
        .call(Vec::new(), span)
}
