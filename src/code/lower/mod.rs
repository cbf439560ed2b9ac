//! Source text in, a [`Module`] out. tree-sitter parses, and each language has a folder that lowers its tree.

mod escapes;
mod go;
mod json;
mod python;
mod reparse;
mod typescript;

pub use reparse::CleanParse;

use std::sync::Arc;

use tree_sitter::{Node, Parser, Tree};

pub use self::json::lower_json;
use super::ast::{Expr, Module, Name, Operator, Statement};
use super::signs;
use crate::files::{Language, Source, has_extension};
use crate::text::Span;

/// Code that is nested deeper is unknown.
const MAX_DEPTH: usize = 300;

fn grammar(language: Language, path: &str) -> tree_sitter::Language {
    match language {
        Language::Python => tree_sitter_python::LANGUAGE.into(),
        // `<T>value` is a cast in these files, and JSX in all others.
        Language::TypeScript if has_extension(path, &["ts", "mts", "cts"]) => {
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
        }
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TSX.into(),
        Language::Go => tree_sitter_go::LANGUAGE.into(),
    }
}

pub fn parse(text: &str, language: Language, path: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar(language, path)).ok()?;
    let tree = parser.parse(text, None)?;
    if language == Language::TypeScript {
        return Some(typescript::newer_syntax::mend(tree, text, |written| parser.parse(written, None)));
    }
    Some(tree)
}

/// `parsed` is the tree of `source`, if the caller has it.
pub fn lower(source: Arc<Source>, language: Language, parsed: Option<Tree>) -> Module {
    let mut lowering = Lowering::new(source.text(), 0);
    let (mut body, mut errors) = (Vec::new(), Vec::new());
    let signs = match language {
        Language::Go => go::sign_offsets(source.text()),
        Language::Python | Language::TypeScript => signs::offsets(source.text()),
    };
    if let Some(tree) = parsed.or_else(|| parse(source.text(), language, source.path())) {
        errors = syntax_errors(tree.root_node());
        body = match language {
            Language::Python => python::module(&mut lowering, tree.root_node()),
            Language::TypeScript => typescript::module(&mut lowering, tree.root_node(), source.path()),
            Language::Go => go::module(&mut lowering, tree.root_node(), &signs),
        };
    }
    let Lowering { mut name_uses, reassigned, .. } = lowering;
    name_uses.sort_unstable();

    Module { source, language, body, errors, name_uses, reassigned, signs }
}

fn syntax_errors(root: Node<'_>) -> Vec<Span> {
    let mut errors = Vec::new();
    let mut open = vec![root];
    while let Some(node) = open.pop() {
        if !node.has_error() {
            continue;
        }
        let before = open.len();
        open.extend(node.children(&mut node.walk()).filter(Node::has_error));
        if node.is_error() || open.len() == before {
            errors.push(Span::new(node.start_byte(), node.end_byte()));
            open.truncate(before);
        }
    }
    errors.sort_unstable();
    errors
}

/// What every language's lowering needs.
struct Lowering<'s> {
    text: &'s str,
    /// Where `text` starts in its file. It is not 0 for a type hint that is written as a string.
    offset: usize,
    depth: usize,
    /// How many functions are open.
    functions: usize,
    name_uses: Vec<Span>,
    reassigned: Vec<Name>,
    /// In Go: the variables whose fields are assigned to, in the order of the text.
    written_structs: Vec<Name>,
    /// In Go: the position of the current constant in its group.
    iota: usize,
}

impl<'s> Lowering<'s> {
    fn new(text: &'s str, offset: usize) -> Self {
        Self {
            text,
            offset,
            depth: 0,
            functions: 0,
            name_uses: Vec::new(),
            reassigned: Vec::new(),
            written_structs: Vec::new(),
            iota: 0,
        }
    }

    fn span(&self, node: Node<'_>) -> Span {
        Span::new(self.offset + node.start_byte(), self.offset + node.end_byte())
    }

    fn source(&self, node: Node<'_>) -> &'s str {
        self.text.get(node.byte_range()).unwrap_or("")
    }

    /// The text of one of a node's fields, or nothing.
    fn field_source(&self, node: Node<'_>, name: &str) -> &'s str {
        node.child_by_field_name(name).map_or("", |child| self.source(child))
    }

    fn variable(&mut self, node: Node<'_>) -> Expr {
        self.name_uses.push(self.span(node));
        Expr::name(self.source(node), self.span(node))
    }

    /// An unknown value that stands for this text, without its layout.
    fn opaque(&self, node: Node<'_>) -> Expr {
        let text: String = self.source(node).split_whitespace().collect();
        Expr::operation("code", vec![Expr::text(&text, self.span(node))], self.span(node))
    }

    /// Lowers an expression with `lower`, unless it is nested too deeply.
    fn nested(&mut self, node: Node<'_>, lower: fn(&mut Self, Node<'_>) -> Expr) -> Expr {
        if self.depth >= MAX_DEPTH {
            return self.opaque(node);
        }
        self.depth += 1;
        let expr = lower(self, node);
        self.depth -= 1;
        expr
    }

    /// As [`Self::nested`], for a statement.
    fn nested_statement(
        &mut self,
        node: Node<'_>,
        into: &mut Vec<Statement>,
        lower: fn(&mut Self, Node<'_>, &mut Vec<Statement>),
    ) {
        if self.depth >= MAX_DEPTH {
            into.push(self.opaque(node).into_statement());
            return;
        }
        self.depth += 1;
        lower(self, node, into);
        self.depth -= 1;
    }
}

/// The named children, without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn first_child(node: Node<'_>) -> Option<Node<'_>> {
    node.named_children(&mut node.walk()).find(|child| !child.is_extra())
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

fn has_token(node: Node<'_>, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| child.kind() == token)
}

/// A number as all three languages write it: `1_000`, `0x1F`, `1e3`.
fn number(written: &str) -> Option<f64> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let radix = match digits.get(..2) {
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => return digits.trim_end_matches('n').parse().ok(),
    };
    u64::from_str_radix(&digits[2..], radix).ok().map(|number| number as f64)
}

fn operator(token: &str) -> Option<Operator> {
    Some(match token {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "//" => Operator::FloorDivide,
        "%" => Operator::Remainder,
        "**" => Operator::Power,
        "<<" => Operator::ShiftLeft,
        "|" => Operator::BitOr,
        "==" | "===" | "is" => Operator::Equal,
        "!=" | "!==" | "is not" => Operator::NotEqual,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        "in" => Operator::In,
        "and" | "&&" => Operator::And,
        "or" | "||" => Operator::Or,
        "??" => Operator::OrIfNull,
        _ => return None,
    })
}

fn binary(token: &str, left: Expr, right: Expr, span: Span) -> Expr {
    match operator(token) {
        Some(operator) => Expr::binary(operator, left, right, span),
        None => Expr::operation(token, vec![left, right], span),
    }
}
