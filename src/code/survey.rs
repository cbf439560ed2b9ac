//! One search of a file tree: which source files it has, and which of them show signs of tools.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::signs;
use crate::error::Error;
use crate::files::{Content, FileTree, Language, SourceKind, file_name};

/// What a file's text suggests.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks {
    pub has_evidence: bool,
    pub has_signs: bool,
    pub makes_server: bool,
}

impl Marks {
    pub fn of(path: &str, text: &[u8]) -> Self {
        if SourceKind::of(path).language().is_none() || signs::declares_no_tools(path) {
            return Self::default();
        }
        let has_evidence = signs::has_evidence(text);
        let has_signs = has_evidence || signs::is_named_for_tools(path) || signs::has_signs(text);
        if !has_signs || signs::is_bundle(text) {
            return Self::default();
        }
        let makes_server =
            [&b"FastMCP("[..], b"Server("].iter().any(|word| memchr::memmem::find(text, word).is_some());
        Self { has_evidence, has_signs, makes_server }
    }
}

#[derive(Default)]
pub struct Survey {
    /// Every source file and manifest.
    pub paths: BTreeSet<String>,
    /// Those with signs.
    pub marked: BTreeMap<String, Marks>,
    /// The names of the JSON files that code may import, open or embed.
    json_names: BTreeSet<String>,
}

/// Whether the file says where a project starts, how its imports resolve, or which versions it uses.
pub fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    matches!(
        name,
        "package.json"
            | "jsconfig.json"
            | "pyproject.toml"
            | "requirements.txt"
            | "setup.py"
            | "uv.lock"
            | "poetry.lock"
            | "go.mod"
    ) || (name.starts_with("tsconfig") && name.ends_with(".json"))
}

/// Whether an edit to the file can change the tools that source code declares.
pub fn bears_on_code(path: &str) -> bool {
    let is_installed = path.split('/').any(|folder| matches!(folder, "node_modules" | "site-packages"));
    (SourceKind::of(path).language().is_some() || is_manifest(path)) && !is_installed
}

/// The file names that end a string of Python or TypeScript, or a `//go:embed` line, and end in `.json`.
fn json_names_in(path: &str, text: &[u8]) -> Vec<String> {
    const EXTENSION: &[u8] = b".json";
    const LONGEST_NAME: usize = 255;
    let mut names = Vec::new();
    // What may stand before and after a name.
    let (openings, closings): (&[u8], &[u8]) = match SourceKind::of(path).language() {
        Some(Language::Python | Language::TypeScript) => (b"/\"'", b"\"'"),
        Some(Language::Go) if memchr::memmem::find(text, b"//go:embed").is_some() => (b"/\" ", b"\"\r\n"),
        _ => return names,
    };
    for dot in memchr::memmem::find_iter(text, EXTENSION) {
        let end = dot + EXTENSION.len();
        if text.get(end).is_some_and(|byte| closings.contains(byte)) {
            let before = &text[end.saturating_sub(LONGEST_NAME)..end];
            let name = before.rsplit(|byte| openings.contains(byte)).next().unwrap_or(before);
            names.push(String::from_utf8_lossy(name).into_owned());
        }
    }
    names
}

impl Survey {
    /// Of the baseline. The files that are not `changed` are read from `new`, which is the quicker to search.
    pub fn of_baseline(
        old: &dyn FileTree,
        new: &dyn FileTree,
        changed: &BTreeSet<String>,
    ) -> Result<Self, Error> {
        let survey = Mutex::new(Self::default());
        new.scan(&|path| bears_on_code(path) && !changed.contains(path), &|path, content| {
            let text = match content {
                Content::Bytes(bytes) => bytes,
                Content::Link(_) => &[],
            };
            let (marks, json_names) = (Marks::of(path, text), json_names_in(path, text));
            survey.lock().unwrap_or_else(PoisonError::into_inner).insert(path, marks, json_names);
        })?;
        let mut survey = survey.into_inner().unwrap_or_else(PoisonError::into_inner);
        for path in changed.iter().filter(|path| bears_on_code(path)) {
            if let Some(source) = old.read(path).map_err(|error| error.in_file(path))? {
                let text = source.text().as_bytes();
                survey.insert(path, Marks::of(path, text), json_names_in(path, text));
            }
        }
        Ok(survey)
    }

    pub fn of(files: &dyn FileTree) -> Result<Self, Error> {
        Self::of_baseline(files, files, &BTreeSet::new())
    }

    /// Whether the path is that of a JSON file which code may import.
    pub fn may_import(&self, path: &str) -> bool {
        self.json_names.contains(file_name(path))
    }

    fn insert(&mut self, path: &str, marks: Marks, json_names: Vec<String>) {
        self.json_names.extend(json_names);
        self.paths.insert(path.to_owned());
        if marks.has_signs {
            self.marked.insert(path.to_owned(), marks);
        }
    }
}
