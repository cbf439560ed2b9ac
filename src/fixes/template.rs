//! Placeholders in a shell command, undone. The other edits to the command stay.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use similar::DiffTag;

use super::plan::Plan;
use crate::dialects::placeholders;
use crate::diff::Difference;
use crate::syntax::{Node, Style};
use crate::text::Edit;

const KEYS: [&str; 2] = ["command", "script"];
/// Past this the comparison of two commands is coarser, but still right.
const DIFF_TIME: Duration = Duration::from_millis(100);

/// A `{{ … }}`, a `{% … %}`, or other text up to one of those or a space; with the white space before it.
#[derive(Clone, Copy)]
struct Word<'t> {
    space: &'t str,
    text: &'t str,
    /// Where `space` starts.
    start: usize,
}

impl Word<'_> {
    fn end(&self) -> usize {
        self.start + self.space.len() + self.text.len()
    }

    fn starts_line(&self) -> bool {
        self.space.contains(['\n', '\r'])
    }

    fn starts_command(&self) -> bool {
        self.starts_line() || matches!(self.text, "|" | "||" | "&&" | ";")
    }

    fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Whether it is a placeholder whose name passes `is_wanted`.
    fn names(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        placeholders(self.text).any(|name| is_wanted(name.of(self.text)))
    }
}

