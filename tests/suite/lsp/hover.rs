//! Hovers and code lenses.

use super::opened;
use crate::support::editor::Editor;
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

#[test]
fn a_tools_name_shows_its_card_in_all_severities() {
    let (_repo, mut editor, uri) = opened();
    let edited = TOOLS
        .replace(", late]", "]}\n        note: {type: string")
        .replace(" ONLY", "")
        .replace("integer}", "integer, title: No.}");
    editor.set_text(&uri, &edited);
    let card = editor.hover(&uri, "refund").unwrap();
    for part in [
        "HEAD → now",
        "1 breaking · 1 risky · 1 additive · 1 neutral",
        r#"refund({"reason":"late"})` now fails"#,
    ] {
        assert!(card.contains(part), "no {part} in\n{card}");
    }
    assert_eq!(editor.hover(&uri, "execute_sql").unwrap(), "This tool's contract is unchanged.");
    assert_eq!(editor.hover(&uri, "Run a query"), None);
}

#[test]
fn a_finding_shows_why_it_matters_its_witness_and_the_safe_way() {
    let (_repo, mut editor, uri) = opened();
    editor.set_text(&uri, &renamed());
    let hover = editor.hover(&uri, "db:").unwrap();
    assert!(hover.contains("param-renamed") && hover.contains("The safe way"), "{hover}");
    assert!(hover.contains(r#"execute_sql({"database":"#), "{hover}");
}

#[test]
fn a_description_stays_text_in_a_hover() {
    let (_repo, mut editor, uri) = opened();
    editor.type_over(&uri, "Run a query.", "See ![x](command:evil) <img src=x>");
    let card = editor.hover(&uri, "execute_sql").unwrap();
    assert!(card.contains("evil") && !card.contains("![x](") && !card.contains("<img"), "{card}");
}

#[test]
fn a_lens_stands_over_each_changed_tool_and_is_refreshed_when_head_moves() {
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", TOOLS)]), Editor::start());
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, &renamed().replace("Run a", "Run one"));
    let lenses = editor.lenses(&uri);
    assert_eq!((lenses.len(), editor.under(&uri, &lenses[0])), (1, "execute_sql".to_owned()));
    let title = lenses[0]["command"]["title"].as_str().unwrap();
    assert!(title.starts_with("1 breaking · 1 neutral · ~"), "{title}");

    repo.write("tools.yaml", editor.text(&uri));
    repo.commit();
    while !editor.lenses(&uri).is_empty() {
        editor.wait_for(|message| message["method"] == "workspace/codeLens/refresh");
    }
}

#[test]
fn a_new_parameter_that_a_provider_refuses_is_not_called_harmless() {
    let old = "type: function\nfunction:\n  name: tag\n  parameters:\n    type: object\n    properties:\n      id: {type: string}\n";
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", old)]), Editor::start());
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, &format!("{old}      labels: {{type: array}}\n      note: {{type: string}}\n"));
    let hover = editor.hover(&uri, "labels").unwrap();
    assert!(hover.contains("provider-rejects") && !hover.contains("Old calls still pass"), "{hover}");
    assert!(editor.hover(&uri, "note").unwrap().contains("Old calls still pass"));
}
