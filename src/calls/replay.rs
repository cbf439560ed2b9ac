//! Which of a tool's changes break a recorded call.

use jsonschema::error::ValidationErrorKind as Violation;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::Call;
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Side, Step, Undo};
use crate::rules::{Proof, Rule};
use crate::validate::lenient_validator;

/// A change, as far as a call can show it.
struct Suspect {
    rule: Rule,
    proof: Proof,
    path: Vec<Step>,
    /// The keywords that it edited, where they are known.
    keywords: Vec<String>,
}

/// A value that a schema refuses, or misses.
struct Fault {
    path: Vec<String>,
    is_missing: bool,
    keyword: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    /// The changes that break the call, by their position.
    pub broken_by: Vec<usize>,
    /// The values that fail now, though no change accounts for it.
    pub unexplained: Vec<Vec<Step>>,
}

/// One tool's old and new input. A schema that cannot be compiled takes every call.
pub struct Replay {
    old: Option<Validator>,
    new: Option<Validator>,
    suspects: Vec<Suspect>,
}

fn collect_faults(error: &ValidationError<'_>, faults: &mut Vec<Fault>) {
    let segments = error.instance_path().as_str().split('/').skip(1);
    let path: Vec<String> = segments.map(|segment| segment.replace("~1", "/").replace("~0", "~")).collect();
    let fault = |child: Option<&str>, is_missing| Fault {
        path: path.iter().cloned().chain(child.map(str::to_owned)).collect(),
        is_missing,
        keyword: error.kind().keyword().to_owned(),
    };
    match error.kind() {
        Violation::BacktrackLimitExceeded { .. } => {}
        Violation::Required { property } => faults.push(fault(property.as_str(), true)),
        Violation::AdditionalProperties { unexpected } | Violation::UnevaluatedProperties { unexpected } => {
            faults.extend(unexpected.iter().map(|name| fault(Some(name), false)));
        }
        Violation::AnyOf { context } | Violation::OneOfNotValid { context } => {
            let before = faults.len();
            // A branch for another type says nothing of what is wrong with the value.
            let is_other_type = |inner: &ValidationError<'_>| {
                matches!(inner.kind(), Violation::Type { .. })
                    && inner.instance_path() == error.instance_path()
            };
            let branches = context.iter().filter(|branch| !branch.iter().any(is_other_type));
            branches.flatten().for_each(|inner| collect_faults(inner, faults));
            if faults.len() == before {
                faults.push(fault(None, false));
            }
        }
        _ => faults.push(fault(None, false)),
    }
}

/// The faults of each error. An expectation may leave arguments out, or have templates for values.
fn faults(validator: Option<&Validator>, call: &Call<'_>, arguments: &Value) -> Vec<Vec<Fault>> {
    let Some(validator) = validator.filter(|validator| !validator.is_valid(arguments)) else {
        return Vec::new();
    };
    let of_error = |error: ValidationError<'_>| {
        let mut faults = Vec::new();
        collect_faults(&error, &mut faults);
        faults.retain(|fault| {
            let value = || fault.path.iter().try_fold(arguments, |value, key| child(value, key));
            let is_template = || value().and_then(Value::as_str).is_some_and(|text| text.contains("{{"));
            !((call.is_partial && fault.is_missing) || (call.is_expectation && is_template()))
        });
        faults
    };
    validator.iter_errors(arguments).map(of_error).filter(|faults| !faults.is_empty()).collect()
}

fn child<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

fn sends(value: &Value, path: &[Step]) -> bool {
    let Some((step, rest)) = path.split_first() else { return true };
    match step {
        Step::Name(name) => value.get(name).is_some_and(|inner| sends(inner, rest)),
        Step::Index(index) => value.get(index).is_some_and(|inner| sends(inner, rest)),
        Step::Items => value.as_array().into_iter().flatten().any(|inner| sends(inner, rest)),
        Step::Rest => value.as_object().into_iter().flatten().any(|(_, inner)| sends(inner, rest)),
    }
}

fn takes(step: &Step, key: &str) -> bool {
    match step {
        Step::Name(name) => name == key,
        Step::Index(index) => key.parse() == Ok(*index),
        Step::Items => key.parse::<usize>().is_ok(),
        Step::Rest => true,
    }
}

