//! How reports name prompts, resources and instructions. Their findings are in the cases.

use serde_json::Value;
use toolwatch::{Format, Primitive, Report, Rule, Settings, compare, compare_files};

const SERVER: &str = "
tools:
  - {name: renew, inputSchema: {type: object, properties: {days: {type: integer}}}}
prompts:
  - {name: renew, arguments: [{name: days}]}
resources:
  - {uri: 'library://hours', name: hours}
";

const EMPTIED: &str = "
tools:
  - {name: renew, inputSchema: {type: object, properties: {}}}
prompts:
  - {name: renew, arguments: []}
resources: []
";

fn rules(report: &Report) -> Vec<Rule> {
    report.changes.iter().map(|change| change.rule).collect()
}

#[test]
fn json_tells_a_prompt_from_the_tool_of_its_name() {
    let report: Value =
        serde_json::from_str(&compare(SERVER, EMPTIED).unwrap().render(Format::Json)).unwrap();
    let changes = report["changes"].as_array().unwrap().iter();
    let keys = changes.map(|change| ["primitive", "tool", "path"].map(|key| change[key].as_str().unwrap()));
    assert_eq!(
        Vec::from_iter(keys),
        [
            ["resource", "library://hours", "resources.library://hours"],
            ["prompt", "renew", "prompts.renew.properties.days"],
            ["tool", "renew", "tools.renew.properties.days"],
        ]
    );
    assert_eq!((&report["tools_old"], &report["tools_new"]), (&1.into(), &1.into()));
}

#[test]
fn every_format_for_people_says_prompt_and_resource() {
    let report = compare(SERVER, EMPTIED).unwrap();
    for format in [Format::Terminal, Format::Markdown, Format::Github, Format::Sarif] {
        let text = report.render(format);
        assert!(text.contains("renew (prompt)") && text.contains("resource removed"), "{text}");
    }
}

#[test]
fn a_plain_list_of_tools_says_nothing_of_a_snapshots_prompts() {
    let snapshot = format!("toolwatchSnapshot: 1{SERVER}");
    let plain = "tools:\n  - {name: renew, inputSchema: {type: object, properties: {days: {type: integer}}}}";
    assert_eq!(rules(&compare(&snapshot, plain).unwrap()), []);
    assert_eq!(rules(&compare(plain, &snapshot).unwrap()), []);
}

/// Whether instructions of these two lengths are reported as cut short. `file` has `TEXT` in their place.
fn is_truncated(path: &str, file: &str, lengths: [usize; 2]) -> bool {
    let [old, new] = lengths.map(|length| [(path, file.replace("TEXT", &"é".repeat(length)))]);
    let report = compare_files(old, new, &Settings::default());
    assert!(report.changes.iter().all(|change| change.primitive == Primitive::Instructions));
    rules(&report).contains(&Rule::InstructionsTruncated)
}

#[test]
fn instructions_are_reported_once_when_they_pass_the_limit() {
    for (path, file) in [
        (
            "live.yaml",
            "toolwatchSnapshot: 1\ninstructions: TEXT\ntools: [{name: ping, inputSchema: {type: object}}]",
        ),
        (
            "server.py",
            "import desk\nfrom fastmcp import FastMCP\nmcp = FastMCP('desk', instructions=f'TEXT{desk.rules()}')\n",
        ),
    ] {
        assert!(is_truncated(path, file, [2048, 2049]), "{path}");
        assert!(!is_truncated(path, file, [10, 2048]), "{path}");
        assert!(!is_truncated(path, file, [2049, 3000]), "{path}");
    }
}
