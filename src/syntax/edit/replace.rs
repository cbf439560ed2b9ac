//! One value in the place of another.

use super::draft::scalar;
use super::entry::Destination;
use super::gaps::{extent, gap_after, line_tail, lines_in};
use super::{Content, Output};
use crate::syntax::{Node, Style};
use crate::text::{Span, column_of, indent_of, line_end, next_line_start};

fn is_one_piece(node: Node<'_>) -> bool {
    let whole = extent(node).of(node.tree.text());
    node.style() != Style::Block && !node.source().is_empty() && !whole.contains(['\n', '\r'])
}

impl<'t> Output<'_, 't> {
    pub(super) fn replace(&mut self, node: Node<'t>, content: &Content<'t>) {
        let Some(collection) = node.parent() else { return };
        let (text, format) = (self.text(), self.writer.format);
        let destination = Destination { collection, offset: node.span().start, replaces: Some(node) };
        let old = content.old();
        if node.is_key() {
            let written = old.map(|old| scalar(old, format, node.in_flow()));
            return written
                .into_iter()
                .for_each(|key| self.edit(node, node.span().start, node.span().end, &key));
        }
        // The key, the anchor and the spaces around them stay as they are.
        if let Some(old) = old.filter(|old| old.is_scalar() && is_one_piece(*old) && is_one_piece(node))
            && !(old.is_alias() || old.tag().is_some() || (node.tag().is_some() && !node.is_alias()))
        {
            let written = match old.anchor() {
                Some(_) if old.tree.format() == format && old.in_flow() == node.in_flow() => {
                    old.source().to_owned()
                }
                _ => scalar(old, format, node.in_flow()),
            };
            self.edit(node, node.span().start, node.span().end, &written);
            return self.restore_tail(node, old);
        }
        let span = extent(node);
        let (mut written, is_copy) = match collection.is_flow_collection() {
            true => {
                self.flow_entry(content, destination, indent_of(text, span.start), self.has_lines(collection))
            }
            false => self.block_entry(content, destination, column_of(text, span.start)),
        };
        keep_anchor(node, &mut written);
        let tail = line_tail(node).filter(|tail| !tail.of(text).trim().is_empty());
        let last_value = old.and_then(|old| old.descendants().last());
        let ends_in_block = last_value.is_some_and(|last| last.style() == Style::Block);
        let copied = if is_copy { old } else { None };
        match tail {
            // After a block scalar the comment would be text, so it moves up.
            Some(tail) if is_copy && ends_in_block => {
                self.hoist(node, &[tail.of(text).trim()]);
                self.edit(node, span.start, tail.end, &written);
            }
            _ => {
                let end = copied.map_or(span.end, |old| end_with_spare_blanks(node, old));
                self.edit(node, span.start, end, &written);
                let is_whole = matches!(content, Content::Old { only, .. } if only.is_empty() || only.last() == old.and_then(|old| old.children().next_back()).as_ref());
                if is_whole && let Some(old) = copied {
                    self.restore_tail(node, old);
                }
            }
        }
    }

    /// Brings back the comment at the end of the line, unless the line has one.
    fn restore_tail(&mut self, node: Node<'t>, old: Node<'t>) {
        let (Some(was), Some(is)) = (line_tail(old), line_tail(node)) else { return };
        let comment = was.of(self.writer.old.text());
        let is_missing = !comment.trim().is_empty() && is.of(self.text()).trim().is_empty();
        let has_moved = || {
            self.text().matches(comment.trim()).count()
                >= self.writer.old.text().matches(comment.trim()).count()
        };
        if is_missing && self.writer.old.format() == self.writer.format && !has_moved() {
            self.edit(node.parent().unwrap_or(node), is.start, is.end, comment);
        }
    }
}

/// Deleting the last paragraph of a block scalar leaves the blank line above it behind, outside the value.
fn end_with_spare_blanks(node: Node<'_>, old: Node<'_>) -> usize {
    let blanks = |entry: Node<'_>| {
        lines_in(gap_after(entry), entry.tree.text()).iter().take_while(|line| line.trim().is_empty()).count()
    };
    let are_texts = [node, old].iter().all(|one| one.is_scalar() && one.style() == Style::Block);
    let spare = if are_texts { blanks(node).saturating_sub(blanks(old)) } else { 0 };
    let text = node.tree.text();
    (0..spare).fold(extent(node).end, |end, _| line_end(text, next_line_start(text, end)))
}

/// Aliases elsewhere need the anchor of the value that is replaced.
fn keep_anchor(node: Node<'_>, written: &mut String) {
    let Some(anchor) = node.anchor().map(|name| format!("&{name}")) else { return };
    let first_line = Span::new(0, line_end(written, 0)).of(written);
    let after_key = node
        .key()
        .map(|key| key.source().len())
        .and_then(|end| Some(end + first_line.get(end..)?.find(':')? + 1));
    match after_key {
        _ if first_line.contains(&anchor) => {}
        Some(at) => written.insert_str(at, &format!(" {anchor}")),
        None if node.in_flow() => written.insert_str(0, &format!("{anchor} ")),
        None => {}
    }
}