/// The words of a scalar's source, without its quotes or its header.
fn words(scalar: Node<'_>) -> Vec<Word<'_>> {
    let source = scalar.source();
    let (mut at, end) = match scalar.style() {
        Style::Quoted => (1, source.len().saturating_sub(1)),
        Style::Block => (crate::text::line_end(source, 0), source.len()),
        _ => (0, source.len()),
    };
    let (mut words, mut may_close) = (Vec::new(), true);
    while let Some(rest) = source.get(at..end).filter(|rest| !rest.trim().is_empty()) {
        let space = &rest[..rest.len() - rest.trim_start().len()];
        let tail = &rest[space.len()..];
        let closer =
            [("{{", "}}"), ("{%", "%}")].into_iter().find(|pair| may_close && tail.starts_with(pair.0));
        let tag = closer.and_then(|pair| tail.find(pair.1)).map(|close| close + 2);
        may_close &= closer.is_none() || tag.is_some();
        let is_end = |&(at, c): &(usize, char)| {
            c.is_whitespace() || ["{{", "{%"].iter().any(|own| tail[at..].starts_with(own))
        };
        let length =
            tag.or_else(|| tail.char_indices().skip(1).find(is_end).map(|end| end.0)).unwrap_or(tail.len());
        words.push(Word { space, text: &tail[..length], start: at });
        at += space.len() + length;
    }
    words
}

/// For each word of a run that one side alone has: whether it came or went with one of `names`. A
/// placeholder takes its flag along, its `{% if %}`, and a command that has no other placeholder.
fn belonging(run: &[Word<'_>], names: &BTreeSet<String>) -> Vec<bool> {
    let is_named = |word: &Word<'_>| word.names(&|name| names.contains(name));
    let is_other = |word: &Word<'_>| word.names(&|name| !names.contains(name));
    let mut taken = Vec::new();
    for command in run.chunk_by(|_, next| !next.starts_command()) {
        let has_others = command.iter().any(is_other);
        let is_whole = command[0].starts_command() && !command[0].is_flag();
        let is_guarded = command.iter().any(|word| word.text.contains("{%"));
        let takes_all = (is_whole || is_guarded) && !has_others && command.iter().any(is_named);
        let arguments: Vec<&[Word<'_>]> = command.chunk_by(|_, next| next.space.is_empty()).collect();
        let is_own = |argument: &&[Word<'_>]| argument.iter().any(is_named) && !argument.iter().any(is_other);
        for (at, argument) in arguments.iter().enumerate() {
            let value = arguments.get(at + 1).filter(|next| !next[0].is_flag());
            let is_its_flag = matches!(argument, [flag] if flag.is_flag() && !flag.text.contains('='))
                && value.is_some_and(is_own);
            let continues_line = argument[0].text == "\\" && at > 0 && is_own(&arguments[at - 1]);
            let takes_argument = takes_all || is_own(argument) || is_its_flag || continues_line;
            taken.extend(argument.iter().map(|word| takes_argument || is_named(word)));
        }
    }
    taken
}

/// The edits to `new`'s source that undo the coming and going of these placeholders.
fn undo(old: Node<'_>, new: Node<'_>, names: &BTreeSet<String>) -> Vec<Edit> {
    let (was, is) = (words(old), words(new));
    let [old_texts, new_texts] = [&was, &is].map(|side| Vec::from_iter(side.iter().map(|word| word.text)));
    let mut edits = Vec::new();
    for op in crate::text::diff(&old_texts, &new_texts, DIFF_TIME) {
        let (gone, come) = (&was[op.old_range()], &is[op.new_range()]);
        if op.tag() == DiffTag::Equal {
            continue;
        }
        let (mut brought, mut dropped) = (belonging(gone, names), belonging(come, names));
        // One word that gave way to another is one edit, and so are lines that were deleted together.
        let is_swap = |own: &[bool], other: &[bool]| {
            !own.is_empty() && !own.contains(&false) && other.len() <= own.len()
        };
        let has_others = |run: &[Word<'_>]| run.iter().any(|word| word.names(&|name| !names.contains(name)));
        let are_lines = come.is_empty() && gone[0].starts_line() && brought.contains(&true);
        if (is_swap(&brought, &dropped) || is_swap(&dropped, &brought) || are_lines)
            && !has_others(gone)
            && !has_others(come)
        {
            brought.fill(true);
            dropped.fill(true);
        }
        let chosen = |run: &[Word<'_>], taken: &[bool]| -> Vec<usize> {
            (0..run.len()).filter(|&at| taken[at]).collect()
        };
        let written = |word: &Word<'_>| {
            let is_first = word.start == was[0].start && op.new_range().start > 0;
            let keeps_space = !is_first && (old.style() == new.style() || !word.starts_line());
            format!("{}{}", if keeps_space { word.space } else { " " }, word.text)
        };
        let text: String = chosen(gone, &brought).into_iter().map(|at| written(&gone[at])).collect();
        let first = op.new_range().start + dropped.iter().position(|&own| own).unwrap_or(0);
        let start = is.get(first).map(|word| word.start).or(is.last().map(Word::end)).unwrap_or(0);
        edits.push((start..start, text));
        edits.extend(
            chosen(come, &dropped).into_iter().map(|at| (come[at].start..come[at].end(), String::new())),
        );
    }
    joined(edits, new, &is)
}

/// Edits that meet become one. The first word has no space before it, whichever word that now is.
fn joined(parts: Vec<(Range<usize>, String)>, scalar: Node<'_>, words: &[Word<'_>]) -> Vec<Edit> {
    let (offset, crlf) = (scalar.span().start, scalar.tree.text().contains("\r\n"));
    let mut edits: Vec<Edit> = Vec::new();
    for (range, text) in parts.into_iter().filter(|(range, text)| !range.is_empty() || !text.is_empty()) {
        let text = text.replace("\r\n", "\n").replace('\n', if crlf { "\r\n" } else { "\n" });
        match edits.last_mut().filter(|last| last.span.end == offset + range.start) {
            Some(last) => (last.span.end, last.text) = (offset + range.end, last.text.clone() + &text),
            None => edits.push(Edit::new(offset + range.start, offset + range.end, text)),
        }
    }
    let opening = words.first().filter(|word| word.space.is_empty());
    if let Some(edit) =
        edits.first_mut().filter(|edit| opening.is_some_and(|word| offset + word.start == edit.span.start))
    {
        let next = words.iter().find(|word| offset + word.start == edit.span.end);
        edit.text = edit.text.trim_start().to_owned();
        match next {
            Some(next) if edit.text.is_empty() => edit.span.end += next.space.len(),
            Some(next) if next.space.is_empty() => edit.text.push(' '),
            _ => {}
        }
    }
    edits
}

impl<'t> Plan<'_, 't> {
    pub(super) fn rename_in_template(&mut self, template: Node<'t>, from: &str, to: &str) {
        let (start, source) = (template.span().start, template.source());
        let uses = self.placeholders.entry(template.id).or_insert_with(|| {
            let mut uses: Vec<_> =
                placeholders(source).map(|span| (span.of(source), start + span.start)).collect();
            uses.sort_unstable();
            uses
        });
        let first = uses.partition_point(|own| own.0 < from);
        let starts = uses[first..].iter().take_while(|own| own.0 == from).map(|own| own.1);
        self.splices.extend(starts.map(|at| (template, Edit::new(at, at + from.len(), to))));
    }

    /// The command is edited once, when all its placeholders are known.
    pub(super) fn undo_in_template(&mut self, difference: &Difference, name: &str) {
        let Some((old, new)) = difference.old_tool.zip(difference.new_tool) else { return };
        let (old, new) = (self.old().node(old.body), self.new_side().node(new.body));
        let [was, is] = [old, new].map(|body| KEYS.iter().find_map(|key| body.get(key)).map(Node::target));
        match was.zip(is) {
            Some((was, is)) => _ = self.templates.entry((was.id, is.id)).or_default().insert(name.to_owned()),
            None => KEYS.iter().for_each(|key| self.sync_key(old, new, key)),
        }
    }

    pub(super) fn undo_templates(&mut self) {
        for ((old, new), names) in std::mem::take(&mut self.templates) {
            let (old, new) = (self.old().node(old), self.new_side().node(new));
            if words(new).is_empty() {
                self.replace(old, new);
            } else {
                self.splices.extend(undo(old, new, &names).into_iter().map(|edit| (new, edit)));
            }
        }
    }
}
