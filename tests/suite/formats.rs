//! The five report formats.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::repo::Repo;
use crate::support::{Run, cases};

/// An upgrade with three breaks and a rewording.
fn upgrade() -> Repo {
    let case =
        cases::all().into_iter().find(|case| case.name == "server-upgrade-that-breaks-three-things").unwrap();
    let folder = Repo::folder();
    folder.write("old.yaml", case.before);
    folder.write("new.yaml", case.after);
    folder
}

fn report(folder: &Repo, options: &str) -> Run {
    folder.run(&format!("diff old.yaml new.yaml {options}"))
}

#[test]
fn terminal_has_a_card_with_labels_places_and_witnesses() {
    let text = report(&upgrade(), "-f terminal").stdout;
    for part in [
        "read_file  0.6.2 → 0.7.0  3 breaking",
        "✖ BREAKING  read_file: ",
        "3 breaking · 1 neutral",
        "new.yaml:8",
        "now fails",
    ] {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
    assert!(report(&upgrade(), "--before-label a --after-label b").stdout.contains("read_file  a → b"));
}

#[test]
fn terminal_fits_its_width_and_colours_only_when_it_should() {
    let folder = upgrade();
    for width in [40, 80, 160] {
        let text = Run::of(folder.command("diff old.yaml new.yaml").env("COLUMNS", width.to_string())).stdout;
        // A line to paste stays whole.
        assert!(
            text.lines().all(|line| line.width() <= width || line.contains("toolwatch: accept")),
            "{text}"
        );
    }
    assert!(report(&folder, "--color always").stdout.contains('\x1b'));
    assert!(!report(&folder, "--color auto").stdout.contains('\x1b'));
    let forced =
        Run::of(folder.command("diff old.yaml new.yaml").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"));
    assert!(!forced.stdout.contains('\x1b'));
}

#[test]
fn json_has_the_keys_that_scripts_rely_on() {
    let report = report(&upgrade(), "-f json").json();
    let counts = ["tools_old", "tools_new", "breaking", "risky", "additive", "neutral"]
        .map(|key| report[key].as_u64());
    assert_eq!(counts, [1, 1, 3, 0, 0, 1].map(Some));
    let rename = report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["rule"] == "param-renamed")
        .unwrap();
    let expected = json!({
        "tool": "read_file", "param": "max_bytes", "severity": "breaking", "kind": "param_renamed",
        "path": "tools.read_file.properties.max_bytes", "before": "max_bytes", "after": "limit",
        "file": "new.yaml", "line": 9, "column": 9, "accepted": false,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&rename[key], value, "{key}"));
    assert_eq!(rename["details"]["new_name"], "limit");
    assert!(rename["details"]["score"].is_f64() && rename["witness"]["max_bytes"].is_number());
}

#[test]
fn markdown_is_a_table_with_folded_reasons() {
    let text = report(&upgrade(), "-f markdown").stdout;
    let rows: Vec<&str> = text.lines().filter(|line| line.contains("<details>")).collect();
    assert!(rows.len() == 4 && rows.iter().all(|row| row.matches(" | ").count() == 4), "{text}");
}

#[test]
fn github_annotates_each_break() {
    let text = report(&upgrade(), "-f github").stdout;
    assert_eq!(
        text.lines().filter(|line| line.starts_with("::error file=new.yaml,line=")).count(),
        3,
        "{text}"
    );
}

#[test]
#[ignore = "needs SARIF_SCHEMA, the path of the SARIF 2.1.0 schema; .ci/run sets it"]
fn sarif_fits_the_published_schema() {
    let schema = std::fs::read_to_string(std::env::var("SARIF_SCHEMA").unwrap()).unwrap();
    // Its pattern for `language` has a stray bracket, which only lenient engines take.
    let schema = serde_json::from_str(&schema.replace("{2}]?$", "{2}$")).unwrap();
    let schema = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let folder = upgrade();
    let accepted =
        folder.read("new.yaml") + "# toolwatch: accept param-renamed read_file max_bytes -- meant\n";
    folder.write("é[1]#.yaml", accepted);
    folder.write("bad.yaml", "tools: [{name: a, inputSchema: {");
    for new in ["new.yaml", "old.yaml", "é[1]#.yaml", "bad.yaml", "missing.yaml"] {
        let mut log = folder.run(&format!("diff old.yaml {new} -f sarif")).json();
        let errors = Vec::from_iter(schema.iter_errors(&log).map(|error| error.to_string()));
        assert!(errors.is_empty(), "{new}: {errors:?}");
        log["runs"][0]["columnKind"] = json!("bytes");
        assert!(!schema.is_valid(&log), "the schema accepts anything");
    }
}

#[test]
fn sarif_results_point_at_their_rules_and_regions() {
    let log = report(&upgrade(), "-f sarif").json();
    assert_eq!(log["version"], "2.1.0");
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!(results.iter().filter(|result| result["level"] == "error").count(), 3);
    for result in results {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
        let place = &result["locations"][0]["physicalLocation"];
        assert!(
            place["artifactLocation"]["uri"] == "new.yaml" && place["region"]["startLine"].as_u64() > Some(0)
        );
    }
}

#[test]
fn third_party_text_stays_text_in_every_format() {
    let hostile = "x\u{1b}[2J\u{9b}\u{202e}\n::stop-commands::t\n##[error]</details><img src=x> | [a](http://a) ``` @all";
    let tool = |text: &str| json!([{"name": hostile, "description": format!("NEVER {text}"), "inputSchema": {"properties": {hostile: {"enum": [text]}}}}]);
    let folder = Repo::folder();
    folder.write("old.yaml", tool(hostile).to_string());
    folder.write("new.yaml", tool(&format!("{hostile}!")).to_string());
    for format in ["terminal", "markdown", "json", "sarif", "github"] {
        let text = report(&folder, &format!("-f {format}")).stdout;
        assert!(
            !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !text.contains("##["),
            "{format}: {text}"
        );
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::stop")), "{format}: {text}");
    }
    let markdown = report(&folder, "-f markdown").stdout;
    let outside_fences = markdown.split("\n````").next().unwrap();
    assert!(!["<img", "[a](", "@all"].iter().any(|markup| outside_fences.contains(markup)), "{markdown}");
    assert_eq!(report(&folder, "-f json").json()["changes"][0]["tool"], Value::from(hostile));
}
