//! Python's functions and classes.

use tree_sitter::Node;

use super::block;
use super::expressions::{annotation, arguments, expression, field};
use crate::code::ast::{
    Argument, Class, Expr, ExprKind, Function, Member, MemberKind, Name, Parameter, ParameterKind, Pattern,
    Spanned, Statement, StatementKind,
};
use crate::code::lower::{Lowering, children, first_child};

/// The name of a `def` or `class`, and its value with the decorators applied.
pub(super) fn definition(lowering: &mut Lowering<'_>, node: Node<'_>) -> (Name, Expr) {
    let member = decorated(lowering, node, false);
    let value = member.value.unwrap_or(Expr::new(ExprKind::Undefined, lowering.span(node)));
    (member.name, value)
}

fn decorated(lowering: &mut Lowering<'_>, node: Node<'_>, in_class: bool) -> Member {
    let span = lowering.span(node);
    let inner = node.child_by_field_name("definition").unwrap_or(node);
    let mut decorators: Vec<Node<'_>> = children(node)
        .into_iter()
        .filter(|child| child.kind() == "decorator")
        .filter_map(first_child)
        .collect();
    let mut take = |names: &[&str]| {
        let before = decorators.len();
        decorators.retain(|&decorator| !names.contains(&lowering.source(decorator)));
        decorators.len() < before
    };
    let is_static = take(&["staticmethod"]);
    let is_class_method = take(&["classmethod"]);
    let is_getter = take(&["property", "cached_property", "functools.cached_property"]);

    let kind = if inner.kind() == "class_definition" {
        ExprKind::Class(Box::new(class(lowering, inner)))
    } else {
        let mut function = Function { is_getter, ..function(lowering, inner) };
        let has_receiver =
            function.parameters.first().is_some_and(|first| first.kind.kind == ParameterKind::Usual);
        if in_class && !is_static && has_receiver {
            function.receiver = function.parameters.remove(0).kind.name().map(Name::from);
        }
        ExprKind::Function(Box::new(function))
    };
    // Of more decorators than can be nested, those that may make a tool are kept.
    if decorators.len() > crate::code::lower::MAX_DEPTH {
        decorators.retain(|&decorator| lowering.source(decorator).contains("tool"));
    }
    let mut value = Expr::new(kind, span);
    for decorator in decorators.into_iter().take(crate::code::lower::MAX_DEPTH).rev() {
        let decorator = expression(lowering, decorator);
        let span = decorator.span;
        value = Expr::new(ExprKind::Decorate(Box::new(decorator), Box::new(value)), span);
    }
    Member {
        name: lowering.field_source(inner, "name").into(),
        annotation: None,
        value: Some(value),
        kind: if is_class_method || is_static { MemberKind::Static } else { MemberKind::Shared },
        docstring: None,
    }
}

pub(super) fn function(lowering: &mut Lowering<'_>, node: Node<'_>) -> Function {
    let name = node.child_by_field_name("name");
    let parameters = parameters(lowering, node.child_by_field_name("parameters"));
    let returns = node.child_by_field_name("return_type").map(|hint| annotation(lowering, hint));
    lowering.functions += 1;
    let mut body = if node.kind() == "lambda" {
        let value = field(lowering, node, "body");
        vec![Statement { span: value.span, kind: StatementKind::Return(value) }]
    } else {
        block(lowering, node.child_by_field_name("body"))
    };
    lowering.functions -= 1;
    let docstring = match body.first().map(|first| &first.kind) {
        Some(StatementKind::Expr(first)) => as_docstring(first),
        _ => None,
    };
    if docstring.is_some() {
        body.remove(0);
    }
    Function {
        name: name.map(|name| Spanned { kind: lowering.source(name).into(), span: lowering.span(name) }),
        parameters,
        returns,
        docstring,
        body,
        is_async: lowering.source(node).starts_with("async"),
        ..Function::default()
    }
}

fn as_docstring(expr: &Expr) -> Option<Spanned<Box<str>>> {
    match &expr.kind {
        ExprKind::Text(text) => Some(Spanned { kind: text.clone(), span: expr.span }),
        _ => None,
    }
}

fn parameters(lowering: &mut Lowering<'_>, list: Option<Node<'_>>) -> Vec<Spanned<Parameter>> {
    let mut parameters = Vec::new();
    let mut usual = ParameterKind::Usual;
    for node in list.map(children).unwrap_or_default() {
        let written = match node.kind() {
            "keyword_separator" => {
                usual = ParameterKind::KeywordOnly;
                continue;
            }
            "positional_separator" | "ERROR" => continue,
            "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
                first_child(node).unwrap_or(node)
            }
            _ => node,
        };
        let kind = match written.kind() {
            "list_splat_pattern" => ParameterKind::Rest,
            "dictionary_splat_pattern" => ParameterKind::KeywordRest,
            _ => usual,
        };
        if kind == ParameterKind::Rest {
            usual = ParameterKind::KeywordOnly;
        }
        let parameter = Parameter {
            pattern: Pattern::Name(lowering.source(written).trim_start_matches('*').into()),
            kind,
            annotation: node.child_by_field_name("type").map(|hint| annotation(lowering, hint)),
            default: node.child_by_field_name("value").map(|value| expression(lowering, value)),
        };
        parameters.push(Spanned { kind: parameter, span: lowering.span(node) });
    }
    parameters
}

/// `class Page[T]` has the base `Generic[T]`.
fn generic_base(lowering: &Lowering<'_>, variables: Node<'_>) -> Expr {
    let span = lowering.span(variables);
    let mut names = Vec::new();
    for variable in children(variables) {
        let written = lowering.source(variable);
        names.push(Expr::name(written.split([':', '=']).next().unwrap_or(written).trim(), span));
    }
    let names = Expr::new(ExprKind::List(names), span);
    Expr::new(ExprKind::Index(Box::new(Expr::name("Generic", span)), Box::new(names)), span)
}

fn class(lowering: &mut Lowering<'_>, node: Node<'_>) -> Class {
    let mut class = Class {
        name: lowering.field_source(node, "name").into(),
        bases: arguments(lowering, node.child_by_field_name("superclasses")),
        ..Class::default()
    };
    if let Some(variables) = node.child_by_field_name("type_parameters") {
        class.bases.push(Argument::Positional(generic_base(lowering, variables)));
    }
    if lowering.depth >= crate::code::lower::MAX_DEPTH {
        return class;
    }
    lowering.depth += 1;
    for statement in node.child_by_field_name("body").map(children).unwrap_or_default() {
        let span = lowering.span(statement);
        let inner = match statement.kind() {
            "expression_statement" => first_child(statement).unwrap_or(statement),
            _ => statement,
        };
        match inner.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => {
                class.members.push(Spanned { kind: decorated(lowering, inner, true), span });
            }
            "assignment" => {
                let member = Member {
                    name: lowering.field_source(inner, "left").into(),
                    annotation: inner.child_by_field_name("type").map(|hint| annotation(lowering, hint)),
                    value: inner.child_by_field_name("right").map(|value| expression(lowering, value)),
                    kind: MemberKind::Shared,
                    docstring: None,
                };
                class.members.push(Spanned { kind: member, span });
            }
            "string" | "concatenated_string" => {
                let docstring = as_docstring(&expression(lowering, inner));
                match class.members.last_mut() {
                    Some(member) => member.kind.docstring = docstring,
                    None => class.docstring = docstring,
                }
            }
            _ => {}
        }
    }
    lowering.depth -= 1;
    class
}
