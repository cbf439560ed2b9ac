//! Applies every fix of a change, and asks a reader that is not toolwatch's own what else has changed.

use serde_yaml::Value;
use toolwatch::unstable::Baseline;
use toolwatch::{Change, Rule};

use super::{line_of, read_back, text_diff};

/// Takes out each entry, list item and scalar that has one of these names, and the collections that this empties.
fn without(value: &Value, names: &[&str]) -> Option<Value> {
    let is_named = |value: &Value| value.as_str().is_some_and(|text| names.contains(&text));
    let holders = [
        value,
        &value["function"],
        &value["toolSpec"],
        &value["identity"],
        &value["metadata"],
        &value["spec"],
    ];
    match value {
        _ if is_named(value) || holders.iter().any(|holder| is_named(&holder["name"])) => None,
        Value::Mapping(map) => {
            let kept = map
                .iter()
                .filter(|(key, _)| !is_named(key))
                .filter_map(|(key, inner)| Some((key.clone(), without(inner, names)?)));
            Some(serde_yaml::Mapping::from_iter(kept)).filter(|map| !map.is_empty()).map(Value::Mapping)
        }
        Value::Sequence(items) => Some(Vec::from_iter(items.iter().filter_map(|item| without(item, names))))
            .filter(|items| !items.is_empty())
            .map(Value::Sequence),
        Value::Null => None,
        other => Some(other.clone()),
    }
}

/// What a fix of this change may touch: its tool, or with `by_parameter` only its parameter and the definitions.
fn subjects(change: &Change, by_parameter: bool) -> Vec<&str> {
    let new_name = change
        .after
        .as_str()
        .filter(|_| matches!(change.rule, Rule::ToolRenamed | Rule::ParamRenamed | Rule::ToolMoved));
    let names = match change.param.as_deref().filter(|_| by_parameter) {
        Some(path) if path.starts_with('*') => vec!["additionalProperties", "$defs"],
        Some(path) => vec![path.split(['.', '[']).next().unwrap(), "$defs"],
        None => vec![change.tool.as_str()],
    };
    names.into_iter().chain(new_name).collect()
}

/// Gives how many fixes were applied. Edits that several tools share are left out, since their fixes reach them all.
pub fn try_each(name: &str, [old, new]: [&str; 2], by_parameter: bool, failures: &mut Vec<String>) -> usize {
    let (Ok(Some(review)), Ok(edited)) = (Baseline::new(name, old).review(new), read_back(new)) else {
        return 0;
    };
    let (changes, mut applied) = (review.changes(false), 0);
    let is_own = |change: &Change| change.rule != Rule::StaleReference && !change.summary.contains("(shared");
    for (index, change) in changes.iter().enumerate().filter(|(_, change)| is_own(change)) {
        let mut names = subjects(change, by_parameter);
        let renames = changes.iter().filter(|other| {
            other.tool == change.tool && matches!(other.rule, Rule::ToolRenamed | Rule::ParamRenamed)
        });
        names.extend(
            renames
                .filter(|other| other.before.as_str() == Some(names[0]))
                .filter_map(|other| other.after.as_str())
                .collect::<Vec<_>>(),
        );
        let fixes = [
            ("revert", review.revert(index), &names[..]),
            ("compatible fix", review.compatible(index), &names),
            ("acceptance", review.accept(index), &[]),
        ];
        for (action, text, names) in
            fixes.into_iter().filter_map(|(action, text, names)| Some((action, text?, names)))
        {
            let rest = |documents: &[Value]| {
                Vec::from_iter(documents.iter().filter_map(|document| without(document, names)))
            };
            applied += 1;
            if !read_back(&text).is_ok_and(|result| rest(&result) == rest(&edited)) {
                failures.push(format!(
                    "{name}: the {action} of {} changes more\n{}",
                    line_of(change),
                    text_diff(new, &text)
                ));
            }
        }
    }
    applied
}
