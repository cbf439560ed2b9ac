//! The prefilter hides no file in which a parse would find a tool.

use serde_json::Value;
use toolwatch::unstable::tools_and_signs;

use super::styles::Style;
use super::{pick, seeds};
use crate::support::{assert_none, cases, repository_cases};

/// Spellings that mean the same, and keys that make the text look like something else.
const JSON_EDITS: [(&str, &str); 6] = [
    ("\": ", "\"\n: "),
    ("\": ", "\" /* c */ : "),
    ("\": ", "\"\t:"),
    ("\"na", "\"\\u006ea"),
    ("ools", "\\u006Fols"),
    ("{", "{\"openapi\": \"specs/api.yaml\", "),
];
const YAML_EDITS: [(&str, &str); 7] = [
    ("tools:", "key: &key tools\n*key :"),
    ("tools:", "key: &key tools\n*key:"),
    (": ", " : "),
    ("name:", "'name':"),
    ("tools:", "\"t\\x6fols\":"),
    ("tools:", "? tools\n:"),
    ("tools:", "openapi: specs/api.yaml\ntools:"),
];

#[test]
fn no_spelling_hides_a_tool() {
    let texts = cases::all().into_iter().map(|case| case.before);
    let texts = texts.chain(
        repository_cases::in_folder("repositories").into_iter().flat_map(|case| case.before.into_values()),
    );
    let files: Vec<Value> = texts.filter_map(|text| serde_yaml::from_str(&text).ok()).collect();
    let (mut failures, mut with_tools) = (Vec::new(), 0);
    for (seed, mut rng) in seeds(3 * files.len() as u64) {
        let style = Style::random(&mut rng);
        let (old, new) = pick(&mut rng, if style.is_json { &JSON_EDITS[..] } else { &YAML_EDITS });
        let text = style.write(&files[seed as usize % files.len()]).replacen(
            old,
            new,
            pick(&mut rng, &[1, usize::MAX]),
        );
        let (has_tools, is_parsed) = tools_and_signs(&style.name().replace("tools", "data"), &text);
        with_tools += usize::from(has_tools);
        failures.extend((has_tools && !is_parsed).then(|| format!("seed {seed}:\n{text}")));
    }
    assert_none(&failures);
    assert!(with_tools > 500, "{with_tools}");
}
