//! A slot in a collection whose entries have lines of their own.
//!
//! The comments and blank lines that stood around the old entries are matched with those in the
//! slot now. What matches stays as it is; what went with an entry comes back with it.

use rustc_hash::FxHashSet;
use std::time::Duration;

use similar::DiffTag;

use super::gaps::{extent, gap_after, gap_before, is_comment, is_marker, line_tail, lines_end, lines_in};
use super::slots::Slot;
use super::{Content, Output};
use crate::syntax::{Format, Kind, Node};
use crate::text::{BOM, Span, column_of, indent_of, line_end, line_start, starts_line};

struct Line<'t> {
    /// What it is matched by. `None` for an entry.
    key: Option<&'t str>,
    text: String,
    /// Whether it is written even if the other side does not have it.
    is_wanted: bool,
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn next_token_line(entry: Node<'_>) -> &str {
    let (text, start) = (entry.tree.text(), gap_after(entry).end);
    text[start..line_end(text, start)].trim().trim_end_matches(',')
}

/// How many lines at the end of a gap are the heading of the entry below.
fn heading_length(gap: &[&str], column: usize, format: Format) -> usize {
    gap.iter().rev().take_while(|line| is_comment(line, format) && indentation(line) <= column).count()
}

impl<'t> Output<'_, 't> {
    pub(super) fn rewrite_lines(&mut self, slot: &Slot<'_, 't>) {
        let text = self.text();
        let first = slot.dropped.first().copied().or(slot.after);
        let last = slot.dropped.last().copied().or(slot.before);
        let model = slot.before.or(first).map(|entry| extent(entry).start);
        let indent = match model {
            Some(start) if starts_line(text, start) => indent_of(text, start).to_owned(),
            model => " ".repeat(model.map_or(0, |start| column_of(text, start))),
        };
        let opening = if text.starts_with(BOM) { BOM.len() } else { 0 };
        let start =
            slot.before.map(lines_end).or(first.map(|entry| gap_before(entry).start)).unwrap_or(opening);
        let below = slot.after.map(|entry| line_start(text, extent(entry).start));
        let mut region =
            Span::new(start, below.or(last.map(|entry| gap_after(entry).end)).unwrap_or(text.len()));

        let old = self.old_lines(slot, &indent, region, last);
        let new = self.new_lines(slot, region, indent.len());
        let mut lines = merge(old, new, indent.len());
        if slot.collection.kind() == Kind::Stream {
            separate_documents(&mut lines, slot);
        }
        self.mend_comma(slot);

        // The first key of a list item shares the dash's line, which passes to whichever key is first now.
        let first_start = if slot.before.is_none() { first.map(|entry| extent(entry).start) } else { None };
        let dash = first_start.filter(|&at| !starts_line(text, at)).map(|at| &text[line_start(text, at)..at]);
        let mut opening_of_next = "";
        if let Some(dash) = dash {
            let first_entry = lines.iter_mut().find(|line| line.key.is_none());
            opening_of_next = if first_entry.is_some() { &indent } else { dash };
            first_entry.into_iter().for_each(|line| line.text.replace_range(..indent.len(), dash));
            match slot.after {
                Some(after) => region.end = extent(after).start,
                None => opening_of_next = "",
            }
        }
        let mut written: String =
            lines.iter().map(|line| format!("{}\n", line.text)).collect::<String>() + opening_of_next;
        if region.end == text.len() {
            self.mend_last_line(slot, &mut region, &mut written);
        }
        // The gap below may be another slot's too, so the lines that stay in it are left out of the edit.
        for line in lines_in(region, text).into_iter().rev().take_while(|_| opening_of_next.is_empty()) {
            let kept = written
                .strip_suffix(&format!("{line}\n"))
                .filter(|rest| rest.is_empty() || rest.ends_with('\n'));
            let end = text[..region.end]
                .strip_suffix(self.writer.style.line_ending)
                .map(|rest| rest.len() - line.len());
            let Some((length, end)) = kept.map(str::len).zip(end) else { break };
            written.truncate(length);
            region.end = end;
        }
        self.edit(slot.collection, region.start, region.end, &written);
    }

    /// The entries that come, with the gaps that stood around them; or else the gap that stood here.
    fn old_lines(
        &mut self,
        slot: &Slot<'_, 't>,
        indent: &str,
        region: Span,
        last: Option<Node<'t>>,
    ) -> Vec<Line<'t>> {
        let (text, format) = (self.writer.old.text(), self.writer.old.format());
        let is_same_format = format == self.writer.format;
        let gap = |span: Span, entry: Node<'t>, wants: &dyn Fn(usize, &str) -> bool| -> Vec<Line<'t>> {
            let old_indent = " ".repeat(column_of(text, extent(entry).start));
            let old_indent = if starts_line(text, extent(entry).start) {
                indent_of(text, extent(entry).start)
            } else {
                &old_indent
            };
            let line = |(index, line): (usize, &'t str)| Line {
                key: Some(line.trim()),
                text: line
                    .strip_prefix(old_indent)
                    .filter(|rest| !rest.is_empty())
                    .map_or(line.to_owned(), |rest| format!("{indent}{rest}")),
                is_wanted: is_same_format && wants(index, line),
            };
            lines_in(span, text).into_iter().enumerate().map(line).collect()
        };
        if slot.brought.is_empty() {
            let first = match slot.old_collection {
                Some(old) if slot.before.is_none() => old.children().next(),
                _ => None,
            };
            let known = slot.old_before.map(|entry| (gap_after(entry), entry));
            let known = known.or(slot.old_after.or(first).map(|entry| (gap_before(entry), entry)));
            return known.map_or(Vec::new(), |(span, entry)| gap(span, entry, &|_, _| false));
        }
        let mut lines = Vec::new();
        for (index, content) in slot.brought.iter().enumerate() {
            let follows_brought = index > 0;
            let is_last = index + 1 == slot.brought.len();
            let column = content.old().map_or(0, |node| column_of(text, extent(node).start));
            if let Some(node) = content.old() {
                let is_first = node.parent().and_then(|home| home.children().next()) == Some(node);
                lines.extend(gap(gap_before(node), node, &|_, line| {
                    follows_brought || is_first || line.trim().is_empty() || indentation(line) <= column
                }));
            }
            let text = self.entry_lines(slot, content, (indent, region.start), is_last);
            lines.push(Line { key: None, text, is_wanted: true });
            if is_last && let Some(node) = content.old() {
                let below = lines_in(gap_after(node), self.writer.old.text());
                let ends_collection =
                    node.parent().and_then(|home| home.children().next_back()) == Some(node);
                let same_sequel = match slot.after {
                    Some(_) => !ends_collection,
                    None => last.map_or("", next_token_line) == next_token_line(node),
                };
                let own = match same_sequel {
                    true if next_token_line(node).is_empty() => below.len(),
                    true if !ends_collection => below.len() - heading_length(&below, column, format),
                    true => below
                        .iter()
                        .take_while(|line| line.trim().is_empty() || indentation(line) >= column)
                        .count(),
                    false => below
                        .iter()
                        .take_while(|line| !line.trim().is_empty() && indentation(line) > column)
                        .count(),
                };
                lines.extend(gap(gap_after(node), node, &|index, _| index < own));
            }
        }
        lines
    }

    fn entry_lines(
        &mut self,
        slot: &Slot<'_, 't>,
        content: &Content<'t>,
        (indent, offset): (&str, usize),
        is_last: bool,
    ) -> String {
        let in_flow = slot.collection.is_flow_collection();
        let (entry, is_copy) = match in_flow {
            true => self.flow_entry(content, slot.destination(offset), indent, true),
            false => self.block_entry(content, slot.destination(offset), indent.len()),
        };
        let has_comma = in_flow && (!is_last || slot.after.is_some() || has_trailing_comma(slot.collection));
        let is_whole = matches!(content, Content::Old { only, .. } if only.is_empty());
        let tail = if is_copy && is_whole { content.old().and_then(line_tail) } else { None };
        format!(
            "{indent}{entry}{}{}",
            if has_comma { "," } else { "" },
            tail.map_or("", |tail| tail.of(self.writer.old.text()))
        )
    }

    /// The gaps of the slot as they are now. What came with a dropped entry goes with it, and so
    /// does a commented-out copy of one that comes back.
    fn new_lines(&self, slot: &Slot<'_, 't>, region: Span, column: usize) -> Vec<Line<'t>> {
        let (text, old_text, format) = (self.text(), self.writer.old.text(), self.writer.format);
        let own_lines = |node| lines_in(Span::new(gap_before(node).start, lines_end(node)), old_text);
        let brought = slot.brought.iter().filter_map(|content| content.old()).flat_map(own_lines);
        let brought: FxHashSet<&str> = brought.map(str::trim).collect();
        let starts = std::iter::once(region.start).chain(slot.dropped.iter().map(|&entry| lines_end(entry)));
        let ends =
            slot.dropped.iter().map(|&entry| line_start(text, extent(entry).start)).chain([region.end]);
        let mut lines = Vec::new();
        for (index, (start, end)) in starts.zip(ends).enumerate() {
            let gap = lines_in(Span::new(start, end), text);
            let (follows_dropped, precedes_dropped) = (index > 0, index < slot.dropped.len());
            let heading = gap.len() - if precedes_dropped { heading_length(&gap, column, format) } else { 0 };
            // Without the old gap to go by, the blank lines on one side stay.
            let keeps_blanks = slot.dropped.is_empty()
                || (slot.old_before.or(slot.old_after).is_none() && index == slot.dropped.len());
            for (position, line) in gap.into_iter().enumerate() {
                let uncommented = line.trim().trim_start_matches(['#', '/']).trim();
                let is_attached = position >= heading || (follows_dropped && indentation(line) > column);
                let is_wanted = match line.trim() {
                    "" => keeps_blanks,
                    _ if is_marker(line) => slot.dropped.is_empty() || line.contains('#'),
                    _ if brought.contains(uncommented)
                        || brought.contains(line.trim().get(1..).unwrap_or("").trim()) =>
                    {
                        false
                    }
                    comment => {
                        !is_attached || comment.contains(super::DIRECTIVE) || old_text.contains(comment)
                    }
                };
                lines.push(Line { key: Some(line.trim()), text: line.to_owned(), is_wanted });
            }
        }
        lines
    }

    /// The entry before the slot gains or loses its comma, where it stops or starts being the last.
    fn mend_comma(&mut self, slot: &Slot<'_, 't>) {
        let Some(before) = slot.before.filter(|entry| entry.in_flow() && slot.after.is_none()) else {
            return;
        };
        let (end, Some(tail)) = (extent(before).end, line_tail(before)) else { return };
        match (tail.start > end, !slot.brought.is_empty() || has_trailing_comma(slot.collection)) {
            (false, true) => self.edit(before, end, end, ","),
            (true, false) => self.edit(before, end, tail.start, ""),
            _ => {}
        }
    }

    /// A file may end without a line break.
    fn mend_last_line(&self, slot: &Slot<'_, 't>, region: &mut Span, written: &mut String) {
        let (text, old_text) = (self.text(), self.writer.old.text());
        let is_closed = |text: &str| text.trim_start_matches(BOM).is_empty() || text.ends_with(['\n', '\r']);
        let old_ends_here = slot
            .brought
            .last()
            .and_then(|content| content.old())
            .is_none_or(|node| next_token_line(node).is_empty());
        let ends_in_break = match slot.dropped.is_empty() {
            true => {
                is_closed(text)
                    && (is_closed(old_text)
                        || !old_ends_here
                        || slot.brought.iter().all(|c| c.old().is_none()))
            }
            false => is_closed(old_text) && (is_closed(text) || slot.brought.is_empty()),
        };
        if !is_closed(&text[..region.start]) {
            written.insert(0, '\n');
        }
        if !ends_in_break && written.pop().is_none() {
            let before = &text[..region.start];
            region.start -=
                if before.ends_with("\r\n") { 2 } else { usize::from(before.ends_with(['\n', '\r'])) };
        }
    }
}

