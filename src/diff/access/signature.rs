//! SWE-agent's `signature`, which repeats a tool's parameters.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diff::{Comparison, Difference, Fact, ParamEdit, Undo};
use crate::rules::Rule;
use crate::syntax::NodeId;

/// The words of a signature, each with whether it is in square brackets.
fn words(signature: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut depth = 0;
    signature.split_inclusive(|c: char| c.is_whitespace() || "<>[]".contains(c)).filter_map(move |part| {
        let word = part.trim_end_matches(|c: char| c.is_whitespace() || "<>[]".contains(c));
        let is_optional = depth > 0;
        depth += i32::from(part.ends_with('[')) - i32::from(part.ends_with(']'));
        (!word.is_empty()).then_some((word, is_optional))
    })
}

/// Whether the two differ only as the other findings of their tool explain.
fn only_follows([before, after]: [&str; 2], others: &[&Fact]) -> bool {
    let (mut renamed, mut gone, mut turned) = (FxHashMap::default(), BTreeSet::new(), BTreeSet::new());
    for fact in others {
        let [was, is] = [&fact.before, &fact.after].map(|name| name.as_str().unwrap_or(""));
        match fact.undo.first() {
            Some(Undo::ToolName | Undo::Param { edit: ParamEdit::Renamed, .. }) => {
                _ = renamed.insert(was, is)
            }
            Some(Undo::Param { edit: ParamEdit::Added | ParamEdit::Removed, .. }) => gone.extend([was, is]),
            Some(Undo::Param { new: Some(new), .. }) => _ = turned.insert(new.name.as_str()),
            _ => {}
        }
    }
    let old =
        words(before).map(|(word, is_optional)| (renamed.get(word).copied().unwrap_or(word), is_optional));
    let sides: [Vec<_>; 2] = [old.collect(), words(after).collect()];
    let [was, is] = sides.map(|words| {
        let kept = words.into_iter().filter(|(word, _)| !gone.contains(word.trim_start_matches('-')));
        Vec::from_iter(kept.map(|(word, is_optional)| (word, is_optional || turned.contains(word))))
    });
    was == is
}

/// An edit that only keeps a signature in step is no finding.
pub(super) fn drop_following_signatures(comparison: &Comparison, found: &mut Vec<Difference>) {
    let is_signature = |difference: &Difference| {
        difference.fact.rule == Rule::UnprovenChange
            && difference.fact.origin.is_some_and(|id| comparison.old.node(id).key_text() == "signature")
            && difference.path.is_empty()
    };
    if !found.iter().any(is_signature) {
        return;
    }
    let mut by_tool: FxHashMap<Option<NodeId>, Vec<usize>> = FxHashMap::default();
    for (index, difference) in found.iter().enumerate() {
        by_tool.entry(difference.old_tool.map(|tool| tool.entry)).or_default().push(index);
    }
    let mut is_dropped = vec![false; found.len()];
    for indices in by_tool.into_values() {
        let Some(&own) = indices.iter().find(|&&index| is_signature(&found[index])) else { continue };
        let signature = found[own].fact.clone();
        let others = Vec::from_iter(indices.iter().map(|&index| &*found[index].fact));
        is_dropped[own] = only_follows(
            [&signature.before, &signature.after].map(|text| text.as_str().unwrap_or("")),
            &others,
        );
        // Undoing the only change that it follows takes the signature along.
        let moves_words = |&index: &usize| {
            matches!(found[index].fact.undo.first(), Some(Undo::ToolName | Undo::Param { .. }))
        };
        if let (true, &[only]) =
            (is_dropped[own], &Vec::from_iter(indices.iter().copied().filter(moves_words))[..])
        {
            Arc::make_mut(&mut found[only].fact).undo.extend(signature.undo.iter().cloned());
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    found.retain(|_| is_dropped.next() == Some(false));
}
