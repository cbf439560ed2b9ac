//! Which of a tool's changes break a recorded call.

use jsonschema::Validator;
use serde_json::Value;

use super::Call;
use super::namespace::Namespaces;
use super::refusals::{RefusedValue, refusals};
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Side, Step, Undo};
use crate::rules::{Proof, Rule};
use crate::validate::lenient_validator;

/// What is needed of a difference to tell whether it is why a call fails.
struct PossibleCause {
    rule: Rule,
    proof: Proof,
    path: Vec<Step>,
    /// The keywords that it edited, where they are known.
    keywords: Vec<String>,
}

/// How well a difference explains a refused value, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// The difference could not be judged, so it may explain anything.
    Unproven,
    /// Both paths end in the same name. A difference in a shared or recursive schema has only one of its paths.
    SameName,
    /// The value lies inside the schema that changed.
    Inside,
    InsideWithKeyword,
    SamePath,
    SamePathWithKeyword,
}

#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    /// The differences that break the call, by their positions among those given to [`Replay::new`].
    pub broken_by: Vec<usize>,
    /// The paths of the values that fail now, though no difference explains it.
    pub unexplained: Vec<Vec<Step>>,
}

/// One tool's old and new input. A schema that cannot be compiled takes every call.
pub struct Replay {
    old: Option<Validator>,
    new: Option<Validator>,
    namespaces: Namespaces,
    causes: Vec<PossibleCause>,
}

fn has_value_at(value: &Value, path: &[Step]) -> bool {
    let Some((step, rest)) = path.split_first() else { return true };
    match step {
        Step::Name(name) => value.get(name).is_some_and(|inner| has_value_at(inner, rest)),
        Step::Index(index) => value.get(index).is_some_and(|inner| has_value_at(inner, rest)),
        Step::Items => value.as_array().into_iter().flatten().any(|inner| has_value_at(inner, rest)),
        Step::Rest => value.as_object().into_iter().flatten().any(|(_, inner)| has_value_at(inner, rest)),
    }
}

fn step_matches(step: &Step, key: &str) -> bool {
    match step {
        Step::Name(name) => name == key,
        Step::Index(index) => key.parse() == Ok(*index),
        Step::Items => key.parse::<usize>().is_ok(),
        Step::Rest => true,
    }
}

fn step_of(key: &str) -> Step {
    if key.parse::<usize>().is_ok() { Step::Items } else { Step::Name(key.to_owned()) }
}

/// Whether another branch of a union still has a parameter of the name that `difference` took away.
fn is_still_declared(comparison: &Comparison, difference: &Difference) -> bool {
    let (Some(segment), Some(Step::Name(name))) = (difference.path.last(), &difference.fact.step) else {
        return false;
    };
    comparison.new.schemas.get(segment.new).parameters().iter().any(|other| other.name == *name)
}

impl PossibleCause {
    fn new(comparison: &Comparison, difference: &Difference) -> Self {
        let rule = difference.fact.rule;
        let mut proof = rule.entry().proof;
        if difference.in_output || difference.path.is_empty() {
            proof = Proof::None;
        } else if proof == Proof::Undeclared && is_still_declared(comparison, difference) {
            proof = Proof::Inside;
        }
        let mut keywords = Vec::new();
        for undo in &difference.fact.undo {
            if let Undo::Entries { new, .. } = undo {
                keywords.extend(new.iter().map(|&id| comparison.new.node(id).key_text().to_owned()));
            }
        }
        Self { rule, proof, path: difference.steps().cloned().collect(), keywords }
    }

    /// Whether the call names a tool or a parameter that is gone. No validator needs to refuse that.
    fn removes_name_in(&self, arguments: &Value) -> bool {
        matches!(self.rule, Rule::ToolRemoved | Rule::ToolRenamed)
            || (self.proof == Proof::Undeclared && has_value_at(arguments, &self.path))
    }