impl Suspect {
    fn new(comparison: &Comparison, difference: &Difference) -> Self {
        let (rule, fact) = (difference.fact.rule, &difference.fact);
        let edited = fact.undo.iter().flat_map(|undo| match undo {
            Undo::Entries { new, .. } => new.as_slice(),
            _ => &[],
        });
        // Another branch of a union may still have a parameter of that name.
        let lives_on = || match (difference.path.last(), &fact.step) {
            (Some(focus), Some(Step::Name(name))) => {
                comparison.new.schemas.get(focus.new).parameters().iter().any(|other| other.name == *name)
            }
            _ => false,
        };
        let proof = match rule.entry().proof {
            _ if difference.in_output || difference.path.is_empty() => Proof::None,
            Proof::Undeclared if lives_on() => Proof::Inside,
            proof => proof,
        };
        let keywords = edited.map(|&id| comparison.new.node(id).key_text().to_owned()).collect();
        Self { rule, proof, path: difference.steps().cloned().collect(), keywords }
    }

    /// How well the change accounts for the fault. 0 is not at all.
    fn fit(&self, fault: &Fault) -> u8 {
        let is_inside = self.path.len() <= fault.path.len()
            && self.path.iter().zip(&fault.path).all(|(s, k)| takes(s, k));
        let is_exact = is_inside && self.path.len() == fault.path.len();
        let is_its_kind = (self.proof == Proof::Missing) == fault.is_missing;
        // A change in a recursive or a shared schema has only one of its paths.
        let ends_alike =
            matches!((self.path.last(), fault.path.last()), (Some(Step::Name(a)), Some(b)) if a == b);
        let is_its_keyword = self.keywords.contains(&fault.keyword)
            || (self.rule == Rule::EnumNarrowed && matches!(fault.keyword.as_str(), "enum" | "const"))
            || (self.rule == Rule::TypeChanged && fault.keyword == "type");
        match self.proof {
            Proof::None => 0,
            _ if is_exact && is_its_kind => 5 + u8::from(is_its_keyword),
            Proof::Inside if is_inside => 3 + u8::from(is_its_keyword),
            _ if ends_alike && is_its_kind => 2,
            _ => u8::from(self.rule == Rule::UnprovenChange),
        }
    }
}

impl Replay {
    /// `differences` are those of one tool.
    pub fn new(comparison: &Comparison, old: &Tool, differences: &[&Difference]) -> Self {
        let new = differences.iter().find_map(|difference| difference.new_tool);
        Self {
            old: lenient_validator(&comparison.old, old),
            new: new.and_then(|new| lenient_validator(&comparison.new, &new)),
            suspects: differences.iter().map(|difference| Suspect::new(comparison, difference)).collect(),
        }
    }

    /// For a tool that did not change: it only tells which calls the tool takes.
    pub fn unchanged(side: &Side, tool: &Tool) -> Self {
        Self { old: lenient_validator(side, tool), new: None, suspects: Vec::new() }
    }

    /// `None` if the old schema did not take the call.
    pub fn judge(&self, call: &Call<'_>, arguments: &Value) -> Option<Verdict> {
        let took = match call.is_expectation {
            true => faults(self.old.as_ref(), call, arguments).is_empty(),
            false => self.old.as_ref().is_none_or(|old| old.is_valid(arguments)),
        };
        took.then_some(())?;
        let breaks_outright = |suspect: &Suspect| {
            matches!(suspect.rule, Rule::ToolRemoved | Rule::ToolRenamed)
                || (suspect.proof == Proof::Undeclared && sends(arguments, &suspect.path))
        };
        let indices = || 0..self.suspects.len();
        let mut verdict = Verdict::default();
        verdict.broken_by.extend(indices().filter(|&index| breaks_outright(&self.suspects[index])));
        for faults in faults(self.new.as_ref(), call, arguments) {
            // A required parameter that was renamed is missing under its new name.
            let follows_rename = |fault: &Fault| {
                let renames = verdict.broken_by.iter().map(|&index| &self.suspects[index]);
                fault.is_missing
                    && renames
                        .filter(|s| s.rule == Rule::ParamRenamed)
                        .any(|s| s.path.len() == fault.path.len())
            };
            let fit =
                |index: usize| faults.iter().map(|fault| self.suspects[index].fit(fault)).max().unwrap_or(0);
            match indices().map(fit).max().unwrap_or(0) {
                ..5 if faults.iter().all(follows_rename) => {}
                0 => {
                    let step =
                        |key: &String| key.parse::<usize>().map_or(Step::Name(key.clone()), |_| Step::Items);
                    verdict.unexplained.push(faults[0].path.iter().map(step).collect());
                }
                best => verdict.broken_by.extend(indices().filter(|&index| fit(index) == best)),
            }
        }
        verdict.broken_by.sort_unstable();
        verdict.broken_by.dedup();
        Some(verdict)
    }
}
