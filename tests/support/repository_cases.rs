//! Reads cases that have several files. Their format is in tests/cases/README.md.

use std::collections::BTreeMap;

use super::cases::edited;
use super::repo::Repo;

pub type Files = BTreeMap<String, String>;

#[derive(Clone, Default)]
pub struct RepositoryCase {
    pub name: String,
    pub before: Files,
    pub after: Files,
    pub expected: Vec<String>,
}

fn read(text: &str) -> RepositoryCase {
    let (name, rest) = text.split_once('\n').unwrap();
    let mut case = RepositoryCase { name: name.to_owned(), ..Default::default() };
    let mut main = "tools.yaml".to_owned();
    for section in format!("\n{rest}").split("\n--- ").skip(1) {
        let (title, body) = section.split_once('\n').unwrap_or((section, ""));
        let body = if body.is_empty() { String::new() } else { format!("{body}\n") };
        main = title.strip_prefix("before.").map_or(main, |extension| format!("tools.{extension}"));
        let (kind, path) = title.split_once(' ').unwrap_or((title.split('.').next().unwrap(), &main));
        let text = match kind {
            "expect" => {
                case.expected = body.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
                continue;
            }
            "delete" => {
                case.after.remove(path);
                continue;
            }
            "edit" => edited(&case.after[path], &body),
            "before" | "file" => case.before.entry(path.to_owned()).or_insert(body).clone(),
            "after" | "write" => body,
            _ => panic!("{name}: unknown section {title}"),
        };
        case.after.insert(path.to_owned(), text);
    }
    case
}

/// The cases in one folder of tests/cases. `CASES` picks those that have its value in their name or their file's.
pub fn in_folder(folder: &str) -> Vec<RepositoryCase> {
    let folder = std::fs::read_dir(format!("{}/tests/cases/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (mut cases, part) = (Vec::new(), std::env::var("CASES").unwrap_or_default());
    for file in folder.map(|entry| entry.unwrap()) {
        let text = format!("\n{}", std::fs::read_to_string(file.path()).unwrap());
        let is_picked = |case: &RepositoryCase| {
            case.name.contains(&part) || file.file_name().to_string_lossy().contains(&part)
        };
        cases.extend(text.split("\n=== ").skip(1).map(read).filter(is_picked));
    }
    assert!(!cases.is_empty());
    cases
}

impl RepositoryCase {
    /// With the old files committed and on disk.
    pub fn committed(&self) -> Repo {
        let repo = Repo::folder();
        self.before.iter().for_each(|(path, text)| repo.write(path, text));
        let git = git2::Repository::init(&repo.root).unwrap();
        let mut index = git.index().unwrap();
        index.add_all(["*"], git2::IndexAddOption::DEFAULT, None).and_then(|()| index.write()).unwrap();
        let tree = git.find_tree(index.write_tree().unwrap()).unwrap();
        let author = git2::Signature::now("Test", "test@example.com").unwrap();
        git.commit(Some("HEAD"), &author, &author, "before", &tree, &[]).unwrap();
        repo
    }

    pub fn changed(&self) -> impl Iterator<Item = (&String, &String)> {
        self.after.iter().filter(|(path, text)| self.before.get(*path) != Some(text))
    }

    pub fn deleted(&self) -> impl Iterator<Item = &String> {
        self.before.keys().filter(|path| !self.after.contains_key(*path))
    }

    /// `found` are `severity rule tool [param] @ path` and `unread path`.
    pub fn judge(&self, found: &[String]) -> Option<String> {
        let mut left = found.to_vec();
        left.sort();
        left.dedup_by(|a, b| a == b && a.contains("stale-reference"));
        let mut lines: Vec<&String> = self.expected.iter().collect();
        lines.sort_by_key(|line| (line.starts_with('?'), !line.contains(" @ ")));
        lines.retain(|line| {
            let wanted = line.trim_start_matches("? ");
            let position =
                left.iter().position(|own| own == wanted || own.split(" @ ").next() == Some(wanted));
            position.map(|position| left.remove(position)).is_none() && !line.starts_with('?')
        });
        (!lines.is_empty() || !left.is_empty())
            .then(|| format!("{}: missing {lines:?}, extra {left:?}", self.name))
    }
}
