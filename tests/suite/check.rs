//! `toolwatch check` on real repositories.

use crate::support::Run;
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const RENAME: [&str; 1] = ["breaking param-renamed execute_sql database"];

fn committed() -> Repo {
    Repo::with(&[("tools.yaml", TOOLS)])
}

#[test]
fn the_exit_status_follows_the_threshold() {
    let repo = committed();
    repo.write("tools.yaml", TOOLS.replace(" ONLY after the customer confirms.", ""));
    for (threshold, status) in [("breaking", 0), ("risky", 1), ("additive", 1), ("neutral", 1), ("none", 0)] {
        assert_eq!(repo.run(&format!("check --fail-on {threshold}")).status, status, "{threshold}");
    }
}

#[test]
fn staged_looks_at_the_index_only() {
    let repo = committed();
    repo.write("tools.yaml", renamed());
    assert_eq!(repo.run("check --staged").status, 0);
    repo.git("add -A");
    repo.write("tools.yaml", TOOLS);
    assert_eq!(repo.run("check --staged -f json").findings(), RENAME);
    assert_eq!(repo.run("check").status, 0);
}

#[test]
fn base_compares_with_the_merge_base() {
    let repo = committed();
    repo.git("branch feature");
    repo.write("tools.yaml", format!("{TOOLS}  - {{name: later, input_schema: {{}}}}\n"));
    repo.commit();
    repo.git("switch -q feature");
    repo.write("tools.yaml", renamed());
    repo.commit();
    assert_eq!(repo.run("check --base main -f json").findings(), RENAME);
    assert!(repo.run("check --base main").stdout.contains("1 file compared with the merge base of main"));
    assert_eq!(repo.run("check --base nowhere --fail-on none").status, 2);
}

#[test]
fn deleted_moved_and_untracked_files_are_found_by_content() {
    let ping = "{name: ping, inputSchema: {}}";
    let repo = Repo::with(&[("tools.yaml", TOOLS), ("ping.snap", ping)]);
    let (kept, cut) = TOOLS.split_once("\n\n").unwrap();
    repo.write("tools.yaml", kept);
    repo.write("new/money.yml", format!("tools:\n{}", cut.replace("integer", "string")));
    repo.remove("ping.snap");
    let expected =
        ["breaking tool-removed ping", "breaking type-changed refund order", "risky tool-moved refund"];
    assert_eq!(repo.run("check -f json").findings(), expected);
    assert_eq!(repo.at("new").run("check . -f json").findings(), ["breaking type-changed refund order"]);
}

#[test]
fn one_bad_file_gives_2_and_does_not_stop_the_others() {
    let repo = Repo::with(&[("a.yaml", TOOLS), ("b.yaml", TOOLS), ("chart.yaml", "a: 1\n")]);
    repo.write("a.yaml", format!("{TOOLS}  - ["));
    repo.write("b.yaml", renamed());
    repo.write("chart.yaml", "{{- if .Values.tools }}\nname: {{ .Name }}\n{{- end }}\n");
    let run = repo.run("check -f json --fail-on none");
    assert_eq!((run.status, run.findings()), (2, RENAME.map(str::to_owned).to_vec()));
    let errors = run.json()["errors"].take();
    assert!(
        errors.as_array().unwrap().len() == 1 && errors[0]["file"] == "a.yaml" && errors[0]["line"].is_u64()
    );
    assert_eq!(repo.run("check chart.yaml").status, 0);
    assert_eq!(repo.run("check missing.yaml").status, 2);
    assert_eq!(Repo::folder().run("check").status, 2);
}

#[test]
fn a_repair_of_an_unparsable_file_is_unproven() {
    let repo = Repo::with(&[("tools.yaml", &format!("{TOOLS}  - ["))]);
    repo.write("tools.yaml", TOOLS);
    let run = repo.run("check -f json");
    assert_eq!(run.findings(), ["risky unproven-change execute_sql", "risky unproven-change refund"]);
    assert_eq!(run.status, 0);
}

#[test]
fn in_ci_a_clean_tree_is_not_compared_with_itself() {
    let repo = committed();
    let run = Run::of(repo.command("check").env("CI", "true"));
    assert!(run.status == 2 && run.stderr.contains("--base"), "{run:?}");
    assert_eq!(repo.run("check").status, 0);
}

#[test]
fn a_change_cannot_switch_off_its_own_gate() {
    let repo = committed();
    repo.write("tools.yaml", renamed());
    for settings in ["rules: {param-renamed: off}\n", "exclude: [tools.yaml]\n"] {
        repo.write(".toolwatch.yaml", settings);
        let run = repo.run("check");
        assert!(run.status == 1 && run.stdout.contains("differs from the baseline's copy"), "{run:?}");
        assert_eq!(repo.run("check --config .toolwatch.yaml").status, 0);
    }
    repo.write(".toolwatch.yaml", "rule: {}\n");
    let run = repo.run("check");
    assert!(
        run.status == 2 && run.stderr.contains(".toolwatch.yaml:1:") && run.stderr.contains("`rules`"),
        "{run:?}"
    );
}

#[test]
fn the_line_that_a_failing_gate_prints_accepts_the_change_once() {
    let json = r#"[{"name": "find it", "inputSchema": {"properties": {"a b": {"enum": [1, 2, 3]}}}}]"#;
    let repo = Repo::with(&[("tools.yaml", TOOLS), ("my tools.json", json)]);
    repo.write("my tools.json", json.replace(", 3", ""));
    repo.write("tools.yaml", renamed());
    let printed = repo.run("check").stdout;
    let line = |opening: &str| printed.lines().map(str::trim).find(|line| line.starts_with(opening)).unwrap();
    repo.write("tools.yaml", format!("{}\n{}", line("# toolwatch: accept"), renamed()));
    repo.write(".toolwatch.yaml", format!("accept:\n  {}\n", line("- ")));
    let run = repo.run("check -f json");
    assert_eq!((run.status, run.findings().len(), run.json()["breaking"].as_u64()), (0, 2, Some(0)));

    repo.commit();
    repo.write("my tools.json", json.replace(", 2, 3", ""));
    assert_eq!(repo.run("check").status, 1);
}

#[test]
fn a_changed_schema_file_is_judged_for_the_tools_that_refer_to_it() {
    let tools = "- {name: find, parameters: 'file://schemas/find.json', description: Find.}\n- {name: ping, inputSchema: {}}\n";
    let repo = Repo::with(&[("tools.yaml", tools), ("schemas/find.json", r#"{"type": "object"}"#)]);
    repo.write("schemas/find.json", r#"{"type": "object", "required": ["a"]}"#);
    assert_eq!(repo.run("check -f json").findings(), ["breaking required-param-added find a"]);
}

#[test]
fn tool_limits_the_report_to_one_tool() {
    let repo = committed();
    repo.write("tools.yaml", renamed());
    let run = repo.run("check --tool refund");
    assert!(run.status == 0 && run.stdout.contains("This tool's contract is unchanged."), "{run:?}");
    assert_eq!(repo.run("check --tool execute_sql").status, 1);
    assert_eq!(repo.run("check --tool refnud").status, 2);
}
