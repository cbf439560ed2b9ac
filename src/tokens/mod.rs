//! How many tokens a tool costs in each request. It is an estimate: providers frame a tool each in their own way.

mod definition;
mod tokenizer;

pub use tokenizer::Tokenizer;

use crate::analysis::{Workspace, WorkspaceFindings};
use crate::checks::{FilePair, Finding};
use crate::dialects::Tool;
use crate::diff::{Outline, Side};
use crate::report::tokens::{CountedTool, CountedTools, label};

/// Whether each tool's outline is kept with its count.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlines {
    Kept,
    LeftOut,
}

impl Tokenizer {
    pub fn count_tool(&mut self, side: &Side, tool: &Tool) -> usize {
        self.count(&definition::of(side, tool).to_string())
    }

    fn count_file(&mut self, side: &Side, path: &str, outlines: Outlines) -> Vec<CountedTool> {
        let mut counted = Vec::new();
        for tool in &side.file.tools {
            counted.push(CountedTool {
                file: path.to_owned(),
                name: side.name_of(tool).to_owned(),
                tokens: self.count_tool(side, tool),
                outline: (outlines == Outlines::Kept).then(|| Outline::of(side, tool)),
            });
        }
        counted
    }
}

/// Counts single tools of one file, for the editor.
pub struct TokenLabels {
    tokenizer: Tokenizer,
    old: Side,
    new: Side,
}

impl TokenLabels {
    pub fn new(workspace: &Workspace, pair: &FilePair) -> Self {
        Self {
            tokenizer: Tokenizer::default(),
            old: Side::in_tree(&pair.old, &*workspace.old().files),
            new: Side::in_tree(&pair.new, &**workspace.files()),
        }
    }

    /// `~52 tokens (+3)`, for the tool that a finding is about. `None` unless the file declares that tool now.
    pub fn label(&mut self, finding: &Finding) -> Option<String> {
        // A tool that moved here, or is imported, has its nodes in another file.
        let is_own = |tool: &Tool, side: &Side| tool.entry.file == side.file.tree.file();
        let new_tool = finding.new_tool.filter(|tool| is_own(tool, &self.new))?;
        let old_tool = finding.old_tool.filter(|tool| is_own(tool, &self.old));
        let old = old_tool.map(|tool| self.tokenizer.count_tool(&self.old, &tool));
        Some(label(old, self.tokenizer.count_tool(&self.new, &new_tool)))
    }
}

/// Counts each tool on both sides of the compared files.
pub fn count_compared(
    workspace: &Workspace,
    checked: &WorkspaceFindings,
    outlines: Outlines,
) -> CountedTools {
    let mut tokenizer = Tokenizer::default();
    let mut counted = CountedTools::default();
    // The repair of a file that did not parse would look like a rise from nothing.
    for pair in checked.files.iter().map(|file| &file.pair).filter(|pair| pair.old_error.is_none()) {
        let old = Side::in_tree(&pair.old, &*workspace.old().files);
        counted.old.extend(tokenizer.count_file(&old, pair.path(), outlines));
        let new = Side::in_tree(&pair.new, &**workspace.files());
        counted.new.extend(tokenizer.count_file(&new, pair.path(), outlines));
    }
    counted
}
