//! Analyses the files as a patch would leave them. No fix is offered before that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::Patch;
use crate::acceptance::Target;
use crate::analysis::FixInput;
use crate::checks::{FilePair, Finding};
use crate::diff::Wording;

/// A patch, with the analysis of the tool file after it.
pub(super) struct Patched {
    pub patch: Patch,
    pub analysis: FixInput,
}

impl Patched {
    /// `None` if the result cannot be compared, or if the request was cancelled.
    pub fn analyse(before: &FixInput, patch: Patch) -> Option<Self> {
        if before.cancellation.is_requested() {
            return None;
        }
        let workspace = before.workspace.with_sources(patch.sources.values().cloned());
        let file = before.pair.file;
        let mut analysis = match workspace.analyse(file).ok()? {
            Some(analysis) => analysis,
            // The file's only tool was a new one, and the patch takes it out.
            None => workspace.analyse_pair(&FilePair::new([file; 2], None, None)).ok()?,
        };
        analysis.cancellation = before.cancellation.clone();
        Some(Self { patch, analysis })
    }

    /// Whether another tool file, which may refer to what was edited, has gained a problem or an error.
    pub fn harms_other_files(&self, before: &FixInput) -> bool {
        let file = Some(before.pair.file);
        let old = before.workspace.check_files_except(file);
        let new = self.analysis.workspace.check_files_except(file);
        let known: FxHashSet<_> =
            old.findings().map(|finding| (finding.tool_file, &finding.target)).collect();
        new.errors.len() > old.errors.len()
            || new
                .findings()
                .any(|finding| finding.is_problem() && !known.contains(&(finding.tool_file, &finding.target)))
    }
}

/// An edit to a description, whatever rule it is reported under.
#[derive(PartialEq, Eq, Hash)]
struct DescriptionEdit<'a> {
    tool: &'a str,
    param: Option<&'a str>,
    old_text: &'a str,
    new_text: &'a str,
}

fn description_edit(finding: &Finding) -> Option<DescriptionEdit<'_>> {
    let fact = finding.fact();
    if !matches!(fact.wording, Wording::Description(_)) {
        return None;
    }
    Some(DescriptionEdit {
        tool: &finding.target.tool,
        param: finding.target.param.as_deref(),
        old_text: fact.before.as_str()?,
        new_text: fact.after.as_str()?,
    })
}

/// Those of `all` that can show the effect of a patch. `other` are the findings before or after it.
///
/// Stale mentions are left out, since they come and go with what they name. So is a description that the patch
/// does not touch: it is judged with the other changes in view, and may get another rule.
fn comparable_findings<'a>(all: &[&'a Finding], other: &[&'a Finding]) -> Vec<&'a Finding> {
    let in_other: FxHashSet<_> = other.iter().copied().filter_map(description_edit).collect();
    let mut findings = Vec::new();
    for &finding in all {
        let is_untouched_description = description_edit(finding).is_some_and(|edit| in_other.contains(&edit));
        if finding.mention().is_none() && !is_untouched_description {
            findings.push(finding);
        }
    }
    findings
}

/// Which findings a patch clears, and which it brings about.
pub(super) struct FindingsDiff<'a> {
    /// For each target, how many more findings there are afterwards. Fewer is negative.
    growth: FxHashMap<&'a Target, isize>,
    before: Vec<&'a Finding>,
    after: Vec<&'a Finding>,
}

impl<'a> FindingsDiff<'a> {
    pub fn between(before: &'a FixInput, after: &'a FixInput) -> Self {
        Self::of(before.findings.iter().collect(), after.findings.iter().collect())
    }

    pub fn of(before: Vec<&'a Finding>, after: Vec<&'a Finding>) -> Self {
        let (before, after) = (comparable_findings(&before, &after), comparable_findings(&after, &before));
        let mut growth: FxHashMap<&Target, isize> = FxHashMap::default();
        for finding in &before {
            *growth.entry(&finding.target).or_default() -= 1;
        }
        for finding in &after {
            *growth.entry(&finding.target).or_default() += 1;
        }
        Self { growth, before, after }
    }

    pub fn clears(&self, finding: &Finding) -> bool {
        self.growth.get(&finding.target).is_some_and(|&growth| growth < 0)
    }

    pub fn clears_all(&self, findings: &[&Finding]) -> bool {
        let mut wanted: FxHashMap<&Target, isize> = FxHashMap::default();
        for finding in findings {
            *wanted.entry(&finding.target).or_default() -= 1;
        }
        wanted.iter().all(|(target, wanted)| self.growth.get(target).is_some_and(|growth| growth <= wanted))
    }

    pub fn gained(&self) -> impl Iterator<Item = &'a Finding> {
        self.after.iter().copied().filter(|finding| self.growth[&finding.target] > 0)
    }

    /// The findings that are cleared although they were not meant to be.
    pub fn cleared_by_accident(&self, is_meant: &dyn Fn(&Finding) -> bool) -> Vec<&'a Finding> {
        // Of several findings with one target, the meant ones are taken to be those that went.
        let (meant, others): (Vec<_>, Vec<_>) =
            self.before.iter().copied().partition(|finding| is_meant(finding));
        let mut growth = self.growth.clone();
        for finding in meant {
            *growth.entry(&finding.target).or_default() += 1;
        }
        let mut cleared = Vec::new();
        for finding in others {
            let growth = growth.entry(&finding.target).or_default();
            if *growth < 0 {
                *growth += 1;
                cleared.push(finding);
            }
        }
        cleared
    }
}
