//! The old text of an entry, moved to where it now goes.

use rustc_hash::FxHashSet;

use super::gaps::{extent, gap_before, is_comment, is_document, lines_end};
use super::indent_style::IndentStyle;
use crate::syntax::{Node, NodeId, Style};
use crate::text::{Span, column_of, indent_of, split_lines, starts_line};

/// An entry of a block collection, and the column that it moves from and to.
struct Move<'t> {
    entry: Node<'t>,
    from: usize,
    to: usize,
}

/// `looks` are the old and the new, where the steps of indentation are to be changed too.
fn plan<'t>(entry: Node<'t>, to: usize, looks: Option<[&IndentStyle; 2]>, moves: &mut Vec<Move<'t>>) {
    let text = entry.tree.text();
    let from = column_of(text, extent(entry).start);
    moves.push(Move { entry, from, to });
    if !entry.is_block_collection() {
        return;
    }
    let step = column_of(text, entry.span().start).saturating_sub(from);
    let is_under_a_key = entry.key().is_some() && !is_document(entry);
    let step = match looks {
        Some([_, new]) if is_under_a_key && entry.is_map() => new.map_step.max(1),
        Some([_, new]) if is_under_a_key => new.list_step,
        _ => step,
    };
    entry.children().for_each(|child| plan(child, to + step, looks, moves));
}

/// The lines after the first are indented for an entry that starts at `column`.
pub(super) fn block(
    entry: Node<'_>,
    column: usize,
    looks: Option<[&IndentStyle; 2]>,
    omitted: &FxHashSet<NodeId>,
) -> String {
    let (text, span) = (entry.tree.text(), extent(entry));
    let mut moves = Vec::new();
    plan(entry, column, looks, &mut moves);
    let skipped = moves.iter().filter(|one| omitted.contains(&one.entry.id));
    let mut skipped =
        skipped.map(|one| Span::new(gap_before(one.entry).start, lines_end(one.entry))).peekable();
    let mut lines = Vec::new();
    for (offset, line) in split_lines(span.of(text)) {
        let start = span.start + offset;
        while skipped.next_if(|skip| skip.end <= start).is_some() {}
        if skipped.peek().is_some_and(|skip| skip.contains(start)) {
            continue;
        }
        let indent = line.len() - line.trim_start_matches(' ').len();
        let next = moves.partition_point(|one| extent(one.entry).start < start + indent);
        let owner = &moves[next.saturating_sub(1)];
        let to = match moves.get(next) {
            _ if offset == 0 || line.is_empty() => indent,
            Some(own) if extent(own.entry).start == start + indent => own.to,
            _ if !owner.entry.is_block_collection() && start < owner.entry.span().end => {
                continued(owner, indent, looks)
            }
            following => {
                let level = following
                    .into_iter()
                    .chain(moves[..next].iter().rev().take(64))
                    .find(|one| one.from == indent);
                let stays = indent == 0 && is_comment(line, entry.tree.format());
                level.map_or(if stays { 0 } else { (indent + owner.to).saturating_sub(owner.from) }, |one| {
                    one.to
                })
            }
        };
        lines.push(" ".repeat(to) + &line[indent..]);
    }
    lines.join("\n")
}

/// The indentation for a later line of a scalar or of brackets.
fn continued(owner: &Move<'_>, indent: usize, looks: Option<[&IndentStyle; 2]>) -> usize {
    let header = owner.entry.source().split_whitespace().next().unwrap_or("");
    let states_indent = owner.entry.style() == Style::Block && header.contains(|c: char| c.is_ascii_digit());
    let lines = split_lines(owner.entry.source()).skip(1).filter(|(_, line)| !line.trim().is_empty());
    let first = lines.map(|(_, line)| line.len() - line.trim_start_matches(' ').len()).next();
    match looks.filter(|[old, _]| {
        !states_indent && owner.entry.is_scalar() && first == Some(owner.from + old.map_step)
    }) {
        Some([old, new]) => {
            (indent + owner.to + new.map_step.max(1)).saturating_sub(owner.from + old.map_step)
        }
        None => (indent + owner.to).saturating_sub(owner.from),
    }
}

/// Text between brackets, for a line with this `indent`. `steps` are the old and the new level of indentation.
pub(super) fn flow(text: &str, span: Span, indent: &str, [old_step, new_step]: [&str; 2]) -> String {
    let old_indent = indent_of(text, span.start);
    let whole = span.of(text);
    let lines = split_lines(whole).map(|(offset, line)| match line.strip_prefix(old_indent) {
        Some(rest) if offset > 0 && !line.is_empty() => {
            let content = if old_step.is_empty() { rest } else { rest.trim_start_matches(old_step) };
            let levels = (rest.len() - content.len()) / old_step.len().max(1);
            format!("{indent}{}{content}", new_step.repeat(levels))
        }
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n") + if whole.ends_with(['\n', '\r']) { "\n" } else { "" }
}

/// Whether leaving these out is a matter of dropping whole lines.
pub(super) fn can_omit(entry: Node<'_>, omitted: &FxHashSet<NodeId>) -> bool {
    omitted
        .iter()
        .map(|&id| entry.tree.node(id))
        .all(|node| !node.in_flow() && starts_line(node.tree.text(), extent(node).start))
}
