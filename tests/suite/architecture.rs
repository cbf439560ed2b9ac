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
