//! Tool files that only tell of what source code declares: a test's copy, or a generated list. A tool that goes
//! from one is not gone while the code has it.

use rustc_hash::FxHashMap;

use super::Gone;
use super::registrations::registers_tool;
use crate::checks::FileAnalysis;
use crate::files::{Source, has_extension};
use crate::index::{is_fixture, may_offer_tool};

/// A shorter run of a description could stand in code by chance.
const LEAST_COPIED: usize = 24;
const MOST_COPIED: usize = 60;

/// A source file that has the name of a tool that went.
pub(super) struct InCode<'s> {
    pub code: &'s Source,
    /// The position of the tool file's analysis.
    pub analysis: usize,
    pub gone: &'s Gone,
    pub is_string: bool,
}

fn has_description(code: &str, description: &str) -> bool {
    // Code escapes quotes, and may build the text from lines or sentences.
    let mut runs = description.split(['\n', '.', '"', '\'', '`', '\\']).map(str::trim);
    let run = runs.find(|run| run.len() >= LEAST_COPIED);
    run.is_some_and(|run| code.contains(&run[..run.floor_char_boundary(MOST_COPIED)]))
}

/// A rename in a generated list would have come from the code, so only a removal can leave the tool there.
fn is_removed_tool(gone: &Gone) -> bool {
    gone.symbol.path.is_empty() && gone.new_name.is_none()
}

/// Each tool that lives on, with the path of the code that declares it.
pub(super) fn living(named: &[InCode<'_>], analyses: &[FileAnalysis]) -> FxHashMap<String, &'static str> {
    let is_offered =
        |own: &InCode<'_>| may_offer_tool(own.code.text(), own.code.path(), &own.gone.symbol.tool);
    let (mut living, mut generated) = (FxHashMap::default(), FxHashMap::<_, usize>::default());
    for own in named {
        let analysis = &analyses[own.analysis];
        let (path, old) = (analysis.pair.old_file.path(), &analysis.comparisons[own.gone.comparison].old);
        let is_described = || {
            let descriptions = old.contract(&own.gone.old_tool).notes.descriptions;
            descriptions.into_iter().any(|id| has_description(own.code.text(), old.node(id).text()))
        };
        if living.contains_key(&own.gone.symbol.tool) {
            continue;
        } else if is_removed_tool(own.gone) && is_described() && is_offered(own) {
            *generated.entry(own.analysis).or_default() += 1;
        } else {
            let is_copy_for_test = own.is_string && (is_fixture(path) || has_extension(path, &["snap"]));
            let has_namesake =
                is_removed_tool(own.gone) && registers_tool(own.code.text(), &own.gone.symbol.tool);
            if !is_copy_for_test && !has_namesake {
                continue;
            }
        }
        living.insert(own.gone.symbol.tool.clone(), own.code.path());
    }
    // Where the code describes most of a list's lost tools, a name is enough for the others.
    generated.retain(|&index, found| {
        2 * *found > analyses[index].gone.iter().filter(|gone| is_removed_tool(gone)).count()
    });
    for own in named.iter().filter(|own| generated.contains_key(&own.analysis) && is_removed_tool(own.gone)) {
        if !living.contains_key(&own.gone.symbol.tool) && is_offered(own) {
            living.insert(own.gone.symbol.tool.clone(), own.code.path());
        }
    }
    living
}
