//! Plans the undoing of a parameter that came, went, was renamed, or became required or optional.
//!
//! `shapes` is always the old and the new object that the parameter belongs to.

use std::sync::Arc;

use super::plan::{Plan, Scope};
use crate::contract::{Declaration, KeywordGroup, Property, Shape};
use crate::diff::{Difference, Holders, ParamEdit};
use crate::syntax::edit::Content;
use crate::syntax::{Node, NodeId};
use crate::text::Edit;

/// Whether it is required by being in its object's `required` list, and not by a flag in its entry.
fn uses_required_list(property: &Property) -> bool {
    matches!(property.declaration, Declaration::Schema | Declaration::Leftover)
}

/// The entry of a parameter that is declared, but that the model is not shown.
fn hidden_entry(shape: &Shape, name: &str) -> Option<NodeId> {
    shape.hidden.iter().find(|hidden| hidden.0 == name).map(|hidden| hidden.1)
}

/// Whether a generator that sorts keys has moved the entry, as part of its rename.
fn was_moved_by_sorting(old: Node<'_>, new: Node<'_>) -> bool {
    let (Some(old_map), Some(new_map)) = (old.parent(), new.parent()) else { return false };
    has_sorted_keys(old_map)
        && has_sorted_keys(new_map)
        && old_map.children().position(|entry| entry == old)
            != new_map.children().position(|entry| entry == new)
}

fn has_sorted_keys(map: Node<'_>) -> bool {
    map.entries().len() > 1 && map.entries().map(|(key, _)| key).is_sorted()
}

