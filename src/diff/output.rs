//! An output is judged by the rules for an input, reversed: there, more allowed is the harm.

use super::{Fact, Wording};
use crate::rules::InOutput;

pub(super) fn reversed(mut fact: Fact) -> Fact {
    fact.rule = match fact.rule.entry().in_output {
        InOutput::Same => fact.rule,
        InOutput::As(rule) => rule,
        InOutput::Worded(rule, predicate) => {
            fact.wording = Wording::Subject(predicate.to_owned());
            rule
        }
        InOutput::ByDirection(_, loosening) if fact.loosens => loosening,
        InOutput::ByDirection(tightening, _) => tightening,
    };
    fact
}
