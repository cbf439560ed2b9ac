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
    /// `found` already has the differences inside the tools, and one for each added or removed tool. This adds to
    /// those, and rewrites the ones that have a more exact cause.
    pub(super) fn judge_access(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        // Finds the counterpart of a node on the other side.
        let matchers = Matchers::new(self);
        // A "removed" tool that is still in the file, with `enabled: false` or the like.
        self.explain_switches(&matchers, found);
        // A "removed" tool that now stands under a key which is not read, such as `disabled_tools`.
        self.explain_parked_tools(found);
        // A tool that went to another agent, toolset or namespace of its file.
        self.report_moves(pairing, &matchers, found);
        // A toolset that lists tools by name, and gained or lost one.
        self.report_toolsets(pairing, found);
        // Parameters that are written as a list, and those that the model is not shown.
        self.report_parameter_lists(pairing, found);
        // SWE-agent repeats a tool's parameters in its `signature` text, so their edits show there a second time.
        signature::drop_explained_edits(self, found);
    }
}
