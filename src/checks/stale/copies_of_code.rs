//! Tool files that only repeat what source code declares: a test's copy, or a generated list. A tool that goes
//! from such a file is not gone while the code has it. These are guesses, for the code whose tools are not read.

use rustc_hash::FxHashMap;

use super::Gone;
use super::registrations::registers_tool;
use crate::checks::FileAnalysis;
use crate::files::{Source, has_extension};
use crate::index::{is_fixture, may_offer_tool};

/// A shorter piece of a description could stand in code by chance.
const MIN_COPIED_BYTES: usize = 24;
/// Code may wrap a longer piece.
const MAX_COPIED_BYTES: usize = 60;

/// A source file that has the name of a tool that is gone.
pub(super) struct NameInCode<'s> {
    pub code: &'s Source,
    /// The position of the analysis of the file that lost the tool.
    pub analysis: usize,
    pub gone: &'s Gone,
    /// Whether the code has it as a whole string.
    pub is_string: bool,
}

/// A rename in a generated list would have come from the code, so only a removal can leave the tool there.
fn is_removed_tool(gone: &Gone) -> bool {
    gone.symbol.path.is_empty() && gone.new_name.is_none()
}

fn has_piece_of(code: &str, description: &str) -> bool {
    // Code escapes quotes, and may build the text from lines or sentences.
    let mut pieces = description.split(['\n', '.', '"', '\'', '`', '\\']).map(str::trim);
    let Some(piece) = pieces.find(|piece| piece.len() >= MIN_COPIED_BYTES) else { return false };
    code.contains(&piece[..piece.floor_char_boundary(MAX_COPIED_BYTES)])
}

impl NameInCode<'_> {
    fn tool(&self) -> &String {
        &self.gone.symbol.tool
    }

    fn code_offers_tool(&self) -> bool {
        may_offer_tool(self.code.text(), self.code.path(), self.tool())
    }

    fn code_has_description(&self, analysis: &FileAnalysis) -> bool {
        let old = &analysis.comparisons[self.gone.comparison].old;
        let descriptions = old.contract(&self.gone.old_tool).notes.descriptions;
        descriptions.into_iter().any(|id| has_piece_of(self.code.text(), old.node(id).text()))
    }
}

/// The name of each tool that source code still declares, with the path of that code.
pub(super) fn tools_still_in_code(
    names: &[NameInCode<'_>],
    analyses: &[FileAnalysis],
) -> FxHashMap<String, &'static str> {
    let mut found = FxHashMap::default();
    // For each analysis, how many of its removed tools the code has with their descriptions.
    let mut described: FxHashMap<usize, usize> = FxHashMap::default();
    for name in names {
        if found.contains_key(name.tool()) {
            continue;
        }
        let analysis = &analyses[name.analysis];
        let tool_file = analysis.pair.old_file.path();
        let is_test_copy = is_fixture(tool_file) || has_extension(tool_file, &["snap"]);
        if is_removed_tool(name.gone) && name.code_has_description(analysis) && name.code_offers_tool() {
            *described.entry(name.analysis).or_default() += 1;
            found.insert(name.tool().clone(), name.code.path());
        } else if (is_test_copy && name.is_string)
            || (is_removed_tool(name.gone) && registers_tool(name.code.text(), name.tool()))
        {
            found.insert(name.tool().clone(), name.code.path());
        }
    }
    // A list is generated if the code describes most of its removed tools. A name is then enough for the others.
    described.retain(|&analysis, count| {
        2 * *count > analyses[analysis].gone.iter().filter(|gone| is_removed_tool(gone)).count()
    });
    for name in names.iter().filter(|name| described.contains_key(&name.analysis)) {
        if is_removed_tool(name.gone) && !found.contains_key(name.tool()) && name.code_offers_tool() {
            found.insert(name.tool().clone(), name.code.path());
        }
    }
    found
}
