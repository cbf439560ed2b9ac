//! Which values of a call a schema refuses.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::Call;

/// A value that a schema refuses, or requires and does not find.
pub(super) struct RefusedValue {
    /// The keys and indices that lead to it.
    pub path: Vec<String>,
    pub is_missing: bool,
    /// The keyword that refuses it.
    pub keyword: String,
}

/// The value that `error` is about, or its child with the key `child`.
fn refused_value(error: &ValidationError<'_>, child: Option<&str>, is_missing: bool) -> RefusedValue {
    let pointer = error.instance_path().as_str();
    let mut path: Vec<String> =
        pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    path.extend(child.map(str::to_owned));
    RefusedValue { path, is_missing, keyword: error.kind().keyword().to_owned() }
}

/// Whether a branch of the union that `error` is about failed because it is for values of another type.
fn is_for_other_type(branch: &[ValidationError<'_>], error: &ValidationError<'_>) -> bool {
    branch.iter().any(|inner| {
        matches!(inner.kind(), ValidationErrorKind::Type { .. })
            && inner.instance_path() == error.instance_path()
    })
}

fn collect(error: &ValidationError<'_>, refused: &mut Vec<RefusedValue>) {
    match error.kind() {
        ValidationErrorKind::BacktrackLimitExceeded { .. } => {}
        ValidationErrorKind::Required { property } => {
            refused.push(refused_value(error, property.as_str(), true))
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            refused.extend(unexpected.iter().map(|name| refused_value(error, Some(name), false)));
        }
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            let count_before = refused.len();
            // A branch for another type says nothing of what is wrong with the value.
            for inner in context.iter().filter(|branch| !is_for_other_type(branch, error)).flatten() {
                collect(inner, refused);
            }
            if refused.len() == count_before {
                refused.push(refused_value(error, None, false));
            }
        }
        _ => refused.push(refused_value(error, None, false)),
    }
}

fn value_at<'v>(mut value: &'v Value, path: &[String]) -> Option<&'v Value> {
    for key in path {
        value = match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?)?,
            other => other.get(key)?,
        };
    }
    Some(value)
}

/// An expectation may leave arguments out, or have templates for values.
fn is_excused(refused: &RefusedValue, call: &Call<'_>, arguments: &Value) -> bool {
    if call.is_partial && refused.is_missing {
        return true;
    }
    let text = value_at(arguments, &refused.path).and_then(Value::as_str);
    call.is_expectation && text.is_some_and(|text| text.contains("{{"))
}

/// For each of the validator's errors, the values that it is about. No inner list is empty.
pub(super) fn refusals(validator: &Validator, call: &Call<'_>, arguments: &Value) -> Vec<Vec<RefusedValue>> {
    let mut refusals = Vec::new();
    // Much quicker than collecting no errors.
    if validator.is_valid(arguments) {
        return refusals;
    }
    for error in validator.iter_errors(arguments) {
        let mut refused = Vec::new();
        collect(&error, &mut refused);
        refused.retain(|value| !is_excused(value, call, arguments));
        if !refused.is_empty() {
            refusals.push(refused);
        }
    }
    refusals
}
