//! Reverts a move: the tool returns to its old place, with the edits that were made to it on the way.

use super::patch::Patch;
use super::plan::Plan;
use crate::analysis::FixInput;
use crate::checks::{Finding, MovedTool};
use crate::dialects::ToolFile;
use crate::rules::Rule;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Script};

/// Where the tool of this finding is now, if it went to another file.
pub(super) fn destination<'a>(analysis: &'a FixInput, finding: &Finding) -> Option<&'a MovedTool> {
    if finding.rule() != Rule::ToolMoved || finding.new_tool.is_some() {
        return None;
    }
    analysis.workspace.moves().destination(&finding.target.tool, analysis.pair.file)
}

impl<'t> Plan<'_, 't> {
    pub(super) fn move_within_file(&mut self, old: Node<'t>, new: Node<'t>) {
        // The two are paired as one tool. That would make the new place the counterpart of the old.
        self.known_pairs.clear();
        let old_place = old.parent().and_then(|holder| self.new_counterpart(holder));
        match old_place {
            Some(holder) if !old.same_meaning(new) && Some(holder.kind()) == new.parent().map(Node::kind) => {
                self.insert(holder, Content::copy(new, None));
            }
            _ => self.restore(old),
        }
        // Under a misspelt key that was just corrected, the tool is at its old place already.
        if !new.ancestors().any(|outer| self.respelled.contains(&outer.id)) {
            self.remove(new);
        }
    }
}

impl Patch {
    /// Completes a patch that has restored the baseline's copy of a tool that went to another file. The moved
    /// copy leaves that file, and replaces the restored one if it was edited.
    pub(super) fn take_tool_from(
        &mut self,
        moved: &MovedTool,
        analysis: &FixInput,
        finding: &Finding,
    ) -> Option<()> {
        let old_tool = finding.old_tool?;
        let other_file = &moved.pair.new.tree;
        let (old, new) = (analysis.pair.old.node(old_tool.entry), other_file.node(moved.tool.entry));
        if old_tool.dialect.name() == moved.tool.dialect.name() && !old.same_meaning(new) {
            let patched = ToolFile::read(self.sources.get(&analysis.pair.file)?, true).ok()?;
            let restored = patched.tools.iter().find(|tool| patched.name_of(tool) == finding.target.tool)?;
            let replacements = [(restored.entry, Content::copy(new, None))].into();
            let script = Script { replacements, expands_aliases: true, ..Script::default() };
            self.write_again(analysis.text(), &script, &patched.tree)?;
        }
        let script = Script { removals: [moved.tool.via].into_iter().collect(), ..Script::default() };
        self.write(&script, other_file, other_file)
    }
}
