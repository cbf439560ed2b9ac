//! Edits for a finding: revert it, make it compatible, or accept it.
//!
//! A revert or a compatible fix goes through three steps. A [`plan::Plan`] says which nodes come back, go or
//! change. A [`patch::Patch`] is that plan as text edits, read back to see that they mean what was planned.
//! Last, [`verify`] analyses the patched files. A fix that fails a step is not offered.
//!
//! Tools in source code have [`code`] in place of the first two steps.

mod accept;
mod cleanup;
mod code;
mod compatible;
mod context;
mod copy;
mod copy_values;
mod definitions;
mod deprecate;
mod lists;
mod mentions;
mod move_back;
mod params;
mod patch;
mod plan;
mod prune;
mod reach;
mod remnants;
mod repair;
mod retype;
mod revert;
mod revert_many;
mod scalar_edit;
mod side_effects;
mod sync;
mod take_back;
mod template;
mod undo;
mod verify;
mod withdraw;

pub use accept::{accept, accept_all, accept_with_unread};
pub use compatible::compatible;
pub use copy::update_copy;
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

/// A name from the user's file, as a title shows it.
fn name(text: &str) -> String {
    format!("`{}`", printable(&clip(text, 60)))
}

/// The words after "Revert" or "Accept" in a title, such as "removal of `limit`".
pub fn subject(finding: &Finding) -> String {
    let noun = finding.rule().entry().noun;
    let is_output = finding.in_output() || finding.rule() == Rule::OutputRemoved;
    match &finding.target.param {
        Some(param) if is_output => format!("{noun} output {}", name(param)),
        Some(param) => format!("{noun} {}", name(param)),
        None if is_output => format!("{noun} the output of {}", name(&finding.target.tool)),
        None => format!("{noun} {}", name(&finding.target.tool)),
    }
}

pub fn revert_title(finding: &Finding) -> String {
    if let Some(stale) = finding.copy() {
        return copy::title(finding, stale);
    }
    if let Some(violation) = finding.violation()
        && violation.is_in_addition()
    {
        let [addition] = &violation.causes[..] else {
            return format!("Revert {} additions to this list", violation.causes.len());
        };
        let added = addition.param().unwrap_or_else(|| addition.fact.after.as_str().unwrap_or("").to_owned());
        return format!("Revert addition of {}", name(&added));
    }
    let fact = finding.fact();
    if finding.mention().is_some()
        && let (Some(old), Some(new)) = (fact.before.as_str(), fact.after.as_str())
    {
        return format!("Replace {} with {}", name(old), name(new));
    }
    format!("Revert {}", subject(finding))
}

/// Whether [`revert`] may give a title that says more than [`revert_title`].
pub fn revert_title_needs_edit(finding: &Finding) -> bool {
    finding.is_in_code && code::new_name(finding).is_some()
}

/// Undoes this change alone. For a stale mention, puts in the new name. `finding` is one of `analysis`.
pub fn revert(analysis: &FixInput, finding: &Finding) -> Option<Fix> {
    if finding.mention().is_some() {
        return replace_in_file(&analysis.workspace, &analysis.findings, finding);
    }
    if finding.is_in_code {
        let reverted = cleanup::after_revert(analysis, code::revert(analysis, &[finding])?);
        let note = code::note_on_names(analysis, &reverted.analysis, &[finding]);
        return Some(Fix::new(revert_title(finding) + &note, reverted.patch));
    }
    let reverted =
        revert_many::restore_file(analysis, &[finding]).or_else(|| revert::revert_one(analysis, finding))?;
    Some(Fix::new(revert_title(finding), cleanup::after_revert(analysis, reverted).patch))
}
