//! What a change costs in recorded calls.

use serde_json::json;

use crate::TOOLS;
use crate::support::editor::Editor;
use crate::support::repo::Repo;

fn call(id: u32, order: serde_json::Value, reason: &str) -> String {
    let arguments = json!({"order": order, "reason": reason}).to_string();
    format!(
        "{}\n",
        json!({"id": id.to_string(), "type": "function", "function": {"name": "refund", "arguments": arguments}})
    )
}

/// Of three calls that the old schema took, two send the value that is gone.
fn narrowed(settings: &str) -> Repo {
    let repo = Repo::with(&[("tools.yaml", TOOLS), (".gitignore", "logs/\n"), (".toolwatch.yaml", settings)]);
    let private = || json!(4_815_162);
    let calls = [
        call(1, private(), "damaged"),
        call(2, private(), "late"),
        call(2, private(), "late"),
        call(3, json!("text"), "late"),
    ];
    repo.write("logs/a.jsonl", calls.concat() + "{\"name\": \"refund\", cut\n" + &call(4, private(), "late"));
    repo.write("tools.yaml", TOOLS.replace(", late", ""));
    repo
}

#[test]
fn each_call_that_the_old_schema_took_counts_once_and_no_value_is_shown() {
    let repo = narrowed("");
    let report = repo.run("check --calls logs -f json").json();
    assert_eq!(report["changes"][0]["calls"], json!({"failed": 2, "total": 3, "first": "logs/a.jsonl:2"}));
    assert!(report["notes"][0].as_str().unwrap().contains("1 line could not be read"), "{report}");
    for format in ["terminal", "markdown", "github", "sarif"] {
        let text = repo.run(&format!("check --calls logs/*.jsonl -f {format}")).stdout;
        assert!(text.contains("breaks 2 of 3 recorded calls") && !text.contains("4815162"), "{text}");
    }
}

#[test]
fn a_pattern_with_no_file_and_a_file_with_no_call_get_a_note() {
    let repo = narrowed("calls: [traces/*.json, logs/b.json]");
    repo.write("logs/b.json", "{}");
    let text = repo.run("check").stdout;
    assert!(
        text.contains("matches `traces/*.json`") && text.contains("logs/b.json: no recorded call"),
        "{text}"
    );
}

#[test]
fn the_editor_shows_the_cost_in_its_report_and_on_hover() {
    let repo = narrowed("calls: [logs/*.jsonl]");
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("tools.yaml"));
    editor.open(&uri, &repo.read("tools.yaml"));
    assert_eq!(editor.report()["files"][0]["changes"][0]["calls"]["failed"], 2);
    assert!(editor.hover(&uri, "[damaged").unwrap().contains("breaks 2 of 3 recorded calls"));
}

/// The `calls` of the one change that replacing `from` by `to` makes in `tools`.
fn cost(tools: &str, (from, to): (&str, &str), calls: &[serde_json::Value]) -> serde_json::Value {
    let repo = Repo::with(&[("tools.yaml", tools), (".gitignore", "logs/\n")]);
    repo.write("logs/a.jsonl", calls.iter().map(|call| format!("{call}\n")).collect::<String>());
    repo.write("tools.yaml", tools.replacen(from, to, 1));
    let report = repo.run("check --calls logs -f json").json();
    assert_eq!(report["changes"].as_array().unwrap().len(), 1, "{report}");
    report["changes"][0]["calls"].clone()
}

#[test]
fn a_call_counts_only_for_the_tool_in_its_namespace() {
    let lookup = "{type: function, name: lookup, description: Finds., parameters: {type: object, properties: {by: {enum: [id, mail]}}}}";
    let namespace = |name: &str| {
        format!("  - {{type: namespace, name: {name}, description: Some., tools: [{lookup}]}}\n")
    };
    let calls = [Some("billing"), Some("crm"), Some("other"), None].map(|namespace| {
        json!({"type": "function_call", "call_id": "1", "namespace": namespace, "name": "lookup", "arguments": r#"{"by":"mail"}"#})
    });
    let narrowing = (", mail", "");
    let tools = format!("tools:\n{}{}", namespace("crm"), namespace("billing"));
    assert_eq!(cost(&tools, narrowing, &calls), json!({"failed": 2, "total": 2, "first": "logs/a.jsonl:2"}));
    assert!(cost(&tools, narrowing, &calls[..1]).is_null());
    // The call with no namespace is now that of the tool with none.
    assert_eq!(cost(&format!("{tools}  - {lookup}\n"), narrowing, &calls)["total"], 1);
}

#[test]
fn the_strings_of_geminis_integer_enum_stand_for_numbers() {
    let tools = r#"functionDeclarations:
  - name: ring
    description: Rings a flat.
    parameters: {type: OBJECT, properties: {flat: {type: INTEGER, format: enum, enum: ["101", "201"]}}}
"#;
    let calls = [101, 201, 999].map(|flat| json!({"functionCall": {"name": "ring", "args": {"flat": flat}}}));
    assert_eq!(
        cost(tools, (", \"201\"", ""), &calls),
        json!({"failed": 1, "total": 2, "first": "logs/a.jsonl:2"})
    );
}
