//! The statements of TypeScript and JavaScript.

mod definitions;
mod expressions;
mod modules;
pub(super) mod newer_syntax;

use tree_sitter::Node;

use self::expressions::{expression, field, pattern};
use super::{Lowering, MAX_DEPTH, children, fields, first_child};
use crate::code::ast::{Expr, ExprKind, Operator, Pattern, Statement, StatementKind};
use crate::files::has_extension;

pub(super) fn module(lowering: &mut Lowering<'_>, root: Node<'_>, path: &str) -> Vec<Statement> {
    let mut body = statements(lowering, children(root));
    if has_extension(path, &["ts", "tsx", "mts", "cts"]) {
        modules::mark_type_imports(lowering, &mut body);
    }
    body
}

/// Function declarations come first, and then imports. A module in a cycle of imports can so call the functions.
fn statements(lowering: &mut Lowering<'_>, nodes: Vec<Node<'_>>) -> Vec<Statement> {
    let (mut functions, mut imports, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for node in nodes {
        let into = match node.child_by_field_name("declaration").unwrap_or(node).kind() {
            "function_declaration" => &mut functions,
            "import_statement" => &mut imports,
            _ => &mut others,
        };
        lowering.nested_statement(node, into, statement);
    }
    functions.into_iter().chain(imports).chain(others).collect()
}

/// The body of a branch or a loop.
fn body(lowering: &mut Lowering<'_>, node: Option<Node<'_>>) -> Vec<Statement> {
    statements(lowering, Vec::from_iter(node))
}

fn statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let kind = match node.kind() {
        "expression_statement" => match first_child(node) {
            Some(inner) if inner.kind() == "internal_module" => return statement(lowering, inner, into),
            Some(inner) => StatementKind::Expr(expression(lowering, inner)),
            None => return,
        },
        "lexical_declaration" | "variable_declaration" => return declaration(lowering, node, into),
        "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration"
        | "internal_module" => {
            let value = expression(lowering, node);
            into.push(Statement::declare(lowering.field_source(node, "name"), value, span));
            return;
        }
        "import_statement" => return modules::import(lowering, node, into),
        "export_statement" => return modules::export(lowering, node, into),
        "statement_block" => StatementKind::Block(statements(lowering, children(node))),
        "if_statement" => StatementKind::If {
            condition: field(lowering, node, "condition"),
            then: body(lowering, node.child_by_field_name("consequence")),
            otherwise: body(lowering, node.child_by_field_name("alternative").and_then(first_child)),
        },
        "for_in_statement" => for_each(lowering, node),
        "for_statement" => counting_loop(lowering, node),
        "while_statement" | "do_statement" => StatementKind::While {
            condition: field(lowering, node, "condition"),
            body: body(lowering, node.child_by_field_name("body")),
            step: None,
        },
        "switch_statement" => switch(lowering, node),
        // Nothing is taken to throw, so the handler is left out.
        "try_statement" | "labeled_statement" => {
            into.extend(body(lowering, node.child_by_field_name("body")));
            into.extend(body(lowering, node.child_by_field_name("finalizer").and_then(first_child)));
            return;
        }
        "return_statement" => StatementKind::Return(match first_child(node) {
            Some(value) => expression(lowering, value),
            None => Expr::new(ExprKind::Undefined, span),
        }),
        "throw_statement" => StatementKind::Throw,
        "break_statement" => StatementKind::Break,
        "continue_statement" => StatementKind::Continue,
        _ => return,
    };
    into.push(Statement { kind, span });
}

fn declaration(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    for declarator in children(node) {
        let span = lowering.span(declarator);
        let target = pattern(lowering, declarator.child_by_field_name("name"));
        let value = match declarator.child_by_field_name("value") {
            Some(value) => expression(lowering, value),
            None => Expr::new(ExprKind::Undefined, span),
        };
        into.push(Expr::assign(target, value, true, span).into_statement());
    }
}

fn for_each(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let span = lowering.span(node);
    let mut items = field(lowering, node, "right");
    if lowering.field_source(node, "operator") == "in" {
        items = Expr::name("Object", span).attribute("keys", span).call(vec![items], span);
    }
    let item = pattern(lowering, node.child_by_field_name("left"));
    StatementKind::For { item, items, body: body(lowering, node.child_by_field_name("body")) }
}

fn counting_loop(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let span = lowering.span(node);
    let mut block = body(lowering, node.child_by_field_name("initializer"));
    let kind = StatementKind::While {
        condition: field(lowering, node, "condition"),
        body: body(lowering, node.child_by_field_name("body")),
        step: node.child_by_field_name("increment").map(|step| expression(lowering, step)),
    };
    block.push(Statement { kind, span });
    StatementKind::Block(block)
}

/// A chain of `if`s, inside a loop of one turn that `break` can leave.
fn switch(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    const SUBJECT: &str = "%subject";
    let span = lowering.span(node);
    let (mut branches, mut chain) = (Vec::new(), Vec::new());
    let mut condition: Option<Expr> = None;
    for case in node.child_by_field_name("body").map(children).unwrap_or_default().into_iter().take(MAX_DEPTH)
    {
        let then = statements(lowering, fields(case, "body"));
        let Some(value) = case.child_by_field_name("value") else {
            (chain, condition) = (then, None);
            continue;
        };
        let span = lowering.span(case);
        let mut test =
            Expr::binary(Operator::Equal, Expr::name(SUBJECT, span), expression(lowering, value), span);
        if let Some(earlier) = condition.take() {
            test = Expr::binary(Operator::Or, earlier, test, span);
        }
        if then.is_empty() {
            condition = Some(test);
        } else {
            branches.push((test, then));
        }
    }
    for (condition, then) in branches.into_iter().rev() {
        let span = crate::text::Span::new(condition.span.start, span.end);
        chain = vec![Statement { kind: StatementKind::If { condition, then, otherwise: chain }, span }];
    }
    let items = Expr::new(ExprKind::List(vec![field(lowering, node, "value")]), span);
    StatementKind::For { item: Pattern::Name(SUBJECT.into()), items, body: chain }
}
