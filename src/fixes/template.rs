//! Some dialects take a tool's parameters from the `{{ placeholders }}` of its shell command. This plans the
//! undoing of a placeholder that came, went or was renamed. The other edits to the command stay.

use std::collections::BTreeSet;
use std::time::Duration;

use similar::DiffTag;

use super::plan::Plan;
use crate::dialects::placeholders;
use crate::diff::Difference;
use crate::syntax::{Node, Style};
use crate::text::{Edit, diff, line_end};

const COMMAND_KEYS: [&str; 2] = ["command", "script"];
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

    fn has_placeholder_in(&self, names: &BTreeSet<String>) -> bool {
        placeholders(self.text).any(|name| names.contains(name.of(self.text)))
    }
}

fn has_placeholder_in(words: &[Word<'_>], names: &BTreeSet<String>) -> bool {
    words.iter().any(|word| word.has_placeholder_in(names))
}

fn has_placeholder_outside(words: &[Word<'_>], names: &BTreeSet<String>) -> bool {
    words.iter().any(|word| placeholders(word.text).any(|name| !names.contains(name.of(word.text))))
}

/// Whether the words have placeholders, and all of those are among `names`.
fn has_only_placeholders_in(words: &[Word<'_>], names: &BTreeSet<String>) -> bool {
    has_placeholder_in(words, names) && !has_placeholder_outside(words, names)
}

/// What closes the tag that opens `text`, if one does.
fn closing_mark(text: &str) -> Option<&'static str> {
    match text.get(..2) {
        Some("{{") => Some("}}"),
        Some("{%") => Some("%}"),
        _ => None,
    }
}

/// The words of a scalar's source, without its quotes or its header.
fn words(scalar: Node<'_>) -> Vec<Word<'_>> {
    let source = scalar.source();
    let (mut at, end) = match scalar.style() {
        Style::Quoted => (1, source.len().saturating_sub(1)),
        Style::Block => (line_end(source, 0), source.len()),
        _ => (0, source.len()),
    };
    let mut words = Vec::new();
    // After a tag that is never closed no other is looked for, which would take quadratic time.
    let mut has_unclosed_tag = false;
    while let Some(rest) = source.get(at..end)
        && !rest.trim().is_empty()
    {
        let (space, rest) = rest.split_at(rest.len() - rest.trim_start().len());
        let mut tag_length = None;
        if !has_unclosed_tag && let Some(mark) = closing_mark(rest) {
            tag_length = rest.find(mark).map(|close| close + mark.len());
            has_unclosed_tag = tag_length.is_none();
        }
        let length = tag_length.unwrap_or_else(|| plain_word_length(rest));
        words.push(Word { space, text: &rest[..length], start: at });
        at += space.len() + length;
    }
    words
}

/// Up to the next white space or tag.
fn plain_word_length(text: &str) -> usize {
    let mut characters = text.char_indices().skip(1);
    let end =
        characters.find(|&(at, character)| character.is_whitespace() || closing_mark(&text[at..]).is_some());
    end.map_or(text.len(), |(at, _)| at)
}

/// For each of `words`, which only one side has: whether it came or went with one of the placeholders `names`.
/// A placeholder takes along its flag, its `{% if %}`, and a command that has no other placeholder.
fn tied_to_placeholders(words: &[Word<'_>], names: &BTreeSet<String>) -> Vec<bool> {
    let mut tied = Vec::new();
    for command in words.chunk_by(|_, next| !next.starts_command()) {
        let is_whole_command = command[0].starts_command() && !command[0].is_flag();
        let is_conditional = command.iter().any(|word| word.text.contains("{%"));
        let is_all_tied = (is_whole_command || is_conditional) && has_only_placeholders_in(command, names);
        let arguments: Vec<&[Word<'_>]> = command.chunk_by(|_, next| next.space.is_empty()).collect();
        for (index, argument) in arguments.iter().enumerate() {
            let is_flag_of_placeholder = matches!(argument, [flag] if flag.is_flag() && !flag.text.contains('='))
                && arguments
                    .get(index + 1)
                    .is_some_and(|value| !value[0].is_flag() && has_only_placeholders_in(value, names));
            let is_backslash_after_placeholder = argument[0].text == "\\"
                && index > 0
                && has_only_placeholders_in(arguments[index - 1], names);
            let is_argument_tied = is_all_tied
                || has_only_placeholders_in(argument, names)
                || is_flag_of_placeholder
                || is_backslash_after_placeholder;
            tied.extend(argument.iter().map(|word| is_argument_tied || word.has_placeholder_in(names)));
        }
    }
    tied
}

/// For one place where two commands differ: which `removed` words come back, and which `added` words go.
fn words_to_undo(
    removed: &[Word<'_>],
    added: &[Word<'_>],
    names: &BTreeSet<String>,
) -> (Vec<bool>, Vec<bool>) {
    let mut restored = tied_to_placeholders(removed, names);
    let mut dropped = tied_to_placeholders(added, names);
    // A placeholder that took the place of other words is one edit with them, as are lines deleted together.
    let replaces = |tied: &[bool], others: &[bool]| {
        !tied.is_empty() && !tied.contains(&false) && others.len() <= tied.len()
    };
    let are_deleted_lines = added.is_empty() && restored.contains(&true) && removed[0].starts_line();
    let is_one_edit = replaces(&restored, &dropped) || replaces(&dropped, &restored) || are_deleted_lines;
    if is_one_edit && !has_placeholder_outside(removed, names) && !has_placeholder_outside(added, names) {
        restored.fill(true);
        dropped.fill(true);
    }
    (restored, dropped)
}

/// The edits to the file that undo the coming and going of these placeholders in the command `new`.
fn undoing_edits(old: Node<'_>, new: Node<'_>, names: &BTreeSet<String>) -> Vec<Edit> {
    let (old_words, new_words) = (words(old), words(new));
    let [old_texts, new_texts] =
        [&old_words, &new_words].map(|words| Vec::from_iter(words.iter().map(|word| word.text)));
    let line_ending = if new.tree.text().contains("\r\n") { "\r\n" } else { "\n" };
    let mut edits = Vec::new();
    for op in diff(&old_texts, &new_texts, DIFF_TIME) {
        if op.tag() == DiffTag::Equal {
            continue;
        }
        let (removed, added) = (&old_words[op.old_range()], &new_words[op.new_range()]);
        let (restored, dropped) = words_to_undo(removed, added, names);

        let mut text = String::new();
        for (word, _) in removed.iter().zip(&restored).filter(|(_, is_restored)| **is_restored) {
            let is_no_longer_first = word.start == old_words[0].start && op.new_range().start > 0;
            // A line break means something else in a scalar of another style.
            let has_unfit_break = word.starts_line() && old.style() != new.style();
            text += if is_no_longer_first || has_unfit_break { " " } else { word.space };
            text += word.text;
        }
        let next_word = op.new_range().start + dropped.iter().position(|&is_dropped| is_dropped).unwrap_or(0);
        let at =
            new_words.get(next_word).map(|word| word.start).or(new_words.last().map(Word::end)).unwrap_or(0);
        push_joined(&mut edits, Edit::new(at, at, text.replace("\r\n", "\n").replace('\n', line_ending)));
        for (word, _) in added.iter().zip(&dropped).filter(|(_, is_dropped)| **is_dropped) {
            push_joined(&mut edits, Edit::new(word.start, word.end(), ""));
        }
    }
    if let Some(first) = edits.first_mut() {
        mend_opening_space(first, &new_words);
    }
    let offset = new.span().start;
    edits
        .into_iter()
        .map(|edit| Edit::new(offset + edit.span.start, offset + edit.span.end, edit.text))
        .collect()
}

/// Edits that meet become one.
fn push_joined(edits: &mut Vec<Edit>, edit: Edit) {
    if edit.span.start == edit.span.end && edit.text.is_empty() {
        return;
    }
    match edits.last_mut() {
        Some(last) if last.span.end == edit.span.start => {
            last.span.end = edit.span.end;
            last.text += &edit.text;
        }
        _ => edits.push(edit),
    }
}

/// A command's first word has no space before it, and the second has one, whichever words those now are.
fn mend_opening_space(edit: &mut Edit, words: &[Word<'_>]) {
    if !words.first().is_some_and(|first| first.space.is_empty() && first.start == edit.span.start) {
        return;
    }
    edit.text = edit.text.trim_start().to_owned();
    let Some(next) = words.iter().find(|word| word.start == edit.span.end) else { return };
    if edit.text.is_empty() {
        edit.span.end += next.space.len();
    } else if next.space.is_empty() {
        edit.text.push(' ');
    }
}

fn command_of(body: Node<'_>) -> Option<Node<'_>> {
    COMMAND_KEYS.iter().find_map(|key| body.get(key)).map(Node::target)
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
        let first = uses.partition_point(|(name, _)| *name < from);
        for &(_, at) in uses[first..].iter().take_while(|(name, _)| *name == from) {
            self.splices.push((template, Edit::new(at, at + from.len(), to)));
        }
    }

    /// Notes a placeholder that came or went. [`Self::undo_templates`] then edits each command once.
    pub(super) fn undo_in_template(&mut self, difference: &Difference, name: &str) {
        let (Some(old), Some(new)) = (difference.old_tool, difference.new_tool) else { return };
        let (old_body, new_body) = (self.old_side().node(old.body), self.new_side().node(new.body));
        if let (Some(old), Some(new)) = (command_of(old_body), command_of(new_body)) {
            self.templates.entry((old.id, new.id)).or_default().insert(name.to_owned());
            return;
        }
        for key in COMMAND_KEYS {
            self.sync_key(old_body, new_body, key);
        }
    }

    pub(super) fn undo_templates(&mut self) {
        for ((old, new), names) in std::mem::take(&mut self.templates) {
            let (old, new) = (self.old_side().node(old), self.new_side().node(new));
            if words(new).is_empty() {
                self.replace(old, new);
                continue;
            }
            for edit in undoing_edits(old, new, &names) {
                self.splice(new, edit);
            }
        }
    }
}
