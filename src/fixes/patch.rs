//! A plan as edits to its files, each of which is read back and compared with what was meant.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::context::counterpart_tree;
use super::plan::{Plan, Scope};
use crate::files::Source;
use crate::syntax::edit::{Content, Script, Writer};
use crate::syntax::{Node, NodeMatcher, Tree};
use crate::text::{Edit, FileId, SourceChange, apply_edits, edits_between};

/// A change, with the files as they are after it.
#[derive(Clone, Default)]
pub(super) struct Patch {
    pub change: SourceChange,
    pub sources: BTreeMap<FileId, Arc<Source>>,
}

impl Patch {
    /// `edits` are in order, and are the only ones to the file that has this `text`.
    pub fn edit(&mut self, file: FileId, text: &str, edits: &[Edit]) -> Option<&Arc<Source>> {
        let edits: Vec<Edit> = edits.iter().filter_map(|edit| edit.minimal(text)).collect();
        let source = Arc::new(Source::new(apply_edits(text, &edits)?, file.path()));
        if !edits.is_empty() {
            self.change.edits.insert(file, edits);
        }
        Some(self.sources.entry(file).insert_entry(source).into_mut())
    }

    /// Carries out a script on `new`, with old entries from `old`. `None` unless the result parses
    /// and means exactly what the script says.
    pub fn write<'t>(&mut self, script: &Script<'t>, old: &'t Tree, new: &'t Tree) -> Option<()> {
        let result = self.edit(new.file(), new.text(), &Writer::new(old, new).write(script))?.tree().ok()?;
        script.leads(new, &result).then_some(())
    }

    /// Edits the result once more, at what has become of `place`. Says whether that changed anything.
    pub fn amend(
        &mut self,
        place: Node<'_>,
        plan: impl for<'r> FnOnce(&mut Script<'r>, Node<'r>) -> Option<()>,
    ) -> bool {
        let amended = || {
            let result = self.sources.get(&place.file())?.tree().ok()?;
            let mut script = Script::default();
            plan(&mut script, NodeMatcher::new(&result).find(place, &[])?)?;
            self.write_over(place.tree.text(), &script, &result)
        };
        amended().is_some()
    }

    /// Carries out a script on `result`, which this patch has made from the text `original`.
    pub fn write_over<'t>(&mut self, original: &str, script: &Script<'t>, result: &'t Tree) -> Option<()> {
        let mut second = Patch::default();
        second.write(script, result, result)?;
        let source = second.sources.remove(&result.file()).filter(|_| !second.change.is_empty())?;
        self.change.edits.insert(result.file(), edits_between(original, source.text()));
        self.sources.insert(result.file(), source);
        Some(())
    }
}

impl<'t> Plan<'_, 't> {
    /// Turns the wanted old entries into insertions, and removes what only the removed entries needed.
    fn settle(&mut self) {
        self.undo_templates();
        for ((top, into), mut only) in std::mem::take(&mut self.grafts) {
            let (top, into) = (self.old().node(top), self.new_side().node(into));
            if self.scope == Scope::Generous || only.contains(&top) {
                only.clear();
            }
            let Some(home) = top.parent().filter(|home| home.kind() != into.kind()) else {
                self.insert(into, Content::Old { node: top, only });
                continue;
            };
            // What held the entry is now something else: nothing at all, or a reference.
            let replacement = self.script.replacements.entry(into.id).or_insert(Content::whole(home));
            if let Content::Old { only: all, .. } = replacement
                && self.scope != Scope::Generous
            {
                all.extend(if only.is_empty() { vec![top] } else { only });
            }
        }
        let made_for_it = self.thinned.iter().filter(|(_, was_there)| !**was_there);
        let made_for_it = made_for_it.map(|(&id, _)| self.new_side().node(id));
        let hollow: Vec<_> = made_for_it.filter(|&node| self.is_hollow(node)).map(|node| node.id).collect();
        self.script.removals.extend(hollow);
    }

    /// Whether nothing would be left of a collection but `type: object`.
    fn is_hollow(&self, node: Node<'t>) -> bool {
        let is_spent = |child: Node<'t>| {
            self.script.removals.contains(&child.id)
                || (child.key_text() == "type" && child.text() == "object" && self.scope == Scope::Generous)
                || (self.thinned.get(&child.id) == Some(&false) && self.is_hollow(child))
        };
        node.parent().is_some()
            && !self.script.insertions.contains_key(&node.id)
            && node.children().all(is_spent)
    }

    /// `None` if there is nothing to do, or if the edits would change anything that they should not.
    pub fn finish(mut self) -> Option<Patch> {
        self.settle();
        self.spares_the_rest().then(|| self.write())?
    }

    /// The script as it stands, whatever it reaches.
    pub fn write(self) -> Option<Patch> {
        let (old, new) = (self.old(), self.new_side());
        let mut patch = Patch::default();
        for (file, mut script) in by_file(self.script, self.splices) {
            let tree = new.links().tree(file)?;
            let contents = script.insertions.values().flatten().chain(script.replacements.values());
            let origin = contents.filter_map(Content::old).map(|node| node.tree).next();
            let origin = origin.or(counterpart_tree(tree, new, old)).unwrap_or(tree);
            // The writer takes comments and spacing from one old file.
            let is_foreign = |node: &Node<'_>| !std::ptr::eq(node.tree, origin);
            script.counterparts.retain(|_, node| !is_foreign(node));
            for content in script.insertions.values_mut().flatten().chain(script.replacements.values_mut()) {
                if let Some(node) = content.old().filter(|node| is_foreign(node) && !node.is_key()) {
                    *content = Content::copy(node, None);
                }
            }
            patch.write(&script, origin, tree)?;
        }
        (!patch.change.is_empty()).then_some(patch)
    }
}

fn by_file<'t>(whole: Script<'t>, splices: Vec<(Node<'t>, Edit)>) -> BTreeMap<FileId, Script<'t>> {
    let mut scripts: BTreeMap<FileId, Script<'t>> = BTreeMap::new();
    for (id, contents) in whole.insertions {
        scripts.entry(id.file).or_default().insertions.insert(id, contents);
    }
    for (id, content) in whole.replacements {
        scripts.entry(id.file).or_default().replacements.insert(id, content);
    }
    for id in whole.removals {
        scripts.entry(id.file).or_default().removals.insert(id);
    }
    for (node, splice) in splices {
        scripts.entry(node.file()).or_default().splices.push(splice);
    }
    for (id, old) in whole.counterparts {
        scripts.entry(id.file).and_modify(|script| _ = script.counterparts.insert(id, old));
    }
    scripts.values_mut().for_each(|script| script.expands_aliases = whole.expands_aliases);
    scripts
}
