//! Cases of several files, through `check` and the editor, with the files closed and open.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk};
use crate::support::repo::Repo;
use crate::support::repository_cases::{self, RepositoryCase};
use crate::support::{assert_none, sorted};

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap_or_else(|| panic!("no list: {value}")).iter()
}

fn line(change: &Value, path: &Value, number: u64) -> String {
    // The view adds a scope to a tool's name.
    let words = ["severity", "rule", "tool", "param"].map(|key| change[key].as_str()?.split(" (").next());
    format!(
        "{} @ {} :{number}",
        words.into_iter().flatten().collect::<Vec<_>>().join(" "),
        path.as_str().unwrap()
    )
}

fn unread(report: &Value) -> impl Iterator<Item = String> {
    list(&report["unread"]).map(|file| format!("unread {}", file["file"].as_str().unwrap()))
}

pub fn from_gate(repo: &Repo) -> Vec<String> {
    let report = repo.run("check -f json").json();
    let changes = list(&report["changes"])
        .filter(|one| one["accepted"] == false)
        .map(|one| line(one, &one["file"], one["line"].as_u64().unwrap()));
    let errors = list(&report["errors"]).map(|error| format!("error {}", error["file"]));
    sorted(changes.chain(unread(&report)).chain(errors))
}

fn changes(report: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    list(&report["files"]).flat_map(|file| list(&file["changes"]).map(move |change| (file, change)))
}

fn from_report(report: &Value) -> Vec<String> {
    let found = changes(report)
        .filter(|(_, one)| one["accepted"] == false)
        .map(|(file, one)| line(one, &file["path"], one["range"]["start"]["line"].as_u64().unwrap() + 1));
    let errors = list(&report["files"])
        .filter(|file| !file["error"].is_null())
        .map(|file| format!("error {}", file["path"]));
    sorted(found.chain(unread(report)).chain(errors))
}

/// Waits until each file's diagnostics are the changes of the report.
fn await_diagnostics(editor: &mut Editor, report: &Value) {
    for file in list(&report["files"]).filter(|file| file["error"].is_null()) {
        let place = |code: &Value, one: &Value| format!("{code} {}", one["range"]);
        let wanted = sorted(
            list(&file["changes"]).filter(|one| one["accepted"] == false).map(|one| place(&one["rule"], one)),
        );
        if !wanted.is_empty() {
            editor.wait_for(|message| {
                let shown = || {
                    list(&message["params"]["diagnostics"]).filter(|one| one["code"] != "unused-acceptance")
                };
                message["params"]["uri"] == file["uri"]
                    && sorted(shown().map(|one| place(&one["code"], one))) == wanted
            });
        }
    }
}

/// The findings of `check`, once the editor has given the same with the edits unsaved and saved.
pub fn agreed_findings(
    case: &RepositoryCase,
    repo: &Repo,
    editor: &mut Editor,
) -> Result<Vec<String>, String> {
    case.deleted().for_each(|path| repo.remove(path));
    case.changed().for_each(|(path, text)| editor.send_open(&repo.uri(path), text));
    let open = editor.report();
    await_diagnostics(editor, &open);
    repo.set_files(&case.after, []);
    case.changed().for_each(|(path, _)| editor.close(&repo.uri(path)));
    let (closed, gate) = (editor.report(), from_gate(repo));
    match [from_report(&open), from_report(&closed)] {
        shown if shown.iter().all(|own| *own == gate) => Ok(gate),
        [open, closed] => Err(format!("{}: check {gate:?}\n  open {open:?}\n  closed {closed:?}", case.name)),
    }
}

