//! A difference with its severity and its place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::acceptance::Target;
use crate::dialects::{Tool, scope_of};
use crate::diff::{Comparison, Difference};
use crate::rules::{Rule, Severity};
use crate::text::{Span, clip};

/// How many of the other tools that an edit reaches are named.
const NAMED_TOOLS: usize = 4;

#[derive(Clone)]
pub struct Finding {
    pub target: Target,
    pub severity: Severity,
    pub span: Span,
    pub difference: Difference,
    /// Which of the analysis's comparisons its nodes belong to.
    pub comparison: usize,
    /// Whether it is shown in place of a new file, where the tool now is.
    pub is_elsewhere: bool,
    pub scope: Option<String>,
    /// The other tools that the same edit reaches, in words.
    pub also_reaches: Option<String>,
    pub accepted: Option<String>,
}

impl Finding {
    pub fn rule(&self) -> Rule {
        self.target.rule
    }

    /// Whether it is breaking or risky, and not accepted.
    pub fn is_problem(&self) -> bool {
        self.severity >= Severity::Risky && self.accepted.is_none()
    }

    pub fn summary(&self) -> String {
        match &self.also_reaches {
            Some(others) => format!("{} (shared: also reaches {others})", self.difference.summary()),
            None => self.difference.summary(),
        }
    }

    /// Stands alone: tool, parameter, old and new.
    pub fn message(&self) -> String {
        format!("{}: {}", crate::change::subject(&self.target.tool, self.scope.as_deref()), self.summary())
    }

    /// Whether it is about this current tool.
    pub fn concerns(&self, tool: &Tool) -> bool {
        !self.is_elsewhere
            && self.difference.new_tool.is_some_and(|own| (own.entry, own.via) == (tool.entry, tool.via))
    }

    /// Equal for the findings that one edit to a shared definition gives.
    pub fn edit(&self) -> Option<impl std::hash::Hash + Eq + use<>> {
        let delta = &self.difference.delta;
        let in_contract = delta.origin.is_some() || (delta.at.is_some() && !self.difference.path.is_empty());
        (in_contract && self.rule() != Rule::StaleReference).then(|| {
            (self.comparison, delta.origin, delta.at, delta.before.to_string(), delta.after.to_string())
        })
    }
}

/// The delta's own place, else the nearest thing that is left.
fn locate(difference: &Difference, comparison: &Comparison) -> Span {
    let stated =
        || difference.path.iter().rev().find_map(|segment| comparison.new.schemas.get(segment.new).node);
    let nearest = || stated().map(|id| comparison.new.node(id).label_range());
    let name = || difference.new_tool.map(|tool| comparison.new.node(tool.name).range());
    difference.delta.at.or_else(nearest).or_else(name).unwrap_or_default().span
}

impl Analysis {
    /// `shown_at` is the place for differences whose own place is in another file.
    pub(super) fn record(&mut self, index: usize, differences: Vec<Difference>, shown_at: Option<Span>) {
        let comparison = &self.comparisons[index];
        self.findings.extend(differences.into_iter().filter_map(|difference| {
            let rule = difference.delta.rule;
            let tool = match (&difference.old_tool, &difference.new_tool) {
                (Some(tool), _) => comparison.old.file.name_of(tool),
                (None, tool) => comparison.new.file.name_of(tool.as_ref()?),
            };
            Some(Finding {
                severity: self.policy.settings.severity(rule)?,
                target: Target { rule, tool: tool.to_owned(), param: difference.param() },
                span: shown_at.unwrap_or_else(|| locate(&difference, comparison)),
                comparison: index,
                is_elsewhere: shown_at.is_some(),
                scope: None,
                also_reaches: None,
                accepted: None,
                difference,
            })
        }));
    }

    /// Only a name that stands more than once needs a scope.
    pub(super) fn name_scopes(&mut self) {
        let (old, new) = (&self.versions.old, &self.versions.new);
        let mut counts: FxHashMap<String, [usize; 2]> =
            self.findings.iter().map(|finding| (finding.target.tool.clone(), [0; 2])).collect();
        for (side, file) in [old, new].into_iter().enumerate().filter(|_| !self.findings.is_empty()) {
            for tool in &file.tools {
                counts.get_mut(file.name_of(tool)).into_iter().for_each(|count| count[side] += 1);
            }
        }
        for finding in self.findings.iter_mut().filter(|finding| finding.comparison == 0) {
            if counts[&finding.target.tool].iter().any(|&count| count > 1) {
                let current = finding.difference.new_tool.map(|tool| new.node(tool.via));
                finding.scope =
                    current.or(finding.difference.old_tool.map(|t| old.node(t.via))).map(scope_of);
            }
        }
    }

    pub(super) fn name_tools_reached(&mut self) {
        let mut places: FxHashMap<Span, usize> = FxHashMap::default();
        self.findings.iter().for_each(|finding| *places.entry(finding.span).or_default() += 1);
        let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, finding) in self.findings.iter().enumerate().filter(|(_, f)| places[&f.span] > 1) {
            finding.edit().into_iter().for_each(|edit| groups.entry(edit).or_default().push(index));
        }
        for group in groups.into_values() {
            let mut seen = FxHashSet::default();
            let tools = group.iter().map(|&index| self.findings[index].target.tool.clone());
            let tools: Vec<String> = tools.filter(|tool| seen.insert(tool.clone())).collect();
            for index in group.into_iter().filter(|_| tools.len() > 1) {
                let others = tools.iter().filter(|tool| **tool != self.findings[index].target.tool);
                let named: Vec<_> =
                    others.take(NAMED_TOOLS).map(|tool| format!("`{}`", clip(tool, 60))).collect();
                self.findings[index].also_reaches = Some(match tools.len() - 1 - named.len() {
                    0 => named.join(", "),
                    more => format!("{} and {more} more", named.join(", ")),
                });
            }
        }
    }
}
