//! A baseline, a current text and the settings in; findings out. Pure: the editor, the commands
//! and the library all come through here, so they cannot disagree.

mod accepted;
mod changes;
mod finding;
mod half_typed;
mod moves;
mod source;
mod versions;

pub use accepted::Remark;
pub use finding::Finding;
pub use moves::Neighbours;
pub use source::{Reading, Source};
pub use versions::Versions;

use std::sync::Arc;

use crate::dialects::Tool;
use crate::diff::{Comparison, Delta, Difference, Pairing, stale_references};
use crate::error::Error;
use crate::rules::Rule;
use crate::settings::Policy;

pub struct Analysis {
    pub versions: Versions,
    /// The file's own comes first. The others are for tools that moved between files.
    pub comparisons: Vec<Comparison>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// New acceptances that have no effect.
    pub remarks: Vec<Remark>,
    /// How many tools the old and the new side have.
    pub tool_counts: [usize; 2],
    /// The other changed files, if the result depends on them.
    pub neighbours: Option<Arc<Neighbours>>,
    pub policy: Arc<Policy>,
}

/// Compares the two versions. `neighbours` is called only if a tool came or went.
pub fn analyse(
    versions: Versions,
    policy: &Arc<Policy>,
    neighbours: &dyn Fn() -> Arc<Neighbours>,
) -> Result<Analysis, Error> {
    let confidence = policy.settings.rename_confidence;
    let comparison = Comparison::new(
        crate::diff::Side::alone(versions.old.clone()),
        crate::diff::Side::alone(versions.new.clone()),
        confidence,
    );
    let mut pairing = Pairing::by_name(&comparison);
    let mut analysis = Analysis {
        tool_counts: [&pairing.removed, &pairing.added].map(|alone| alone.len() + pairing.pairs.len()),
        neighbours: (!pairing.removed.is_empty() || !pairing.added.is_empty()).then(neighbours),
        comparisons: vec![comparison],
        findings: Vec::new(),
        remarks: Vec::new(),
        policy: policy.clone(),
        versions,
    };
    analysis.take_moves(&mut pairing)?;
    pairing.find_renames(analysis.own());
    let mut differences = analysis.own().differences(&pairing)?;
    half_typed::check(analysis.own(), &differences)?;
    differences.extend(stale_references(analysis.own(), &differences));
    analysis.record(0, differences, None);
    analysis.settle();
    Ok(analysis)
}

impl Analysis {
    fn own(&self) -> &Comparison {
        &self.comparisons[0]
    }

    pub fn text(&self) -> &str {
        self.versions.new.tree.text()
    }

    /// The same baseline and settings, with another current text.
    pub fn with_text(&self, text: String) -> Result<Analysis, Error> {
        let new = Arc::new(crate::dialects::ToolFile::read(
            &crate::files::Source::new(text, &self.versions.path),
            false,
        )?);
        let neighbours = || self.neighbours.clone().unwrap_or_default();
        analyse(Versions { new, ..self.versions.clone() }, &self.policy, &neighbours)
    }

    /// Adds an `unproven-change` for each of these current tools, for a cause outside the two texts.
    pub fn add_unproven(&mut self, causes: impl IntoIterator<Item = (Tool, Delta)>) {
        let differences =
            causes.into_iter().map(|(tool, delta)| Difference::of_tool(None, Some(tool), delta));
        let before = self.findings.len();
        self.record(0, differences.collect(), None);
        if self.findings.len() > before {
            self.settle();
        }
    }

    /// For a file whose baseline could not be read: nothing is known of any tool's past.
    pub fn of_repaired(versions: Versions, policy: &Arc<Policy>, error: &Error) -> Result<Self, Error> {
        let mut analysis = analyse(versions, policy, &Arc::default)?;
        analysis.findings.clear();
        let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
        let mut cause = Delta::says(Rule::UnprovenChange, "has no baseline: the old file could not be read");
        cause.note = Some(format!("{line}{}", error.message));
        let tools = analysis.versions.new.tools.clone();
        analysis.add_unproven(tools.into_iter().map(|tool| (tool, cause.clone())));
        Ok(analysis)
    }

    fn settle(&mut self) {
        self.findings.sort_by_key(|finding| (finding.span, std::cmp::Reverse(finding.severity)));
        self.name_scopes();
        self.name_tools_reached();
        self.apply_acceptances();
    }
}
