//! Writes acceptances into source code, as comments on lines of their own.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::faults::descendants;
use super::items::{is_block, is_string, span};
use super::names::parse_file;
use crate::acceptance::Acceptance;
use crate::code::directive_comments;
use crate::files::Source;
use crate::text::{Edit, apply_edits, indent_of, line_ending, line_start, starts_line};

/// Each acceptance goes above the statement at its offset. `None` unless all become comments, and nothing else changes.
pub(in crate::fixes) fn insert_comments(
    source: &Source,
    placed: &[(usize, Acceptance)],
) -> Option<Vec<Edit>> {
    if source.defect().is_some() {
        return None;
    }
    let text = source.text();
    let tree = parse_file(source.file, text)?;
    let line_end = line_ending(text).unwrap_or("\n");
    let mut lines: BTreeMap<usize, String> = BTreeMap::new();
    for (offset, acceptance) in placed {
        let start = place_above(tree.root_node(), text, *offset);
        let line = lines.entry(start).or_default();
        if line.is_empty() && !starts_line(text, start) {
            line.push_str(line_end);
        }
        *line += &format!("{}{}{line_end}", indent_of(text, start), acceptance.comment_in(source.path()));
    }
    let edits = Vec::from_iter(lines.into_iter().map(|(start, lines)| Edit::new(start, start, lines)));

    let new_text = apply_edits(text, &edits)?;
    let result = parse_file(source.file, &new_text)?;
    let added =
        directive_comments(&result, &new_text).len().checked_sub(directive_comments(&tree, text).len())?;
    let is_same_code = tokens(tree.root_node(), text) == tokens(result.root_node(), &new_text);
    if added == placed.len() && is_same_code { Some(edits) } else { None }
}

fn tokens<'t>(root: Node<'t>, text: &'t str) -> Vec<&'t str> {
    let is_token = |node: &Node<'_>| is_string(*node) || (node.child_count() == 0 && !node.is_extra());
    let tokens = descendants(root).filter(|node| *node != root).filter(is_token);
    tokens.map(|node| span(node).of(text).trim()).filter(|token| !token.is_empty()).collect()
}

/// The start of the line of the innermost statement or list item around `offset` that starts a line. Between
/// top-level statements it is that of the next one, or else the end of the text.
fn place_above(root: Node<'_>, text: &str, offset: usize) -> usize {
    let (mut node, mut start) = (root, None);
    while let Some(child) = node.first_named_child_for_byte(offset) {
        let is_beyond = child.start_byte() > offset && node != root;
        if is_beyond || is_string(child) || child.kind().starts_with("jsx") {
            break;
        }
        let is_listed = is_block(node) || matches!(node.kind(), "list" | "array");
        if is_listed && starts_line(text, child.start_byte()) {
            start = Some(line_start(text, child.start_byte()));
        }
        node = child;
    }
    let Some(mut start) = start else { return text.len() };
    if is_header(&text[start..]) {
        return text.len();
    }
    // A comment such as `// eslint-disable-next-line` must stay right above its statement.
    while let Some(above) = comment_ending_before(root, text, start) {
        start = above;
    }
    start
}

/// A shebang and Python's declaration of an encoding count only on the first lines.
fn is_header(text: &str) -> bool {
    let line = text.lines().next().unwrap_or("");
    line.starts_with("#!")
        || (line.starts_with('#') && (line.contains("coding:") || line.contains("coding=")))
}

/// Where the line starts of a comment that has the line before `start` to itself.
fn comment_ending_before(root: Node<'_>, text: &str, start: usize) -> Option<usize> {
    let end = text[..start].trim_end().len();
    if text[end..start].matches('\n').count() != 1 {
        return None;
    }
    let node = root.descendant_for_byte_range(end.checked_sub(1)?, end)?;
    let is_own_line = node.kind() == "comment" && starts_line(text, node.start_byte());
    if is_own_line && !is_header(span(node).of(text)) {
        Some(line_start(text, node.start_byte()))
    } else {
        None
    }
}
