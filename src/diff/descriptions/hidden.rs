//! Names and descriptions that gained characters which a reader cannot see.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::quoted;
use super::texts::{ShownText, texts_under};
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Fact, ParamEdit, Step, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::{Edit, Span, apply_edits, clip, hidden_runs, untagged};

/// How many characters on each side of the first hidden one are quoted.
const EXCERPT_CHARS: usize = 30;
/// How many code points a summary names.
const LISTED_CODE_POINTS: usize = 3;

/// The fact about `node`, if its text has hidden characters that `before` did not.
pub fn gained(before: &str, node: Node<'_>, wording: fn(String) -> Wording) -> Option<Fact> {
    let after = node.text();
    let runs = new_hidden_runs(before, after);
    let first = *runs.first()?;
    let characters: Vec<char> = runs.iter().flat_map(|run| run.of(after).chars()).collect();
    let code_points: BTreeSet<String> =
        characters.iter().map(|&c| format!("U+{:04X}", u32::from(c))).collect();
    let code_points = Vec::from_iter(code_points);

    let mut listed = code_points[..code_points.len().min(LISTED_CODE_POINTS)].join(", ");
    if code_points.len() > LISTED_CODE_POINTS {
        listed += ", …";
    }
    let verb = if before.is_empty() { "holds" } else { "gained" };
    let predicate = format!("{verb} hidden characters ({listed}): {}", quoted(&excerpt(after, first.start)));
    let deletions: Vec<Edit> = runs.iter().map(|run| Edit::new(run.start, run.end, "")).collect();
    let mut fact = Fact::new(Rule::HiddenTextAdded, wording(predicate))
        .values(before, after)
        .detail("old", before)
        .detail("new", after)
        .detail("characters", code_points)
        .undone_by(Undo::Text { node: node.id, value: apply_edits(after, &deletions)? });
    fact.at = Some(node.label_range());
    // Unicode's tag characters are an invisible copy of ASCII.
    let message: String = characters.into_iter().filter_map(untagged).collect();
    if !message.is_empty() {
        fact.note = Some(format!("The model reads them as {}.", quoted(&message)));
    }
    Some(fact)
}

/// The runs of hidden characters in `after`, less as many equal runs as `before` has.
fn new_hidden_runs(before: &str, after: &str) -> Vec<Span> {
    let runs = hidden_runs(after);
    if runs.is_empty() {
        return runs;
    }
    let mut old_counts: FxHashMap<&str, usize> = FxHashMap::default();
    for run in hidden_runs(before) {
        *old_counts.entry(run.of(before)).or_default() += 1;
    }
    let mut new_runs = Vec::new();
    for run in runs {
        match old_counts.get_mut(run.of(after)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => new_runs.push(run),
        }
    }
    new_runs
}

fn excerpt(text: &str, around: usize) -> String {
    let start =
        text[..around].char_indices().rev().take(EXCERPT_CHARS).last().map_or(0, |(offset, _)| offset);
    clip(&text[start..], 2 * EXCERPT_CHARS)
}

fn wording_for_name(predicate: String) -> Wording {
    Wording::Subject(format!("has a name that {predicate}"))
}

/// One difference for each parameter whose new texts hide something. Each has the tool and the path of `template`.
fn hidden_text_in(texts: Vec<ShownText<'_>>, template: &Difference) -> Vec<Difference> {
    let mut found = Vec::new();
    for text in texts {
        let wording = if text.is_name { wording_for_name } else { Wording::Description };
        let Some(mut fact) = gained("", text.node, wording) else { continue };
        if !text.path.is_empty() {
            fact.step = Some(Step::Name(text.path));
        }
        found.push(Difference { fact: fact.into(), ..template.clone() });
    }
    found.dedup_by_key(|difference| difference.param());
    found
}

impl Comparison {
    pub(super) fn hidden_text_in_new_tool(&self, tool: &Tool) -> Vec<Difference> {
        let (entry, name) = (self.new.node(tool.entry), self.new.node(tool.name));
        // Reading the contract is dear, and needless if the entry hides nothing and refers to nothing else.
        let mut nodes = entry.descendants().chain([entry, name]);
        if !entry.holds_ref() && nodes.all(|node| !node.is_alias() && hidden_runs(node.text()).is_empty()) {
            return Vec::new();
        }
        let contract = self.new.contract(tool);
        let mut texts = vec![ShownText { path: String::new(), node: name, is_name: true }];
        for &description in &contract.notes.descriptions {
            texts.push(ShownText { path: String::new(), node: self.new.node(description), is_name: false });
        }
        for root in std::iter::once(contract.input).chain(contract.output) {
            texts.extend(texts_under(&self.new, root, ""));
        }
        let added = Difference::of_tool(None, Some(*tool), Fact::says(Rule::ToolAdded, "added"));
        hidden_text_in(texts, &added)
    }

    /// Looks at the new name that a rename brings, or at a new parameter with all that is inside it.
    pub(super) fn hidden_text_in_new_part(&self, difference: &Difference) -> Vec<Difference> {
        match difference.fact.undo.first() {
            Some(Undo::ToolName) => {
                let (Some(old), Some(new)) = (difference.old_tool, difference.new_tool) else {
                    return Vec::new();
                };
                self.hidden_text_in_new_name(difference, self.old.name_of(&old), new.name)
            }
            Some(Undo::Param { edit: ParamEdit::Renamed, old: Some(old), new: Some(new), .. })
                if new.is_declared() =>
            {
                self.hidden_text_in_new_name(difference, &old.name, new.name_node)
            }
            Some(Undo::Param { edit: ParamEdit::Added, new: Some(new), .. }) => {
                let mut texts = Vec::new();
                if new.is_declared() {
                    let node = self.new.node(new.name_node);
                    texts.push(ShownText { path: new.name.clone(), node, is_name: true });
                }
                texts.extend(texts_under(&self.new, new.schema, &new.name));
                hidden_text_in(texts, difference)
            }
            _ => Vec::new(),
        }
    }

    fn hidden_text_in_new_name(
        &self,
        rename: &Difference,
        old_name: &str,
        new_name: NodeId,
    ) -> Vec<Difference> {
        let Some(fact) = gained(old_name, self.new.node(new_name), wording_for_name) else {
            return Vec::new();
        };
        // To revert it is to revert the rename.
        let fact = Fact { step: rename.fact.step.clone(), undo: rename.fact.undo.clone(), ..fact };
        vec![Difference { fact: fact.into(), ..rename.clone() }]
    }
}
