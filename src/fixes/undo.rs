//! Plans the undoing of a difference: exactly, from the nodes that it names, or by one of the wider strategies.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definitions::resolve;
use super::plan::{Plan, Scope};
use super::scalar_edit::edit_in_place;
use crate::checks::{Cause, Finding};
use crate::dialects::Tool;
use crate::diff::{Difference, Holders, Side, Undo};
use crate::syntax::edit::{Content, Fresh};
use crate::syntax::{Node, NodeId};

/// How many of a removed tool's neighbours are looked for in the new file.
const MAX_NEIGHBOURS: usize = 8;

/// One way to undo a difference. Narrower ways are tried first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// A `$ref`, an alias or a merge key leads elsewhere now: point it back.
    Relink,
    /// Restore the nodes that the difference names.
    Exact,
    /// Restore the constraints of the schema this many steps up the path, and perhaps its notes too.
    Schema { levels_up: usize, with_notes: bool },
    /// Restore the whole tool.
    Tool,
}

/// Whether an entry of a schema describes it, and does not constrain it.
pub(super) fn is_note(entry: Node<'_>) -> bool {
    let key = entry.key_text();
    key.starts_with("x-")
        || matches!(key, "description" | "title" | "default" | "examples" | "deprecated" | "$comment")
}

fn have_same_constraints(old: Node<'_>, new: Node<'_>) -> bool {
    let [old, new] =
        [old, new].map(|schema| Vec::from_iter(schema.children().filter(|&entry| !is_note(entry))));
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.same_data(new))
}

/// The alias, `$ref` or merge key through which a schema takes its content.
fn link_of(schema: Node<'_>) -> Option<Node<'_>> {
    if schema.is_alias() {
        return Some(schema);
    }
    schema.merge_entry().or(schema.entry("$ref"))
}

/// `value` is what a dialect made from `entry`. The parts that it took over are copied, with their tags and spelling.
fn with_parts_copied_from(entry: Node<'_>, value: Value) -> Fresh<'_> {
    let Value::Object(map) = value else { return Fresh::Value(value) };
    let mut parts = Vec::new();
    for (key, value) in map {
        match entry.entry(&key) {
            Some(original) if original.to_value() == value => parts.push((key, Fresh::Copy(original))),
            _ => parts.push((key, Fresh::Value(value))),
        }
    }
    Fresh::Map(parts)
}

/// In the order of the text, and each once.
fn distinct_nodes<'t>(side: &'t Side, ids: &[NodeId]) -> Vec<Node<'t>> {
    let ids: BTreeSet<NodeId> = ids.iter().copied().collect();
    ids.into_iter().map(|id| side.node(id)).collect()
}

