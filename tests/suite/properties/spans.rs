//! Spans of the parts of YAML that have no text of their own.

use std::panic::catch_unwind;

use toolwatch::unstable::read_checked;

use super::{pick, seeds};
use crate::support::assert_none;

const PIECES: [&str; 24] = [
    "? ", ": ", "- ", "?", ":", "-", "\n", "\n", "\n  ", " ", "a", "''", "...", "---", "&x ", "*x", "! ",
    "|", "[", "]", "{", "}", ",", " #",
];

#[test]
fn any_run_of_indicators_is_refused_or_has_nested_spans() {
    let found_by_fuzzing = [": ? \n: ?: ", "\n...\n- "].map(str::to_owned);
    let random =
        seeds(20_000).map(|(_, mut rng)| (0..rng.u8(1..10)).map(|_| pick(&mut rng, &PIECES)).collect());
    let is_faulty = |text: &String| catch_unwind(|| read_checked("file.yaml", text)).is_err();
    let faulty = found_by_fuzzing.into_iter().chain(random).filter(is_faulty);
    assert_none(&Vec::from_iter(faulty.map(|text| format!("{text:?}"))));
}
