//! A plan as text edits. Each edited file is parsed again and compared with what the plan meant.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::context::counterpart_tree;
use super::plan::{Plan, Scope};
use crate::analysis::Workspace;
use crate::files::Source;
use crate::syntax::edit::{Content, Script, Writer};
use crate::syntax::{Node, NodeMatcher, Tree};
use crate::text::{Edit, FileId, SourceChange, Span, apply_edits, edits_between, line_ending};

/// Edits to some files, with those files as they are afterwards.
#[derive(Clone, Default)]
pub(super) struct Patch {
    pub change: SourceChange,
    pub sources: BTreeMap<FileId, Arc<Source>>,
}

impl Patch {
    /// Sets the edits to `file`, which has this `text`, and gives the result. `edits` are in order.
    pub fn edit(&mut self, file: FileId, text: &str, edits: &[Edit]) -> Option<Arc<Source>> {
        let edits: Vec<Edit> = edits.iter().filter_map(|edit| edit.minimal(text)).collect();
        let source = Arc::new(Source::new(apply_edits(text, &edits)?, file.path()));
        if !edits.is_empty() {
            self.change.edits.insert(file, edits);
        }
        self.sources.insert(file, source.clone());
        Some(source)
    }

    /// Makes a file that does not exist.
    pub fn create(&mut self, file: FileId, text: &str) -> Option<()> {
        self.edit(file, "", &[Edit::new(0, 0, text)])?;
        Some(())
    }

    /// For a file that has no data left that is worth keeping.
    pub fn remove_all_but_comments(&mut self, tree: &Tree) -> Option<()> {
        let text = tree.text();
        let mut comments = String::new();
        for comment in tree.comments_in(Span::new(0, text.len())) {
            comments += comment.of(text);
            comments += line_ending(text).unwrap_or("\n");
        }
        self.edit(tree.file(), text, &[Edit::new(0, text.len(), comments)])?;
        Some(())
    }

    /// Carries out a script on `new`, with old entries from `old`. `None` unless the result parses
    /// and means exactly what the script says.
    pub fn write<'t>(&mut self, script: &Script<'t>, old: &'t Tree, new: &'t Tree) -> Option<()> {
        let edits = Writer::new(old, new).write(script);
        let result = self.edit(new.file(), new.text(), &edits)?.tree().ok()?;
        script.was_carried_out(new, &result).then_some(())
    }

    /// Edits the patched file once more. `plan` gets what has become of `node`, and fills a script.
    /// `None` if that changed nothing, and the patch is then as it was.
    pub fn amend(
        &mut self,
        node: Node<'_>,
        plan: impl for<'r> FnOnce(&mut Script<'r>, Node<'r>) -> Option<()>,
    ) -> Option<()> {
        let patched = self.sources.get(&node.file())?.tree().ok()?;
        let mut script = Script::default();
        plan(&mut script, NodeMatcher::new(&patched).find(node, &[])?)?;
        self.write_again(node.tree.text(), &script, &patched)
    }

    /// Carries out a script on `patched`, which this patch has made from the text `original`.
    pub fn write_again<'t>(&mut self, original: &str, script: &Script<'t>, patched: &'t Tree) -> Option<()> {
        let mut second = Patch::default();
        second.write(script, patched, patched)?;
        if second.change.is_empty() {
            return None;
        }
        self.set_source(original, second.sources.remove(&patched.file())?);
        Some(())
    }

    /// One patch with the effect of both. This one is for `workspace`, and `second` is for this one's result.
    pub fn followed_by(&self, second: Patch, workspace: &Workspace) -> Patch {
        let mut combined = self.clone();
        for (file, source) in second.sources {
            if second.change.edits.contains_key(&file) {
                let original = workspace.source(file);
                combined.set_source(original.as_deref().map_or("", Source::text), source);
            }
        }
        combined
    }

    fn set_source(&mut self, original: &str, source: Arc<Source>) {
        self.change.edits.insert(source.file, edits_between(original, source.text()));
        self.sources.insert(source.file, source);
    }
}

