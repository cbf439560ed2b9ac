//! `toolwatch audit`: what is wrong in a repository that has no change.

use crate::other_servers::snapshot;
use crate::support::repo::Repo;

const NO_ITEMS: &str = "\
tools:
  - type: function
    function:
      name: tag_books
      description: Tag books.
      parameters: {type: object, properties: {tags: {type: array}}}
";

const SHOP: &str = "\
tools:
  - {name: find_order, description: Find an order., inputSchema: {type: object}}
  - {name: refund_order, description: Refund an order., inputSchema: {type: object}}
";

fn audit(files: &[(&str, &str)]) -> Vec<String> {
    Repo::with(files).run("audit -f json").findings()
}

#[test]
fn a_sound_repository_passes_and_says_what_was_read() {
    let run = Repo::with(&[("tools.yaml", SHOP)]).run("audit");
    assert_eq!((run.status, run.stdout.as_str()), (0, "No problems found.\n2 tools in 1 file audited.\n"));
    assert!(Repo::with(&[("a.txt", "")]).run("audit").stdout.starts_with("No tool files found."));
}

#[test]
fn committed_faults_are_found_which_check_leaves_alone() {
    let invalid = "tools: [{name: a, description: \"Hi\\u200b.\", inputSchema: {type: object, properties: {n: {type: strng}}}}]";
    let repo = Repo::with(&[("openai.yaml", NO_ITEMS), ("mcp.yaml", invalid)]);
    assert_eq!(repo.run("check").status, 0);
    let run = repo.run("audit -f json");
    assert_eq!(run.status, 1);
    assert_eq!(
        run.findings(),
        [
            "breaking invalid-schema a n",
            "breaking provider-rejects tag_books tags",
            "risky hidden-text-added a"
        ]
    );
    assert_eq!(repo.run("audit openai.yaml -f json").findings().len(), 1);
    assert_eq!(repo.run("audit --tool a -f json").findings().len(), 2);
    assert_eq!(repo.run("audit --fail-on none").status, 0);
    for format in ["terminal", "markdown", "github", "sarif"] {
        let text = repo.run(&format!("audit -f {format}")).stdout;
        assert!(text.contains("tag_books") && !text.contains("nothing →"), "{text}");
    }
}

#[test]
fn what_cannot_be_read_is_no_pass() {
    let repo = Repo::with(&[("tools.yaml", &format!("{SHOP}  - [")), ("openai.yaml", NO_ITEMS)]);
    let run = repo.run("audit");
    assert_eq!(run.status, 2);
    assert!(run.stdout.contains("error: tools.yaml") && run.stdout.contains("tag_books"), "{run:?}");
    assert_eq!(repo.run("audit nowhere.yaml").status, 2);
    assert_eq!(repo.run("audit openai.yaml --tool nothing").status, 2);
}

#[test]
fn the_files_of_tests_are_audited_only_if_named() {
    let repo = Repo::with(&[
        ("tests/bad.yaml", NO_ITEMS),
        ("old/bad.yaml", NO_ITEMS),
        (".toolwatch.yaml", "exclude: [old]"),
    ]);
    assert_eq!(["audit", "audit .", "audit tests"].map(|command| repo.run(command).status), [0, 0, 1]);
}

#[test]
fn an_acceptance_lasts_after_it_is_committed_and_pruning_keeps_it() {
    let json = serde_json::to_string(&serde_yaml::from_str::<serde_json::Value>(NO_ITEMS).unwrap()).unwrap();
    for (path, text) in [("tools.yaml", NO_ITEMS), ("tools.json", &json)] {
        let repo = Repo::with(&[(path, text)]);
        assert!(repo.run("accept --audit --reason proxy").stdout.starts_with("Accepted 1 change"));
        repo.commit();
        assert_eq!(repo.run("accept --prune").stdout, "Deleted 0 old acceptances.\n");
        let run = repo.run("audit -f json");
        assert_eq!((run.status, &run.json()["changes"][0]["reason"]), (0, &"proxy".into()));
    }
}

