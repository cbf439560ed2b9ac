//! How many tokens a tool costs in each request. It is an estimate: providers frame a tool each in their own way.

mod definition;
mod tokenizer;

pub use tokenizer::Tokenizer;

use crate::analysis::{Workspace, WorkspaceFindings};
use crate::dialects::Tool;
use crate::diff::{Outline, Side};
use crate::report::tokens::{CountedTool, CountedTools};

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
