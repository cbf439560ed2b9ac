//! `--base`: a change does not choose which commands run, or where a token is sent.

use std::path::Path;

use crate::error::Error;
use crate::files::FileTree;
use crate::git::{Baseline, Repo};
use crate::settings::{FILE_NAME, Settings};

/// The files of the commit that declares the servers.
pub(super) struct Committed {
    repo: std::sync::Arc<Repo>,
    baseline: Baseline,
}

impl Committed {
    pub fn open(root: &Path, base: &str) -> Result<Self, Error> {
        let repo = Repo::open(root)?;
        Ok(Self { baseline: repo.baseline(Some(base))?, repo })
    }

    pub fn read(&self, path: &str) -> Result<Option<String>, Error> {
        let source = self.repo.commit_tree(self.baseline.commit.as_deref()).read(path)?;
        source.map(|source| source.defect().cloned().map_or(Ok(source.text().to_owned()), Err)).transpose()
    }

    pub fn settings(&self) -> Result<Settings, Error> {
        let settings = self.read(FILE_NAME).and_then(|text| Settings::parse(&text.unwrap_or_default()));
        settings.map_err(|error| error.in_baseline(&self.baseline.label).in_file(FILE_NAME))
    }
}
