//! What a file's path says about the names in it.

use crate::files::SourceKind;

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

/// The folder of the example or demo that a file is in, and the end of it that names it: `examples/shop/`.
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

/// A changelog, release notes or a migration guide, where old names belong.
pub(super) fn is_history(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let stem = name.split('.').next().unwrap_or(name);
    let joined = |part: &str| part.replace(['_', '-', ' ', '.'], "");
    let says = |part: &str, words: &[&str]| words.iter().any(|word| joined(part).contains(word));
    let is_for_models = |part: &str| says(part, &["prompt", "skill", "runbook"]) || part == "agents";
    if SourceKind::of(&path).is_code() || path.split('/').any(is_for_models) && !stem.starts_with("changelog")
    {
        return false;
    }
    let is_notes =
        |part: &str| says(part, &["changelog", "releasenote", "changeset", "whatsnew", "breakingchange"]);
    let is_guide = |part: &str| {
        says(part, &["migration", "migrating", "upgrading", "upgradeguide", "upgradenote"])
            || matches!(part, "changes" | "history" | "news" | "release" | "releases" | "upgrade" | "migrate")
    };
    let parts = || folders.split('/').chain([stem]);
    parts().any(is_notes) || (!SourceKind::of(&path).may_hold_calls() && parts().any(is_guide))
}
