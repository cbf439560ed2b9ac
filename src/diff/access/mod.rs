//! Who can call a tool: whether it is offered, where it is, and what a call needs besides its arguments.

mod keys;
mod matchers;
mod moves;
mod parameters;
mod signature;
mod switches;
mod toolsets;
mod when;

pub(super) use switches::take_switched;

use self::matchers::Matchers;
use super::{Comparison, Difference, Pairing};

impl Comparison {
    /// Judges what stands around the tools. `found` holds the differences inside them, and of those that came and went.
    pub(super) fn judge_access(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        let matchers = Matchers::new(self);
        self.explain_switches(&matchers, found);
        self.explain_parked_tools(found);
        self.report_moves(pairing, &matchers, found);
        self.report_toolsets(pairing, found);
        self.report_parameter_lists(pairing, found);
        signature::drop_explained_edits(self, found);
    }
}