    fn edits_keyword(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|edited| edited == keyword)
            || (self.rule == Rule::EnumNarrowed && matches!(keyword, "enum" | "const"))
            || (self.rule == Rule::TypeChanged && keyword == "type")
    }

    fn fit(&self, refused: &RefusedValue) -> Fit {
        if self.proof == Proof::None {
            return Fit::None;
        }
        let is_inside = self.path.len() <= refused.path.len()
            && self.path.iter().zip(&refused.path).all(|(step, key)| step_matches(step, key));
        // A new requirement explains only a missing value, and the other differences only one that is there.
        let fails_alike = (self.proof == Proof::Missing) == refused.is_missing;
        let has_keyword = self.edits_keyword(&refused.keyword);
        if is_inside && self.path.len() == refused.path.len() && fails_alike {
            return if has_keyword { Fit::SamePathWithKeyword } else { Fit::SamePath };
        }
        if is_inside && self.proof == Proof::Inside {
            return if has_keyword { Fit::InsideWithKeyword } else { Fit::Inside };
        }
        if let (Some(Step::Name(name)), Some(key)) = (self.path.last(), refused.path.last())
            && name == key
            && fails_alike
        {
            return Fit::SameName;
        }
        if self.rule == Rule::UnprovenChange { Fit::Unproven } else { Fit::None }
    }

    fn best_fit(&self, refused: &[RefusedValue]) -> Fit {
        refused.iter().map(|value| self.fit(value)).max().unwrap_or(Fit::None)
    }
}

impl Replay {
    /// `differences` are those of one tool.
    pub fn new(comparison: &Comparison, old: &Tool, differences: &[&Difference]) -> Self {
        let new = differences.iter().find_map(|difference| difference.new_tool);
        Self {
            old: lenient_validator(&comparison.old, old),
            new: new.and_then(|new| lenient_validator(&comparison.new, &new)),
            namespaces: Namespaces::of(&comparison.old, old),
            causes: differences.iter().map(|difference| PossibleCause::new(comparison, difference)).collect(),
        }
    }

    /// For a tool that did not change: it only tells which calls the tool takes.
    pub fn unchanged(side: &Side, tool: &Tool) -> Self {
        Self {
            old: lenient_validator(side, tool),
            new: None,
            namespaces: Namespaces::of(side, tool),
            causes: Vec::new(),
        }
    }

    /// Whether a call with the tool's name is for this tool, and not for one in another namespace.
    pub fn is_target_of(&self, call: &Call<'_>) -> bool {
        self.namespaces.is_target_of(call)
    }

    fn was_valid(&self, call: &Call<'_>, arguments: &Value) -> bool {
        match &self.old {
            None => true,
            Some(old) if call.is_expectation => refusals(old, call, arguments).is_empty(),
            Some(old) => old.is_valid(arguments),
        }
    }

    /// A required parameter that was renamed is also missing under its new name, which is no second cause.
    fn follows_from_rename(&self, refused: &RefusedValue, broken_by: &[usize]) -> bool {
        let mut causes = broken_by.iter().map(|&position| &self.causes[position]);
        refused.is_missing
            && causes.any(|cause| cause.rule == Rule::ParamRenamed && cause.path.len() == refused.path.len())
    }

    /// Adds the differences that best explain one error of the new schema.
    fn explain(&self, refused: &[RefusedValue], verdict: &mut Verdict) {
        let best = self.causes.iter().map(|cause| cause.best_fit(refused)).max().unwrap_or(Fit::None);
        if best < Fit::SamePath
            && refused.iter().all(|value| self.follows_from_rename(value, &verdict.broken_by))
        {
            return;
        }
        if best == Fit::None {
            verdict.unexplained.push(refused[0].path.iter().map(|key| step_of(key)).collect());
            return;
        }
        for (position, cause) in self.causes.iter().enumerate() {
            if cause.best_fit(refused) == best {
                verdict.broken_by.push(position);
            }
        }
    }

    /// `None` if the call is another tool's, or the old schema did not take it.
    pub fn judge(&self, call: &Call<'_>, arguments: &Value) -> Option<Verdict> {
        if !self.is_target_of(call) || !self.was_valid(call, arguments) {
            return None;
        }
        let mut verdict = Verdict::default();
        for (position, cause) in self.causes.iter().enumerate() {
            if cause.removes_name_in(arguments) {
                verdict.broken_by.push(position);
            }
        }
        if let Some(new) = &self.new {
            for refused in refusals(new, call, arguments) {
                self.explain(&refused, &mut verdict);
            }
        }
        verdict.broken_by.sort_unstable();
        verdict.broken_by.dedup();
        Some(verdict)
    }
}
