//! The tokens that tools cost, in `list` and in reports.

use serde_json::{Value, json};

use crate::support::repo::Repo;
use crate::{TOOLS, without_refund};

fn listed_tokens(repo: &Repo, path: &str) -> Vec<u64> {
    let list = repo.run(&format!("list {path} -f json")).json();
    let tools = list["files"][0]["tools"].as_array().unwrap();
    let tokens = Vec::from_iter(tools.iter().map(|tool| tool["tokens"].as_u64().unwrap()));
    assert_eq!(list["tokens"], tokens.iter().sum::<u64>());
    tokens
}

#[test]
fn the_count_is_that_of_tiktoken_for_any_text() {
    let parts = [
        "Refund",
        "order",
        "getUserID",
        "it's",
        "WE'LL",
        " ",
        "  ",
        "   ",
        "\n",
        "\t",
        "\u{a0}",
        "\u{3000}",
        "12345",
        "/",
        "…",
        "\"",
        "_",
        "日本語の",
        "Привет",
        "é",
        "e\u{301}",
        "👩‍🔬",
        "<|endoftext|>",
        "zxqvj",
        "----",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let (mut tools, mut expected) = (Vec::new(), Vec::new());
    let tiktoken = tiktoken_rs::o200k_base().unwrap();
    for number in 0..200 {
        let description = String::from_iter((0..20).map(|_| parts[random.usize(..parts.len())]));
        let tool = json!({"name": format!("t{number}"), "description": description, "parameters": {"type": "object"}});
        expected.push(tiktoken.count_ordinary(&tool.to_string()) as u64);
        tools.push(json!({"type": "function", "function": tool}));
    }
    let repo = Repo::with(&[("tools.json", &json!({"tools": tools}).to_string())]);
    assert_eq!(listed_tokens(&repo, "tools.json"), expected);
}

#[test]
fn the_files_format_and_its_comments_cost_nothing() {
    let as_json = serde_json::to_string_pretty(&serde_yaml::from_str::<Value>(TOOLS).unwrap()).unwrap();
    let repo = Repo::with(&[("a.yaml", TOOLS), ("b.json", &as_json.replace("input_schema", "inputSchema"))]);
    assert_eq!(listed_tokens(&repo, "a.yaml"), listed_tokens(&repo, "b.json"));
}

#[test]
fn a_report_has_both_totals_and_says_the_difference() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let [kept, removed] = listed_tokens(&repo, "tools.yaml")[..] else { panic!() };
    assert!(repo.run("list").stdout.contains(&format!("About {} tokens", kept + removed)));
    assert!(!repo.run("check tools.yaml").stdout.contains("Tokens"));

    repo.write("old.txt", TOOLS);
    repo.write(".gitignore", "old.txt");
    repo.write("tools.yaml", without_refund());
    for command in ["check", "diff old.txt tools.yaml"] {
        let report = repo.run(&format!("{command} -f json")).json();
        assert_eq!([&report["tokens_old"], &report["tokens_new"]], [kept + removed, kept]);
        for format in ["terminal", "markdown"] {
            let text = repo.run(&format!("{command} -f {format}")).stdout;
            assert!(text.contains(&format!("{} → {kept} (-{removed}, ", kept + removed)), "{text}");
        }
    }
}

#[test]
fn a_schema_in_another_file_is_paid_for_even_if_it_refers_to_itself() {
    let tools =
        "tools:\n  - {name: find, description: Find., input_schema: {properties: {a: {$ref: a.json}}}}\n";
    let schema =
        |words: usize| json!({"description": " word".repeat(words), "items": {"$ref": "a.json"}}).to_string();
    let repo = Repo::with(&[("tools.yaml", tools), ("a.json", &schema(1))]);
    repo.write("a.json", schema(101));
    let report = repo.run("check -f json").json();
    assert_eq!(report["tokens_new"], report["tokens_old"].as_u64().unwrap() + 100);
    assert_eq!(report["tokens_new"], listed_tokens(&repo, "tools.yaml")[0]);
}
