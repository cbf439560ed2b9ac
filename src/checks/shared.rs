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
    let mut counts: FxHashMap<String, [usize; 2]> =
        findings.iter().map(|finding| (finding.target.tool.clone(), [0; 2])).collect();
    for (side, file) in [&pair.old, &pair.new].into_iter().enumerate().filter(|_| !findings.is_empty()) {
        for tool in &file.tools {
            counts.get_mut(file.name_of(tool)).into_iter().for_each(|count| count[side] += 1);
        }
    }
    let own = &comparisons[0];
    for finding in findings.iter_mut().filter(|finding| finding.comparison == 0) {
        if counts[&finding.target.tool].iter().any(|&count| count > 1) {
            let current = finding.new_tool.map(|tool| own.new.node(tool.via));
            finding.scope = current.or(finding.old_tool.map(|tool| own.old.node(tool.via))).map(scope_of);
        }
    }
}

pub fn name_tools_reached(mut findings: Vec<&mut Finding>) {
    let mut places: FxHashMap<FileRange, usize> = FxHashMap::default();
    findings.iter().for_each(|finding| *places.entry(finding.range).or_default() += 1);
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| places[&finding.range] > 1) {
        finding.edit().into_iter().for_each(|edit| groups.entry(edit).or_default().push(index));
    }
    for group in groups.into_values() {
        let mut seen = FxHashSet::default();
        let tools = group.iter().map(|&index| findings[index].target.tool.clone());
        let tools: Vec<String> = tools.filter(|tool| seen.insert(tool.clone())).collect();
        for index in group.into_iter().filter(|_| tools.len() > 1) {
            let others = tools.iter().filter(|tool| **tool != findings[index].target.tool);
            let named: Vec<String> = others.take(NAMED_TOOLS).cloned().collect();
            findings[index].also_reaches = Some(OtherTools { more: tools.len() - 1 - named.len(), named });
        }
    }
}