impl<'t> Plan<'_, 't> {
    /// `None` if there is nothing to do, or if the edits would change anything that they should not.
    pub fn into_patch(mut self) -> Option<Patch> {
        self.undo_templates();
        self.add_restorations_to_script();
        self.remove_emptied_collections();
        if !self.reaches_only_edited_nodes() {
            return None;
        }
        self.write_script()
    }

    fn add_restorations_to_script(&mut self) {
        for ((entry, into), mut wanted) in std::mem::take(&mut self.restorations) {
            let (entry, into) = (self.old_side().node(entry), self.new_side().node(into));
            // To the writer, an empty list of wanted nodes means the whole entry.
            if self.scope == Scope::WithRelated || wanted.contains(&entry) {
                wanted.clear();
            }
            match entry.parent() {
                // What held the entry is now of another kind, such as null or a reference, so it is replaced.
                Some(old_holder) if old_holder.kind() != into.kind() => {
                    let replacement =
                        self.script.replacements.entry(into.id).or_insert(Content::whole(old_holder));
                    if let Content::Old { only, .. } = replacement
                        && self.scope != Scope::WithRelated
                    {
                        only.extend(if wanted.is_empty() { vec![entry] } else { wanted });
                    }
                }
                _ => self.insert(into, Content::Old { node: entry, only: wanted }),
            }
        }
    }

    /// Removes the new collections that were there only for what the plan removes.
    fn remove_emptied_collections(&mut self) {
        let mut emptied = Vec::new();
        for (&id, &is_in_baseline) in &self.shrunk {
            if !is_in_baseline && self.is_emptied(self.new_side().node(id)) {
                emptied.push(id);
            }
        }
        self.script.removals.extend(emptied);
    }

    /// Whether nothing would be left of a collection but `type: object`.
    fn is_emptied(&self, collection: Node<'t>) -> bool {
        if collection.parent().is_none() || self.script.insertions.contains_key(&collection.id) {
            return false;
        }
        collection.children().all(|child| {
            let is_object_type = child.key_text() == "type" && child.text() == "object";
            let is_new_and_shrunk = self.shrunk.get(&child.id) == Some(&false);
            self.script.removals.contains(&child.id)
                || (is_object_type && self.scope == Scope::WithRelated)
                || (is_new_and_shrunk && self.is_emptied(child))
        })
    }

    /// Writes the script as it stands, with no check of which nodes it reaches.
    pub fn write_script(self) -> Option<Patch> {
        let (old, new) = (self.old_side(), self.new_side());
        let mut patch = Patch::default();
        for (file, mut script) in split_by_file(self.script, self.splices) {
            let tree = new.links().tree(file)?;
            let contents = script.insertions.values().flatten().chain(script.replacements.values());
            let first_source = contents.filter_map(Content::old).map(|node| node.tree).next();
            let old_tree = first_source.or(counterpart_tree(tree, new, old)).unwrap_or(tree);
            copy_from_other_trees(&mut script, old_tree);
            patch.write(&script, old_tree, tree)?;
        }
        if patch.change.is_empty() {
            return None;
        }
        Some(patch)
    }
}

/// The writer takes comments and spacing from one old file. Entries of any other are copied without theirs.
fn copy_from_other_trees(script: &mut Script<'_>, old_tree: &Tree) {
    script.counterparts.retain(|_, node| std::ptr::eq(node.tree, old_tree));
    for content in script.insertions.values_mut().flatten().chain(script.replacements.values_mut()) {
        if let Some(node) = content.old()
            && !std::ptr::eq(node.tree, old_tree)
            && !node.is_key()
        {
            *content = Content::copy(node, None);
        }
    }
}

fn split_by_file<'t>(whole: Script<'t>, splices: Vec<(Node<'t>, Edit)>) -> BTreeMap<FileId, Script<'t>> {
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
        if let Some(script) = scripts.get_mut(&id.file) {
            script.counterparts.insert(id, old);
        }
    }
    for script in scripts.values_mut() {
        script.expands_aliases = whole.expands_aliases;
    }
    scripts
}
