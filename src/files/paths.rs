//! Paths in a file tree. They start at its root, and have `/` between their parts.

use super::SourceKind;

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Empty for a file at the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` as seen from the folder of `file`. `None` if it leads out of the tree.
pub fn beside(file: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut parts: Vec<&str> = file.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether the name is that of a template for YAML or JSON, such as `tools.yaml.j2`.
pub fn is_data_template(path: &str) -> bool {
    has_extension(path, &["j2", "jinja", "jinja2", "tmpl", "tpl", "gotmpl", "template", "erb", "hbs", "in"])
        && path.rsplit_once('.').is_some_and(|(rendered, _)| SourceKind::of(rendered).is_data())
}

const TEST_FOLDERS: [&str; 6] = ["test", "tests", "testdata", "test_data", "fixture", "fixtures"];
const BACKUP_WORDS: [&str; 13] = [
    "old",
    "orig",
    "bak",
    "backup",
    "backups",
    "archive",
    "archived",
    "attic",
    "deprecated",
    "retired",
    "disabled",
    "unused",
    "trash",
];

fn is_in_folder_named(path: &str, names: &[&str]) -> bool {
    let mut folders = folder_of(path).split('/').map(|folder| folder.trim_matches(['_', '.']));
    folders.any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}

/// As `old/tools.yaml` and `tools.bak.yaml` are.
fn is_backup(path: &str) -> bool {
    let mut suffixes = file_name(path).split('.').skip(1);
    is_in_folder_named(path, &BACKUP_WORDS)
        || suffixes.any(|suffix| BACKUP_WORDS.iter().any(|word| suffix.eq_ignore_ascii_case(word)))
}

fn has_loadable_extension(path: &str) -> bool {
    let kind = SourceKind::of(path);
    kind.is_data() || kind.is_code() || is_data_template(path)
}

/// Whether the name of a file says that nothing loads its tools: it is a fixture, a backup, or no YAML, JSON or code.
pub fn looks_unused(path: &str) -> bool {
    !has_loadable_extension(path) || is_in_folder_named(path, &TEST_FOLDERS) || is_backup(path)
}

/// Whether `new` looks unused in a way that `old` does not. A move from one fixture to another is a plain move.
pub fn goes_out_of_use(old: &str, new: &str) -> bool {
    (has_loadable_extension(old) && !has_loadable_extension(new))
        || (!is_in_folder_named(old, &TEST_FOLDERS) && is_in_folder_named(new, &TEST_FOLDERS))
        || (!is_backup(old) && is_backup(new))
}
