//! No edit is offered before its result has been analysed.

use rustc_hash::FxHashMap;

use crate::acceptance::Target;
use crate::analysis::{Analysis, Finding};
use crate::rules::Rule;
use crate::syntax::{Node, Tree};
use crate::text::{Edit, apply_edits};

/// Applies the edits and analyses the result. `None` if it does not parse, or if a value that the
/// edits do not touch would be read differently.
pub(super) fn outcome(analysis: &Analysis, edits: &[Edit]) -> Option<Analysis> {
    let result =
        analysis.with_text(apply_edits(analysis.text(), edits).filter(|_| !edits.is_empty())?).ok()?;
    keeps_the_rest(&analysis.versions.new.tree, edits, &result.versions.new.tree).then_some(result)
}

/// Indentation can pull a neighbour into a block scalar, or under another key, and still parse.
/// The findings would not show that for SQL or a prompt.
fn keeps_the_rest(before: &Tree, edits: &[Edit], after: &Tree) -> bool {
    if after.duplicates().count() > before.duplicates().count() {
        return false;
    }
    let (mut edits, mut shift) = (edits.iter().peekable(), 0isize);
    let mut edited_to = None;
    let depth = |node: Node<'_>| node.ancestors().count();
    before.nodes().filter(|node| node.is_scalar() && !node.is_alias() && !node.source().is_empty()).all(
        |node| {
            let span = node.span();
            while let Some(edit) = edits.next_if(|edit| edit.span.end <= span.start) {
                shift += edit.text.len() as isize - (edit.span.end - edit.span.start) as isize;
                edited_to = Some(edit.span.end);
            }
            let next = edits.peek().map_or(usize::MAX, |edit| edit.span.start);
            let adds_line =
                edits.peek().is_some_and(|edit| next == span.end && edit.text.starts_with(['\n', '\r']));
            let is_touched = (next <= span.end && !adds_line) || edited_to == Some(span.start);
            is_touched
                || after.scalar_at(span.start.saturating_add_signed(shift)).is_some_and(|same| {
                    (same.text().trim_end(), same.is_key(), depth(same))
                        == (node.text().trim_end(), node.is_key(), depth(node))
                })
        },
    )
}

/// How the findings differ from one analysis to another.
pub(super) struct Shift<'a> {
    /// How many more there are of each; fewer is negative.
    counts: FxHashMap<&'a Target, isize>,
    pub gained: usize,
    pub gained_problems: usize,
}

impl<'a> Shift<'a> {
    pub fn between(before: &'a Analysis, after: &'a Analysis) -> Self {
        let mut counts: FxHashMap<&Target, isize> = FxHashMap::default();
        for (analysis, step) in [(before, -1), (after, 1)] {
            analysis.findings.iter().for_each(|finding| *counts.entry(&finding.target).or_default() += step);
        }
        // Text that comes back may name something else that is still gone. That is no fault of the edit.
        let is_gained =
            |finding: &&Finding| counts[&finding.target] > 0 && finding.rule() != Rule::StaleReference;
        let gained: Vec<&Finding> = after.findings.iter().filter(is_gained).collect();
        Self {
            gained: gained.len(),
            gained_problems: gained.iter().filter(|f| f.is_problem()).count(),
            counts,
        }
    }

    pub fn clears(&self, finding: &Finding) -> bool {
        self.counts.get(&finding.target).is_some_and(|&count| count < 0)
    }

    /// How many findings are gone beyond the `meant` ones.
    pub fn also_cleared<'f>(&self, meant: impl Iterator<Item = &'f Finding>) -> usize {
        let mut counts = self.counts.clone();
        meant.for_each(|finding| counts.get_mut(&finding.target).into_iter().for_each(|count| *count += 1));
        counts.values().filter(|&&count| count < 0).map(|count| count.unsigned_abs()).sum()
    }
}
