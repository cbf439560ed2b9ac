//! Findings as the changes that reports show.

use ropey::Rope;

use super::{Analysis, Finding};
use crate::change::{Change, Location};
use crate::rules::{JsonPath, Severity};
use crate::text::{Encoding, position_at};
use crate::validate::Witnesses;

/// Shadow's paths, for the kinds that it has.
fn path_of(finding: &Finding) -> String {
    let tool = format!("tools.{}", finding.target.tool);
    let holder = if finding.difference.in_output { "output" } else { "properties" };
    let inside = |path: &str| if path.is_empty() { tool.clone() } else { format!("{tool}.{holder}.{path}") };
    let own = inside(finding.target.param.as_deref().unwrap_or(""));
    match finding.rule().entry().path {
        JsonPath::Type => format!("{own}.type"),
        JsonPath::Enum => format!("{own}.enum"),
        JsonPath::Description => format!("{own}.description"),
        JsonPath::Required => {
            format!("{}.required", inside(&finding.difference.parent_path()))
        }
        JsonPath::Own => own,
    }
}

impl Analysis {
    pub fn changes(&self) -> Vec<Change> {
        self.changes_of(&self.findings, true)
    }

    /// Witnesses cost far more than findings, so they are left out where nobody looks at them.
    pub fn changes_of<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Finding>,
        proven: bool,
    ) -> Vec<Change> {
        let mut findings = findings.into_iter().peekable();
        let rope = Rope::from_str(if findings.peek().is_some() { self.text() } else { "" });
        let mut witnesses: Vec<_> = self.comparisons.iter().map(Witnesses::new).collect();
        let labels = self.versions.labels();
        let change = |finding: &Finding| {
            let (difference, delta) = (&finding.difference, &finding.difference.delta);
            let [start, end] =
                [finding.span.start, finding.span.end].map(|at| position_at(&rope, at, Encoding::Characters));
            let width = if end.line == start.line { end.column.saturating_sub(start.column) } else { 1 };
            let at = Location::new(start.line + 1, start.column + 1);
            let new_name =
                difference.new_tool.map(|tool| self.comparisons[finding.comparison].new.file.name_of(&tool));
            let needs_proof = proven && finding.rule().default_severity() >= Severity::Risky;
            Change {
                param: finding.target.param.clone(),
                path: path_of(finding),
                severity: finding.severity,
                note: delta.note.clone(),
                before: delta.before.clone(),
                after: delta.after.clone(),
                details: delta.details.clone(),
                scope: finding.scope.clone(),
                file: Some(self.versions.path.clone()).filter(|path| !path.is_empty()),
                location: Some(Location { end_column: at.column + width.max(1), ..at }),
                witness: needs_proof.then(|| witnesses[finding.comparison].find(difference)).flatten(),
                accepted: finding.accepted.clone(),
                labels: labels.clone(),
                new_tool: new_name.filter(|name| *name != finding.target.tool).map(str::to_owned),
                takes_comments: self.versions.takes_comments(),
                ..Change::new(finding.rule(), finding.target.tool.as_str(), finding.summary())
            }
        };
        findings.map(change).collect()
    }
}
