//! What is known of a tool at one commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Walk;
use super::excerpt::Excerpt;
use crate::contract::Links;
use crate::dialects::ToolFile;
use crate::error::Error;
use crate::files::{FileTree, Source};
use crate::git::{Commit, Repo};

#[derive(Clone)]
pub(super) struct Trail {
    pub name: String,
    pub param: Option<String>,
    /// The file that declares the tool comes first. The others are those that parts of it come from.
    pub paths: Vec<String>,
    /// The id of each of those files at this commit.
    versions: Vec<Option<String>>,
    presence: Presence,
    /// The commit at which the file was last read.
    pub last_read: usize,
    /// Held so that the next comparison finds this version parsed.
    _source: Option<Arc<Source>>,
}

#[derive(Clone)]
enum Presence {
    /// With the tool's text, if that alone decides what the tool is.
    Declared(Option<Arc<Excerpt>>),
    /// An earlier version of the file may still have had it.
    Absent,
    /// The file does not parse.
    Unknown,
}

impl Trail {
    /// For a tool that `file` declares at this commit.
    pub fn in_file(
        walk: &Walk,
        position: usize,
        file: &ToolFile,
        name: &str,
        param: Option<String>,
    ) -> Result<Self, Error> {
        if let Some(map) = &file.code {
            let paths = map.files_of(name).iter().map(|file| file.path().to_owned()).collect();
            return Self::new(walk, position, paths, Presence::Declared(None), name, param);
        }
        let files = walk.repo.commit_tree(Some(&walk.commits[position].id));
        let links = Links::follow(file.tree.clone(), &files);
        let others: BTreeSet<&str> = links.sources().map(|source| source.path()).collect();
        let mut paths = vec![file.tree.file().path().to_owned()];
        paths.extend(others.into_iter().map(str::to_owned));
        let presence = Presence::Declared(Excerpt::of(file, name).map(Arc::new));
        Self::new(walk, position, paths, presence, name, param)
    }

    /// For a tool that the file at `path` does not declare at this commit.
    pub fn absent(
        walk: &Walk,
        position: usize,
        path: &str,
        name: &str,
        param: Option<String>,
    ) -> Result<Self, Error> {
        Self::new(walk, position, vec![path.to_owned()], Presence::Absent, name, param)
    }

    fn new(
        walk: &Walk,
        position: usize,
        paths: Vec<String>,
        presence: Presence,
        name: &str,
        param: Option<String>,
    ) -> Result<Self, Error> {
        let commit = &walk.commits[position];
        Ok(Self {
            name: name.to_owned(),
            param,
            versions: walk.repo.versions(commit, &paths)?,
            _source: walk.repo.commit_tree(Some(&commit.id)).read(&paths[0])?,
            paths,
            presence,
            last_read: position,
        })
    }

    /// This trail at a commit in which its file does not parse.
    pub fn through_unreadable(&self, repo: &Repo, commit: &Commit) -> Result<Self, Error> {
        Ok(Self {
            versions: repo.versions(commit, &self.paths)?,
            presence: Presence::Unknown,
            ..self.clone()
        })
    }

    pub fn file(&self) -> &str {
        &self.paths[0]
    }

    pub fn file_exists(&self) -> bool {
        self.versions[0].is_some()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.file(), &self.name, &self.param) == (other.file(), &other.name, &other.param)
    }

    /// Moves the trail to `parent` if the tool is the same there. Returns false if only a comparison can tell.
    pub fn advance_if_unchanged(&mut self, repo: &Arc<Repo>, parent: &Commit) -> Result<bool, Error> {
        let versions = repo.versions(parent, &self.paths)?;
        if versions == self.versions {
            return Ok(true);
        }
        if versions[1..] != self.versions[1..] {
            return Ok(false);
        }
        let Some(source) = repo.commit_tree(Some(&parent.id)).read(self.file())? else { return Ok(false) };
        let is_unchanged = match &self.presence {
            Presence::Declared(Some(excerpt)) => excerpt.is_in(source.text()),
            Presence::Absent => !source.text().contains(&self.name),
            Presence::Declared(None) | Presence::Unknown => false,
        };
        if is_unchanged {
            self.versions = versions;
        }
        Ok(is_unchanged)
    }
}
