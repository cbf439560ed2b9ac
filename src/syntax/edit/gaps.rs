//! The lines that an entry stands on, and the comments and blank lines around them.

use crate::syntax::{Format, Kind, Node};
use crate::text::{BOM, Span, line_end, line_start, next_line_start, split_lines, starts_line};

pub(super) fn is_document(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == Kind::Stream)
}

/// From the key or the dash to the end of the value. A document's `---` counts as part of a gap.
pub fn extent(node: Node<'_>) -> Span {
    if is_document(node) { Span::new(node.value_start(), node.span().end) } else { node.entry_span() }
}

/// The entries that are written in a collection. An empty document is none.
pub(super) fn entries_of(collection: Node<'_>) -> Vec<Node<'_>> {
    collection.children().filter(|child| !(is_document(*child) && child.source().is_empty())).collect()
}

pub(super) fn is_marker(line: &str) -> bool {
    line.strip_prefix("---").is_some_and(|rest| rest.trim().is_empty() || rest.trim_start().starts_with('#'))
}

pub(super) fn is_comment(line: &str, format: Format) -> bool {
    let openers: &[&str] = if format == Format::Json { &["//", "/*", "*"] } else { &["#"] };
    openers.iter().any(|opener| line.trim_start().starts_with(opener))
}

fn is_trivia(line: &str, beside: Node<'_>) -> bool {
    line.trim().is_empty()
        || is_comment(line, beside.tree.format())
        || (is_document(beside) && (is_marker(line) || line.trim_end() == "..." || line.starts_with('%')))
}

/// Where the line after the entry starts.
pub(super) fn lines_end(entry: Node<'_>) -> usize {
    next_line_start(entry.tree.text(), extent(entry).end)
}

/// The whole lines above an entry that hold no token.
pub(super) fn gap_before(entry: Node<'_>) -> Span {
    let (text, start) = (entry.tree.text(), extent(entry).start);
    let end = line_start(text, start);
    let mut from = end;
    while starts_line(text, start) && from > 0 && &text[..from] != BOM {
        let above = line_start(text, from - if text[..from].ends_with("\r\n") { 2 } else { 1 });
        let line = &text[above..line_end(text, above)];
        // A line of a block scalar may look like a comment.
        if !is_trivia(line, entry) || entry.tree.scalar_at(above).is_some() {
            break;
        }
        from = above;
    }
    Span::new(from, end)
}

/// The whole lines below an entry that hold no token.
pub(super) fn gap_after(entry: Node<'_>) -> Span {
    let (text, from) = (entry.tree.text(), lines_end(entry));
    let next = split_lines(&text[from..]).find(|(_, line)| !is_trivia(line, entry));
    Span::new(from, next.map_or(text.len(), |(offset, _)| from + offset))
}

pub(super) fn lines_in(span: Span, text: &str) -> Vec<&str> {
    split_lines(span.of(text)).map(|(_, line)| line).collect()
}

/// What follows the value on its last line, after any comma: white space and a comment, or nothing.
pub(super) fn line_tail(entry: Node<'_>) -> Option<Span> {
    let (text, end) = (entry.tree.text(), extent(entry).end);
    let rest = &text[end..line_end(text, end)];
    let after_comma =
        if entry.in_flow() { rest.trim_start().strip_prefix(',').unwrap_or(rest) } else { rest };
    let is_tail = after_comma.trim().is_empty() || is_comment(after_comma, entry.tree.format());
    is_tail.then(|| Span::new(end + rest.len() - after_comma.len(), end + rest.len()))
}

/// The comments of an entry: directly above it, inside it, and at the end of its line.
pub(super) fn comments_of<'t>(entry: Node<'t>, with_heading: bool) -> Vec<&'t str> {
    let (text, format) = (entry.tree.text(), entry.tree.format());
    let above = lines_in(gap_before(entry), text);
    let attached = above.iter().rev().take_while(|line| with_heading && is_comment(line, format)).count();
    let own = Span::new(extent(entry).start, line_tail(entry).map_or(extent(entry).end, |tail| tail.end));
    let inside = entry.tree.comments_in(own).into_iter().map(|comment| comment.of(text));
    above[above.len() - attached..].iter().map(|line| line.trim()).chain(inside).collect()
}
