//! The top level of a Go file.

mod definitions;
mod expressions;
mod statements;

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::{Lowering, children};
use crate::code::ast::{Expr, ExprKind, Statement, StatementKind};
use crate::code::go_forms::GoForm;
use crate::code::signs;
use crate::text::Span;

/// What suggests tools in Go alone: a generic `AddTool[In]`, the field or type `.Tool`, and the SDK's server.
static GO_SIGNS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)Tool\w*\[|\.Tool\b|mcp\.(New)?Server\b|NewToolWith").ok());

/// The offsets of the words that suggest tools, in order.
pub(super) fn sign_offsets(text: &str) -> Vec<usize> {
    let mut offsets = signs::offsets(text);
    if let Some(pattern) = GO_SIGNS.as_ref() {
        offsets.extend(pattern.find_iter(text).map(|found| found.start()));
    }
    offsets.sort_unstable();
    offsets
}

/// A name with its value, as a declaration gives it.
struct Definition {
    name: String,
    value: Expr,
    span: Span,
}

fn form(form: GoForm, operands: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Go(form, operands), span)
}

/// Go's declarations have no order, so each is evaluated when it is first used. After them comes what runs when
/// the file is loaded: a use of each declaration that may make tools, and then the `init` functions.
pub(super) fn module(lowering: &mut Lowering<'_>, root: Node<'_>, signs: &[usize]) -> Vec<Statement> {
    let (mut body, mut uses, mut initialisers) = (Vec::new(), Vec::new(), Vec::new());

    for node in children(root) {
        if node.kind() == "import_declaration" {
            imports(lowering, node, &mut body);
            continue;
        }
        for Definition { name, value, span } in definitions::declared_by(lowering, node) {
            if name == "init" {
                initialisers.push(form(GoForm::Call, vec![value], span).into_statement());
                continue;
            }
            // `var _ = register(…)` is written for its effect.
            if name == "_" {
                uses.push(value.into_statement());
                continue;
            }
            let may_make_tools = match node.kind() {
                // The call that gives a variable its value may have any name.
                "var_declaration" => !signs.is_empty(),
                "function_declaration" | "method_declaration" => signs
                    .get(signs.partition_point(|&sign| sign < span.start))
                    .is_some_and(|&sign| sign < span.end),
                _ => false,
            };
            if may_make_tools {
                uses.push(Expr::name(&name, span).into_statement());
            }
            body.push(Statement { kind: StatementKind::Define { name: name.into(), value }, span });
        }
    }
    body.append(&mut uses);
    body.append(&mut initialisers);
    body
}

fn imports(lowering: &mut Lowering<'_>, node: Node<'_>, into: &mut Vec<Statement>) {
    for spec in specs(node) {
        let span = lowering.span(spec);
        let path = lowering.field_source(spec, "path").trim_matches(['"', '`']);
        let name = match lowering.field_source(spec, "name") {
            "" => usual_package_name(path),
            alias => alias,
        };
        let kind = match name {
            "_" => continue,
            "." => StatementKind::ImportAll(path.into()),
            _ => {
                let value = form(GoForm::Package, vec![Expr::text(path, span)], span);
                StatementKind::Define { name: name.into(), value }
            }
        };
        into.push(Statement { kind, span });
    }
}

/// The entries of a declaration, with or without parentheses around them.
fn specs(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut specs = Vec::new();
    for child in children(declaration) {
        if child.kind().ends_with("_list") {
            specs.extend(children(child));
        } else {
            specs.push(child);
        }
    }
    specs
}

/// `example.com/go-yaml/v3` and `example.com/yaml.v3` are both `yaml`, by convention.
fn usual_package_name(path: &str) -> &str {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let name = last.split('.').next().unwrap_or(last);
    name.trim_start_matches("go-").trim_end_matches("-go")
}
