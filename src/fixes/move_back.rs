//! Reverting a move: the tool leaves the place that it came to, and takes its edits along.

use super::patch::Patch;
use super::plan::Plan;
use crate::analysis::FixInput;
use crate::checks::{Finding, MovedTool};
use crate::dialects::ToolFile;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Script};

fn is_hollow(node: Node<'_>) -> bool {
    node.is_null() || (!node.is_scalar() && node.children().all(is_hollow))
}

/// Where the tool of this finding is now, if it went to another file.
pub(super) fn destination<'a>(analysis: &'a FixInput, finding: &Finding) -> Option<&'a MovedTool> {
    let has_moved = finding.rule() == crate::rules::Rule::ToolMoved && finding.new_tool.is_none();
    has_moved.then(|| analysis.workspace.moves().destination(&finding.target.tool, analysis.pair.file))?
}

impl<'t> Plan<'_, 't> {
    pub(super) fn move_within_file(&mut self, old: Node<'t>, new: Node<'t>) {
        // The two are known to be one tool, but their places are not one place.
        self.known.clear();
        let home = old.parent().and_then(|home| self.now(home));
        match home.filter(|home| !old.same_meaning(new) && Some(home.kind()) == new.parent().map(Node::kind))
        {
            Some(home) => self.insert(home, Content::copy(new, None)),
            None => self.bring(old),
        }
        if !new.ancestors().any(|outer| self.respelled.contains(&outer.id)) {
            self.remove(new);
        }
    }
}

impl Patch {
    /// For a patch that has put the baseline's copy of the tool back. What was edited on the way comes along.
    pub(super) fn take_from(&mut self, to: &MovedTool, analysis: &FixInput, finding: &Finding) -> Option<()> {
        let (old_tool, tree) = (finding.old_tool?, &to.pair.new.tree);
        let (was, is) = (analysis.pair.old.node(old_tool.entry), tree.node(to.tool.entry));
        if old_tool.dialect.name() == to.tool.dialect.name() && !was.same_meaning(is) {
            let restored = ToolFile::read(self.sources.get(&analysis.pair.file)?, true).ok()?;
            let copy = restored.tools.iter().find(|tool| restored.name_of(tool) == finding.target.tool)?;
            let replacements = [(copy.entry, Content::copy(is, None))].into();
            let script = Script { replacements, expands_aliases: true, ..Script::default() };
            self.write_over(analysis.text(), &script, &restored.tree)?;
        }
        let script = Script { removals: [to.tool.via].into_iter().collect(), ..Script::default() };
        self.write(&script, tree, tree)?;
        let left = self.sources.get(&tree.file())?.tree().ok()?;
        if to.pair.is_new && is_hollow(left.stream()) && !left.text().contains('#') {
            self.change.deleted.insert(tree.file());
        }
        Some(())
    }
}