impl<'t> Plan<'_, 't> {
    pub fn undo_finding(&mut self, finding: &Finding, strategy: Strategy) {
        match &finding.cause {
            Cause::Difference(difference) => self.undo(difference, strategy),
            Cause::Violation(violation) if strategy == Strategy::Exact => {
                if let Some(definition) = self.lost_definition(&violation.own) {
                    self.restore_lost_definition(definition);
                    return;
                }
                if violation.causes.is_empty() {
                    self.undo(&violation.own, strategy);
                }
                for cause in &violation.causes {
                    self.undo(cause, strategy);
                }
            }
            Cause::Violation(violation) => self.undo(&violation.own, strategy),
            Cause::Mention(_) | Cause::Copy(_) => {}
            Cause::UnknownTools { reference, successor, .. } => self.undo_reference(*reference, *successor),
        }
    }

    pub fn undo(&mut self, difference: &Difference, strategy: Strategy) {
        self.focus(difference);
        match strategy {
            Strategy::Relink => self.relink(difference),
            Strategy::Exact => {
                for undo in &difference.fact.undo {
                    self.undo_exactly(difference, undo);
                }
            }
            Strategy::Schema { levels_up, with_notes } => self.undo_schema(difference, levels_up, with_notes),
            Strategy::Tool => {
                if let (Some(old), Some(new)) = (difference.old_tool, difference.new_tool) {
                    let (old, new) = (self.old_side().node(old.entry), self.new_side().node(new.entry));
                    self.sync_in_steps(old, new, &|_| false);
                }
            }
        }
    }

    /// Restores the innermost link on the difference's path that was changed or taken away.
    fn relink(&mut self, difference: &Difference) {
        for segment in difference.path.iter().rev() {
            let [Some(old), Some(new)] = self.schema_nodes(segment) else { continue };
            let Some(old_link) = link_of(old) else { continue };
            let new_link = link_of(new);
            if new_link.is_some_and(|new_link| new_link.source() == old_link.source()) {
                continue;
            }
            // If what it led to is gone as well, the schema was moved and not pointed elsewhere.
            let old_target = match old_link.one_or_many().next() {
                Some(alias) if alias.is_alias() => Some(alias.target()),
                _ => resolve(self.old_side(), old_link, self.old_root.unwrap_or(old)),
            };
            if old_target.and_then(|target| self.new_counterpart(target)).is_none() {
                continue;
            }
            match new_link {
                // Both are an entry of their schema under one key, so only that entry needs to change.
                Some(new_link)
                    if new_link.key_text() == old_link.key_text() && old_link != old && new_link != new =>
                {
                    self.replace(old_link, new_link);
                }
                Some(_) => self.sync_in_steps(old, new, &is_note),
                None => self.sync_in_steps(old, new, &|_| false),
            }
            return;
        }
    }

    fn undo_schema(&mut self, difference: &Difference, levels_up: usize, with_notes: bool) {
        let Some(segment) = difference.path.iter().rev().nth(levels_up) else { return };
        match self.schema_nodes(segment) {
            [Some(old), Some(new)] => {
                let [old, new] = self.edited_definition(difference, old, new).unwrap_or([old, new]);
                self.sync_in_steps(old, new, &|entry| !with_notes && is_note(entry));
            }
            [Some(old), None] => self.restore(old),
            [None, Some(new)] => self.remove(new),
            [None, None] => {}
        }
    }

    /// If the difference is in `old` and `new`, and both are a `$ref`: the first mappings behind them that differ.
    fn edited_definition(
        &self,
        difference: &Difference,
        old: Node<'t>,
        new: Node<'t>,
    ) -> Option<[Node<'t>; 2]> {
        let segment = difference.path.last()?;
        if !old.has("$ref") || !new.has("$ref") || self.schema_nodes(segment) != [Some(old), Some(new)] {
            return None;
        }
        let (old_side, new_side) = (self.old_side(), self.new_side());
        let (old_schema, new_schema) = (old_side.schemas.get(segment.old), new_side.schemas.get(segment.new));
        let sources = old_schema.sources.iter().zip(&new_schema.sources);
        sources
            .map(|(&old, &new)| [old_side.node(old), new_side.node(new)])
            .find(|&[old, new]| !have_same_constraints(old, new))
    }

    fn undo_exactly(&mut self, difference: &Difference, undo: &Undo) {
        let (old_side, new_side) = (self.old_side(), self.new_side());
        match (undo, difference.old_tool, difference.new_tool) {
            (Undo::Entries { old, new, holders }, ..) => {
                if self.is_type_change(difference) {
                    self.undo_type_change(difference, old, new, holders);
                } else {
                    self.undo_entries(old, new, holders);
                }
            }
            (Undo::Items { lost, gained, into }, ..) => match self.retyped_branches(difference, lost, gained)
            {
                Some(branches) => self.undo_retyped_branches(difference, &branches),
                None => self.undo_items(lost, gained, *into),
            },
            (Undo::Text { node, value }, ..) => self.set_string(new_side.node(*node), value),
            (Undo::Layout, ..) => self.undo_schema(difference, 0, false),
            (Undo::Param { edit, old, new, shapes }, ..) => {
                self.undo_param(difference, *edit, old.as_deref(), new.as_deref(), shapes);
            }
            (Undo::Reference { old, new }, ..) => self.undo_reference(*old, *new),
            (Undo::ToolGone, Some(old), _) => self.restore_tool(&old),
            (Undo::ToolNew, _, Some(new)) => self.remove(new_side.node(new.via)),
            (Undo::ToolMoved, Some(old), Some(new)) => {
                self.move_within_file(old_side.node(old.entry), new_side.node(new.entry));
            }
            (Undo::ToolName, Some(old), Some(new)) => self.restore_tool_name(&old, &new),
            _ => {}
        }
    }

    /// The string keeps its quoting, unless that cannot hold the value.
    fn set_string(&mut self, node: Node<'t>, value: &str) {
        if !self.rewritten_strings.insert(node.id) {
            return;
        }
        match edit_in_place(node, value) {
            Some(edit) => self.splice(node, edit),
            None => {
                let content = Content::made(node.key().map(|key| key.text()), value);
                self.script.replacements.insert(node.id, content);
            }
        }
    }

    fn undo_items(&mut self, lost: &[NodeId], gained: &[NodeId], new_list: Option<NodeId>) {
        let (old_side, new_side) = (self.old_side(), self.new_side());
        if let Some(new_list) = new_list.map(|id| new_side.node(id))
            && let Some(old_list) = lost.first().and_then(|&id| old_side.node(id).parent())
        {
            self.pair_up(old_list, new_list);
            for &id in lost {
                self.restore_into(old_side.node(id), new_list);
            }
        }
        for &id in gained {
            self.remove(new_side.node(id));
        }
    }

    fn restore_tool_name(&mut self, old: &Tool, new: &Tool) {
        let (old_name, old_body) = (self.old_side().node(old.name), self.old_side().node(old.body));
        let new_name = self.new_side().node(new.name);
        // Under a misspelt wrapper, such as `spec`, a body reads as a tool that the wrapper's key names.
        let is_misspelt_wrapper = new_name.is_key() && !old_name.is_key() && !old_name.is_inside(old_body);
        match old_body.key() {
            Some(wrapper) if is_misspelt_wrapper => self.replace(wrapper, new_name),
            _ => self.replace(old_name, new_name),
        }
    }

    /// Makes the `new` entries of a schema into the `old` ones. They are matched by place, and else by key.
    pub(super) fn undo_entries(&mut self, old: &[NodeId], new: &[NodeId], holders: &Holders) {
        let mut old_entries = distinct_nodes(self.old_side(), old);
        let mut new_entries = distinct_nodes(self.new_side(), new);
        // An entry that is unchanged at its place was only overridden by another, or has stopped being so.
        old_entries.retain(|&old| !self.new_counterpart(old).is_some_and(|new| new.same_data(old)));
        new_entries.retain(|&new| !self.old_counterpart(new).is_some_and(|old| old.same_data(new)));
        for old in old_entries {
            let counterpart = self.new_counterpart(old);
            let by_place = new_entries.iter().position(|&new| Some(new) == counterpart);
            match by_place.or_else(|| new_entries.iter().position(|new| new.key_text() == old.key_text())) {
                Some(position) => self.sync(old, new_entries.remove(position)),
                None => self.restore_to_holder(old, holders),
            }
        }
        for new in new_entries {
            if self.scope == Scope::WithRelated
                && let Some(old) = self.correctly_spelt(new)
            {
                self.restore_key(old, new);
            } else {
                self.remove(new);
            }
        }
    }

    /// Restores an entry into the new mapping that has taken over from the one that held it.
    pub(super) fn restore_to_holder(&mut self, old: Node<'t>, holders: &Holders) {
        if let Some((old_holder, new_holder)) = holders.around(old, self.new_side()) {
            let by_place = self.new_counterpart(old_holder);
            if !by_place.is_some_and(|holder| holders.new.contains(&holder.target().id)) {
                self.pair_up(old_holder, new_holder);
            }
        }
        match self.new_counterpart(old) {
            Some(new) => self.sync(old, new),
            None => self.restore(old),
        }
    }

    /// Makes one key of the mapping `new` as it is in `old`, which may be absent.
    pub(super) fn sync_key(&mut self, old: Node<'t>, new: Node<'t>, key: &str) {
        let holders = Holders { old: vec![old.target().id], new: vec![new.target().id] };
        self.pair_up(old.target(), new.target());
        let [old_entry, new_entry] = [old, new].map(|map| map.entry(key).map(|entry| entry.id));
        self.undo_entries(old_entry.as_slice(), new_entry.as_slice(), &holders);
    }

    /// Points a list of tools back at the file that it came from.
    fn undo_reference(&mut self, old: Option<NodeId>, new: Option<NodeId>) {
        match (old.map(|id| self.old_side().node(id)), new.map(|id| self.new_side().node(id))) {
            (Some(old), Some(new)) => self.replace(old, new),
            (Some(old), None) => self.restore(old),
            (None, Some(new)) => self.remove(new),
            (None, None) => {}
        }
    }

    fn restore_tool(&mut self, tool: &Tool) {
        let (old_side, new_side) = (self.old_side(), self.new_side());
        let (entry, via) = (old_side.node(tool.entry), old_side.node(tool.via));
        let old_list = entry.parent();
        let new_list = old_list.and_then(|list| self.new_counterpart(list));

        if !tool.primitive.is_prompt_or_resource()
            && let Some(model) = self.surviving_neighbour(old_list)
            && let Some(models_list) = model.parent()
        {
            // The file may have gone over to another layout, such as from a list of tools to a mapping.
            let is_same_list = new_list.is_none_or(|list| list.target() == models_list);
            if (is_same_list || tool.dialect.relayout_moves_tools())
                && let Some((key, value)) = tool.dialect.relayout(entry, model)
            {
                let value = with_parts_copied_from(entry, value);
                self.insert(models_list, Content::Made { key, value, after: None });
                return;
            }
            // The file's only list of tools has moved.
            if let (Some(old_list), None) = (old_list, new_list)
                && old_list.kind() == models_list.kind()
                && old_side
                    .file
                    .tools
                    .iter()
                    .all(|other| old_side.node(other.entry).parent() == Some(old_list))
            {
                self.pair_up(old_list, models_list);
            }
        }

        match (self.new_counterpart(via), self.new_counterpart(entry)) {
            (None, _) => self.restore(via),
            (_, None) => self.restore(entry),
            // Another tool has taken its place.
            (_, Some(other)) if new_side.file.has_entry(other.id) => {
                if let Some(list) = other.parent() {
                    self.restore_into(entry, list);
                }
            }
            (_, Some(remnant)) => self.complete_remnant(entry, remnant),
        }
    }

    /// The new entry of a tool that was in `old_list`, or else of any tool. It shows where the list went, and how
    /// tools are laid out now.
    fn surviving_neighbour(&self, old_list: Option<Node<'t>>) -> Option<Node<'t>> {
        let (old, new) = (self.old_side(), self.new_side());
        let neighbours = old.file.tools.iter().filter(|tool| old.node(tool.entry).parent() == old_list);
        let survivor = neighbours.take(MAX_NEIGHBOURS).find_map(|neighbour| {
            new.file.tools.iter().find(|tool| new.file.name_of(tool) == old.file.name_of(neighbour))
        });
        Some(new.node(survivor.or(new.file.tools.first())?.entry))
    }
}
