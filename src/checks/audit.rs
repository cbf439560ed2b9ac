//! What is wrong with the tools as they are now. Each file was compared with nothing, so all of its tools are new.

use super::{Context, FileAnalysis, Finding, collisions, copies, stale};
use crate::error::Error;
use crate::rules::Rule;

/// False for a finding that only says that something is new.
fn is_fault(finding: &Finding) -> bool {
    finding.violation().is_some() || finding.rule() == Rule::HiddenTextAdded
}

/// Keeps the faults among the findings, and adds those that only a search shows. Gives notes for the report.
pub fn audit_repository(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<Vec<String>, Error> {
    for analysis in analyses.iter_mut() {
        analysis.findings.retain(is_fault);
    }
    collisions::check(analyses, context)?;
    copies::check_copies_today(analyses, context)?;
    stale::check_allow_lists(analyses, context)
}
