//! Every case, through `diff`, `check` and the editor.

use serde_json::{Value, json};
use toolwatch::unstable::Baseline;
use toolwatch::{Rule, Severity};

use crate::support::cases::{self, Case};
use crate::support::editor::Editor;
use crate::support::repo::Repo;
use crate::support::{assert_none, findings, read_back, sorted, text_diff};

/// A repository with each case in a folder of its own.
fn committed(cases: &[Case]) -> Repo {
    let repo = Repo::new();
    cases.iter().for_each(|case| repo.write(&path(case), &case.before));
    // Many cases start from the same tool.
    repo.write(".toolwatch.yaml", "rules: {copy-differs: off}\n");
    repo.commit();
    repo
}

fn path(case: &Case) -> String {
    format!("{}/{}", case.name, case.file)
}

fn hinting_editor() -> Editor {
    Editor::with(json!({"initializationOptions": {"hints": true}}))
}

#[test]
fn diff_gives_exactly_the_expected_findings() {
    let folder = Repo::folder();
    let judge = |case: &Case| {
        folder.write("before", &case.before);
        folder.write("after", &case.after);
        case.judge(&folder.run("diff before after -f json").findings())
    };
    assert_none(&cases::all().iter().filter_map(judge).collect::<Vec<_>>());
}

#[test]
fn the_editor_and_check_agree_on_rules_severities_and_places() {
    let cases = cases::all();
    let (repo, mut editor) = (committed(&cases), hinting_editor());
    for case in &cases {
        let (path, uri) = (path(case), repo.uri(&path(case)));
        repo.write(&path, &case.after);
        let run = repo.run(&format!("check {path} -f json"));
        assert_eq!(case.judge(&run.findings()), None);
        let from_gate = run.json()["changes"].as_array().unwrap().clone().into_iter().map(|change| {
            let severity = ["breaking", "risky"]
                .iter()
                .position(|own| change["severity"] == *own)
                .map_or(4, |at| at + 1);
            format!("{} {severity} {}", change["rule"], change["line"].as_u64().unwrap() - 1)
        });
        let shown = editor.open(&uri, &case.after).into_iter();
        let shown =
            shown.map(|one| format!("{} {} {}", one["code"], one["severity"], one["range"]["start"]["line"]));
        assert_eq!(sorted(shown), sorted(from_gate), "{}", case.name);
        editor.close(&uri);
        repo.write(&path, &case.before);
    }
}

/// Cases whose edit also changes what is no contract, which a revert leaves alone.
const WITH_OTHER_EDITS: &[&str] = &[
    "examples",
    "report-one-set-of-hints-for-every-tool",
    "report-required-beside-allof",
    "dialect-anthropic-to-openai",
    "dialect-toolbox-map-to-flat",
];
/// One rewrite of a whole schema gives several findings, which can only be undone together.
const ONE_REWRITE: &[&str] = &["report-object-split-into-overlapping-oneof", "inner-oneof-becomes-anyof"];

/// Cases in which old and new callers cannot both be served by a small edit.
const WITHOUT_A_WAY: &[&str] = &["dialect-holmes-placeholder-renamed"];

fn judge_revert(case: &Case, diagnostic: &Value, reverted: &str) -> Result<(), String> {
    read_back(reverted).map_err(|error| error.to_string())?;
    let (before, after) = (findings(&case.before, &case.after), findings(&case.before, reverted));
    let mut gone = before.clone();
    // Putting in a new name is itself a rewording, and text that comes back may name what is still gone.
    let side_effect =
        if diagnostic["code"] == "stale-reference" { "description-edited" } else { "stale-reference" };
    let is_expected = |line: &&String| line.contains(side_effect);
    for line in after.iter().filter(|line| !is_expected(line) || before.contains(line)) {
        gone.remove(gone.iter().position(|own| own == line).ok_or(format!("gained {line}"))?);
    }
    let is_own = |line: &String| line.split(' ').nth(1) == diagnostic["code"].as_str();
    gone.retain(|line| is_own(line) || !line.contains("stale-reference"));
    let is_shared = diagnostic["message"].as_str().unwrap().contains("(shared");
    let is_alone = gone.iter().all(is_own) && (gone.len() == 1 || is_shared);
    if !gone.iter().any(is_own) || !(is_alone || ONE_REWRITE.contains(&case.name.as_str())) {
        return Err(format!("cleared {gone:?}"));
    }
    let was_the_only_edit = after.is_empty() && !WITH_OTHER_EDITS.contains(&case.name.as_str());
    match was_the_only_edit && reverted != case.before {
        true => Err(format!("is not the baseline:\n{}", text_diff(&case.before, reverted))),
        false => Ok(()),
    }
}

