//! The definitions that `$ref`s point at. They come back with a reference that needs them, and go with the last
//! reference to them.

use super::plan::{Plan, Scope};
use crate::contract::refs_in;
use crate::diff::{Difference, Side, Undo};
use crate::syntax::Node;

/// What `reference` points at. `root` is the schema that a `#` stands for.
pub(super) fn resolve<'t>(side: &'t Side, reference: Node<'_>, root: Node<'_>) -> Option<Node<'t>> {
    let target = side.schemas.refs.resolve(reference, root)?;
    Some(side.node(target.node))
}

impl<'t> Plan<'_, 't> {
    /// Restores the definitions that the `$ref`s in `old` point at and the new side lacks.
    pub(super) fn restore_definitions(&mut self, old: Node<'t>) {
        let mut missing = Vec::new();
        refs_in(old, &mut |reference| {
            let root = self.old_root.unwrap_or(reference);
            if let Some(definition) = resolve(self.old_side(), reference, root.target())
                && !definition.is_inside(old)
                && self.new_counterpart(definition).is_none()
            {
                missing.push(definition);
            }
        });
        for definition in missing {
            let is_planned = self.restorations.values().flatten().any(|&wanted| definition.is_inside(wanted));
            if !is_planned {
                self.restore(definition);
            }
        }
    }

    /// For a node that goes: removes each new definition whose last `$ref` goes with it.
    pub(super) fn remove_unused_definitions(&mut self, new: Node<'t>) {
        if self.scope != Scope::WithRelated {
            return;
        }
        let Some(root) = self.new_root else { return };
        let side = self.new_side();
        let tool_file = side.file.tree.file();
        refs_in(new, &mut |reference| {
            let Some(definition) = resolve(side, reference, root.target()) else { return };
            // Other tool files may use a definition in another file.
            let is_in_tool_file = definition.file() == tool_file && reference.file() == tool_file;
            if !is_in_tool_file || self.old_counterpart(definition).is_some() {
                return;
            }
            let removed_references = self.removed_references.entry(definition.id).or_default();
            removed_references.insert(reference.id);
            if removed_references.len() >= reference.tree.text().matches(reference.text()).count() {
                self.remove(definition);
            }
        });
    }

    /// For a violation whose `$ref` is unedited and now points at nothing: the old definition that it pointed at.
    pub(super) fn lost_definition(&mut self, violation: &Difference) -> Option<Node<'t>> {
        let Some(Undo::Entries { new, .. }) = violation.fact.undo.first() else { return None };
        let new_reference = self.new_side().node(*new.first()?);
        if new_reference.key_text() != "$ref" {
            return None;
        }
        self.focus(violation);
        // The violation pairs the lost definition with the mapping that holds the reference.
        self.known_pairs.clear();
        let old_reference = self.old_counterpart(new_reference).filter(|old| old.same_data(new_reference))?;
        let definition =
            resolve(self.old_side(), old_reference, self.old_root.unwrap_or(old_reference).target())?;
        if self.new_counterpart(definition).is_some() {
            return None;
        }
        Some(definition)
    }

    /// Gives a renamed definition its name back, or else restores it.
    pub(super) fn restore_lost_definition(&mut self, definition: Node<'t>) {
        match self.renamed_definition(definition) {
            Some(renamed) if self.scope == Scope::WithRelated => self.restore_key(definition, renamed),
            _ => self.restore(definition),
        }
    }

    /// The new entry beside the place of `old` that says the same under another key.
    fn renamed_definition(&self, old: Node<'t>) -> Option<Node<'t>> {
        let definitions = self.new_counterpart(old.parent()?)?;
        definitions.children().find(|&new| new.same_data(old) && self.old_counterpart(new).is_none())
    }
}
