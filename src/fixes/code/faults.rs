//! What a compiler refuses. tree-sitter's grammars accept more than their languages do.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::items::{children, span};
use crate::files::Language;
use crate::text::{indent_of, starts_line};

/// A node and all that it holds, without recursion.
pub(super) fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut waiting = vec![root];
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        waiting.extend(node.children(&mut node.walk()));
        Some(node)
    })
}

pub(super) fn count(root: Node<'_>, text: &str, language: Language) -> usize {
    let is_faulty = |node: &Node<'_>| match (node.kind(), language) {
        _ if node.is_error() || node.is_missing() => true,
        ("block" | "module" | "decorated_definition", Language::Python) => is_badly_indented(*node, text),
        ("parameters", Language::Python) => {
            repeats_a_name(*node, text) || lacks_a_default(*node, text) || has_lone_separator(*node)
        }
        ("argument_list", Language::Python) => repeats_a_name(*node, text) || has_late_positional(*node),
        ("dictionary" | "object", _) => repeats_a_name(*node, text),
        _ => false,
    };
    descendants(root).filter(is_faulty).count()
}

fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(Node::is_named).collect()
}

fn is_badly_indented(block: Node<'_>, text: &str) -> bool {
    let starts = named_children(block).into_iter().map(|statement| statement.start_byte());
    let starts: Vec<usize> = starts.collect();
    let Some(&first) = starts.first() else { return block.kind() == "block" };
    let indent = if block.kind() == "module" { "" } else { indent_of(text, first) };
    starts.iter().any(|&start| starts_line(text, start) && indent_of(text, start) != indent)
}

fn repeats_a_name(list: Node<'_>, text: &str) -> bool {
    let mut seen = FxHashSet::default();
    for item in named_children(list) {
        let name = match item.kind() {
            "identifier" if list.kind() == "parameters" => Some(item),
            "typed_parameter" => item.named_child(0),
            "pair" => item.child_by_field_name("key"),
            "keyword_argument" | "default_parameter" | "typed_default_parameter" => {
                item.child_by_field_name("name")
            }
            _ => None,
        };
        if name.is_some_and(|name| !seen.insert(span(name).of(text))) {
            return true;
        }
    }
    false
}

/// Whether a parameter without a default follows one with a default, before any `*`.
fn lacks_a_default(parameters: Node<'_>, text: &str) -> bool {
    let mut has_seen_default = false;
    for parameter in named_children(parameters) {
        match parameter.kind() {
            _ if span(parameter).of(text).starts_with('*') => return false,
            "default_parameter" | "typed_default_parameter" => has_seen_default = true,
            "identifier" | "typed_parameter" if has_seen_default => return true,
            _ => {}
        }
    }
    false
}

/// `*` needs a named parameter after it, and `/` one before it.
fn has_lone_separator(parameters: Node<'_>) -> bool {
    let kinds: Vec<&str> = named_children(parameters).iter().map(Node::kind).collect();
    matches!(
        kinds[..],
        ["positional_separator", ..]
            | [.., "keyword_separator"]
            | [.., "keyword_separator", "dictionary_splat_pattern"]
    )
}

fn has_late_positional(arguments: Node<'_>) -> bool {
    let kinds = named_children(arguments).into_iter().map(|argument| argument.kind());
    let mut from_first_keyword = kinds.skip_while(|kind| *kind != "keyword_argument");
    from_first_keyword.any(|kind| !matches!(kind, "keyword_argument" | "list_splat" | "dictionary_splat"))
}
