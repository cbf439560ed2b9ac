//! Names and descriptions that gained characters which a reader cannot see.

use rustc_hash::FxHashMap;

use super::quoted;
use super::texts::{Text, texts_under};
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Fact, ParamEdit, Step, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::{Edit, Span, apply_edits, clip, hidden_runs, untagged};

/// How many characters around the first hidden one are quoted.
const CONTEXT: usize = 30;

/// The finding for `node`, if it has hidden characters that `before` did not.
pub fn gained(before: &str, node: Node<'_>, wording: fn(String) -> Wording) -> Option<Fact> {
    let after = node.text();
    let mut runs = hidden_runs(after);
    let mut known: FxHashMap<&str, usize> = FxHashMap::default();
    if !runs.is_empty() {
        hidden_runs(before).iter().for_each(|run| *known.entry(run.of(before)).or_default() += 1);
    }
    runs.retain(|run| {
        known.get_mut(run.of(after)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    let first = *runs.first()?;
    let characters = || runs.iter().flat_map(|run| run.of(after).chars());
    let mut distinct: Vec<String> = characters().map(|c| format!("U+{:04X}", u32::from(c))).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let more = if distinct.len() > 3 { ", …" } else { "" };
    let start = after[..first.start].char_indices().rev().take(CONTEXT).last().map_or(0, |(at, _)| at);
    let excerpt = clip(Span::new(start, after.len()).of(after), 2 * CONTEXT);
    let listed = distinct[..distinct.len().min(3)].join(", ");
    let predicate = format!("gained hidden characters ({listed}{more}): {}", quoted(&excerpt));
    let spelled: String = characters().filter_map(untagged).collect();
    let deletions: Vec<_> = runs.iter().map(|run| Edit::new(run.start, run.end, "")).collect();
    let fact = Fact::new(Rule::HiddenTextAdded, wording(predicate))
        .values(before, after)
        .detail("old", before)
        .detail("new", after)
        .detail("characters", distinct)
        .undone_by(Undo::Text { node: node.id, value: apply_edits(after, &deletions)? });
    let note = (!spelled.is_empty()).then(|| format!("The model reads them as {}.", quoted(&spelled)));
    Some(Fact { at: Some(node.label_range()), note, ..fact })
}

fn of_name(predicate: String) -> Wording {
    Wording::Subject(format!("has a name that {predicate}"))
}

impl Comparison {
    /// One finding for each parameter that hides something, placed like `place`.
    fn hidden_in(&self, texts: Vec<Text<'_>>, place: &Difference) -> Vec<Difference> {
        let found = texts.into_iter().filter_map(|text| {
            let fact = gained("", text.node, if text.is_name { of_name } else { Wording::Description })?;
            let step = (!text.path.is_empty()).then_some(Step::Name(text.path));
            Some(Difference { fact: Fact { step, ..fact }.into(), ..place.clone() })
        });
        let mut found: Vec<_> = found.collect();
        found.dedup_by_key(|difference| difference.param());
        found
    }

    pub(super) fn hidden_in_new_tool(&self, tool: &Tool) -> Vec<Difference> {
        let entry = self.new.node(tool.entry);
        let is_plain = |node: Node<'_>| !node.is_alias() && hidden_runs(node.text()).is_empty();
        if !entry.holds_ref() && entry.descendants().chain([entry, self.new.node(tool.name)]).all(is_plain) {
            return Vec::new();
        }
        let contract = self.new.contract(tool);
        let own = |id, is_name| Text { path: String::new(), node: self.new.node(id), is_name };
        let mut texts = vec![own(tool.name, true)];
        texts.extend(contract.notes.descriptions.iter().map(|&id| own(id, false)));
        for root in std::iter::once(contract.input).chain(contract.output) {
            texts.extend(texts_under(&self.new, root, ""));
        }
        let added = Difference::of_tool(None, Some(*tool), Fact::says(Rule::ToolAdded, "added"));
        self.hidden_in(texts, &added)
    }

    /// For a difference that brings a new name, or a new parameter with all that is inside it.
    pub(super) fn hidden_in_new_part(&self, difference: &Difference) -> Vec<Difference> {
        let renamed = |before: &str, name| {
            let fact = gained(before, self.new.node(name), of_name)?;
            let fact =
                Fact { step: difference.fact.step.clone(), undo: difference.fact.undo.clone(), ..fact };
            Some(Difference { fact: fact.into(), ..difference.clone() })
        };
        match (difference.fact.undo.first(), difference.old_tool.zip(difference.new_tool)) {
            (Some(Undo::ToolName), Some((old, new))) => {
                Vec::from_iter(renamed(self.old.name_of(&old), new.name))
            }
            (Some(Undo::Param { edit: ParamEdit::Renamed, old: Some(old), new: Some(new), .. }), _) => {
                Vec::from_iter(renamed(&old.name, new.name_node).filter(|_| new.is_declared()))
            }
            (Some(Undo::Param { edit: ParamEdit::Added, new: Some(new), .. }), _) => {
                let name = Text { path: new.name.clone(), node: self.new.node(new.name_node), is_name: true };
                let inside = texts_under(&self.new, new.schema, &new.name);
                self.hidden_in(
                    new.is_declared().then_some(name).into_iter().chain(inside).collect(),
                    difference,
                )
            }
            _ => Vec::new(),
        }
    }
}
