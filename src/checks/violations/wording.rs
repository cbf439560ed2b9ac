//! The words of a violation: who refuses what, and where that is written.

use serde_json::Value;

use super::fault::{Fault, quoted};
use super::subject::InForce;
use crate::diff::{Fact, Wording};
use crate::settings::Provider;

/// How many problems of one node are spelled out.
const MAX_PROBLEMS: usize = 4;

fn sentence(fault: &Fault<'_>, param: Option<&str>, in_output: bool) -> String {
    match (param, fault.place) {
        (Some(param), _) if in_output => format!("output {} {}", quoted(param), fault.problem),
        (Some(param), _) => format!("{} {}", quoted(param), fault.problem),
        (None, Some(_)) => {
            format!("the {} schema {}", if in_output { "output" } else { "input" }, fault.problem)
        }
        (None, None) => fault.problem.clone(),
    }
}

fn refusers(providers: &[Provider]) -> String {
    match Vec::from_iter(providers.iter().map(|provider| provider.name())).split_last() {
        None => String::new(),
        Some((only, [])) => format!("{only} refuses this: "),
        Some((last, others)) => format!("{} and {last} refuse this: ", others.join(", ")),
    }
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for one in all {
        if kept.len() < most && !kept.contains(&one) {
            kept.push(one);
        }
    }
    kept
}

/// `faults` are those of one rule at one node.
pub fn fact(faults: &[&Fault<'_>], in_force: InForce, param: Option<&str>, in_output: bool) -> Fact {
    let providers = |faults: &mut dyn Iterator<Item = &&Fault<'_>>| {
        distinct(faults.filter_map(|fault| in_force.refuser(fault.row?)), usize::MAX)
    };
    let problems = distinct(faults.iter().map(|fault| &fault.problem), MAX_PROBLEMS + 1);
    let (mut parts, mut previous) = (Vec::new(), Vec::new());
    for problem in problems.iter().take(MAX_PROBLEMS) {
        let alike = Vec::from_iter(faults.iter().copied().filter(|fault| fault.problem == **problem));
        let who = providers(&mut alike.iter());
        let opening = if who == previous { String::new() } else { refusers(&who) };
        parts.push(opening + &sentence(alike[0], param, in_output));
        previous = who;
    }
    parts.extend((problems.len() > MAX_PROBLEMS).then(|| "and more".to_owned()));
    let fact = Fact::new(faults[0].rule, Wording::Whole(parts.join("; ")));

    let ids =
        distinct(faults.iter().filter_map(|fault| fault.row.map(|row| (row.id, row.source))), usize::MAX);
    if ids.is_empty() {
        return fact;
    }
    let sources = Vec::from_iter(ids.iter().map(|(id, source)| format!("Row {id}, from {source}.")));
    Fact { note: Some(sources.join(" ")), ..fact }
        .detail("providers", Value::from_iter(providers(&mut faults.iter()).into_iter().map(Provider::id)))
        .detail("rows", Value::from_iter(ids.iter().map(|row| row.0)))
}
