//! A tool's schema that is still in the file, but no longer under a key that its loader reads.
//!
//! The reader by shape finds parameters under many keys, so the comparison sees no change in such a tool.

use rustc_hash::FxHashSet;

use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Fact, Holders, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// The keys under which providers read a tool's input.
const SCHEMA_KEYS: [&str; 5] =
    ["inputSchema", "input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema"];
/// A key that is this many typing slips from another, or fewer, is taken for a misspelling of it.
const MAX_SLIPS: usize = 2;

fn is_misspelling(key: &str, right: &str) -> bool {
    !SCHEMA_KEYS.contains(&key)
        && key.len().abs_diff(right.len()) <= MAX_SLIPS
        && strsim::damerau_levenshtein(&key.to_lowercase(), &right.to_lowercase()) <= MAX_SLIPS
}

/// `old` and `new` are the bodies of one tool.
fn displaced_schema(old: Node<'_>, new: Node<'_>) -> Option<Fact> {
    let schema = SCHEMA_KEYS.iter().find_map(|key| old.get(key))?;
    let key = schema.key_text();
    let mut gained = new.entries().filter(|(name, _)| old.entry(name).is_none());
    let (summary, entries) = match new.entry(key) {
        Some(empty) if empty.is_null() => {
            let dedented =
                Vec::from_iter(gained.filter(|(name, _)| schema.has(name)).map(|(_, value)| value));
            if dedented.is_empty() {
                return None;
            }
            let summary = format!("`{key}` is now empty, and its schema stands beside it; indent the schema");
            (summary, [vec![empty], dedented].concat())
        }
        Some(_) => return None,
        None => {
            let (misspelt, value) = gained.find(|(name, _)| is_misspelling(name, key))?;
            (
                format!("`{key}` is now spelt `{}`, which its loader may not read", clip(misspelt, 60)),
                vec![value],
            )
        }
    };
    let undo = Undo::Entries {
        old: vec![schema.id],
        new: entries.iter().map(|entry| entry.id).collect(),
        holders: Holders { old: vec![old.id], new: vec![new.id] },
    };
    let fact = Fact::new(Rule::UnprovenChange, Wording::Whole(summary)).undone_by(undo);
    Some(Fact { at: Some(entries[0].label_range()), ..fact })
}

/// Adds to `differences`, which are those found in `pairs` so far.
pub(super) fn check(comparison: &Comparison, pairs: &[(Tool, Tool)], differences: &mut Vec<Difference>) {
    let is_unproven_tool = |difference: &&Difference| {
        difference.fact.rule == Rule::UnprovenChange && difference.param().is_none()
    };
    let reported = differences.iter().filter(is_unproven_tool).filter_map(|difference| difference.new_tool);
    let reported: FxHashSet<_> = reported.map(|tool| tool.entry).collect();
    let mut found = Vec::new();
    for (old, new) in pairs {
        if !reported.contains(&new.entry)
            && let Some(fact) = displaced_schema(comparison.old.node(old.body), comparison.new.node(new.body))
        {
            found.push(Difference::of_tool(Some(*old), Some(*new), fact));
        }
    }
    // Reading the displaced schema by its shape leaves doubts about single parameters, which this one edit explains.
    let displaced: FxHashSet<_> =
        found.iter().filter_map(|one| one.new_tool).map(|tool| tool.entry).collect();
    differences.retain(|difference| {
        difference.fact.rule != Rule::UnprovenChange
            || difference.new_tool.is_none_or(|tool| !displaced.contains(&tool.entry))
    });
    differences.extend(found);
}
