//! An output is judged by the rules for an input, reversed: there, more allowed is the harm.

use super::{Delta, Wording};
use crate::rules::InOutput;

pub(super) fn reversed(mut delta: Delta) -> Delta {
    delta.rule = match delta.rule.entry().in_output {
        InOutput::Same => delta.rule,
        InOutput::As(rule) => rule,
        InOutput::Worded(rule, predicate) => {
            delta.wording = Wording::Subject(predicate.to_owned());
            rule
        }
        InOutput::ByDirection(_, loosening) if delta.loosens => loosening,
        InOutput::ByDirection(tightening, _) => tightening,
    };
    delta
}
