//! What a fix starts from.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Workspace;
use super::driver::find_witnesses;
use crate::checks::{FileAnalysis, Finding};

/// The analysis of one tool file, with the workspace that it is of.
pub struct FixInput {
    pub workspace: Workspace,
    pub file: FileAnalysis,
    /// Once it is requested, the search for a fix gives up.
    pub cancellation: Cancellation,
}

#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Deref for FixInput {
    type Target = FileAnalysis;

    fn deref(&self) -> &FileAnalysis {
        &self.file
    }
}

impl FixInput {
    /// Copies of these findings, which are this analysis's, with their witnesses.
    pub fn with_witnesses<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Finding> {
        let mut findings: Vec<Finding> = findings.into_iter().cloned().collect();
        find_witnesses(&self.comparisons, &mut findings);
        findings
    }

    /// This analysis's copy of a finding from another run over the same workspace.
    pub fn find(&self, finding: &Finding) -> Option<&Finding> {
        let tools = |of: &Finding| [of.old_tool, of.new_tool].map(|tool| tool.map(|tool| tool.via));
        self.findings.iter().find(|candidate| {
            candidate.target == finding.target
                && candidate.range == finding.range
                && tools(candidate) == tools(finding)
                && candidate.fact().before == finding.fact().before
                && candidate.fact().after == finding.fact().after
        })
    }
}
