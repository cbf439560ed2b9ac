//! The words of a violation: who refuses what, and where that is written.

use serde_json::Value;

use super::fault::{Fault, quoted};
use super::in_force::InForce;
use crate::diff::{Fact, Wording};
use crate::settings::Provider;

/// How many problems of one node are spelled out.
const MAX_PROBLEMS: usize = 4;

/// `faults` are those of one rule at one node.
pub fn fact(faults: &[&Fault<'_>], in_force: InForce, param: Option<&str>, in_output: bool) -> Fact {
    let problems = first_distinct(faults.iter().map(|fault| &fault.problem), MAX_PROBLEMS + 1);
    let mut parts = Vec::new();
    let mut previous_providers = Vec::new();
    for &problem in problems.iter().take(MAX_PROBLEMS) {
        let alike: Vec<_> = faults.iter().copied().filter(|fault| fault.problem == *problem).collect();
        let providers = providers_of(&alike, in_force);
        let opening = if providers == previous_providers { String::new() } else { who_refuses(&providers) };
        parts.push(opening + &sentence(alike[0], param, in_output));
        previous_providers = providers;
    }
    if problems.len() > MAX_PROBLEMS {
        parts.push("and more".to_owned());
    }
    let fact = Fact::new(faults[0].rule, Wording::Whole(parts.join("; ")));

    let rows = faults.iter().filter_map(|fault| fault.row).map(|row| (row.id, row.source));
    let rows = first_distinct(rows, usize::MAX);
    if rows.is_empty() {
        return fact;
    }
    let sources: Vec<String> = rows.iter().map(|(id, source)| format!("Row {id}, from {source}.")).collect();
    Fact { note: Some(sources.join(" ")), ..fact }
        .detail("providers", Value::from_iter(providers_of(faults, in_force).into_iter().map(Provider::id)))
        .detail("rows", Value::from_iter(rows.iter().map(|&(id, _)| id)))
}

fn providers_of(faults: &[&Fault<'_>], in_force: InForce) -> Vec<Provider> {
    first_distinct(faults.iter().filter_map(|fault| in_force.refuser(fault.row?)), usize::MAX)
}

fn sentence(fault: &Fault<'_>, param: Option<&str>, in_output: bool) -> String {
    let problem = &fault.problem;
    match (param, fault.subschema) {
        (Some(param), _) if in_output => format!("output {} {problem}", quoted(param)),
        (Some(param), _) => format!("{} {problem}", quoted(param)),
        (None, Some(_)) if in_output => format!("the output schema {problem}"),
        (None, Some(_)) => format!("the input schema {problem}"),
        (None, None) => problem.clone(),
    }
}

fn who_refuses(providers: &[Provider]) -> String {
    let names: Vec<&str> = providers.iter().map(|provider| provider.name()).collect();
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => format!("{only} refuses this: "),
        Some((last, others)) => format!("{} and {last} refuse this: ", others.join(", ")),
    }
}

/// The first `most` different items, in their order.
fn first_distinct<T: PartialEq>(items: impl Iterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < most && !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
