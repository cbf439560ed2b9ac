//! Undoes the changes of some sentences of a description, and keeps every other edit.

use rustc_hash::FxHashSet;

use super::edit::{SentenceChange, TextEdit, Version};
use super::sentences::is_unspaced;
use crate::text::{Edit, apply_edits};

/// How far back to look for a sentence that shows where a deleted one stood.
const MAX_LOOKBACK: usize = 8;

/// The new text with these changes undone.
pub fn reverted(edit: &TextEdit<'_>, changes: &[SentenceChange]) -> Option<String> {
    // A sentence with several clauses at fault is in several changes.
    let (mut seen_old, mut seen_new) = (FxHashSet::default(), FxHashSet::default());
    let mut deleted = FxHashSet::default();
    let mut edits = Vec::new();
    for change in changes {
        let old = change.old.filter(|&index| seen_old.insert(index));
        let new = change.new.filter(|&index| seen_new.insert(index));
        match (old, new) {
            (Some(old), Some(new)) => {
                let span = edit.new.sentences[new].span;
                edits.push(Edit::new(span.start, span.end, edit.old.sentences[old].text));
            }
            (Some(old), None) => edits.push(insertion(edit, old)),
            (None, Some(new)) => {
                deleted.insert(new);
            }
            (None, None) => {}
        }
    }
    edits.extend(deletions(&edit.new, &deleted));
    edits.sort_by_key(|edit| edit.span);
    apply_edits(edit.new.text, &edits)
}

/// A sentence takes the white space before it along. Those at the start of the text take the white space after them.
fn deletions(version: &Version<'_>, deleted: &FxHashSet<usize>) -> Vec<Edit> {
    let sentences = &version.sentences;
    let first_kept = (0..).take_while(|index| deleted.contains(index)).count();
    let mut edits = Vec::new();
    for &index in deleted {
        let span = sentences[index].span;
        if index < first_kept {
            let end = sentences.get(index + 1).map_or(span.end, |next| next.span.start);
            edits.push(Edit::new(span.start, end, ""));
        } else {
            edits.push(Edit::new(sentences[index - 1].span.end, span.end, ""));
        }
    }
    edits
}

/// Puts the old sentence at `index` into the new text, where it stood.
fn insertion(edit: &TextEdit<'_>, index: usize) -> Edit {
    let sentence = edit.old.sentences[index].text;
    let separator = separator(&edit.old, index);
    let new_sentences = &edit.new.sentences;
    let Some(previous) = preceding_new_sentence(edit, index) else {
        let stop = if new_sentences.is_empty() { "" } else { missing_stop(sentence, separator) };
        return Edit::new(0, 0, format!("{sentence}{stop}{separator}"));
    };
    let is_last = previous + 1 == new_sentences.len();
    let stop_before = missing_stop(new_sentences[previous].text, separator);
    let stop_after = if is_last { "" } else { missing_stop(sentence, separator) };
    let offset = new_sentences[previous].span.end;
    Edit::new(offset, offset, format!("{stop_before}{separator}{sentence}{stop_after}"))
}

/// The new sentence after which the old one at `index` belongs. `None` if it belongs at the start.
fn preceding_new_sentence(edit: &TextEdit<'_>, index: usize) -> Option<usize> {
    for earlier in (index.saturating_sub(MAX_LOOKBACK)..index).rev() {
        if let Some(position) = edit.old.equals[earlier].or(edit.counterparts().of_old(earlier)) {
            return Some(position);
        }
    }
    index.min(edit.new.sentences.len()).checked_sub(1)
}

/// The full stop that a sentence needs so as not to run into the next.
fn missing_stop(sentence: &str, separator: &str) -> &'static str {
    if sentence.ends_with(char::is_alphanumeric) && !separator.contains('\n') { "." } else { "" }
}

/// The white space before a sentence, or after it if it is the first.
fn separator<'t>(version: &Version<'t>, index: usize) -> &'t str {
    let later = index.max(1);
    match version.sentences.get(later) {
        Some(sentence) => &version.text[version.sentences[later - 1].span.end..sentence.span.start],
        None if version.text.contains(is_unspaced) => "",
        None => " ",
    }
}
