//! `import` and `export`.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::expressions::expression;
use super::statement;
use crate::code::ast::{Expr, ExprKind, Name, Pattern, Statement, StatementKind};
use crate::code::lower::{Lowering, children, first_child, has_token};

pub(super) fn unquoted(literal: &str) -> &str {
    literal.trim_matches(['"', '\'', '`'])
}

/// `a as b` gives both names, and `a` gives it twice.
fn name_and_alias<'s>(lowering: &Lowering<'s>, specifier: Node<'_>) -> (&'s str, &'s str) {
    let name = unquoted(lowering.field_source(specifier, "name"));
    match unquoted(lowering.field_source(specifier, "alias")) {
        "" => (name, name),
        alias => (name, alias),
    }
}

fn import_of(name: &str, specifier: &str, member: Option<&str>) -> StatementKind {
    StatementKind::Import { name: name.into(), specifier: specifier.into(), member: member.map(Into::into) }
}

pub(super) fn import(lowering: &Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let specifier = unquoted(lowering.field_source(node, "source"));
    let mut push = |kind| into.push(Statement { kind, span });
    let Some(clause) = first_child(node) else { return };
    match clause.kind() {
        "import_clause" => {}
        "import_require_clause" => {
            let name = first_child(clause).map_or("", |name| lowering.source(name));
            let module = ExprKind::Require(unquoted(lowering.field_source(clause, "source")).into());
            return push(Statement::declare(name, Expr::new(module, span), span).kind);
        }
        _ => return push(StatementKind::Load(specifier.into())),
    }
    for part in children(clause) {
        match part.kind() {
            "identifier" => push(import_of(lowering.source(part), specifier, Some("default"))),
            "namespace_import" => {
                let name = first_child(part).map_or("", |name| lowering.source(name));
                push(import_of(name, specifier, None));
            }
            _ => {
                for imported in children(part) {
                    let (member, name) = name_and_alias(lowering, imported);
                    push(import_of(name, specifier, Some(member)));
                }
            }
        }
    }
}

/// TypeScript drops the import of a name that is never used as a value.
pub(super) fn mark_type_imports(lowering: &Lowering<'_>, body: &mut [Statement]) {
    let mut exported: FxHashSet<Name> = FxHashSet::default();
    for statement in body.iter() {
        if let StatementKind::Export { variable, .. } = &statement.kind {
            exported.insert(variable.clone());
        }
    }
    let used: FxHashSet<&str> = lowering.name_uses.iter().map(|span| span.of(lowering.text)).collect();
    for statement in body {
        if let StatementKind::Import { name, specifier, member } = &statement.kind
            && !used.contains(&**name)
            && !exported.contains(name)
        {
            let (name, specifier, member) = (name.clone(), specifier.clone(), member.clone());
            statement.kind = StatementKind::ImportType { name, specifier, member };
        }
    }
}

pub(super) fn export(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    let span = lowering.span(node);
    let export = |name: &str, variable: &str| Statement {
        kind: StatementKind::Export { name: name.into(), variable: variable.into() },
        span,
    };
    if let Some(declaration) = node.child_by_field_name("declaration") {
        let first = into.len();
        statement(lowering, declaration, into);
        for name in declared_names(&into[first..]) {
            into.push(export(if has_token(node, "default") { "default" } else { &name }, &name));
        }
        return;
    }
    if let Some(value) = node.child_by_field_name("value") {
        into.push(Statement::declare("%default", expression(lowering, value), span));
        into.push(export("default", "%default"));
        return;
    }
    // `export = value` is TypeScript's way to write `module.exports = value`.
    if let (true, Some(value)) = (has_token(node, "="), first_child(node)) {
        let target = Pattern::Place(Expr::name("module", span).attribute("exports", span));
        into.push(Expr::assign(target, expression(lowering, value), false, span).into_statement());
        return;
    }
    if has_token(node, "type") {
        return;
    }
    let specifier = unquoted(lowering.field_source(node, "source"));
    let mut reexport = |name: &str, member: Option<&str>| {
        let variable = format!("%{name}");
        into.push(Statement { kind: import_of(&variable, specifier, member), span });
        into.push(export(name, &variable));
    };
    let Some(clause) = first_child(node) else { return };
    match clause.kind() {
        "namespace_export" => reexport(first_child(clause).map_or("", |name| lowering.source(name)), None),
        "export_clause" if !specifier.is_empty() => {
            for exported in children(clause).into_iter().filter(|&exported| !has_token(exported, "type")) {
                let (member, name) = name_and_alias(lowering, exported);
                reexport(name, Some(member));
            }
        }
        "export_clause" => {
            for exported in children(clause) {
                let (variable, name) = name_and_alias(lowering, exported);
                into.push(export(name, variable));
            }
        }
        _ if !specifier.is_empty() => {
            into.push(Statement { kind: StatementKind::ImportAll(specifier.into()), span })
        }
        _ => {}
    }
}

pub(super) fn declared_names(statements: &[Statement]) -> Vec<String> {
    let mut open = Vec::new();
    for statement in statements {
        if let StatementKind::Expr(Expr { kind: ExprKind::Assign { target, declares: true, .. }, .. }) =
            &statement.kind
        {
            open.push(&**target);
        }
    }
    let mut names = Vec::new();
    while let Some(pattern) = open.pop() {
        match pattern {
            Pattern::Name(name) => names.push(name.to_string()),
            Pattern::List(items) => open.extend(items),
            Pattern::Object(entries) => open.extend(entries.iter().map(|(_, pattern)| pattern)),
            Pattern::WithDefault(inner, _) | Pattern::Rest(inner) => open.push(inner),
            Pattern::Place(_) | Pattern::Ignored => {}
        }
    }
    names.reverse();
    names
}
