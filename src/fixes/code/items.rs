//! Splits a syntax node into the items that can come and go one by one. The kinds of node are those of the
//! Python, TypeScript and Go grammars together.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::list::{Gaps, Style};
use crate::text::{FileId, Span, indent_of, starts_line};

const COMMA_LISTS: &[&str] = &[
    "argument_list",
    "arguments",
    "array",
    "dictionary",
    "enum_body",
    "export_clause",
    "formal_parameters",
    "import_from_statement",
    "list",
    "literal_value",
    "named_imports",
    "object",
    "object_pattern",
    "parameter_list",
    "parameters",
    "set",
    "subscript",
    "tuple",
    "type_parameter",
];

const BLOCKS: &[&str] = &[
    "block",
    "class_body",
    "const_declaration",
    "field_declaration_list",
    "import_spec_list",
    "module",
    "program",
    "source_file",
    "statement_block",
    "statement_list",
    "var_spec_list",
];

/// Lists that give way to their item when they have only one.
const OPTIONAL_LISTS: &[&str] = &["concatenated_string", "decorated_definition"];
const STRINGS: &[&str] = &["string", "template_string", "interpreted_string_literal", "raw_string_literal"];
const CALLS: &[&str] = &["call", "call_expression"];
const MEMBERS: &[&str] = &["attribute", "member_expression", "selector_expression"];
const OPERATIONS: &[&str] = &["binary_operator", "binary_expression", "union_type"];

/// One version of a file.
#[derive(Clone, Copy)]
pub(super) struct Code<'t> {
    pub file: FileId,
    pub text: &'t str,
}

#[derive(Clone)]
pub(super) struct Item<'t> {
    pub span: Span,
    /// Several for a link of a chain, and none for a sentence.
    pub nodes: Vec<Node<'t>>,
}

pub(super) struct Items<'t> {
    pub style: Style,
    /// What stands before the opening bracket, such as `Literal` in `Literal["a"]`.
    pub head: Vec<Node<'t>>,
    /// The text between the brackets.
    pub inside: Span,
    pub has_brackets: bool,
    pub items: Vec<Item<'t>>,
}

pub(super) fn span(node: Node<'_>) -> Span {
    Span::new(node.start_byte(), node.end_byte())
}

/// Without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

pub(super) fn is_block(node: Node<'_>) -> bool {
    BLOCKS.contains(&node.kind())
}

pub(super) fn is_string(node: Node<'_>) -> bool {
    node.is_named() && STRINGS.contains(&node.kind())
}

impl<'t> Item<'t> {
    pub fn of(node: Node<'t>) -> Self {
        Self { span: span(node), nodes: vec![node] }
    }
}

impl<'t> Items<'t> {
    fn without_brackets(style: Style, inside: Span, items: Vec<Item<'t>>) -> Self {
        Self { style, head: Vec::new(), inside, has_brackets: false, items }
    }

    /// The statements of a file.
    pub fn of_file(root: Node<'t>, text: &str) -> Self {
        let statements = children(root).into_iter().filter(Node::is_named);
        Self::without_brackets(Style::Lines, Span::new(0, text.len()), statements.map(Item::of).collect())
    }

