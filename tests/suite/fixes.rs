//! What each quick fix does to files with anchors, tags and unrelated edits.

use std::collections::BTreeMap;

use crate::support::editor::Editor;
use crate::support::repository_cases;

#[test]
fn each_offered_fix_changes_only_what_it_names() {
    let mut all = String::new();
    for case in repository_cases::in_folder("fixes") {
        let repo = case.committed();
        let (mut editor, uri, text) = (Editor::start(), repo.uri("tools.yaml"), &case.after["tools.yaml"]);
        let mut results = BTreeMap::new();
        for diagnostic in editor.open(&uri, text) {
            for action in editor.actions(&uri, &diagnostic) {
                results.insert(
                    action["title"].as_str().unwrap().to_owned(),
                    editor.edited(&uri, &action["edit"]),
                );
            }
        }
        all += &format!("=== {}\n", case.name);
        for (title, result) in results.iter().filter(|(title, _)| !title.starts_with("Accept")) {
            all += &format!(
                "{title}\n{}",
                similar::TextDiff::from_lines(text, result).unified_diff().context_radius(0)
            );
        }
    }
    insta::assert_snapshot!(all);
}
