//! Random changes to several files give the same findings from `check` and from the editor.

use fastrand::Rng;
use serde_json::{Value, json};

use super::styles::Style;
use super::{pick, schemas, seeds};
use crate::repositories::agreed_findings;
use crate::support::assert_none;
use crate::support::editor::Editor;
use crate::support::repository_cases::{Files, RepositoryCase};

const TOOL_FILES: [&str; 3] = ["a.yaml", "b.yaml", "c.yaml"];

/// By path. The last tool file is not there yet.
fn project(rng: &mut Rng) -> Value {
    let mut tool = |n: u8| {
        let schema = if rng.bool() { json!({"$ref": "shared.json"}) } else { schemas::input(rng) };
        json!({"name": format!("job_{n}"), "description": format!("Does job {n}."), "input_schema": schema})
    };
    let [a, b] = [[0, 1], [2, 3]].map(|numbers| json!({"tools": numbers.map(&mut tool)}));
    json!({"a.yaml": a, "b.yaml": b, "shared.json": schemas::input(rng), "prompt.md": "Call `job_0`, then `job_2`."})
}

fn edit(rng: &mut Rng, project: &mut Value) {
    let (file, other) = (pick(rng, &TOOL_FILES), pick(rng, &TOOL_FILES));
    let tools =
        project.get_mut(file).and_then(|file| file["tools"].as_array_mut()).filter(|tools| !tools.is_empty());
    match (rng.u8(..8), tools) {
        (0, _) => _ = project.as_object_mut().unwrap().shift_remove(pick(rng, &[file, "shared.json"])),
        (1, Some(tools)) => _ = tools.remove(0),
        (2, Some(tools)) => tools[0]["name"] = json!(format!("task_{}", rng.u16(..))),
        (3, Some(tools)) => {
            let moved = tools.remove(0);
            let home = project.as_object_mut().unwrap().entry(other).or_insert(json!({"tools": []}));
            home["tools"].as_array_mut().unwrap().push(moved);
        }
        (4, Some(tools)) => schemas::edit(rng, &mut tools[0]["input_schema"]),
        _ => project.get_mut("shared.json").into_iter().for_each(|shared| schemas::edit(rng, shared)),
    }
}

#[test]
fn check_and_the_editor_agree_on_random_changes() {
    let (mut failures, mut found) = (Vec::new(), 0);
    for (seed, mut rng) in seeds(60) {
        let style = std::iter::repeat_with(|| Style::random(&mut rng)).find(|style| !style.is_json).unwrap();
        let files = |project: &Value| -> Files {
            let text = |path: &str, file| {
                if path.ends_with(".yaml") { style.write(file) } else { format!("{file:#}\n") }
            };
            project.as_object().unwrap().iter().map(|(path, file)| (path.clone(), text(path, file))).collect()
        };
        let old = project(&mut rng);
        let mut new = old.clone();
        (0..rng.u8(1..5)).for_each(|_| edit(&mut rng, &mut new));
        let case = RepositoryCase {
            name: format!("seed {seed}"),
            before: files(&old),
            after: files(&new),
            expected: Vec::new(),
        };
        let repo = case.committed();
        match agreed_findings(&case, &repo, &mut Editor::in_repo(&repo)) {
            Ok(findings) => found += findings.len(),
            Err(fault) => failures.push(fault),
        }
    }
    assert_none(&failures);
    assert!(found > 50, "{found}");
}
