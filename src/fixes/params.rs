//! Parameters that came, went, were renamed or changed their status, undone.

use std::sync::Arc;

use super::plan::{Plan, Scope};
use crate::contract::{Declaration, KeywordGroup, Property, Shape};
use crate::diff::{Difference, Holders, ParamEdit};
use crate::syntax::edit::Content;
use crate::syntax::{Node, NodeId};
use crate::text::Edit;

fn is_listed(property: &Property) -> bool {
    matches!(property.declaration, Declaration::Schema | Declaration::Leftover)
}

fn has_sorted_keys(map: Option<Node<'_>>) -> bool {
    map.is_some_and(|map| map.entries().len() > 1 && map.entries().map(|(key, _)| key).is_sorted())
}

impl<'t> Plan<'_, 't> {
    pub(super) fn undo_param(
        &mut self,
        difference: &Difference,
        edit: ParamEdit,
        [old, new]: [Option<&Property>; 2],
        shapes: &[Arc<Shape>; 2],
    ) {
        let spelling = difference.new_tool.map(|tool| tool.dialect.spelling());
        let hidden = |shape: &Shape, name: &str| {
            shape.hidden.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
        };
        let visibility = spelling.map_or(&[][..], |spelling| spelling.visibility);
        match (edit, old, new) {
            (ParamEdit::Removed, Some(old), _) => match hidden(&shapes[1], &old.name) {
                Some(entry) => self.sync_hidden(old.node, entry, visibility),
                None => self.bring_param(difference, old, shapes),
            },
            (ParamEdit::Added, _, Some(new)) => match hidden(&shapes[0], &new.name) {
                Some(entry) => self.sync_hidden(entry, new.node, visibility),
                None => self.remove_param(difference, new, &shapes[0]),
            },
            (ParamEdit::Renamed, Some(old), Some(new)) => self.rename_param(old, new, shapes),
            (ParamEdit::Required, Some(old), Some(new)) => self.restore_status(old, new, shapes),
            _ => {}
        }
    }

    /// What else changed in an entry while it was hidden gave no finding, and stays.
    fn sync_hidden(&mut self, old: NodeId, new: NodeId, visibility: &[&str]) {
        let (old, new) = (self.old().node(old), self.new_side().node(new));
        match self.scope {
            Scope::Generous => {
                self.uncovers = true;
                visibility.iter().for_each(|key| self.sync_key(old, new, key));
            }
            _ => self.sync_in_steps(old, new, &|_| false),
        }
    }

    /// Brings an entry of `properties` or `required` to the one that the new shape has, if it has one.
    fn bring_to_site(&mut self, old: Node<'t>, group: KeywordGroup, shapes: &[Arc<Shape>; 2]) {
        let Some(home) = old.parent() else { return };
        let sites: Vec<Node<'t>> =
            shapes[1].sites_of(group).map(|id| self.new_side().node(id).target()).collect();
        let own = self.now(home).map(Node::target).filter(|own| sites.contains(own) || home.is_anchored());
        // Each site that is left stands for another member of an `allOf`, which may be a shared one.
        let is_anothers = |site: &Node<'t>| {
            self.then(*site).is_some_and(|was| shapes[0].sites_of(group).any(|id| id == was.id))
        };
        if own.is_none()
            && !sites.is_empty()
            && sites.iter().all(is_anothers)
            && self.scope != Scope::Unaliased
        {
            return self.bring(old);
        }
        let same_layout = shapes[0].sources.len() == shapes[1].sources.len();
        match own.or(sites.into_iter().find(|site| {
            site.key_text() == home.key_text() && (!same_layout || shapes[0].sources.len() == 1)
        })) {
            Some(site) => {
                self.know(home, site);
                self.bring(old);
            }
            None => self.bring_to(old, &Holders::of(&shapes[0], &shapes[1])),
        }
    }

    fn bring_param(&mut self, difference: &Difference, old: &Property, shapes: &[Arc<Shape>; 2]) {
        if old.declaration != Declaration::Placeholder {
            self.bring_to_site(self.old().node(old.node), KeywordGroup::Properties, shapes);
        }
        if is_listed(old) && self.context.property(&shapes[1], &old.name).is_none() {
            old.required_sites
                .iter()
                .for_each(|&item| self.bring_to_site(self.old().node(item), KeywordGroup::Required, shapes));
        }
        if old.template.is_some() {
            self.undo_in_template(difference, &old.name);
        }
    }

    fn remove_param(&mut self, difference: &Difference, new: &Property, old_shape: &Arc<Shape>) {
        if new.declaration != Declaration::Placeholder {
            self.remove(self.new_side().node(new.node));
        }
        if is_listed(new) && self.context.property(old_shape, &new.name).is_none() {
            new.required_sites.iter().for_each(|&item| self.remove(self.new_side().node(item)));
        }
        if new.template.is_some() {
            self.undo_in_template(difference, &new.name);
        }
    }

    fn rename_param(&mut self, old: &Property, new: &Property, shapes: &[Arc<Shape>; 2]) {
        let (was, is) = (self.old().node(old.node), self.new_side().node(new.node));
        let old_name = self.old().node(old.name_node);
        match (old.declaration, new.declaration) {
            (_, Declaration::Placeholder) => {}
            (Declaration::Placeholder, _) => {
                let name = self.new_side().node(new.name_node);
                self.splice(name, Edit::new(new.name_span.start, new.name_span.end, &old.name));
            }
            // A generator that sorts keys moved it as part of the rename.
            _ if self.scope == Scope::Generous && was.same_data(is) && has_moved_in_order(was, is) => {
                is.parent().into_iter().for_each(|into| self.bring_into(was, into));
                self.remove(is);
            }
            _ => {
                self.replace(old_name, self.new_side().node(new.name_node));
                if self.scope == Scope::Generous {
                    self.sync_key(was, is, "title");
                }
            }
        }
        let is_still_listed = self.context.property(&shapes[1], &old.name).is_some();
        let old_item = old
            .required_sites
            .first()
            .filter(|_| is_listed(old))
            .map_or(old_name, |&item| self.old().node(item));
        for &item in new.required_sites.iter().filter(|_| is_listed(new)) {
            let item = self.new_side().node(item);
            if is_still_listed { self.remove(item) } else { self.replace(old_item, item) }
        }
        if let Some(template) = new.template.map(|id| self.new_side().node(id).target()) {
            self.rename_in_template(template, &new.name, &old.name);
        }
    }

    fn restore_status(&mut self, old: &Property, new: &Property, shapes: &[Arc<Shape>; 2]) {
        let (was, is) = (self.old().node(old.node), self.new_side().node(new.node));
        self.know(was, is);
        match (old.declaration, new.declaration) {
            (Declaration::Entry, Declaration::Placeholder) => {
                return self.bring_to_site(was, KeywordGroup::Properties, shapes);
            }
            (Declaration::Placeholder, Declaration::Entry) if self.scope == Scope::Generous => {
                return self.remove(is);
            }
            (_, Declaration::Entry) => {
                let holders = Holders { old: vec![was.target().id], new: vec![is.target().id] };
                self.undo_entries(
                    if is_listed(old) { &[] } else { &old.required_sites },
                    &new.required_sites,
                    &holders,
                );
            }
            _ if !old.required => {
                let leftover =
                    self.context.property(&shapes[1], &old.name).filter(|other| !other.is_declared());
                let items = new
                    .required_sites
                    .iter()
                    .chain(leftover.into_iter().flat_map(|other| &other.required_sites));
                items.for_each(|&item| self.remove(self.new_side().node(item)));
            }
            _ if old.name == new.name && is_listed(old) => {
                old.required_sites.iter().for_each(|&item| {
                    self.bring_to_site(self.old().node(item), KeywordGroup::Required, shapes)
                });
            }
            _ => match shapes[1].sites_of(KeywordGroup::Required).next() {
                Some(list) => self.insert(self.new_side().node(list), Content::made(None, new.name.as_str())),
                None => is
                    .ancestors()
                    .nth(1)
                    .into_iter()
                    .for_each(|object| self.script.put(object, "required", vec![new.name.as_str()])),
            },
        }
        // A default that came or went with the status is part of the same change.
        let [old_default, new_default] = [(self.old(), old), (self.new_side(), new)]
            .map(|(side, p)| side.schemas.get(p.schema).notes.default);
        if let (Some(default), None, false) = (
            old_default,
            new_default,
            old.required || old.required_sites.iter().any(|&id| Some(id) == old_default),
        ) {
            let sources = |side: &crate::diff::Side, property: &Property| {
                side.schemas.get(property.schema).sources.clone()
            };
            self.bring_to(
                self.old().node(default),
                &Holders { old: sources(self.old(), old), new: sources(self.new_side(), new) },
            );
        }
    }
}

fn has_moved_in_order(old: Node<'_>, new: Node<'_>) -> bool {
    let position =
        |entry: Node<'_>| entry.parent().and_then(|map| map.children().position(|other| other == entry));
    has_sorted_keys(old.parent()) && has_sorted_keys(new.parent()) && position(old) != position(new)
}