/// Each breaking or risky finding has a Revert that clears it, and an Accept that the gate reads.
fn judge_fixes(case: &RepositoryCase, repo: &Repo, editor: &mut Editor) -> Vec<String> {
    let (report, mut failures) = (editor.report(), Vec::new());
    let is_problem = |one: &Value| {
        ["breaking", "risky"].contains(&one["severity"].as_str().unwrap()) && one["accepted"] == false
    };
    let named = |one: &Value| ["rule", "tool", "param"].map(|key| one[key].clone());
    let count = |report: &Value, of: &Value| {
        changes(report).filter(|(_, one)| is_problem(one) && named(one) == named(of)).count()
    };
    for (index, (file, change)) in changes(&report).filter(|(_, one)| is_problem(one)).enumerate() {
        // A removed name has no successor, and a baseline that does not parse has nothing to go back to.
        let has_revert = change["rule"] != "stale-reference"
            && !change["summary"].as_str().unwrap().contains("no baseline");
        for action in
            [("revert", has_revert), ("accept", index == 0)].into_iter().filter(|own| own.1).map(|own| own.0)
        {
            let edit = editor
                .request("toolwatch/fix", json!({"uri": file["uri"], "action": action, "id": change["id"]}));
            if edit.is_null() {
                failures.push(format!("{}: no {action} for {}", case.name, change["id"]));
                continue;
            }
            apply_on_disk(&edit);
            let after = editor.report();
            if count(&after, change) >= count(&report, change)
                || list(&after["files"]).any(|file| !file["error"].is_null())
            {
                failures.push(format!("{}: {action} leaves {:?}", case.name, from_report(&after)));
            }
            repo.set_files(&case.after, case.before.keys().chain([&".toolwatch.yaml".to_owned()]));
        }
    }
    failures
}

/// Reverts the findings one by one, the harmless ones too, until `check` finds the committed contract.
fn judge_reverting_everything(case: &RepositoryCase) -> Vec<String> {
    let repo = case.committed();
    repo.set_files(&case.after, case.before.keys());
    let mut editor = Editor::in_repo(&repo);
    for _ in 0..=case.expected.len() {
        let report = editor.report();
        let is_edit = |one: &Value| one["rule"] != "stale-reference" && one["rule"] != "copy-differs";
        let Some((file, change)) = changes(&report).find(|(_, one)| is_edit(one)) else {
            break;
        };
        let edit = editor
            .request("toolwatch/fix", json!({"uri": file["uri"], "action": "revert", "id": change["id"]}));
        if edit.is_null() {
            return vec![format!("{}: no revert for {}", case.name, change["id"])];
        }
        apply_on_disk(&edit);
    }
    let mut left = from_gate(&repo);
    left.retain(|line| !line.starts_with("unread"));
    if left.is_empty() { Vec::new() } else { vec![format!("{}: the reverts leave {left:?}", case.name)] }
}

fn judge(case: &RepositoryCase) -> Vec<String> {
    let repo = case.committed();
    let mut editor = Editor::in_repo(&repo);
    match agreed_findings(case, &repo, &mut editor) {
        Ok(found) => {
            let found: Vec<String> = found
                .iter()
                .map(|line| line.rsplit_once(" :").map_or(&**line, |own| own.0).to_owned())
                .collect();
            case.judge(&found).map_or_else(|| judge_fixes(case, &repo, &mut editor), |fault| vec![fault])
        }
        Err(fault) => vec![fault],
    }
}

#[test]
fn check_and_the_editor_give_the_expected_findings_and_fixes() {
    assert_each(&repository_cases::in_folder("repositories"), judge);
}

#[test]
fn reverting_every_finding_in_source_code_gives_the_committed_contract() {
    let is_code = |path: &String| {
        [".py", ".ts", ".tsx", ".js", ".mjs", ".cjs", ".go"].iter().any(|end| path.ends_with(end))
    };
    let mut cases = repository_cases::in_folder("repositories");
    cases.retain(|case| {
        let mut edited = case.changed().map(|(path, _)| path).chain(case.deleted());
        !case.expected.is_empty() && edited.all(is_code)
    });
    assert_each(&cases, judge_reverting_everything);
}

fn assert_each(cases: &[RepositoryCase], judge: fn(&RepositoryCase) -> Vec<String>) {
    let failures = std::thread::scope(|scope| {
        let parts = cases
            .chunks(cases.len().div_ceil(3).max(1))
            .map(|part| scope.spawn(move || part.iter().flat_map(judge).collect::<Vec<_>>()));
        parts.collect::<Vec<_>>().into_iter().flat_map(|part| part.join().unwrap()).collect::<Vec<_>>()
    });
    assert_none(&failures);
}
