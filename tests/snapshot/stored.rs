//! Users commit snapshots, so every release must open the files in fixtures/. Never edit them:
//! a new format gets new ones.

use serde_json::{Value, json};

use crate::project::{Project, SERVE, tool_names};

const FORMAT_1: [(&str, &str); 2] = [
    ("tools.yaml", include_str!("fixtures/format-1.yaml")),
    ("tools.json", include_str!("fixtures/format-1.json")),
];

/// The answer that the fixtures were written from.
fn listed() -> Value {
    serde_json::from_str(include_str!("fixtures/tools-list.json")).unwrap()
}

/// A fixture with the keys that it predates.
pub fn with_later_keys(stored: &str) -> String {
    if stored.starts_with('{') {
        let lists = ",\n  \"prompts\": [],\n  \"resources\": [],\n  \"resourceTemplates\": []\n}\n";
        let stored = stored.replacen("\n  \"tools\":", "\n  \"instructions\": \"\",\n  \"tools\":", 1);
        return stored.strip_suffix("\n}\n").unwrap().to_owned() + lists;
    }
    stored.replacen("\ntools:", "\ninstructions: \"\"\ntools:", 1)
        + "prompts: []\nresources: []\nresourceTemplates: []\n"
}

#[test]
fn a_file_without_instructions_is_up_to_date_whatever_the_server_says() {
    for (file, stored) in FORMAT_1 {
        let project = Project::new();
        project.write(file, stored);
        project.set_result("page", &listed());
        project.set_instructions("NEVER ship on Sundays.");
        project.declare(&[json!({"command": project.server("server.sh", SERVE), "snapshot": file})]);
        let report = project.run(&["snapshot", "--all", "--check", "-f", "json"]).exits(0).value();
        assert_eq!(report["changes"], json!([]));
    }
}

#[test]
fn the_same_server_still_gives_the_same_bytes() {
    for (file, stored) in FORMAT_1 {
        let project = Project::new();
        project.set_result("page", &listed());
        project.snapshot(&["-o", file], SERVE).exits(0);
        assert_eq!(project.read(file), with_later_keys(stored));
    }
}

#[test]
fn a_stored_snapshot_matches_its_server_and_catches_a_break() {
    for (file, stored) in FORMAT_1 {
        let project = Project::new();
        project.write(file, stored);
        let check = |page: &Value| {
            project.set_result("page", page);
            project.snapshot(&["-o", file, "--check", "-f", "json", "--fail-on", "neutral"], SERVE)
        };
        let mut page = listed();
        let report = check(&page).exits(0).value();
        assert_eq!((&report["tools_old"], &report["changes"]), (&json!(tool_names(&page).len()), &json!([])));

        page["tools"][0]["inputSchema"]["properties"]["country"]["enum"].as_array_mut().unwrap().remove(0);
        let report = check(&page).exits(1).value();
        assert_eq!(
            (&report["breaking"], &report["changes"][0]["kind"]),
            (&json!(1), &json!("enum_narrowed"))
        );
    }
}