fn check_reverts(line_end: &str) {
    let mut cases = cases::all();
    for case in &mut cases {
        (case.before, case.after) = (case.before.replace('\n', line_end), case.after.replace('\n', line_end));
    }
    let (repo, mut editor, mut failures) = (committed(&cases), hinting_editor(), Vec::new());
    for case in &cases {
        let uri = repo.uri(&path(case));
        for diagnostic in editor.open(&uri, &case.after) {
            let actions = editor.actions(&uri, &diagnostic);
            let cures = |action: &&Value| action["diagnostics"].as_array().unwrap().contains(&diagnostic);
            let outcome = match actions.iter().filter(cures).find(|action| action["isPreferred"] == true) {
                Some(revert) => judge_revert(case, &diagnostic, &editor.edited(&uri, &revert["edit"])),
                // The name of something that was removed has no successor to put in.
                None if diagnostic["code"] == "stale-reference"
                    && !case.expected.concat().contains("-renamed") =>
                {
                    Ok(())
                }
                None => Err("is not offered".to_owned()),
            };
            failures.extend(
                outcome.err().map(|fault| format!("{}: revert of {} {fault}", case.name, diagnostic["code"])),
            );
        }
        editor.close(&uri);
    }
    assert_none(&failures);
}

#[test]
fn each_revert_clears_its_own_finding_and_no_other() {
    check_reverts("\n");
}

#[test]
fn each_revert_holds_with_crlf() {
    check_reverts("\r\n");
}

#[test]
fn each_compatible_way_and_each_acceptance_clears_its_break() {
    let mut failures = Vec::new();
    for case in cases::all() {
        let baseline = Baseline::new(&case.file, case.before.as_str());
        let breaks = |text: &str| {
            let changes = baseline.review(text).unwrap().unwrap().changes(false).into_iter();
            changes
                .filter(|change| change.severity == Severity::Breaking && change.accepted.is_none())
                .count()
        };
        let review = baseline.review(&case.after).unwrap().unwrap();
        for (index, change) in
            review.changes(false).iter().enumerate().filter(|(_, one)| one.severity == Severity::Breaking)
        {
            let holds = |text: Option<String>| {
                text.is_some_and(|text| read_back(&text).is_ok() && breaks(&text) < breaks(&case.after))
            };
            let has_a_way =
                matches!(change.rule, Rule::RequiredParamAdded | Rule::ParamRenamed | Rule::ToolRenamed)
                    || change.summary.contains("enum lost");
            if has_a_way && !holds(review.compatible(index)) && !WITHOUT_A_WAY.contains(&case.name.as_str()) {
                failures.push(format!("{}: no compatible way for {change}", case.name));
            }
            if case.file.ends_with(".yaml") && !holds(review.accept(index)) {
                failures.push(format!("{}: no acceptance for {change}", case.name));
            }
        }
    }
    assert_none(&failures);
}

#[test]
fn list_knows_each_dialect_by_its_shape() {
    let folder = Repo::folder();
    for case in cases::all().iter().filter(|case| case.name.starts_with("dialect-")) {
        folder.write("file", &case.before);
        let listing = folder.run("list file").stdout;
        let dialect = case.name.split('-').nth(1).unwrap();
        assert!(
            listing.contains(dialect) || ["one", "schema"].contains(&dialect),
            "{}: {listing}",
            case.name
        );
    }
}
