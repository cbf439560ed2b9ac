//! Each kind of difference, undone exactly; and the wider ways to try where that does not hold.

use serde_json::Value;

use super::block_text;
use super::plan::{Plan, Scope};
use crate::checks::{Cause, Finding};
use crate::dialects::Tool;
use crate::diff::{Difference, Holders, Undo};
use crate::syntax::edit::{Content, Fresh};
use crate::syntax::{Node, NodeId};

/// One way to undo a difference. Narrower ways are tried first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// A `$ref`, an alias or a merge key leads elsewhere now: point it back.
    Relink,
    Exact,
    /// All that the schema this many steps up the path demands; and with `notes`, all that it says.
    Schema {
        up: usize,
        notes: bool,
    },
    Tool,
}

pub(super) fn is_note(entry: Node<'_>) -> bool {
    let key = entry.key_text();
    key.starts_with("x-")
        || matches!(key, "description" | "title" | "default" | "examples" | "deprecated" | "$comment")
}

/// The alias, `$ref` or merge key through which a schema takes its content.
fn link(schema: Node<'_>) -> Option<Node<'_>> {
    schema.is_alias().then_some(schema).or(schema.merge_entry()).or(schema.entry("$ref"))
}

/// A mapping that a dialect made from `entry`. What it took over is copied, with its tags and spelling.
fn copied_from(entry: Node<'_>, value: Value) -> Fresh<'_> {
    let Value::Object(map) = value else { return Fresh::Value(value) };
    let copied = |(key, value): (String, Value)| match entry.entry(&key).filter(|own| own.to_value() == value)
    {
        Some(own) => (key, Fresh::Copy(own)),
        None => (key, Fresh::Value(value)),
    };
    Fresh::Map(map.into_iter().map(copied).collect())
}

impl<'t> Plan<'_, 't> {
    pub fn undo_finding(&mut self, finding: &Finding, strategy: Strategy) {
        match &finding.cause {
            Cause::Difference(difference) => self.undo(difference, strategy),
            Cause::Violation(violation) if strategy == Strategy::Exact && !violation.causes.is_empty() => {
                violation.causes.iter().for_each(|cause| self.undo(cause, strategy));
            }
            Cause::Violation(violation) => self.undo(&violation.own, strategy),
            Cause::Mention(_) => {}
            Cause::UnknownTools { reference, successor, .. } => self.undo_reference(*reference, *successor),
        }
    }

    pub fn undo(&mut self, difference: &Difference, strategy: Strategy) {
        self.focus(difference);
        match strategy {
            Strategy::Relink => self.relink(difference),
            Strategy::Exact => {
                difference.fact.undo.iter().for_each(|undo| self.undo_exactly(difference, undo))
            }
            Strategy::Schema { up, notes } => self.undo_schema(difference, up, notes),
            Strategy::Tool => {
                if let Some((old, new)) = difference.old_tool.zip(difference.new_tool) {
                    self.sync_in_steps(self.old().node(old.entry), self.new_side().node(new.entry), &|_| {
                        false
                    });
                }
            }
        }
    }

    fn schema_nodes(&self, difference: &Difference, up: usize) -> Option<[Option<Node<'t>>; 2]> {
        let segment = difference.path.iter().rev().nth(up)?;
        let sides = [(self.old(), segment.old), (self.new_side(), segment.new)];
        Some(sides.map(|(side, id)| side.schemas.get(id).node.map(|node| side.node(node))))
    }

    fn relink(&mut self, difference: &Difference) {
        for up in 0..difference.path.len() {
            let Some([Some(old), Some(new)]) = self.schema_nodes(difference, up) else { continue };
            let Some(was) = link(old).filter(|was| link(new).is_none_or(|is| is.source() != was.source()))
            else {
                continue;
            };
            // If what it led to is gone as well, the schema was moved and not pointed elsewhere.
            let root = self
                .schema_nodes(difference, difference.path.len() - 1)
                .and_then(|roots| roots[0])
                .unwrap_or(old);
            let definition = self.old().schemas.refs.resolve(was, root).map(|to| self.old().node(to.node));
            let target =
                was.one_or_many().next().filter(|first| first.is_alias()).map(Node::target).or(definition);
            if target.is_some_and(|target| self.now(target).is_some()) {
                return match link(new).filter(|is| is.key_text() == was.key_text()) {
                    Some(is) if was != old && is != new => self.replace(was, is),
                    _ => self.sync_in_steps(old, new, &|entry| is_note(entry) && link(new).is_some()),
                };
            }
        }
    }

    fn undo_schema(&mut self, difference: &Difference, up: usize, notes: bool) {
        match self.schema_nodes(difference, up) {
            Some([Some(old), Some(new)]) => {
                let [old, new] = self.behind_links(difference, [old, new]);
                self.sync_in_steps(old, new, &|entry| !notes && is_note(entry));
            }
            Some([Some(old), None]) => self.bring(old),
            Some([None, Some(new)]) => self.remove(new),
            _ => {}
        }
    }

    /// Where both sides only point at one definition, the edit was made there.
    fn behind_links(&self, difference: &Difference, nodes: [Node<'t>; 2]) -> [Node<'t>; 2] {
        let Some(segment) =
            difference.path.last().filter(|_| self.schema_nodes(difference, 0) == Some(nodes.map(Some)))
        else {
            return nodes;
        };
        let (was, is) = (self.old().schemas.get(segment.old), self.new_side().schemas.get(segment.new));
        let sources = was
            .sources
            .iter()
            .zip(&is.sources)
            .map(|(&old, &new)| [self.old().node(old), self.new_side().node(new)]);
        let demands = |node: Node<'t>| node.children().filter(|&entry| !is_note(entry));
        let mut differing = sources.filter(|&[old, new]| {
            demands(old).count() != demands(new).count()
                || demands(old).zip(demands(new)).any(|(a, b)| !a.same_data(b))
        });
        differing.next().filter(|_| nodes.iter().all(|node| node.has("$ref"))).unwrap_or(nodes)
    }

    fn undo_exactly(&mut self, difference: &Difference, undo: &Undo) {
        let (old, new) = (self.old(), self.new_side());
        match (undo, difference.old_tool, difference.new_tool) {
            (Undo::Entries { old: was, new: is, holders }, ..) if self.is_retyping(difference) => {
                self.undo_retyping(difference, [was, is], holders)
            }
            (Undo::Entries { old: was, new: is, holders }, ..) => self.undo_entries(was, is, holders),
            (Undo::Items { lost, gained, .. }, ..)
                if self.undo_retyped_branches(difference, lost, gained) => {}
            (Undo::Items { lost, gained, into }, ..) => {
                let lost = lost.iter().map(|&id| old.node(id));
                if let Some((into, home)) =
                    into.map(|id| new.node(id)).zip(lost.clone().next().and_then(Node::parent))
                {
                    self.know(home, into);
                    lost.for_each(|item| self.bring_into(item, into));
                }
                gained.iter().for_each(|&id| self.remove(new.node(id)));
            }
            (Undo::Text { node, value }, ..) => {
                let node = new.node(*node);
                match block_text::splice(node, value).filter(|_| self.scope == Scope::Generous) {
                    Some(edit) => self.splice(node, edit),
                    None => {
                        let content = Content::made(node.key().map(|key| key.text()), value.as_str());
                        self.script.replacements.insert(node.id, content);
                    }
                }
            }
            (Undo::Layout, ..) => self.undo_schema(difference, 0, false),
            (Undo::Param { edit, old, new, shapes }, ..) => {
                self.undo_param(difference, *edit, [old.as_deref(), new.as_deref()], shapes)
            }
            (Undo::ToolGone, Some(tool), _) => self.bring_tool(&tool),
            (Undo::ToolNew, _, Some(tool)) => self.remove(new.node(tool.via)),
            (Undo::ToolMoved, Some(was), Some(is)) => {
                self.move_within_file(old.node(was.entry), new.node(is.entry))
            }
            (Undo::Reference { old: was, new: is }, ..) => self.undo_reference(*was, *is),
            (Undo::ToolName, Some(was), Some(is)) => {
                let (name, body, now) = (old.node(was.name), old.node(was.body), new.node(is.name));
                // Under a misspelled wrapper, such as `spec`, a body reads as a tool that its key names.
                let is_wrapper = now.is_key() && !name.is_key() && !name.is_inside(body);
                self.replace(body.key().filter(|_| is_wrapper).unwrap_or(name), now)
            }
            _ => {}
        }
    }

    /// An entry that stands unchanged at its own place was only overridden, or uncovered, by another.
    pub(super) fn undo_entries(&mut self, was: &[NodeId], is: &[NodeId], holders: &Holders) {
        let unique = |ids: &[NodeId]| ids.iter().copied().collect::<std::collections::BTreeSet<_>>();
        let mut was: Vec<Node<'t>> = unique(was).into_iter().map(|id| self.old().node(id)).collect();
        let mut is: Vec<Node<'t>> = unique(is).into_iter().map(|id| self.new_side().node(id)).collect();
        was.retain(|&old| !self.now(old).is_some_and(|new| new.same_data(old)));
        is.retain(|&new| !self.then(new).is_some_and(|old| old.same_data(new)));
        for old in was {
            let in_place = self.now(old).and_then(|new| is.iter().position(|&other| other == new));
            match in_place.or(is.iter().position(|new| new.key_text() == old.key_text())) {
                Some(position) => self.sync(old, is.remove(position)),
                None => self.bring_to(old, holders),
            }
        }
        for new in is {
            if !(self.scope == Scope::Generous && self.repair_key(new)) {
                self.remove(new);
            }
        }
    }

    /// Brings an entry into the mapping that now stands for the one that held it.
    pub(super) fn bring_to(&mut self, old: Node<'t>, holders: &Holders) {
        if let Some((was, is)) = holders.around(old, self.new_side())
            && !self.now(was).is_some_and(|own| holders.new.contains(&own.target().id))
        {
            self.know(was, is);
        }
        match self.now(old) {
            Some(new) => self.sync(old, new),
            None => self.bring(old),
        }
    }

    /// Makes one key of two mappings alike.
    pub(super) fn sync_key(&mut self, old: Node<'t>, new: Node<'t>, key: &str) {
        let holders = Holders { old: vec![old.target().id], new: vec![new.target().id] };
        self.know(old.target(), new.target());
        let [was, is] = [old, new].map(|map| Vec::from_iter(map.entry(key).map(|entry| entry.id)));
        self.undo_entries(&was, &is, &holders);
    }

    /// Points a list of tools back at the file that it came from.
    fn undo_reference(&mut self, was: Option<NodeId>, is: Option<NodeId>) {
        let (was, is) = (was.map(|id| self.old().node(id)), is.map(|id| self.new_side().node(id)));
        match (was, is) {
            (Some(was), Some(is)) => self.replace(was, is),
            (Some(was), None) => self.bring(was),
            (None, Some(is)) => self.remove(is),
            (None, None) => {}
        }
    }

    fn bring_tool(&mut self, tool: &Tool) {
        let (old, new) = (self.old(), self.new_side());
        let (entry, via) = (old.node(tool.entry), old.node(tool.via));
        // A neighbour that is still there shows where the list went, and how tools are laid out now.
        let home = entry.parent();
        let neighbours = old.file.tools.iter().filter(|other| old.node(other.entry).parent() == home).take(8);
        let namesakes = neighbours.filter_map(|other| {
            new.file.tools.iter().find(|now| new.file.name_of(now) == old.file.name_of(other))
        });
        let model = namesakes.chain(new.file.tools.first()).next().map(|model| new.node(model.entry));
        let listed_alike = |model: &Node<'t>| {
            home.and_then(|home| self.now(home)).is_none_or(|list| Some(list.target()) == model.parent())
        };
        let is_moved = home.is_some_and(|home| self.now(home).is_none())
            && old.file.tools.iter().all(|other| old.node(other.entry).parent() == home);
        if let Some(model) = model.filter(|model| listed_alike(model) || tool.dialect.relayout_moves_tools())
            && let Some((into, (key, value))) = model.parent().zip(tool.dialect.relayout(entry, model))
        {
            return self.insert(into, Content::Made { key, value: copied_from(entry, value), after: None });
        }
        if let Some((home, into)) = home
            .zip(model.and_then(Node::parent))
            .filter(|(home, into)| is_moved && home.kind() == into.kind())
        {
            self.know(home, into);
        }
        match (self.now(via), self.now(entry)) {
            (None, _) => self.bring(via),
            (_, None) => self.bring(entry),
            (_, Some(other)) if new.file.tools.iter().any(|now| now.entry == other.id) => {
                other.parent().into_iter().for_each(|into| self.bring_into(entry, into));
            }
            (_, Some(remains)) => self.revive(entry, remains),
        }
    }
}
