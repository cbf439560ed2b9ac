//! Python's statements.

mod definitions;
mod expressions;

use tree_sitter::Node;

use self::expressions::{annotation, expression, field, pattern};
use super::{Lowering, binary, children, fields, first_child};
use crate::code::ast::{Expr, ExprKind, Name, Pattern, Statement, StatementKind};

pub(super) fn module(lowering: &mut Lowering<'_>, root: Node<'_>) -> Vec<Statement> {
    block(lowering, Some(root))
}

fn block(lowering: &mut Lowering<'_>, node: Option<Node<'_>>) -> Vec<Statement> {
    let mut statements = Vec::new();
    for child in node.map(children).unwrap_or_default() {
        lowering.nested_statement(child, &mut statements, statement);
    }
    statements
}

fn statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let kind = match node.kind() {
        "expression_statement" => {
            into.extend(children(node).into_iter().map(|child| expression(lowering, child).into_statement()));
            return;
        }
        "function_definition" | "class_definition" | "decorated_definition" => {
            let (name, value) = definitions::definition(lowering, node);
            into.push(Statement::declare(&name, value, span));
            return;
        }
        "type_alias_statement" => {
            let name = lowering.field_source(node, "left");
            let name = name.split('[').next().unwrap_or(name);
            if let Some(value) = node.child_by_field_name("right") {
                into.push(Statement::declare(name, annotation(lowering, value), span));
            }
            return;
        }
        "import_statement" => return import(lowering, node, into),
        "import_from_statement" => return import_from(lowering, node, into),
        "try_statement" => return try_statement(lowering, node, into),
        "with_statement" => return with_statement(lowering, node, into),
        "match_statement" => return match_statement(lowering, node, into),
        "global_statement" | "nonlocal_statement" => {
            for name in children(node) {
                lowering.reassigned.push(lowering.source(name).into());
            }
            return;
        }
        "delete_statement" => return delete(lowering, node, into),
        "if_statement" => if_statement(lowering, node),
        "for_statement" => StatementKind::For {
            item: pattern(lowering, node.child_by_field_name("left")),
            items: field(lowering, node, "right"),
            body: block(lowering, node.child_by_field_name("body")),
        },
        "while_statement" => StatementKind::While {
            condition: field(lowering, node, "condition"),
            body: block(lowering, node.child_by_field_name("body")),
            step: None,
        },
        "return_statement" => StatementKind::Return(match first_child(node) {
            Some(value) => expression(lowering, value),
            None => Expr::new(ExprKind::Null, span),
        }),
        "raise_statement" => StatementKind::Throw,
        "break_statement" => StatementKind::Break,
        "continue_statement" => StatementKind::Continue,
        "pass_statement" | "assert_statement" | "future_import_statement" | "ERROR" => return,
        _ => StatementKind::Expr(expression(lowering, node)),
    };
    into.push(Statement { kind, span });
}

/// `a.b as c` gives `a.b` and `c`.
fn name_and_alias<'s>(lowering: &Lowering<'s>, node: Node<'_>) -> (&'s str, Option<&'s str>) {
    if node.kind() == "aliased_import" {
        (lowering.field_source(node, "name"), Some(lowering.field_source(node, "alias")))
    } else {
        (lowering.source(node), None)
    }
}

fn import(lowering: &Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    for imported in fields(node, "name") {
        let (module, alias) = name_and_alias(lowering, imported);
        // `import a.b` runs `a.b` and binds `a`.
        let top = module.split('.').next().unwrap_or(module);
        let (name, specifier) = alias.map_or((top, top), |alias| (alias, module));
        if specifier != module {
            into.push(Statement { kind: StatementKind::Load(module.into()), span });
        }
        let kind = StatementKind::Import { name: name.into(), specifier: specifier.into(), member: None };
        into.push(Statement { kind, span });
    }
}

fn import_from(lowering: &Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let specifier = lowering.field_source(node, "module_name");
    let names = fields(node, "name");
    if names.is_empty() {
        into.push(Statement { kind: StatementKind::ImportAll(specifier.into()), span });
    }
    for imported in names {
        let (member, alias) = name_and_alias(lowering, imported);
        let name = alias.unwrap_or(member).into();
        let kind = StatementKind::Import { name, specifier: specifier.into(), member: Some(member.into()) };
        into.push(Statement { kind, span });
    }
}

fn if_statement(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let mut otherwise = Vec::new();
    for clause in fields(node, "alternative").into_iter().take(super::MAX_DEPTH).rev() {
        if clause.kind() == "else_clause" {
            otherwise = block(lowering, clause.child_by_field_name("body"));
            continue;
        }
        let mut span = lowering.span(clause);
        span.end = lowering.span(node).end;
        otherwise = vec![Statement { kind: branch(lowering, clause, otherwise), span }];
    }
    branch(lowering, node, otherwise)
}

fn branch(lowering: &mut Lowering<'_>, node: Node<'_>, otherwise: Vec<Statement>) -> StatementKind {
    let condition = field(lowering, node, "condition");
    let then = block(lowering, node.child_by_field_name("consequence"));
    StatementKind::If { condition, then, otherwise }
}

/// Nothing is taken to raise, so the handlers are left out.
fn try_statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    into.extend(block(lowering, node.child_by_field_name("body")));
    for clause in children(node) {
        if matches!(clause.kind(), "else_clause" | "finally_clause") {
            into.extend(block(lowering, children(clause).pop()));
        }
    }
}

fn with_statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    for item in first_child(node).map(children).unwrap_or_default() {
        let Some(value) = item.child_by_field_name("value") else { continue };
        let span = lowering.span(item);
        match (value.child_by_field_name("alias"), first_child(value)) {
            (Some(alias), Some(manager)) => {
                let target = pattern(lowering, first_child(alias));
                into.push(Expr::assign(target, expression(lowering, manager), true, span).into_statement());
            }
            _ => into.push(expression(lowering, value).into_statement()),
        }
    }
    into.extend(block(lowering, node.child_by_field_name("body")));
}

/// Each case is a branch whose condition is unknown.
fn match_statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    for case in node.child_by_field_name("body").map(children).unwrap_or_default() {
        let span = lowering.span(case);
        let mut operands = vec![field(lowering, node, "subject")];
        operands.extend(first_child(case).map(|written| lowering.opaque(written)));
        let then = block(lowering, case.child_by_field_name("consequence"));
        let condition = Expr::operation("case", operands, span);
        into.push(Statement { kind: StatementKind::If { condition, then, otherwise: Vec::new() }, span });
    }
}

/// `del d[key]` is `d.pop(key)`.
fn delete(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    if let Some(target) = first_child(node)
        && target.kind() == "subscript"
    {
        let pop = field(lowering, target, "value").attribute("pop", span);
        into.push(pop.call(vec![field(lowering, target, "subscript")], span).into_statement());
    }
}

fn assignment(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let Some(right) = node.child_by_field_name("right") else { return Expr::new(ExprKind::Undefined, span) };
    let target = pattern(lowering, node.child_by_field_name("left"));
    let mut value = expression(lowering, right);
    if let Some(operator) = node.child_by_field_name("operator") {
        let token = lowering.source(operator).trim_end_matches('=');
        value = binary(token, field(lowering, node, "left"), value, span);
    }
    let is_global = |name: &Name| lowering.functions > 0 && lowering.reassigned.contains(name);
    let declares = !matches!(&target, Pattern::Name(name) if is_global(name));
    Expr::assign(target, value, declares, span)
}
