//! A finding to edits: revert it, soften it, or accept it. Every edit is checked by reading its
//! result, and one that does not hold is not offered.

mod accept;
mod block_text;
mod compatible;
mod context;
mod deprecate;
mod lists;
mod mentions;
mod move_back;
mod params;
mod patch;
mod plan;
mod prune;
mod reach;
mod remains;
mod repair;
mod retype;
mod revert;
mod revert_many;
mod sync;
mod take_back;
mod template;
mod undo;
mod verify;
mod withdraw;

pub use accept::{accept, accept_all, accept_with_unread};
pub use compatible::compatible;
pub use mentions::{replace_in_file, updatable, update_references, update_title};
pub use prune::prune;
pub use revert_many::Selection;
pub use take_back::take_back_mentions;
pub use withdraw::withdraw;

use crate::analysis::FixInput;
use crate::checks::Finding;
use crate::rules::Rule;
use crate::text::{SourceChange, clip, printable};

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub change: SourceChange,
}

impl Fix {
    fn new(title: String, patch: patch::Patch) -> Self {
        Self { title, change: patch.change }
    }
}

fn name(text: &str) -> String {
    format!("`{}`", printable(&clip(text, 60)))
}

/// The change, to follow "Revert" or "Accept".
fn subject(finding: &Finding) -> String {
    let what = finding.rule().entry().noun;
    let output = if finding.in_output() || finding.rule() == Rule::OutputRemoved { "output " } else { "" };
    match &finding.target.param {
        Some(param) => format!("{what} {output}{}", name(param)),
        None if output.is_empty() => format!("{what} {}", name(&finding.target.tool)),
        None => format!("{what} the output of {}", name(&finding.target.tool)),
    }
}

pub fn revert_title(finding: &Finding) -> String {
    if let Some(violation) = finding.violation().filter(|violation| violation.is_in_addition()) {
        return match (&violation.causes[..], violation.causes[0].param()) {
            ([_], Some(param)) => format!("Revert addition of {}", name(&param)),
            ([only], None) => format!("Revert addition of {}", name(only.fact.after.as_str().unwrap_or(""))),
            (all, _) => format!("Revert {} additions to this list", all.len()),
        };
    }
    let fact = finding.fact();
    match fact.before.as_str().zip(fact.after.as_str()).filter(|_| finding.mention().is_some()) {
        Some((old, new)) => format!("Replace {} with {}", name(old), name(new)),
        None => format!("Revert {}", subject(finding)),
    }
}

/// Undoes this change alone. For a stale name, puts in the new one. `finding` is one of `analysis`.
pub fn revert(analysis: &FixInput, finding: &Finding) -> Option<Fix> {
    if finding.mention().is_some() {
        return replace_in_file(&analysis.workspace, &analysis.findings, finding);
    }
    let whole_file = revert_many::restore_file(analysis, &[finding]).map(|(patch, _)| patch);
    let patch = whole_file.or_else(|| Some(revert::revert_one(analysis, finding)?.patch))?;
    Some(Fix::new(revert_title(finding), patch))
}