    /// `None` unless both nodes are lists of one kind.
    pub fn of_pair([old, new]: [Node<'t>; 2], texts: [&str; 2]) -> Option<[Self; 2]> {
        if let Some(kind) = OPTIONAL_LISTS.iter().find(|&&kind| old.kind() == kind || new.kind() == kind) {
            let item_kinds = ["string", "function_definition", "class_definition", *kind];
            if item_kinds.contains(&old.kind()) && item_kinds.contains(&new.kind()) {
                return Some([old, new].map(|node| Self::of_optional_list(node, kind)));
            }
        }
        if is_string(old) && is_string(new) {
            return Self::of_strings([span(old), span(new)], texts);
        }
        if split_link(old).is_some() || split_link(new).is_some() {
            return Some([old, new].map(Self::of_chain));
        }
        if old.kind() != new.kind() {
            return None;
        }
        Some([Self::of_list(old)?, Self::of_list(new)?])
    }

    fn of_optional_list(node: Node<'t>, kind: &str) -> Self {
        let nodes = if node.kind() == kind { children(node) } else { vec![node] };
        Self::without_brackets(Style::Lines, span(node), nodes.into_iter().map(Item::of).collect())
    }

    fn of_list(node: Node<'t>) -> Option<Self> {
        let style = if COMMA_LISTS.contains(&node.kind()) { Style::Commas } else { Style::Lines };
        if style == Style::Lines && !is_block(node) {
            return None;
        }
        let all = children(node);
        let bracket = all.iter().position(|child| matches!(child.kind(), "(" | "[" | "{"));
        let opening = bracket.or(all.iter().position(|child| matches!(child.kind(), "import" | "const")));
        let mut list = Self::without_brackets(style, span(node), Vec::new());
        if let Some(opening) = opening {
            list.head = all[..opening].to_vec();
            list.inside.start = all[opening].end_byte();
        }
        if bracket.is_some() {
            list.has_brackets = true;
            list.inside.end = all.last()?.start_byte().max(list.inside.start);
        }
        let inside = &all[opening.map_or(0, |opening| opening + 1)..];
        list.items = inside.iter().copied().filter(Node::is_named).map(Item::of).collect();
        let is_whole = list.items.last().is_none_or(|last| last.span.end <= list.inside.end);
        if is_whole { Some(list) } else { None }
    }

    /// `z.string().min(1)` is `z`, `.string()` and `.min(1)`, and `a + b` is `a` and `+ b`.
    fn of_chain(node: Node<'t>) -> Self {
        let (mut head, mut items) = (node, Vec::new());
        while let Some((inner, link)) = split_link(head) {
            items.push(link);
            head = inner;
        }
        items.push(Item::of(head));
        items.reverse();
        Self::without_brackets(Style::Joined, span(node), items)
    }

    /// `None` unless the two have the same quotes, and one has several sentences.
    fn of_strings(spans: [Span; 2], texts: [&str; 2]) -> Option<[Self; 2]> {
        let [old, new] = [inside_quotes(spans[0], texts[0])?, inside_quotes(spans[1], texts[1])?];
        if texts[0][spans[0].start..old.start] != texts[1][spans[1].start..new.start] {
            return None;
        }
        let lists = [(old, texts[0]), (new, texts[1])]
            .map(|(inside, text)| Self::without_brackets(Style::Joined, inside, sentences(inside, text)));
        if lists.iter().any(|list| list.items.len() > 1) { Some(lists) } else { None }
    }

    pub fn gaps(&self, text: &'t str) -> Gaps<'t> {
        let (mut texts, mut start) = (Vec::new(), self.inside.start);
        for item in &self.items {
            texts.push(Span::new(start, item.span.start).of(text));
            start = item.span.end;
        }
        texts.push(Span::new(start, self.inside.end).of(text));
        let first_on_line = self.items.iter().find(|item| starts_line(text, item.span.start));
        let indent = first_on_line.map(|item| indent_of(text, item.span.start));
        Gaps { texts, indent, has_brackets: self.has_brackets }
    }
}

/// What the last link of a chain applies to, and that link.
fn split_link(node: Node<'_>) -> Option<(Node<'_>, Item<'_>)> {
    let is_method_call = CALLS.contains(&node.kind()) && MEMBERS.contains(&node.child(0)?.kind());
    if !is_method_call && !MEMBERS.contains(&node.kind()) && !OPERATIONS.contains(&node.kind()) {
        return None;
    }
    let mut nodes = children(node);
    if is_method_call {
        nodes.splice(..1, children(node.child(0)?));
    }
    let (&inner, link) = nodes.split_first()?;
    let span = Span::new(link.first()?.start_byte(), node.end_byte());
    Some((inner, Item { span, nodes: link.to_vec() }))
}

fn inside_quotes(string: Span, text: &str) -> Option<Span> {
    let written = string.of(text);
    let prefix = written.find(['"', '\'', '`'])?;
    let is_triple = ["\"\"\"", "'''"].iter().any(|quotes| written[prefix..].starts_with(quotes));
    let quotes = if is_triple { 3 } else { 1 };
    let (start, end) = (string.start + prefix + quotes, string.end.checked_sub(quotes)?);
    text.get(start..end)?;
    Some(Span::new(start, end))
}

/// A sentence ends at a full stop, at the end of its line, and at a `\n`.
fn sentences<'t>(inside: Span, text: &str) -> Vec<Item<'t>> {
    static END: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[.!?]\s|[\n。]|\\n").ok());
    let content = inside.of(text);
    let ends = END.iter().flat_map(|end| end.find_iter(content)).map(|found| found.end());
    let (mut items, mut start) = (Vec::new(), 0);
    for end in ends.chain([content.len()]) {
        let sentence = content[start..end].trim_start();
        let offset = inside.start + end - sentence.len();
        if !sentence.is_empty() {
            items.push(Item {
                span: Span::new(offset, offset + sentence.trim_end().len()),
                nodes: Vec::new(),
            });
        }
        start = end;
    }
    items
}

/// What tells an item from its siblings while its content is edited: mostly its name.
pub(super) fn label<'t>(item: &Item<'t>, text: &'t str) -> &'t str {
    let mut node = match item.nodes[..] {
        [] => return item.span.of(text),
        [node] => node,
        [_operator, name, ..] => return span(name).of(text),
    };
    loop {
        if let Some(name) = stated_name(node, text) {
            return name;
        }
        let fields = ["definition", "declaration", "module_name", "source", "name", "key", "left", "pattern"];
        let inner = fields.iter().find_map(|field| node.child_by_field_name(field));
        match inner.or_else(|| children(node).into_iter().find(Node::is_named)) {
            Some(inner) if !is_string(node) && node.kind() != "dotted_name" => node = inner,
            _ => return span(node).of(text),
        }
    }
}

/// The first argument of a call if it is a string, or else the `name` that a call or a literal gives.
fn stated_name<'t>(node: Node<'t>, text: &'t str) -> Option<&'t str> {
    static NAME: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?-u:\b)[nN]ame["']?\s*[:=]\s*(["'`][^"'`]*)"#).ok());
    let is_call = CALLS.contains(&node.kind()) || node.kind() == "new_expression";
    if !is_call && !matches!(node.kind(), "object" | "dictionary" | "composite_literal" | "literal_value") {
        return None;
    }
    let first_argument = node.child_by_field_name("arguments").and_then(|list| list.named_child(0));
    if let Some(argument) = first_argument
        && is_string(argument)
    {
        return Some(span(argument).of(text));
    }
    if let Some(found) = NAME.as_ref()?.captures(span(node).of(text)) {
        return Some(found.get(1)?.as_str());
    }
    Some(span(node.child_by_field_name("function")?).of(text))
}
