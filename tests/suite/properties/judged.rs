//! Findings and witnesses, with the jsonschema crate as the judge.

use toolwatch::{Rule, Severity, compare_schemas};

use super::{calls, respell, schemas, seeds};
use crate::support::{assert_none, line_of};

const GUESSES: usize = 60;

#[test]
fn no_break_is_silent_and_no_witness_is_false() {
    let (mut failures, mut broken, mut proven, mut witnesses) = (Vec::new(), 0, 0, 0);
    for (seed, mut rng) in seeds(600) {
        let old = schemas::input(&mut rng);
        let mut new = old.clone();
        (0..rng.u8(1..3)).for_each(|_| schemas::edit(&mut rng, &mut new));
        let [was, is] = [&old, &new].map(|schema| jsonschema::draft202012::new(schema).unwrap());
        let report = compare_schemas("tool", &old, &new).unwrap();
        let story = |fault: String| format!("seed {seed}: {fault}\n{old}\n{new}");

        for (change, call) in
            report.changes.iter().filter_map(|change| Some((change, change.witness.as_ref()?)))
        {
            let name = change.param.as_deref().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
            let sends_what_is_gone = matches!(change.rule, Rule::ParamRemoved | Rule::ParamRenamed)
                && call.to_string().contains(&format!("\"{name}\":"));
            witnesses += 1;
            if !was.is_valid(call) || (is.is_valid(call) && !sends_what_is_gone) {
                failures.push(story(format!("{call} is no witness of {}", line_of(change))));
            }
        }
        let mut guesses = (0..GUESSES).map(|_| calls::guess(&mut rng, &old, &old, 0));
        let Some(call) = guesses.find(|call| was.is_valid(call) && !is.is_valid(call)) else { continue };
        broken += 1;
        proven += usize::from(report.changes.iter().any(|change| change.witness.is_some()));
        if report.worst() < Some(Severity::Risky) {
            failures.push(story(format!("{call} fails in silence")));
        }
    }
    println!(
        "{broken} edits broke a call, {proven} of them have a witness; {witnesses} witnesses were checked"
    );
    assert_none(&failures);
    assert!(broken > 100 && proven * 100 >= broken * 90, "{proven} of {broken}");
}

#[test]
fn a_respelling_gives_no_finding() {
    let (mut failures, mut respelled) = (Vec::new(), 0);
    for (seed, mut rng) in seeds(1500) {
        let old = schemas::input(&mut rng);
        let mut new = old.clone();
        respell::respell(&mut rng, &mut new);
        respelled += usize::from(old != new);
        for (old, new) in [(&old, &new), (&new, &old)] {
            let found: Vec<_> =
                compare_schemas("tool", old, new).unwrap().changes.iter().map(ToString::to_string).collect();
            failures.extend((!found.is_empty()).then(|| format!("seed {seed}: {found:?}\n{old}\n{new}")));
        }
    }
    println!("{respelled} schemas were respelled, and compared in both directions");
    assert_none(&failures);
}
