//! The cases, written as TOML, give the findings and the reverts that they give as JSON.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, InlineTable, Item};
use toolwatch::unstable::{Baseline, Review, read_checked};

use crate::support::{assert_none, cases, sorted};

/// `None` if it has a null.
fn inline(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64()?.into(), Into::into),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(inline).collect::<Option<Array>>()?.into(),
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| Some((key.as_str(), inline(value)?)));
            entries.collect::<Option<InlineTable>>()?.into()
        }
    })
}

/// Gives headers to the tables of the first `levels` levels.
fn with_headers(item: Item, levels: usize) -> Item {
    let expand = |table: &mut toml_edit::Table| {
        for (_, child) in table.iter_mut() {
            *child = with_headers(std::mem::take(child), levels - 1);
        }
        table.fmt();
    };
    if levels == 0 {
        return item;
    }
    match item.into_table().map_err(Item::into_array_of_tables) {
        Ok(mut table) => {
            expand(&mut table);
            Item::Table(table)
        }
        Err(Ok(mut tables)) => {
            tables.iter_mut().for_each(expand);
            Item::ArrayOfTables(tables)
        }
        Err(Err(item)) => item,
    }
}

/// The same data as TOML and as JSON, with its keys in the same order.
fn as_toml_and_json(text: &str, levels: usize) -> Option<(String, String)> {
    let data: Value = serde_yaml::from_str(text).ok()?;
    let table = with_headers(Item::Value(inline(&data)?), levels).into_table().ok()?;
    let toml = DocumentMut::from(table).to_string();
    let read = read_checked("tools.toml", &toml).unwrap().pop()?;
    let json = serde_json::to_string_pretty(&read).unwrap();
    Some((toml, json))
}

fn findings(review: &Review) -> Vec<String> {
    let changes = review.changes(false).into_iter();
    sorted(changes.map(|change| format!("{} {} {:?}", change.rule, change.tool, change.param)))
}

#[test]
fn toml_gives_the_findings_and_the_reverts_of_json() {
    let (mut failures, mut reverts) = (Vec::new(), 0);
    for (number, case) in cases::all().into_iter().enumerate() {
        let levels = [2, 4, 99][number % 3];
        let line_end = ["\n", "\r\n"][number % 2];
        let (Some((old_toml, old_json)), Some((new_toml, new_json))) =
            (as_toml_and_json(&case.before, levels), as_toml_and_json(&case.after, levels))
        else {
            continue;
        };
        let [old_toml, new_toml] = [old_toml, new_toml].map(|text| text.replace('\n', line_end));
        let baseline = Baseline::new("tools.toml", old_toml);
        let Ok(Some(json)) = Baseline::new("tools.json", old_json).review(&new_json) else { continue };
        let toml = baseline.review(&new_toml).unwrap().unwrap();
        if findings(&toml) != findings(&json) {
            failures.push(format!("{}: {:?}, and as JSON {:?}", case.name, findings(&toml), findings(&json)));
            continue;
        }
        let count =
            |review: &Review| (0..review.count()).filter(|&index| review.revert(index).is_some()).count();
        if count(&toml) < count(&json) {
            failures.push(format!("{}: a revert is missing in\n{new_toml}", case.name));
        }
        reverts += count(&toml);
    }
    assert_none(&failures);
    assert!(reverts > 100, "{reverts}");
}

const COMMENTED: &str = r#"# The desk's tools.

[[tools]]
name = 'find_book'  # as in the catalogue
description = """
Find a book."""

[tools.input_schema]
type = "object"
required = [
  "title",  # always
  "shelf",
]

# Printed on the spine.
[tools.input_schema.properties.title]
type = "string"
maxLength = 1_000

[tools.input_schema.properties.shelf]
enum = ["a", "b", "c"]

# Needs a card.
[[tools]]
name = "lend_book"
input_schema = { type = "object", properties = { isbn = { type = "string" }, days = { type = "integer" } } }
"#;

#[test]
fn a_revert_gives_back_the_text_with_its_comments() {
    let last_tool = &COMMENTED[COMMENTED.find("\n# Needs a card.").unwrap()..];
    for (old, new) in [
        ("'find_book'", "'seek_book'"),
        ("[\"a\", \"b\", \"c\"]", "[\"b\", \"c\"]"),
        ("1_000", "5"),
        (", days = { type = \"integer\" }", ""),
        ("isbn = { type = \"string\" }, ", ""),
        (last_tool, ""),
        ("type = \"string\"\n", "type = \"string\"\nminLength = 3\n"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let before = COMMENTED.replace('\n', line_end);
            let after = COMMENTED.replacen(old, new, 1).replace('\n', line_end);
            let review = Baseline::new("tools.toml", before.as_str()).review(&after).unwrap().unwrap();
            assert_eq!(review.revert(0), Some(before), "{old}");
        }
    }
}

#[test]
fn toml_that_does_not_parse_is_an_error_with_its_line() {
    let error =
        Baseline::new("tools.toml", COMMENTED).review(&COMMENTED.replace("'find_book'", "")).err().unwrap();
    assert!(error.to_string().contains(":4: not valid TOML"), "{error}");
}
