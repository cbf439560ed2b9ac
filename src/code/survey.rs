//! One search of a file tree: which source files it has, and which of them show signs of tools.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::signs;
use crate::error::Error;
use crate::files::{Content, FileTree, SourceKind, file_name};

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

impl Survey {
    /// Of the baseline. The files that are not `changed` are read from `new`, which is the quicker to search.
    pub fn of_baseline(
        old: &dyn FileTree,
        new: &dyn FileTree,
        changed: &BTreeSet<String>,
    ) -> Result<Self, Error> {
        let survey = Mutex::new(Self::default());
        new.scan(&|path| bears_on_code(path) && !changed.contains(path), &|path, content| {
            let marks = match content {
                Content::Bytes(bytes) => Marks::of(path, bytes),
                Content::Link(_) => Marks::default(),
            };
            survey.lock().unwrap_or_else(PoisonError::into_inner).insert(path, marks);
        })?;
        let mut survey = survey.into_inner().unwrap_or_else(PoisonError::into_inner);
        for path in changed.iter().filter(|path| bears_on_code(path)) {
            if let Some(source) = old.read(path).map_err(|error| error.in_file(path))? {
                survey.insert(path, Marks::of(path, source.text().as_bytes()));
            }
        }
        Ok(survey)
    }

    pub fn of(files: &dyn FileTree) -> Result<Self, Error> {
        Self::of_baseline(files, files, &BTreeSet::new())
    }

    fn insert(&mut self, path: &str, marks: Marks) {
        self.paths.insert(path.to_owned());
        if marks.has_signs {
            self.marked.insert(path.to_owned(), marks);
        }
    }
}
