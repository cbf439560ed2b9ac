//! Go's statements.

use tree_sitter::Node;

use super::definitions::{self, NAMED_RESULTS};
use super::expressions::{all, expression, field, inner};
use super::form;
use crate::code::ast::{Expr, ExprKind, Operator, Pattern, Statement, StatementKind};
use crate::code::go_forms::GoForm;
use crate::code::lower::{Lowering, MAX_DEPTH, binary, children, fields, first_child};
use crate::text::Span;

/// The variable that holds the value of a `switch`.
const SUBJECT: &str = "%subject";

/// The statements of a block or of a `case`.
pub(super) fn block(lowering: &mut Lowering<'_>, node: Option<Node<'_>>) -> Vec<Statement> {
    let mut statements = Vec::new();
    for child in node.map(statement_nodes).unwrap_or_default() {
        lowering.nested_statement(child, &mut statements, statement);
    }
    statements
}

fn statement_nodes(block: Node<'_>) -> Vec<Node<'_>> {
    let list = children(block).into_iter().find(|child| child.kind() == "statement_list");
    list.map(children).unwrap_or_default()
}

/// The statement in one of a node's fields, if it has one.
fn statement_in(lowering: &mut Lowering<'_>, node: Node<'_>, name: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    if let Some(child) = node.child_by_field_name(name) {
        lowering.nested_statement(child, &mut statements, statement);
    }
    statements
}

fn statement(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let kind = match node.kind() {
        "expression_statement" | "go_statement" => {
            into.push(inner(lowering, node).into_statement());
            if !ends_the_program(lowering, node) {
                return;
            }
            StatementKind::Throw
        }
        "short_var_declaration" | "assignment_statement" | "inc_statement" | "dec_statement" => {
            StatementKind::Expr(assignment(lowering, node))
        }
        "var_declaration" | "const_declaration" | "type_declaration" => {
            for definition in definitions::declared_by(lowering, node) {
                into.push(Statement::declare(&definition.name, definition.value, definition.span));
            }
            return;
        }
        "block" => StatementKind::Block(block(lowering, Some(node))),
        "labeled_statement" => {
            for labelled in children(node).into_iter().skip(1) {
                lowering.nested_statement(labelled, into, statement);
            }
            return;
        }
        "if_statement" => branch(lowering, node),
        "for_statement" => for_loop(lowering, node),
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            switch(lowering, node)
        }
        "return_statement" => returned(lowering, node),
        "break_statement" => StatementKind::Break,
        "continue_statement" => StatementKind::Continue,
        _ => return,
    };
    into.push(Statement { kind, span });
}

fn callee_of<'s>(lowering: &Lowering<'s>, call: Node<'_>) -> &'s str {
    if call.kind() == "call_expression" { lowering.field_source(call, "function") } else { "" }
}

fn ends_the_program(lowering: &Lowering<'_>, statement: Node<'_>) -> bool {
    let callee = first_child(statement).map_or("", |call| callee_of(lowering, call));
    matches!(callee, "panic" | "os.Exit" | "log.Fatal" | "log.Fatalf" | "log.Fatalln")
}

pub(super) fn one_or_tuple(mut values: Vec<Expr>, span: Span) -> Expr {
    if values.len() == 1 { values.remove(0) } else { form(GoForm::Tuple, values, span) }
}

/// To return an error is Go's way to throw: what is returned beside it is never used.
fn returned(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let span = lowering.span(node);
    let values = first_child(node).map(children).unwrap_or_default();
    let Some(&last) = values.last() else {
        return StatementKind::Return(form(GoForm::Call, vec![Expr::name(NAMED_RESULTS, span)], span));
    };
    let is_new_error = matches!(callee_of(lowering, last), "fmt.Errorf" | "errors.New");
    if is_new_error || is_checked_error(lowering, last, node) {
        return StatementKind::Throw;
    }
    StatementKind::Return(one_or_tuple(all(lowering, values), span))
}

/// Whether the statement is the `return` of `if err != nil { return …, err }`.
fn is_checked_error(lowering: &Lowering<'_>, value: Node<'_>, statement: Node<'_>) -> bool {
    if lowering.source(value) != "err" {
        return false;
    }
    // Above a statement are its list, its block, and what has the block.
    let Some(owner) = std::iter::successors(Some(statement), Node::parent).nth(3) else { return false };
    lowering.field_source(owner, "condition") == "err != nil"
}

