//! A finding to text edits: revert it, soften it, or accept it. Every edit is checked by analysing
//! its result, and one that does not hold is not offered.

mod accept;
mod compatible;
mod params;
mod plan;
mod remains;
mod revert;
mod undo;
mod verify;

pub use accept::{accept_in_comment, accept_in_settings, accept_title};
pub use compatible::compatible;

use crate::analysis::{Analysis, Finding};
use crate::rules::Rule;
use crate::text::{Edit, clip, count, printable};

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// In order, and apart.
    pub edits: Vec<Edit>,
}

impl Fix {
    fn new(title: String, analysis: &Analysis, edits: &[Edit]) -> Self {
        Self { title, edits: edits.iter().filter_map(|edit| edit.minimal(analysis.text())).collect() }
    }
}

fn name(text: &str) -> String {
    format!("`{}`", printable(&clip(text, 60)))
}

/// The change, to follow "Revert" or "Accept".
fn subject(finding: &Finding) -> String {
    let what = finding.rule().entry().noun;
    let output =
        if finding.difference.in_output || finding.rule() == Rule::OutputRemoved { "output " } else { "" };
    match &finding.target.param {
        Some(param) => format!("{what} {output}{}", name(param)),
        None if output.is_empty() => format!("{what} {}", name(&finding.target.tool)),
        None => format!("{what} the output of {}", name(&finding.target.tool)),
    }
}

/// Undoes this change alone. For a stale name, puts in the new one.
pub fn revert(analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let (edits, _) = revert::revert_one(analysis, finding)?;
    let delta = &finding.difference.delta;
    let title = match delta
        .before
        .as_str()
        .zip(delta.after.as_str())
        .filter(|_| finding.rule() == Rule::StaleReference)
    {
        Some((old, new)) => format!("Replace {} with {}", name(old), name(new)),
        None => format!("Revert {}", subject(finding)),
    };
    Some(Fix::new(title, analysis, &edits))
}

/// Undoes every breaking and risky change that is not accepted: of one tool, or of the whole file.
pub fn revert_all(analysis: &Analysis, tool: Option<&Finding>) -> Option<Fix> {
    let is_chosen = |finding: &Finding| {
        tool.is_none_or(|of| of.target.tool == finding.target.tool && of.scope == finding.scope)
    };
    let edits = revert::revert_all(analysis, &is_chosen)?;
    let changes = count(
        analysis.findings.iter().filter(|finding| finding.is_problem() && is_chosen(finding)).count(),
        "change",
    );
    let title = match tool {
        Some(of) => format!("Revert tool {} ({changes})", name(&of.target.tool)),
        None => format!("Revert all breaking and risky changes in this file ({changes})"),
    };
    Some(Fix::new(title, analysis, &edits))
}