fn has_trailing_comma(collection: Node<'_>) -> bool {
    let last = collection.children().next_back();
    last.is_some_and(|last| line_tail(last).is_some_and(|tail| tail.start > extent(last).end))
}

/// Lines that both sides have are the buffer's own.
fn merge<'t>(old: Vec<Line<'t>>, new: Vec<Line<'t>>, column: usize) -> Vec<Line<'t>> {
    let [old_keys, new_keys] =
        [&old, &new].map(|lines| lines.iter().map(|line| line.key).collect::<Vec<_>>());
    let (mut old, mut new) = (old.into_iter(), new.into_iter());
    let mut merged = Vec::new();
    for op in crate::text::diff(&old_keys, &new_keys, Duration::from_secs(1)) {
        let was: Vec<_> = old.by_ref().take(op.old_range().len()).collect();
        let mut is: Vec<_> = new.by_ref().take(op.new_range().len()).collect();
        if op.tag() == DiffTag::Equal {
            merged.append(&mut is);
            continue;
        }
        // A comment that stands further in belongs to the entry above.
        let below = is.split_off(is.iter().take_while(|line| indentation(&line.text) > column).count());
        merged.extend(is.into_iter().chain(was).chain(below).filter(|line| line.is_wanted));
    }
    merged
}

fn separate_documents(lines: &mut Vec<Line<'_>>, slot: &Slot<'_, '_>) {
    let mut is_open = slot.before.is_some();
    let marker = || Line { key: Some("---"), text: "---".to_owned(), is_wanted: true };
    for line in std::mem::take(lines) {
        lines.extend((is_open && line.key.is_none()).then(marker));
        is_open = line.key.is_none() || (is_open && !is_marker(&line.text));
        lines.push(line);
    }
    lines.extend((is_open && slot.after.is_some()).then(marker));
}
