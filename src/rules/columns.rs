//! What other modules need to know of a rule. The catalogue fills every column for every rule.

use super::{Rule, Severity};

pub struct Entry {
    pub id: &'static str,
    pub severity: Severity,
    pub what: &'static str,
    pub why: &'static str,
    pub safely: &'static str,
    pub example: [&'static str; 2],
    /// The `kind` in JSON reports.
    pub kind: &'static str,
    pub path: JsonPath,
    /// Follows "Revert" or "Accept" in the title of a fix.
    pub noun: &'static str,
    pub effect: Effect,
    pub proof: Proof,
    pub unstated: Unstated,
    pub in_output: InOutput,
}

/// How the `path` in JSON reports ends.
#[derive(Clone, Copy)]
pub enum JsonPath {
    /// At the tool or the parameter.
    Own,
    Type,
    Enum,
    Description,
    /// At the `required` of the parameter's object.
    Required,
}

/// What the change does to the set of valid values.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    /// The set is another, but no value of declared parts is refused.
    Differs,
    Loosens,
    Tightens,
    Both,
}

/// How a call fails because of the change.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// No call shows it.
    None,
    /// The call sends a parameter that is no longer declared.
    Undeclared,
    /// The call lacks the parameter.
    Missing,
    /// The parameter's own value is refused.
    Value,
    /// The value, or anything in it, is refused.
    Inside,
}

/// A schema may leave part of itself to a file that is not read. This names the side on which such a part could
/// explain the change away: a parameter that seems removed may be declared there now. The change is not reported then.
#[derive(Clone, Copy)]
pub enum Unstated {
    Never,
    Old,
    /// The old side, if it did not state the keyword at all.
    OldIfFirstStated,
    New,
    Either,
}

/// What the change is in an output schema, where allowing more is the harm.
#[derive(Clone, Copy)]
pub enum InOutput {
    Same,
    As(Rule),
    /// With another predicate in its summary.
    Worded(Rule, &'static str),
    /// The first if the change only tightens, the second if it also loosens.
    ByDirection(Rule, Rule),
}