#[test]
fn hidden_text_in_the_instructions_of_a_server_is_found() {
    let text = snapshot(&[("read", "Read.")]) + "instructions: \"Be\\u200b kind.\"\n";
    assert_eq!(audit(&[("a.yaml", &text)]), ["risky hidden-text-added mock"]);
}

#[test]
fn two_snapshots_with_one_name_collide_once() {
    let both = snapshot(&[("search", "Search. You must ask first.")]);
    assert_eq!(audit(&[("a.yaml", &both), ("b.yaml", &both)]), ["risky name-collision search"]);
}

#[test]
fn a_name_behind_the_prefix_of_a_snapshot_must_be_in_it() {
    let settings = r#"{"permissions": {
        "allow": ["Read", "Bash(git diff:*)", "mcp__files__read_file", "mcp__files__reed_dir", "mcp__files__list_*",
                  "mcp__files", "mcp__github__get_issue", "mcp__files__find_order"],
        "deny": ["mcp__files__delete"]}}"#;
    let files = snapshot(&[("read_file", "Read."), ("read_dir", "List."), ("delete_file", "Delete.")]);
    let repo =
        Repo::with(&[("tools/files.yaml", &files), ("shop.yaml", SHOP), (".claude/settings.json", settings)]);
    let run = repo.run("audit -f json");
    assert_eq!(
        run.findings(),
        [
            "risky stale-reference delete",
            "risky stale-reference find_order",
            "risky stale-reference reed_dir"
        ]
    );
    let change = &run.json()["changes"][2];
    assert_eq!(change["summary"], "`reed_dir` matches no tool; the nearest is `read_dir`");
    assert_eq!((&change["file"], &change["line"]), (&".claude/settings.json".into(), &2.into()));
}

#[test]
fn a_bare_name_is_unknown_among_known_ones_or_as_a_slip() {
    for (path, text, unknown) in [
        ("agent.yaml", "allowed_tools: [find_order, cancel_order]", Some("cancel_order")),
        ("agent.yaml", "allowed_tools: [fnid_order]", Some("fnid_order")),
        (
            "agent.md",
            "---\ntools: Read, WebFetch, find_order, refund_orders\n---\nHello.",
            Some("refund_orders"),
        ),
        ("agent.yaml", "allowed_tools: [find_order, refund_order, web_search, bash, shop_find_order]", None),
        ("agent.yaml", "allowed_tools: [find_order, send_mail, read_mail]", None),
        ("agent.yaml", "allowed_tools: [find_order, ship_order]", None),
        ("ci.yaml", "tools: [cargo-deny, cargo-audit]", None),
        ("README.md", "```yaml\nallowed_tools: [find_order, your_tool]\n```\n", None),
        ("tests/agent.yaml", "allowed_tools: [find_order, no_such_tool]", None),
    ] {
        let found = audit(&[("shop.yaml", SHOP), ("server.rs", "add(\"ship_order\");"), (path, text)]);
        assert_eq!(
            found,
            Vec::from_iter(unknown.map(|name| format!("risky stale-reference {name}"))),
            "{text}"
        );
    }
}

#[test]
fn the_tools_of_source_code_are_audited_too() {
    let server = "\
from mcp.server.fastmcp import FastMCP
mcp = FastMCP('shop')

@mcp.tool()
def find_order(order: int):
    \"\"\"Find an\u{200b} order.\"\"\"
";
    let repo =
        Repo::with(&[("server.py", server), ("agent.yaml", "allowed_tools: [find_order, fnid_order]")]);
    let run = repo.run("audit -f json");
    assert_eq!(run.findings(), ["risky hidden-text-added find_order", "risky stale-reference fnid_order"]);
    let change = &run.json()["changes"][0];
    assert_eq!((&change["file"], &change["line"]), (&"server.py".into(), &6.into()));
    repo.run("accept --audit --reason joiner");
    assert_eq!(repo.run("audit -f json").json()["changes"][0]["reason"], "joiner");
}
