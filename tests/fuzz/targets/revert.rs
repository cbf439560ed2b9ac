//! Two texts, parted by a NUL. No fix turns a file that another reader takes into one that it does not.

#![no_main]

use serde::Deserialize;
use toolwatch::unstable::Baseline;
use toolwatch::{Rule, Severity};

fn is_valid(text: &str) -> bool {
    serde_yaml::Deserializer::from_str(text).all(|document| serde_yaml::Value::deserialize(document).is_ok())
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((old, new)) = input.split_once('\0') else { return };
    let baseline = Baseline::new("tools.yaml", old);
    let Ok(Some(review)) = baseline.review(new) else { return };
    // serde_yaml follows YAML 1.1, in which the key of `{?a: 1}` is `a`, and a colon ends an anchor's name.
    let has_odd_anchor =
        input.split_whitespace().any(|word| word.split_once('&').is_some_and(|own| own.1.contains(':')));
    let were_valid = !input.contains('?') && !has_odd_anchor && is_valid(old) && is_valid(new);
    let fixes = (0..review.count().min(4))
        .flat_map(|at| [review.revert(at), review.compatible(at), review.accept(at)]);
    let all = review.revert_all();
    for text in fixes.chain([all.clone()]).flatten() {
        assert!(is_valid(&text) || !were_valid, "{text}");
    }
    if let Some(left) = all.and_then(|text| baseline.review(&text).unwrap()) {
        let mut left = left.changes(false).into_iter().filter(|change| change.rule != Rule::StaleReference);
        assert!(left.all(|change| change.severity < Severity::Risky || change.accepted.is_some()));
    }
});
