//! The limits on how many tools one list may have.

use serde_json::{Value, json};

use crate::support::repo::Repo;

/// Whether a provider refuses the 129th tool of a list. `file` puts the list into its document.
fn refuses_tool_129(tool: fn(String) -> Value, file: fn(Vec<Value>) -> Value) -> bool {
    let folder = Repo::folder();
    for (name, count) in [("old.json", 128), ("new.json", 129)] {
        let tools = (0..count).map(|number| tool(format!("job_{number}"))).collect();
        folder.write(name, file(tools).to_string());
    }
    let report = folder.run("diff old.json new.json -f json").json();
    assert_eq!(report["tools_new"], 129);
    report["changes"].as_array().unwrap().iter().any(|change| change["rule"] == "provider-rejects")
}

fn request(tools: Vec<Value>) -> Value {
    json!({"tools": tools})
}

#[test]
fn chat_completions_takes_128_tools_and_responses_takes_more() {
    let wrapped = |name| json!({"type": "function", "function": {"name": name, "description": "Work."}});
    let flat = |name| json!({"type": "function", "name": name, "description": "Work."});
    assert!(refuses_tool_129(wrapped, request));
    assert!(!refuses_tool_129(flat, request));
}

#[test]
fn an_extension_may_contribute_more_tools_than_one_request_holds() {
    let tool = |name| json!({"name": name, "displayName": "Job", "modelDescription": "Work."});
    assert!(!refuses_tool_129(tool, |tools| json!({"contributes": {"languageModelTools": tools}})));
}
