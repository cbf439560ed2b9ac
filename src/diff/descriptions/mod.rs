//! What an edited description means: orders lost or gained, stated values, hidden characters.
//!
//! The walk over a tool reports every edit as `description-edited`. This pass then judges each by its
//! sentences, with the tool's other differences in view.

mod clauses;
mod context;
mod edit;
mod hidden;
mod judge;
mod languages;
mod lexicon;
mod mood;
mod orders;
mod prose;
mod sentences;
mod texts;
mod units;
mod values;

use std::cell::LazyCell;

use self::context::{FileChanges, Surroundings, ToolChanges};
use self::edit::TextEdit;
use self::judge::{Verdict, judge};
use super::annotations::words;
use super::{Comparison, Difference, Fact, Undo, Wording};
use crate::dialects::Tool;
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::{clip, same_words};

fn quoted(sentence: &str) -> String {
    format!("\"{}\"", clip(&words(sentence), 200))
}

/// `edited`, as the verdict's rule. `node` is the new description.
fn with_verdict(edited: &Fact, node: Option<Node<'_>>, edit: &TextEdit<'_>, verdict: Verdict) -> Fact {
    let Verdict { rule, predicate, swaps, shows_both } = verdict;
    let mut old: Vec<&str> =
        swaps.iter().filter_map(|swap| Some(edit.old.sentences[swap.old?].text)).collect();
    let mut new: Vec<&str> =
        swaps.iter().filter_map(|swap| Some(edit.new.sentences[swap.new?].text)).collect();
    old.dedup();
    new.dedup();
    let at_fault = if rule == Rule::ImperativeAdded { &new } else { &old };
    let successor = swaps[0].new.filter(|_| shows_both);
    let successor =
        successor.map_or(String::new(), |index| format!(" → {}", quoted(edit.new.sentences[index].text)));
    let more = if at_fault.len() > 1 { format!(" (and {} more)", at_fault.len() - 1) } else { String::new() };
    let wording = Wording::Description(format!("{predicate}: {}{successor}{more}", quoted(at_fault[0])));
    let fact =
        Fact { rule, wording, ..edited.clone() }.detail("old_sentences", old).detail("new_sentences", new);
    match node.zip(edit.reverted(&swaps)) {
        Some((node, value)) => reverting_to(fact, edited, Undo::Text { node: node.id, value }),
        None => fact,
    }
}

/// Where nothing else was reworded, the old description comes back just as it was written.
fn reverting_to(fact: Fact, edited: &Fact, undo: Undo) -> Fact {
    let before = edited.before.as_str().unwrap_or("");
    let is_whole = matches!(&undo, Undo::Text { value, .. } if same_words(value, before));
    Fact { undo: if is_whole { edited.undo.clone() } else { vec![undo] }, ..fact }
}

/// What stands in place of one `description-edited`. Empty if the edit is only that.
fn refine(context: &Surroundings<'_>) -> Vec<Fact> {
    let (difference, edited) = (context.edited, &*context.edited.fact);
    let Some(Undo::Entries { new, .. }) = edited.undo.first() else { return Vec::new() };
    let node = new.first().map(|&id| context.comparison.new.node(id));
    let [before, after] = [&edited.before, &edited.after].map(|text| text.as_str().unwrap_or(""));
    let mut found = Vec::new();
    if !before.trim().is_empty() {
        let mut edit = TextEdit::new(before, after, difference.param().is_none());
        let verdicts = judge(&mut edit, context, !difference.in_output);
        found.extend(verdicts.into_iter().map(|verdict| with_verdict(edited, node, &edit, verdict)));
    }
    if let Some(mut hidden) = node.and_then(|node| hidden::gained(before, node, Wording::Description)) {
        let undo = hidden.undo.remove(0);
        let Fact { rule, wording, note, details, .. } = hidden;
        found.push(reverting_to(Fact { rule, wording, note, details, ..edited.clone() }, edited, undo));
    }
    found
}

impl Comparison {
    /// Takes the differences of paired tools, each tool's together.
    pub(super) fn judge_descriptions(&self, differences: Vec<Difference>, added: &[Tool]) -> Vec<Difference> {
        let file = LazyCell::new(|| FileChanges::new(self, &differences));
        let place = |difference: &Difference| difference.new_tool.map(|tool| (tool.entry, tool.via));
        let mut judged = Vec::with_capacity(differences.len());
        for of_tool in differences.chunk_by(|one, next| place(one) == place(next)) {
            let tool = LazyCell::new(|| ToolChanges::new(of_tool));
            for edited in of_tool {
                let facts = match edited.fact.rule {
                    Rule::DescriptionEdited => {
                        refine(&Surroundings { comparison: self, file: &file, tool: &tool, edited })
                    }
                    _ => Vec::new(),
                };
                judged.extend(facts.is_empty().then(|| edited.clone()));
                judged
                    .extend(facts.into_iter().map(|fact| Difference { fact: fact.into(), ..edited.clone() }));
                judged.extend(self.hidden_in_new_part(edited));
            }
        }
        judged.extend(added.iter().flat_map(|tool| self.hidden_in_new_tool(tool)));
        judged
    }
}
