//! The files of the commit that `--base` names.

use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::files::FileTree;
use crate::git::{Baseline, Repo};
use crate::settings::{FILE_NAME, Settings};

pub(super) struct BaselineFiles {
    repo: Arc<Repo>,
    baseline: Baseline,
}

/// The text of the file at `path`, if the tree has one.
pub(super) fn read_text(files: &dyn FileTree, path: &str) -> Result<Option<String>, Error> {
    let Some(source) = files.read(path)? else { return Ok(None) };
    match source.defect() {
        Some(defect) => Err(defect.clone()),
        None => Ok(Some(source.text().to_owned())),
    }
}

impl BaselineFiles {
    pub fn open(root: &Path, base: &str) -> Result<Self, Error> {
        let repo = Repo::open(root)?;
        Ok(Self { baseline: repo.baseline(Some(base))?, repo })
    }

    pub fn read(&self, path: &str) -> Result<Option<String>, Error> {
        read_text(&self.repo.commit_tree(self.baseline.commit.as_deref()), path)
    }

    pub fn settings(&self) -> Result<Settings, Error> {
        let settings = self.read(FILE_NAME).and_then(|text| Settings::parse(&text.unwrap_or_default()));
        settings.map_err(|error| error.in_baseline(&self.baseline.label).in_file(FILE_NAME))
    }
}
