//! Each module uses only those that docs/architecture.md lists above it.

use std::path::{Path, PathBuf};

use crate::support::{assert_none, sorted};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn the_modules_import_in_the_documented_order() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.split("\n## ").next().unwrap().lines().filter(|line| line.starts_with("| `"));
    let order: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let (mut failures, mut modules) = (Vec::new(), Vec::new());
    for entry in root.join("src").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let Some(own) = order.iter().position(|listed| *listed == module) else {
            failures.extend((module != "lib" && module != "main").then(|| format!("{module} is not listed")));
            continue;
        };
        for file in sources(&entry) {
            let text = std::fs::read_to_string(&file).unwrap();
            let used = text
                .split("crate::")
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
            let upward = used.filter(|used| order[own + 1..].contains(used));
            failures.extend(upward.map(|used| format!("{} uses {used}", file.display())));
        }
        modules.push(module);
    }
    assert_none(&failures);
    assert_eq!(sorted(modules), sorted(order.into_iter().map(str::to_owned)));
}

/// The names that follow `super::` in a text, also in a group such as `super::{a, b}`.
fn siblings_used(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in text.split("super::").skip(1) {
        let group = rest.strip_prefix('{').map_or(rest.split("::").next(), |group| group.split('}').next());
        names.extend(group.unwrap().split(',').map(|name| name.trim().trim_end_matches(';')));
    }
    names.iter().filter_map(|name| name.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_cycle() {
    for folder in ["dialects", "dialects/shape", "checks/violations"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder);
        let mut left: Vec<(String, String)> = Vec::new();
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let file = if path.is_dir() { path.join("mod.rs") } else { path.clone() };
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            left.push((name, std::fs::read_to_string(file).unwrap()));
        }
        assert!(left.len() > 5);
        // Takes away the files that use none of those that are left, until only cycles remain.
        while let Some(position) = left.iter().position(|(_, text)| {
            siblings_used(text).iter().all(|used| left.iter().all(|(name, _)| name != used))
        }) {
            left.swap_remove(position);
        }
        assert_none(&Vec::from_iter(left.into_iter().map(|(name, _)| name)));
    }
}
