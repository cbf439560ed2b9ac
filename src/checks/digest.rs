//! What an acceptance remembers of a finding, so that it covers no later edit of the same tool and parameter.
//!
//! It is made from values alone. Comments, layout and toolwatch's own wording do not change it.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Finding;
use crate::acceptance::{Digest, EditDigests};
use crate::diff::{Comparison, Difference, Fact};
use crate::rules::Rule;
use crate::syntax::canonical;

/// For a difference whose old and new value may not show the whole edit: the new schema or tool that it is in.
pub(super) fn of_surroundings(difference: &Difference, comparison: &Comparison) -> Option<Digest> {
    let fact = &difference.fact;
    if fact.step.is_some() || (fact.rule != Rule::UnprovenChange && fact.before != fact.after) {
        return None;
    }
    let schema = difference.path.last().and_then(|segment| comparison.new.schemas.get(segment.new).node);
    let node = schema.or(difference.new_tool.map(|tool| tool.entry))?;
    Some(Digest::of([canonical(&comparison.new.node(node).to_value())]))
}

/// One part for each sentence that a finding in a description is about.
fn sentences(fact: &Fact) -> Vec<Digest> {
    let mut parts = Vec::new();
    for side in ["old_sentences", "new_sentences"] {
        let sentences = fact.details.get(side).and_then(Value::as_array).into_iter().flatten();
        for sentence in sentences.filter_map(Value::as_str) {
            parts.push(Digest::of([side].into_iter().chain(sentence.split_whitespace())));
        }
    }
    parts
}

/// One part for each value that an enum lost.
fn lost_values(fact: &Fact) -> Vec<Digest> {
    let (Rule::EnumNarrowed, Some(old), Some(new)) =
        (fact.rule, fact.before.as_array(), fact.after.as_array())
    else {
        return Vec::new();
    };
    let kept: FxHashSet<String> = new.iter().map(canonical).collect();
    old.iter().map(canonical).filter(|value| !kept.contains(value)).map(|value| Digest::of([value])).collect()
}

impl Finding {
    pub fn edit_digests(&self) -> EditDigests {
        let names_whole_edit = matches!(
            self.rule(),
            Rule::ToolRemoved
                | Rule::PromptRemoved
                | Rule::ResourceRemoved
                | Rule::ParamRemoved
                | Rule::OutputRemoved
                | Rule::StaleReference
        );
        if names_whole_edit {
            return EditDigests::default();
        }
        let fact = self.fact();
        let parts = [sentences(fact), lost_values(fact)].concat();
        if !parts.is_empty() {
            return EditDigests::of_parts(parts);
        }
        let mut texts = vec![canonical(&fact.before), canonical(&fact.after)];
        texts.extend(self.surroundings.map(|digest| digest.to_string()));
        if self.violation().is_some() {
            // They say who refuses it, and for which reasons.
            texts.extend(fact.details.values().map(canonical));
        }
        EditDigests::of_parts([Digest::of(texts)])
    }
}
