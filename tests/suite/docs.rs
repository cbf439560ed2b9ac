//! What is generated from the code, or quotes it, stays true. `UPDATE_DOCS=1` rewrites the generated files.

use std::path::{Path, PathBuf};

use toolwatch::Settings;

use crate::support::assert_none;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn assert_current(path: &str, generated: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(project(path), generated).unwrap();
    }
    let stored = std::fs::read_to_string(project(path)).unwrap().replace("\r\n", "\n");
    assert!(stored == generated, "{path} is stale: run `UPDATE_DOCS=1 cargo test docs`");
}

#[test]
fn the_rules_page_is_current() {
    assert_current("docs/rules.md", &toolwatch::unstable::rules_page());
}

#[test]
fn the_providers_page_is_current() {
    const MARK: &str =
        "<!-- Generated from src/checks/violations/rows.rs: UPDATE_DOCS=1 cargo test docs -->\n";
    let stored = std::fs::read_to_string(project("docs/providers.md")).unwrap().replace("\r\n", "\n");
    let (written, _) = stored.split_once(MARK).unwrap();
    assert_current(
        "docs/providers.md",
        &format!("{written}{MARK}{}", toolwatch::unstable::provider_tables()),
    );
}

#[test]
fn the_settings_schema_and_the_reader_agree() {
    let schema = serde_json::from_str(include_str!("../../schemas/toolwatch.schema.json")).unwrap();
    let schema = jsonschema::validator_for(&schema).unwrap();
    for (text, is_valid) in [
        (include_str!("../stored/settings-1.yaml"), true),
        ("", true),
        ("rules:\naccept:\n", true),
        ("rules: {tool-added: false}", true),
        ("include: [a]\ncalls: [b]\nproviders: [openai-strict]", true),
        ("overrides: [{paths: [a], rules: {tool-added: risky}, providers: []}]", true),
        (
            "servers: [{command: [a], snapshot: b}, {url: a, headers: {b: c}, snapshot: d}, {from: a, into: b}]",
            true,
        ),
        ("providers: [claude]", false),
        ("overrides: [{rules: {}}]", false),
        ("servers: [{command: [a]}]", false),
        ("servers: [{command: [], snapshot: b}]", false),
        ("servers: [{command: [a], headers: {}, snapshot: b}]", false),
        ("servers: [{from: a, into: ../b}]", false),
        ("excludes: [a]", false),
        ("exclude: a", false),
        ("rules: {tool-add: off}", false),
        ("rules: {tool-added: error}", false),
        ("rename-confidence: 60", false),
        ("accept: [tool-removed refund]", false),
        ("accept: [a.json tool-remove refund]", false),
    ] {
        let verdicts = (schema.is_valid(&serde_yaml::from_str(text).unwrap()), Settings::parse(text).is_ok());
        assert_eq!(verdicts, (is_valid, is_valid), "{text}");
    }
}

#[test]
fn every_link_between_the_pages_leads_somewhere() {
    let pages = project("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.filter(|page| page.is_file()).chain([project("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && words.replace(|c: char| !c.is_alphanumeric() && c != '-', "") == anchor
            };
            let has_anchor = || std::fs::read_to_string(&target).unwrap().lines().any(is_heading);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_none(&broken);
}
