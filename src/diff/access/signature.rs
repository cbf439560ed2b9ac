//! SWE-agent's `signature`, which repeats a tool's parameters.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diff::{Comparison, Difference, Fact, ParamEdit, Undo};
use crate::rules::Rule;
use crate::syntax::NodeId;

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "<>[]".contains(c)
}

/// The words of a signature, each with whether it is in square brackets.
fn words(signature: &str) -> Vec<(&str, bool)> {
    let mut words = Vec::new();
    let mut depth = 0;
    for part in signature.split_inclusive(is_separator) {
        let word = part.trim_end_matches(is_separator);
        if !word.is_empty() {
            words.push((word, depth > 0));
        }
        depth += i32::from(part.ends_with('[')) - i32::from(part.ends_with(']'));
    }
    words
}

/// Whether the old and the new signature differ only as the other facts of their tool explain.
fn is_explained(signature: &Fact, others: &[&Fact]) -> bool {
    let mut new_names = FxHashMap::default();
    let mut added_or_removed = BTreeSet::new();
    let mut with_new_status = BTreeSet::new();
    for fact in others {
        let [was, is] = [&fact.before, &fact.after].map(|name| name.as_str().unwrap_or(""));
        match fact.undo.first() {
            Some(Undo::ToolName | Undo::Param { edit: ParamEdit::Renamed, .. }) => {
                new_names.insert(was, is);
            }
            Some(Undo::Param { edit: ParamEdit::Added | ParamEdit::Removed, .. }) => {
                added_or_removed.extend([was, is]);
            }
            Some(Undo::Param { new: Some(new), .. }) => {
                with_new_status.insert(new.name.as_str());
            }
            _ => {}
        }
    }
    let [mut old, mut new] =
        [&signature.before, &signature.after].map(|text| words(text.as_str().unwrap_or("")));
    for (word, _) in &mut old {
        *word = new_names.get(word).copied().unwrap_or(word);
    }
    for side in [&mut old, &mut new] {
        side.retain(|(word, _)| !added_or_removed.contains(word.trim_start_matches('-')));
        for (word, is_optional) in side {
            *is_optional |= with_new_status.contains(word);
        }
    }
    old == new
}

fn is_signature_edit(comparison: &Comparison, difference: &Difference) -> bool {
    difference.fact.rule == Rule::UnprovenChange
        && difference.fact.origin.is_some_and(|id| comparison.old.node(id).key_text() == "signature")
        && difference.path.is_empty()
}

/// An edit that only keeps a signature in step with the tool's other changes is no finding.
pub(super) fn drop_explained_edits(comparison: &Comparison, found: &mut Vec<Difference>) {
    if !found.iter().any(|difference| is_signature_edit(comparison, difference)) {
        return;
    }
    let mut by_tool: FxHashMap<Option<NodeId>, Vec<usize>> = FxHashMap::default();
    for (index, difference) in found.iter().enumerate() {
        by_tool.entry(difference.old_tool.map(|tool| tool.entry)).or_default().push(index);
    }
    let mut dropped = BTreeSet::new();
    for mut indexes in by_tool.into_values() {
        let Some(&edit) = indexes.iter().find(|&&index| is_signature_edit(comparison, &found[index])) else {
            continue;
        };
        let signature = found[edit].fact.clone();
        let facts: Vec<&Fact> = indexes.iter().map(|&index| &*found[index].fact).collect();
        if !is_explained(&signature, &facts) {
            continue;
        }
        dropped.insert(edit);
        // If one change explains the edit, undoing that change undoes the edit too.
        indexes.retain(|&index| {
            matches!(found[index].fact.undo.first(), Some(Undo::ToolName | Undo::Param { .. }))
        });
        if let [cause] = indexes[..] {
            Arc::make_mut(&mut found[cause].fact).undo.extend(signature.undo.iter().cloned());
        }
    }
    for (index, difference) in std::mem::take(found).into_iter().enumerate() {
        if !dropped.contains(&index) {
            found.push(difference);
        }
    }
}