impl<'t> Plan<'_, 't> {
    pub(super) fn undo_param(
        &mut self,
        difference: &Difference,
        edit: ParamEdit,
        old: Option<&Property>,
        new: Option<&Property>,
        shapes: &[Arc<Shape>; 2],
    ) {
        let [old_shape, new_shape] = shapes;
        match (edit, old, new) {
            (ParamEdit::Removed, Some(old), _) => match hidden_entry(new_shape, &old.name) {
                Some(entry) => self.restore_visibility(difference, old.node, entry),
                None => self.restore_param(difference, old, shapes),
            },
            (ParamEdit::Added, _, Some(new)) => match hidden_entry(old_shape, &new.name) {
                Some(entry) => self.restore_visibility(difference, entry, new.node),
                None => self.remove_param(difference, new, old_shape),
            },
            (ParamEdit::Renamed, Some(old), Some(new)) => self.restore_param_name(old, new, new_shape),
            (ParamEdit::Required, Some(old), Some(new)) => self.restore_requiredness(old, new, shapes),
            _ => {}
        }
    }

    /// For a parameter that was hidden from the model, or shown to it. Other edits to it gave no finding, and stay.
    fn restore_visibility(&mut self, difference: &Difference, old: NodeId, new: NodeId) {
        let (old, new) = (self.old_side().node(old), self.new_side().node(new));
        if self.scope != Scope::WithRelated {
            self.sync_in_steps(old, new, &|_| false);
            return;
        }
        self.reveals_edits = true;
        let Some(tool) = difference.new_tool else { return };
        for key in tool.dialect.spelling().visibility {
            self.sync_key(old, new, key);
        }
    }

    /// Restores an entry of `properties`, or an item of `required`, into the one that the new object has.
    /// With `allOf`, an object can have several.
    fn restore_to_keyword(&mut self, old: Node<'t>, keyword: KeywordGroup, shapes: &[Arc<Shape>; 2]) {
        let [old_shape, new_shape] = shapes;
        let Some(old_holder) = old.parent() else { return };
        let new_holders: Vec<Node<'t>> =
            new_shape.sites_of(keyword).map(|id| self.new_side().node(id).target()).collect();

        if let Some(holder) = self.new_counterpart(old_holder).map(Node::target)
            && (new_holders.contains(&holder) || old_holder.is_anchored())
        {
            self.pair_up(old_holder, holder);
            self.restore(old);
            return;
        }
        // If all that are left belong to other members of an `allOf`, which may be shared, the old one comes back.
        let all_belong_to_others = !new_holders.is_empty()
            && new_holders.iter().all(|&holder| {
                self.old_counterpart(holder)
                    .is_some_and(|old| old_shape.sites_of(keyword).any(|id| id == old.id))
            });
        if all_belong_to_others && self.scope != Scope::AliasesExpanded {
            self.restore(old);
            return;
        }
        let has_same_members =
            old_shape.sources.len() > 1 && old_shape.sources.len() == new_shape.sources.len();
        match new_holders.into_iter().find(|holder| holder.key_text() == old_holder.key_text()) {
            Some(holder) if !has_same_members => {
                self.pair_up(old_holder, holder);
                self.restore(old);
            }
            _ => self.restore_to_holder(old, &Holders::of(old_shape, new_shape)),
        }
    }

    fn restore_required_items(&mut self, old: &Property, shapes: &[Arc<Shape>; 2]) {
        for &item in &old.required_sites {
            self.restore_to_keyword(self.old_side().node(item), KeywordGroup::Required, shapes);
        }
    }

    fn remove_required_items(&mut self, new: &Property) {
        for &item in &new.required_sites {
            self.remove(self.new_side().node(item));
        }
    }

    fn restore_param(&mut self, difference: &Difference, old: &Property, shapes: &[Arc<Shape>; 2]) {
        if old.declaration != Declaration::Placeholder {
            self.restore_to_keyword(self.old_side().node(old.node), KeywordGroup::Properties, shapes);
        }
        // The name may have been left in `required`.
        if uses_required_list(old) && self.context.property(&shapes[1], &old.name).is_none() {
            self.restore_required_items(old, shapes);
        }
        if old.template.is_some() {
            self.undo_in_template(difference, &old.name);
        }
    }

    fn remove_param(&mut self, difference: &Difference, new: &Property, old_shape: &Arc<Shape>) {
        if new.declaration != Declaration::Placeholder {
            self.remove(self.new_side().node(new.node));
        }
        if uses_required_list(new) && self.context.property(old_shape, &new.name).is_none() {
            self.remove_required_items(new);
        }
        if new.template.is_some() {
            self.undo_in_template(difference, &new.name);
        }
    }

    fn restore_param_name(&mut self, old: &Property, new: &Property, new_shape: &Arc<Shape>) {
        let (old_side, new_side) = (self.old_side(), self.new_side());
        let (old_entry, new_entry) = (old_side.node(old.node), new_side.node(new.node));
        let (old_name, new_name) = (old_side.node(old.name_node), new_side.node(new.name_node));
        let with_related = self.scope == Scope::WithRelated;
        if new.declaration == Declaration::Placeholder {
            // The name stands only in the command, which is edited below.
        } else if old.declaration == Declaration::Placeholder {
            self.splice(new_name, Edit::new(new.name_span.start, new.name_span.end, &old.name));
        } else if with_related && old_entry.same_data(new_entry) && was_moved_by_sorting(old_entry, new_entry)
        {
            if let Some(properties) = new_entry.parent() {
                self.restore_into(old_entry, properties);
            }
            self.remove(new_entry);
        } else {
            self.replace(old_name, new_name);
            if with_related {
                self.sync_key(old_entry, new_entry, "title");
            }
        }

        if uses_required_list(new) {
            let is_old_name_still_listed = self.context.property(new_shape, &old.name).is_some();
            let old_item = match old.required_sites.first() {
                Some(&item) if uses_required_list(old) => old_side.node(item),
                _ => old_name,
            };
            for item in new.required_sites.iter().map(|&id| new_side.node(id)) {
                if is_old_name_still_listed {
                    self.remove(item);
                } else {
                    self.replace(old_item, item);
                }
            }
        }
        if let Some(template) = new.template {
            self.rename_in_template(new_side.node(template).target(), &new.name, &old.name);
        }
    }

    fn restore_requiredness(&mut self, old: &Property, new: &Property, shapes: &[Arc<Shape>; 2]) {
        let (old_entry, new_entry) = (self.old_side().node(old.node), self.new_side().node(new.node));
        self.pair_up(old_entry, new_entry);
        match (old.declaration, new.declaration) {
            // A placeholder with no entry is required, so the entry itself is the change.
            (Declaration::Entry, Declaration::Placeholder) => {
                self.restore_to_keyword(old_entry, KeywordGroup::Properties, shapes);
                return;
            }
            (Declaration::Placeholder, Declaration::Entry) if self.scope == Scope::WithRelated => {
                self.remove(new_entry);
                return;
            }
            (_, Declaration::Entry) => {
                let holders = Holders { old: vec![old_entry.target().id], new: vec![new_entry.target().id] };
                let old_flags: &[NodeId] = if uses_required_list(old) { &[] } else { &old.required_sites };
                self.undo_entries(old_flags, &new.required_sites, &holders);
            }
            _ if !old.required => {
                self.remove_required_items(new);
                // After a rename, the old name may have been left in `required`.
                if let Some(leftover) = self.context.property(&shapes[1], &old.name)
                    && !leftover.is_declared()
                {
                    self.remove_required_items(leftover);
                }
            }
            _ if old.name == new.name && uses_required_list(old) => self.restore_required_items(old, shapes),
            _ => self.add_to_required(new, &shapes[1]),
        }
        if !old.required {
            self.restore_default(old, new);
        }
    }

    fn add_to_required(&mut self, new: &Property, shape: &Shape) {
        let name = new.name.as_str();
        if let Some(list) = shape.sites_of(KeywordGroup::Required).next() {
            self.insert(self.new_side().node(list), Content::made(None, name));
        } else if let Some(object) = self.new_side().node(new.node).ancestors().nth(1) {
            self.script.put(object, "required", vec![name]);
        }
    }

    /// A default that went when the parameter became required is part of the same change.
    fn restore_default(&mut self, old: &Property, new: &Property) {
        let (old_schema, new_schema) =
            (self.old_side().schemas.get(old.schema), self.new_side().schemas.get(new.schema));
        let Some(default) = old_schema.notes.default else { return };
        // In some dialects the default is what makes a parameter optional, and it is restored already.
        if new_schema.notes.default.is_some() || old.required_sites.contains(&default) {
            return;
        }
        let holders = Holders { old: old_schema.sources.clone(), new: new_schema.sources.clone() };
        self.restore_to_holder(self.old_side().node(default), &holders);
    }
}
