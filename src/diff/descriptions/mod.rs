//! What an edited description means: orders lost or gained, stated values changed, hidden characters added.
//!
//! The comparison of two tools reports every edit of a description as `description-edited`. This pass then reads
//! each such edit, and replaces it with more exact facts where it can.
//!
//! A description is split into `sentences`, those into `words` and `clauses`, and each clause gets a `mood`. An
//! *order* is a clause that tells the model what to do or not to do. A *topic* is the set of word stems that say what a
//! clause is about. `verdicts` compares the two versions, and `revert` undoes the sentences that a verdict blames.

mod clause_index;
mod clauses;
mod context;
mod counterparts;
mod deprecation;
mod edit;
mod fate;
mod hidden;
mod instructions;
mod languages;
mod lexicon;
mod mood;
mod order_changes;
mod revert;
mod sentences;
mod snapshot_orders;
mod texts;
mod units;
mod value_changes;
mod values;
mod verdicts;
mod words;

use std::cell::LazyCell;

use self::context::{EditContext, FileChanges, ToolChanges};
use self::edit::TextEdit;
use self::verdicts::Verdict;
use super::{Comparison, Difference, Fact, Undo, Wording};
use crate::dialects::Tool;
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::{clip, same_words};

/// A summary quotes no more of a sentence than this.
pub const QUOTED_CHARS: usize = 200;

impl Comparison {
    /// Replaces each `description-edited` with what the edit means, and adds the hidden text in new tools and
    /// parameters. The differences of one tool must be next to each other.
    pub(super) fn judge_descriptions(&self, differences: Vec<Difference>, added: &[Tool]) -> Vec<Difference> {
        let file = LazyCell::new(|| FileChanges::new(self, &differences));
        let mut judged = Vec::with_capacity(differences.len());
        for of_one_tool in differences.chunk_by(are_of_same_tool) {
            let tool = LazyCell::new(|| ToolChanges::new(of_one_tool));
            for difference in of_one_tool {
                let mut facts = Vec::new();
                if difference.fact.rule == Rule::DescriptionEdited {
                    let context =
                        EditContext { comparison: self, file: &file, tool: &tool, edited: difference };
                    facts = facts_of_edit(&context);
                }
                if facts.is_empty() {
                    judged.push(difference.clone());
                }
                for fact in facts {
                    judged.push(Difference { fact: fact.into(), ..difference.clone() });
                }
                judged.extend(self.hidden_text_in_new_part(difference));
                judged.extend(self.orders_in_new_parameter(difference));
            }
        }
        for tool in added {
            judged.extend(self.hidden_text_in_new_tool(tool));
            judged.extend(self.orders_in_new_tool(tool));
        }
        judged
    }
}

fn are_of_same_tool(one: &Difference, other: &Difference) -> bool {
    one.new_tool.map(|tool| (tool.entry, tool.via)) == other.new_tool.map(|tool| (tool.entry, tool.via))
}

/// The facts that replace one `description-edited`. There are none if the edit only rewords.
fn facts_of_edit(context: &EditContext<'_>) -> Vec<Fact> {
    let edited = &*context.edited.fact;
    let Some(Undo::Entries { new, .. }) = edited.undo.first() else { return Vec::new() };
    let new_description = new.first().map(|&id| context.comparison.new.node(id));
    let before = edited.before.as_str().unwrap_or("");
    let after = edited.after.as_str().unwrap_or("");

    let mut facts = Vec::new();
    // A first description of one's own changes no order and no value.
    if !before.trim().is_empty() || context.comparison.is_of_snapshot() {
        let describes_tool = context.edited.param().is_none();
        let mut edit = TextEdit::new(before, after, describes_tool);
        edit.ignore_stems(|stem| context.is_stem_of_renamed(stem));
        for verdict in verdicts::judge(&edit, context) {
            facts.push(fact_of_verdict(&verdict, &edit, edited, new_description));
        }
    }
    if let Some(node) = new_description
        && let Some(mut hidden) = hidden::gained(before, node, Wording::Description)
    {
        let undo = prefer_original_text(hidden.undo.remove(0), edited);
        let Fact { rule, wording, note, details, .. } = hidden;
        facts.push(Fact { rule, wording, note, details, undo, ..edited.clone() });
    }
    facts
}

fn fact_of_verdict(
    verdict: &Verdict,
    edit: &TextEdit<'_>,
    edited: &Fact,
    new_description: Option<Node<'_>>,
) -> Fact {
    let mut old_sentences = Vec::new();
    let mut new_sentences = Vec::new();
    for change in &verdict.changes {
        old_sentences.extend(change.old.map(|index| edit.old.sentences[index].text));
        new_sentences.extend(change.new.map(|index| edit.new.sentences[index].text));
    }
    old_sentences.dedup();
    new_sentences.dedup();

    let blamed = match verdict.rule {
        Rule::ImperativeAdded | Rule::MarkedDeprecated => &new_sentences,
        _ => &old_sentences,
    };
    let mut summary = format!("{}: {}", verdict.predicate, quoted(blamed[0]));
    if let Some(successor) = verdict.quoted_successor {
        summary += &format!(" → {}", quoted(edit.new.sentences[successor].text));
    }
    if blamed.len() > 1 {
        summary += &format!(" (and {} more)", blamed.len() - 1);
    }

    let mut fact = Fact { rule: verdict.rule, wording: Wording::Description(summary), ..edited.clone() }
        .detail("old_sentences", old_sentences)
        .detail("new_sentences", new_sentences);
    if let Some(node) = new_description {
        // With no undo there is no Revert, which is better than one that drops the user's other sentences.
        fact.undo = match revert::reverted(edit, &verdict.changes) {
            Some(value) => prefer_original_text(Undo::Text { node: node.id, value }, edited),
            None => Vec::new(),
        };
    }
    fact
}

/// If `undo` gives the words of the old description, that is put back exactly as it was written.
fn prefer_original_text(undo: Undo, edited: &Fact) -> Vec<Undo> {
    let before = edited.before.as_str().unwrap_or("");
    match &undo {
        Undo::Text { value, .. } if same_words(value, before) => edited.undo.clone(),
        _ => vec![undo],
    }
}

/// A sentence as a summary shows it: on one line, clipped, in quotes.
fn quoted(sentence: &str) -> String {
    format!("\"{}\"", clip(&super::annotations::words(sentence), QUOTED_CHARS))
}
