//! A real git repository in a temporary folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{BINARY, Run, isolated};

#[derive(Clone)]
pub struct Repo {
    pub root: PathBuf,
    scratch: Arc<TempDir>,
}

impl Repo {
    /// A folder that is no repository yet.
    pub fn folder() -> Self {
        let scratch = Arc::new(tempfile::tempdir().unwrap());
        let root = scratch.path().canonicalize().unwrap().join("work");
        std::fs::create_dir(&root).unwrap();
        Self { root, scratch }
    }

    pub fn new() -> Self {
        let repo = Self::folder();
        repo.git("init -q -b main");
        repo
    }

    /// With these files committed.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo.commit();
        repo
    }

    /// Another folder, by a path from this one's root, that lasts as long as this one.
    pub fn at(&self, path: &str) -> Self {
        let root = match path.strip_prefix("../") {
            Some(name) => self.root.with_file_name(name),
            None => self.root.join(path),
        };
        Self { root, scratch: self.scratch.clone() }
    }

    pub fn try_git(&self, arguments: &str) -> Run {
        let mut command = isolated("git", &self.root);
        command.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "protocol.file.allow=always",
        ]);
        Run::of(command.args(arguments.split(' ')))
    }

    pub fn git(&self, arguments: &str) -> String {
        let run = self.try_git(arguments);
        assert_eq!(run.status, 0, "git {arguments}: {run:?}");
        run.stdout.trim().to_owned()
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// Leaves these files on disk, and none of the `others`.
    pub fn set_files<'a>(
        &self,
        files: &BTreeMap<String, String>,
        others: impl IntoIterator<Item = &'a String>,
    ) {
        others.into_iter().for_each(|path| _ = std::fs::remove_file(self.path(path)));
        files.iter().for_each(|(path, text)| self.write(path, text));
    }

    pub fn remove(&self, path: &str) {
        std::fs::remove_file(self.path(path)).unwrap();
    }

    /// The URI as a careless client spells it, with nothing escaped.
    pub fn uri(&self, path: &str) -> String {
        format!("file://{}", self.path(path).display())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = isolated(BINARY, &self.root);
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}
