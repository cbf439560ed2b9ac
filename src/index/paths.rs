//! What a file's path says about the names in it.

use crate::files::{SourceKind, file_name, has_extension};

const VENDOR_FOLDERS: [&str; 8] = [
    "vendor",
    "node_modules",
    "third_party",
    "third-party",
    "bower_components",
    "site-packages",
    ".venv",
    ".yarn",
];
const LOCK_FILES: [&str; 5] =
    ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum"];
/// Lock files, patches, source maps and the schemas of other kinds of API.
const FOREIGN_EXTENSIONS: [&str; 10] =
    ["lock", "lockb", "patch", "diff", "map", "graphql", "graphqls", "gql", "prisma", "thrift"];
const TEMPLATE_EXTENSIONS: [&str; 17] = [
    "txt", "text", "prompt", "prompty", "poml", "mdc", "j2", "jinja", "jinja2", "tmpl", "tpl", "hbs",
    "mustache", "liquid", "html", "org", "tex",
];
const CONFIG_EXTENSIONS: [&str; 7] = ["toml", "ini", "cfg", "conf", "env", "properties", "xml"];

/// How a file reads where it is neither source code nor parsed as YAML or JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextKind {
    /// A page, a prompt or a template of one.
    Prose,
    /// Keys and values, of which some are sentences.
    Config,
    /// CSV or TSV, with its separator.
    Table(char),
    Unknown,
}

impl TextKind {
    pub fn of(path: &str) -> Self {
        let (kind, name) = (SourceKind::of(path), file_name(path));
        if kind.is_prose()
            || has_extension(path, &TEMPLATE_EXTENSIONS)
            || !name.contains('.')
            || name.ends_with("rules")
        {
            Self::Prose
        } else if has_extension(path, &["csv"]) {
            Self::Table(',')
        } else if has_extension(path, &["tsv"]) {
            Self::Table('\t')
        } else if kind.may_hold_calls() || has_extension(path, &CONFIG_EXTENSIONS) {
            Self::Config
        } else {
            Self::Unknown
        }
    }
}

/// Whether the file is other people's, is written by a program, or describes another kind of API.
pub fn is_not_ours_to_edit(path: &str) -> bool {
    let name = file_name(path);
    path.split('/').any(|folder| VENDOR_FOLDERS.contains(&folder))
        || LOCK_FILES.contains(&name)
        || has_extension(path, &FOREIGN_EXTENSIONS)
        || name.ends_with(".min.js")
}

/// How many folders the two paths have in common, from the root.
pub(super) fn shared_folders(first: &str, second: &str) -> usize {
    let parts = first.split_inclusive('/').zip(second.split_inclusive('/'));
    parts.take_while(|(a, b)| a == b && a.ends_with('/')).count()
}

/// Whether it belongs to a test, so that a tool in it is offered to no model.
pub fn is_fixture(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let is_for_tests = |folder: &str| {
        matches!(
            folder.replace(['_', '-'], "").as_str(),
            "test" | "tests" | "testdata" | "fixture" | "fixtures" | "testfixtures" | "mocks" | "cassettes"
        ) || folder == "__snapshots__"
    };
    folders.split('/').any(is_for_tests)
        || name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", ".fixture."].iter().any(|mark| name.contains(mark))
}

/// The folder of the example or demo that a file is in, and its short name. For `sdk/examples/shop/a.json` they
/// are `sdk/examples/shop/` and `examples/shop/`.
pub fn example_folder(path: &str) -> Option<(&str, &str)> {
    let holds_examples = |part: &str| {
        let name = part.strip_suffix('/').unwrap_or_default().to_ascii_lowercase();
        matches!(name.as_str(), "examples" | "demos" | "samples")
    };
    let start: usize = path.split_inclusive('/').take_while(|part| !holds_examples(part)).map(str::len).sum();
    let folders = path[start..].split_inclusive('/').take(2).filter(|part| part.ends_with('/'));
    let end = start + folders.map(str::len).sum::<usize>();
    (end > start).then(|| (&path[..end], &path[start..end]))
}

/// Whether the name of a file or folder has one of `words`, with its separators left out.
fn has_any_of(name: &str, words: &[&str]) -> bool {
    let joined = name.replace(['_', '-', ' ', '.'], "");
    words.iter().any(|word| joined.contains(word))
}

/// A changelog, release notes or a migration guide, where old names belong.
pub fn is_history(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let stem = name.split('.').next().unwrap_or(name);
    let is_for_models = |part: &str| has_any_of(part, &["prompt", "skill", "runbook"]) || part == "agents";
    if SourceKind::of(&path).is_code() || path.split('/').any(is_for_models) && !stem.starts_with("changelog")
    {
        return false;
    }
    let is_notes = |part: &str| {
        has_any_of(part, &["changelog", "releasenote", "changeset", "whatsnew", "breakingchange"])
    };
    let is_guide = |part: &str| {
        has_any_of(part, &["migration", "migrating", "upgrading", "upgradeguide", "upgradenote"])
            || matches!(part, "changes" | "history" | "news" | "release" | "releases" | "upgrade" | "migrate")
    };
    let parts = || folders.split('/').chain([stem]);
    parts().any(is_notes) || (!SourceKind::of(&path).may_hold_calls() && parts().any(is_guide))
}

/// Whether the file is a saved run, whose text says what happened then and is never edited. Its calls still
/// count, since a test may replay them.
pub(super) fn is_saved_run(path: &str) -> bool {
    // JSON and JSON Lines also hold the prompts of evaluations, so there the folder decides.
    if has_extension(path, &["json", "jsonl", "ndjson"]) {
        let mut folders = path.split('/').rev().skip(1);
        return folders
            .any(|folder| matches!(folder, "runs" | "logs" | "traces" | "trajectories" | "transcripts"));
    }
    SourceKind::of(path) == SourceKind::Log
}
