//! Telling apart the copies of a tool, and naming the tools that one edit reaches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::OtherTools;
use super::{FileAnalysis, Finding};
use crate::dialects::scope_of;
use crate::text::FileRange;

/// How many of the other tools that an edit reaches are named.
const NAMED_TOOLS: usize = 4;

/// Only a name that stands more than once needs a scope.
pub(super) fn name_scopes(analysis: &mut FileAnalysis) {
    let FileAnalysis { pair, comparisons, findings, .. } = analysis;
    if findings.is_empty() {
        return;
    }
    let mut repeated_names = FxHashSet::default();
    for file in [&pair.old, &pair.new] {
        let mut seen = FxHashSet::default();
        for name in file.tools.iter().map(|tool| file.name_of(tool)) {
            if !seen.insert(name) {
                repeated_names.insert(name);
            }
        }
    }
    let comparison = &comparisons[0];
    for finding in findings {
        if finding.comparison == 0
            && !finding.primitive().is_prompt_or_resource()
            && repeated_names.contains(finding.target.tool.as_str())
        {
            let new = finding.new_tool.map(|tool| comparison.new.node(tool.via));
            let old = finding.old_tool.map(|tool| comparison.old.node(tool.via));
            finding.scope = new.or(old).map(scope_of);
        }
    }
}

/// The positions of the findings that one edit to a shared definition gave, for each such edit.
fn group_by_edit(findings: &[&mut Finding]) -> Vec<Vec<usize>> {
    let mut count_at: FxHashMap<FileRange, usize> = FxHashMap::default();
    for finding in findings {
        *count_at.entry(finding.range).or_default() += 1;
    }
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        // The key of an edit costs as much as its values, and a finding that is alone at its place needs none.
        if count_at[&finding.range] > 1
            && let Some(edit) = finding.edit()
        {
            groups.entry(edit).or_default().push(index);
        }
    }
    groups.into_values().collect()
}

/// Tells each finding which other tools the same edit reaches.
pub fn name_tools_reached(mut findings: Vec<&mut Finding>) {
    for group in group_by_edit(&findings) {
        let mut seen = FxHashSet::default();
        let mut tools = Vec::from_iter(group.iter().map(|&index| findings[index].target.tool.clone()));
        tools.retain(|tool| seen.insert(tool.clone()));
        if tools.len() < 2 {
            continue;
        }
        for index in group {
            let others = tools.iter().filter(|tool| **tool != findings[index].target.tool);
            let named: Vec<String> = others.take(NAMED_TOOLS).cloned().collect();
            findings[index].also_reaches = Some(OtherTools { more: tools.len() - 1 - named.len(), named });
        }
    }
}