/// The value of `x := y`, which is a copy if `y` is a struct that something else holds.
pub(super) fn assigned_value(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let value = expression(lowering, node);
    if matches!(node.kind(), "identifier" | "selector_expression") {
        return form(GoForm::Copy, vec![value], lowering.span(node));
    }
    value
}

/// The list that one expression gives to several variables.
pub(super) fn several_results(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    match node.kind() {
        "index_expression" => {
            form(GoForm::LookUp, vec![field(lowering, node, "operand"), field(lowering, node, "index")], span)
        }
        "type_assertion_expression" => {
            let value = Pattern::Name(SUBJECT.into());
            let value = Expr::assign(value, field(lowering, node, "operand"), true, span);
            let ok =
                form(GoForm::HasType, vec![Expr::name(SUBJECT, span), field(lowering, node, "type")], span);
            form(GoForm::Results, vec![form(GoForm::Tuple, vec![value, ok], span)], span)
        }
        _ => form(GoForm::Results, vec![expression(lowering, node)], span),
    }
}

fn target(lowering: &mut Lowering<'_>, node: Node<'_>) -> Pattern {
    let span = lowering.span(node);
    match node.kind() {
        "identifier" if lowering.source(node) != "_" => Pattern::Name(lowering.source(node).into()),
        "selector_expression" => {
            let variable = lowering.source(node).split('.').next().unwrap_or("");
            lowering.written_structs.push(variable.into());
            let name = lowering.field_source(node, "field");
            Pattern::Place(holder(lowering, node).attribute(name, span))
        }
        "index_expression" => {
            let (of, key) = (holder(lowering, node), field(lowering, node, "index"));
            Pattern::Place(Expr::new(ExprKind::Index(Box::new(of), Box::new(key)), span))
        }
        _ => Pattern::Ignored,
    }
}

/// What an assignment writes into. `(*pointer).field` is a field of the original, and not of a copy.
fn holder(lowering: &mut Lowering<'_>, place: Node<'_>) -> Expr {
    let mut of = field(lowering, place, "operand");
    if let ExprKind::Go(GoForm::Dereference, operands) = &mut of.kind
        && let Some(pointer) = operands.pop()
    {
        return pointer;
    }
    of
}

fn list_in<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(name).map(children).unwrap_or_default()
}

fn assignment(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let span = lowering.span(node);
    let declares = node.kind() == "short_var_declaration";
    if let ("inc_statement" | "dec_statement", Some(counter)) = (node.kind(), first_child(node)) {
        let step = Expr::number(if node.kind() == "inc_statement" { 1.0 } else { -1.0 }, span);
        let value = Expr::binary(Operator::Add, expression(lowering, counter), step, span);
        return Expr::assign(target(lowering, counter), value, false, span);
    }
    let (left, right) = (list_in(node, "left"), list_in(node, "right"));
    if let (&[place], &[written]) = (&left[..], &right[..]) {
        let mut value = assigned_value(lowering, written);
        let token = lowering.field_source(node, "operator").trim_end_matches('=');
        if !token.is_empty() {
            value = binary(token, expression(lowering, place), value, span);
        }
        if place.kind() == "unary_expression" {
            return form(GoForm::StoreThrough, vec![field(lowering, place, "operand"), value], span);
        }
        return Expr::assign(target(lowering, place), value, declares, span);
    }
    let values = match right[..] {
        [only] => several_results(lowering, only),
        _ => form(GoForm::Results, vec![form(GoForm::Tuple, all(lowering, right), span)], span),
    };
    let targets = left.into_iter().map(|place| target(lowering, place)).collect();
    Expr::assign(Pattern::List(targets), values, declares, span)
}

/// The statement, in one scope with those that Go allows before its condition.
fn after(mut first: Vec<Statement>, kind: StatementKind, span: Span) -> StatementKind {
    if first.is_empty() {
        return kind;
    }
    first.push(Statement { kind, span });
    StatementKind::Block(first)
}

fn branch(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let first = statement_in(lowering, node, "initializer");
    let kind = StatementKind::If {
        condition: field(lowering, node, "condition"),
        then: statement_in(lowering, node, "consequence"),
        otherwise: statement_in(lowering, node, "alternative"),
    };
    after(first, kind, lowering.span(node))
}

