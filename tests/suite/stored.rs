//! What users have stored keeps its meaning. Add files to tests/stored, and never edit one.

use serde_json::{Value, json};

use crate::support::repo::Repo;
use crate::support::{Run, sorted};

fn outcomes(run: &Run) -> Vec<String> {
    let line = |change: &Value| format!("{} {} {}", change["severity"], change["rule"], change["reason"]);
    sorted(run.json()["changes"].as_array().unwrap().iter().map(line))
        .iter()
        .map(|l| l.replace('"', ""))
        .collect()
}

fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"properties": properties}})
}

#[test]
fn settings_of_format_1() {
    let legacy = json!([tool("legacy_search", json!({}))]).to_string();
    let search = tool("search", json!({"page": {"type": "string"}, "size": {"type": "integer"}}));
    let repo = Repo::with(&[
        ("tools.json", &json!([tool("legacy_search", json!({})), search]).to_string()),
        ("my tools.json", &json!([tool("old search", json!({}))]).to_string()),
        ("fixtures/a.json", &legacy),
        ("src/a.snap.json", &legacy),
        ("src/vendor/a.json", &legacy),
    ]);
    repo.git("switch -q -c topic");
    for path in ["my tools.json", "fixtures/a.json", "src/a.snap.json", "src/vendor/a.json"] {
        repo.remove(path);
    }
    let mut search = tool("search", json!({"size": {"type": "number"}, "cursor": {"type": "string"}}));
    search["description"] = json!("Find things.");
    repo.write("tools.json", json!([search]).to_string());
    repo.commit();
    repo.write(".toolwatch.yaml", include_str!("../stored/settings-1.yaml"));

    let run = repo.run("check -f json --config .toolwatch.yaml");
    let expected = [
        "additive type-widened null",
        "breaking param-removed ",
        "breaking tool-removed see: the plan",
        "breaking tool-removed unused since March",
        "risky optional-param-added null",
    ];
    assert_eq!((outcomes(&run), run.status), (expected.map(String::from).to_vec(), 0));
}

#[test]
fn acceptance_comments_of_format_1() {
    let filter =
        json!({"filter": {"properties": {"tags": {"items": {"properties": {"id": {}, "name": {}}}}}}});
    let tools =
        json!([tool("legacy_search", json!({})), tool("old search", json!({})), tool("search", filter)]);
    let repo = Repo::with(&[("tools.yaml", &tools.to_string())]);
    repo.write("tools.yaml", include_str!("../stored/comments-1.yaml"));

    let run = repo.run("check -f json");
    let expected = [
        "breaking param-removed a -- b",
        "breaking tool-removed ",
        "breaking tool-removed unused since March",
    ];
    assert_eq!((outcomes(&run), run.status), (expected.map(String::from).to_vec(), 0));
}
