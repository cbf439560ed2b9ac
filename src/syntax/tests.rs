use serde_json::json;

use super::*;
use crate::error::ErrorKind;
use crate::text::Span;

fn tree(text: &str) -> Tree {
    parse(text.to_owned(), "").unwrap()
}

fn data(text: &str) -> serde_json::Value {
    tree(text).stream().to_value()
}

/// The text of every entry and item, in order.
fn entries(text: &str) -> Vec<String> {
    let tree = tree(text);
    let values = tree.nodes().skip(2).filter(|node| !node.is_key());
    values.map(|node| node.entry_span().of(text).to_owned()).collect()
}

fn error(text: &str) -> Error {
    parse(text.to_owned(), "").unwrap_err()
}

#[test]
fn block_entries_end_with_their_last_value() {
    let text = "a:\n- x  # c\n# d\n- - y\n  - &n z\n-\nb:\n\nc: >- # e\n  t\n\n  u\n\n# f\nd: *n\n";
    let expected = [
        "a:\n- x  # c\n# d\n- - y\n  - &n z\n-",
        "- x",
        "- - y\n  - &n z",
        "- y",
        "- &n z",
        "-",
        "b:",
        "c: >- # e\n  t\n\n  u",
        "d: *n",
    ];
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(entries(&text.replace('\n', ending)), expected.map(|entry| entry.replace('\n', ending)));
    }
}

#[test]
fn an_empty_key_stands_at_its_colon() {
    assert_eq!(
        entries("a:\n  # c\n  : x\nb: {c: 1, : y}\n"),
        ["a:\n  # c\n  : x", ": x", "b: {c: 1, : y}", "c: 1", ": y"]
    );
}

#[test]
fn flow_entries_are_exact_after_wide_characters_and_a_bom() {
    let expected = ["é: {a: '天', b: [1, !t x], c: }", "a: '天'", "b: [1, !t x]", "1", "!t x", "c:"];
    assert_eq!(entries("\u{feff}é: {a: '天', b: [1, !t x], c: } # d\n"), expected);
    assert_eq!(entries("\u{feff}{\"é\": [1, /* c */ {},],}"), ["\"é\": [1, /* c */ {},]", "1", "{}"]);
}

#[test]
fn scalars_follow_yaml_1_2() {
    assert_eq!(data("a: {?b: 1, b: 2}"), json!([{"a": {"?b": 1, "b": 2}}]));
    let read = data("- [no, on, 1.0, 1e3, 0x1f, '1', ~, True, !!str 2, .inf, 1_0, inf, +nan]");
    assert_eq!(
        read[0][0],
        json!(["no", "on", 1, 1000, 31, "1", null, true, "2", ".inf", "1_0", "inf", "+nan"])
    );
}

#[test]
fn own_keys_beat_merged_ones_and_earlier_sources_beat_later() {
    let read = data("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b]}\n");
    assert_eq!(read[0]["c"], json!({"x": 0, "y": 1, "z": 2}));
}

#[test]
fn what_common_loaders_take_is_read() {
    assert_eq!(
        data("a: \"x\"# c\nb: [+, -]\nc: {{ x }}\n")[0],
        json!({"a": "x", "b": ["+", "-"], "c": "{{ x }}"})
    );
    assert_eq!(data("%YAML 1.1\n---\n---\na: 1\n...\n---\nb: 2"), json!([null, {"a": 1}, {"b": 2}]));
}

#[test]
fn a_hash_in_a_scalar_is_no_comment() {
    let text = "a: '# no' # one\nb: | # two\n  # no\n# three\nc: x#no\n";
    let comments = tree(text).comments_in(Span::new(0, text.len()));
    assert_eq!(comments.iter().map(|span| span.of(text)).collect::<Vec<_>>(), ["# one", "# two", "# three"]);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", 2, "conflict"),
        ("a: 1\n{{- if .x }}\nb: 2\n{{- end }}\n", 2, "template"),
        ("{\n\"a\": 1\n\"b\": 2}", 3, "expected `,`"),
        ("{\n\"a\": \"x,\n\"b\": 2}", 2, "closing quote"),
        ("a: 1\nb: c: d\n", 2, "not valid YAML"),
    ] {
        let error = error(text);
        assert_eq!(error.line, Some(line), "{error}");
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn limits_are_refusals() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(parse(nested(128), "").is_ok());
    let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let bomb = format!("a0: &a0 x\n{}", doubling.collect::<String>());
    for text in [nested(129), format!("a: {}", nested(100_000)), bomb, "a: &a [*a]".to_owned()] {
        assert_eq!(error(&text).kind, ErrorKind::Limit);
    }
}