fn for_loop(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let span = lowering.span(node);
    let body = statement_in(lowering, node, "body");
    let endless = Expr::new(ExprKind::Bool(true), span);
    let Some(clause) = first_child(node) else { return StatementKind::Block(body) };
    match clause.kind() {
        "range_clause" => range_loop(lowering, clause, body),
        "for_clause" => {
            let first = statement_in(lowering, clause, "initializer");
            let condition = match clause.child_by_field_name("condition") {
                Some(condition) => expression(lowering, condition),
                None => endless,
            };
            let step = clause.child_by_field_name("update").map(|update| assignment(lowering, update));
            after(first, StatementKind::While { condition, body, step }, span)
        }
        "block" => StatementKind::While { condition: endless, body, step: None },
        _ => StatementKind::While { condition: expression(lowering, clause), body, step: None },
    }
}

fn range_loop(lowering: &mut Lowering<'_>, clause: Node<'_>, body: Vec<Statement>) -> StatementKind {
    let span = lowering.span(clause);
    let collection = vec![field(lowering, clause, "right")];
    let variables = list_in(clause, "left");
    if let [key, value] = variables[..]
        && lowering.source(key) == "_"
    {
        let items = form(GoForm::Values, collection, span);
        return StatementKind::For { item: target(lowering, value), items, body };
    }
    let targets = variables.into_iter().map(|variable| target(lowering, variable)).collect();
    StatementKind::For { item: Pattern::List(targets), items: form(GoForm::Pairs, collection, span), body }
}

/// A chain of `if`s. Where a `case` may `break`, the chain is inside a loop of one turn.
fn switch(lowering: &mut Lowering<'_>, node: Node<'_>) -> StatementKind {
    let span = lowering.span(node);
    let mut first = statement_in(lowering, node, "initializer");
    let has_subject = node.child_by_field_name("value").is_some();
    let subject = field(lowering, node, "value");
    first.push(Statement::declare(SUBJECT, subject, Span::at(span.start)));
    for alias in list_in(node, "alias") {
        let span = lowering.span(alias);
        first.push(Statement::declare(lowering.source(alias), Expr::name(SUBJECT, span), span));
    }

    let (mut branches, mut chain) = (Vec::new(), Vec::new());
    for case in children(node).into_iter().filter(|child| child.kind().ends_with("_case")).take(MAX_DEPTH) {
        let case_span = lowering.span(case);
        let statements = StatementKind::Block(block(lowering, Some(case)));
        let then = vec![Statement { kind: statements, span: case_span }];
        match case_condition(lowering, case, has_subject) {
            Some(condition) => branches.push((condition, then, case_span)),
            None => chain = then,
        }
    }
    for (condition, then, case_span) in branches.into_iter().rev() {
        let span = Span::new(case_span.start, span.end);
        chain = vec![Statement { kind: StatementKind::If { condition, then, otherwise: chain }, span }];
    }
    if lowering.source(node).contains("break") {
        let items = Expr::new(ExprKind::List(vec![Expr::new(ExprKind::Null, span)]), span);
        return after(first, StatementKind::For { item: Pattern::Ignored, items, body: chain }, span);
    }
    first.append(&mut chain);
    StatementKind::Block(first)
}

/// `None` for `default`.
fn case_condition(lowering: &mut Lowering<'_>, case: Node<'_>, has_subject: bool) -> Option<Expr> {
    let span = lowering.span(case);
    if case.kind() == "communication_case" {
        return Some(Expr::operation("ready", Vec::new(), span));
    }
    let is_type_case = case.kind() == "type_case";
    let alternatives = if is_type_case { fields(case, "type") } else { list_in(case, "value") };
    let mut condition = None;
    for alternative in alternatives.into_iter().take(MAX_DEPTH) {
        let (subject, value) = (Expr::name(SUBJECT, span), expression(lowering, alternative));
        let test = if is_type_case {
            form(GoForm::HasType, vec![subject, value], span)
        } else if has_subject {
            Expr::binary(Operator::Equal, subject, value, span)
        } else {
            value
        };
        condition = Some(match condition {
            Some(earlier) => Expr::binary(Operator::Or, earlier, test, span),
            None => test,
        });
    }
    condition
}
