//! A sentence that comes back into a reworded description leaves the string's style as it is.

use crate::support::editor::Editor;
use crate::support::repo::Repo;

const RULE: &str = "NEVER refund twice. ";

fn tool(description: &str) -> String {
    format!("tools:\n  - name: refund\n    description: {description}\n    input_schema: {{type: object}}\n")
}

/// The user deletes `deleted` and rewords another sentence. Revert must bring back only the deleted text.
fn assert_reverted(path: &str, old: &str, deleted: &str) {
    let reworded = old.replace("an order", "one order, or a part");
    let (repo, mut editor) = (Repo::with(&[(path, old)]), Editor::start());
    let uri = repo.uri(path);
    let found = editor.open(&uri, &reworded.replace(deleted, ""));
    editor.choose(&uri, &found[0], "Revert");
    assert_eq!(editor.text(&uri), reworded);
}

#[test]
fn each_style_of_yaml_string_is_kept() {
    for description in [
        "Refund an order. NEVER refund twice. Takes a day.",
        "'Refund an order. NEVER refund twice. It''s slow.'",
        "'It''s slow. NEVER refund twice. Refund an order.'",
        r#""Refund an order in caf\u00e9 \"A\". NEVER refund twice. Takes a\tday.""#,
        "Refund\n      an order. NEVER refund twice. Takes\n      a day.",
        "\"Refund\n      an order. NEVER refund twice. Takes \\\n      a day.\"",
        "|\n      Refund an order. NEVER refund twice. Takes\n      a day.",
        ">-\n      Refund an order. NEVER refund twice. Takes\n      a day.",
        "&text 'NEVER refund twice. Refund an order.'  # shown to the model",
    ] {
        assert_reverted("tools.yaml", &tool(description), RULE);
    }
}

#[test]
fn quotes_in_the_sentence_are_escaped_in_the_strings_own_way() {
    for (quote, rule) in [('\'', "NEVER refund a user''s gift. "), ('"', r#"NEVER refund a \"gift\" card. "#)]
    {
        assert_reverted(
            "tools.yaml",
            &tool(&format!("{quote}Refund an order. {rule}Takes a day.{quote}")),
            rule,
        );
    }
}

#[test]
fn the_escapes_of_a_json_string_are_kept() {
    let description = r#"Refund an order \ud83d\ude00 in a caf\u00e9. NEVER refund twice. Takes 1\/2 day."#;
    let old = format!(r#"[{{"name": "refund", "description": "{description}", "inputSchema": {{}}}}]"#);
    assert_reverted("tools.json", &old, RULE);
}

#[test]
fn a_plain_string_gets_quotes_only_if_the_sentence_needs_them() {
    let old = tool("'Refund an order. NEVER do this: refund twice.'");
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", &old)]), Editor::start());
    let uri = repo.uri("tools.yaml");
    let found = editor.open(&uri, &tool("Refund one order."));
    editor.choose(&uri, &found[0], "Revert");
    assert_eq!(editor.text(&uri), tool("\"Refund one order. NEVER do this: refund twice.\""));
}
