//! The changed files of a repository, with both their sides.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{PROSE_EXTENSIONS, has_extension, is_data_file, read_file, renames};
use crate::analysis::{Neighbours, Reading, Source};
use crate::error::Error;
use crate::git::{Baseline, Current, Repo};
use crate::limits;
use crate::settings::{FILE_NAME, Settings};

pub struct ChangedFile {
    pub path: String,
    pub old_path: String,
    pub old: Option<Arc<Source>>,
    pub new: Option<Arc<Source>>,
    /// Why a side could not be fetched at all.
    error: Option<Error>,
}

pub(super) fn current_source(
    repo: &Repo,
    baseline: &Baseline,
    path: &str,
    current: &Current,
) -> Result<Option<Source>, Error> {
    match current {
        Current::OnDisk | Current::Untracked => read_file(&repo.root.join(path)),
        Current::Staged(None) => Ok(None),
        Current::Staged(Some(entry)) => repo.source(baseline.head.as_deref(), path, entry),
        Current::AtHead => repo.committed(baseline.head.as_deref(), path),
    }
}

impl ChangedFile {
    pub fn load(repo: &Repo, baseline: &Baseline, path: &str, current: &Current) -> Self {
        let old =
            repo.committed(baseline.commit.as_deref(), path).map_err(|e| e.in_baseline(&baseline.label));
        let new = current_source(repo, baseline, path, current);
        let error = old.as_ref().err().or(new.as_ref().err()).cloned();
        let [old, new] = [old, new].map(|side| side.ok().flatten().map(Arc::new));
        Self { path: path.to_owned(), old_path: path.to_owned(), old, new, error }
    }

    fn sides(&self) -> impl Iterator<Item = &Source> {
        self.old.as_deref().into_iter().chain(self.new.as_deref())
    }

    /// Source code has signs of tools and does not parse, so under any other extension a side must parse.
    pub fn is_tool_file(&self) -> bool {
        match is_data_file(&self.path) {
            true => self.error.is_some() || self.sides().any(Source::is_tool_file),
            false => self.sides().any(Source::has_tools),
        }
    }

    pub fn reading(&self) -> Reading {
        match &self.error {
            _ if !self.is_tool_file() => Reading::NoTools,
            Some(error) => Reading::Bad(error.clone()),
            None => Reading::of([&self.old_path, &self.path], self.old.as_deref(), self.new.as_deref()),
        }
    }
}

/// Loads each change that `keep` wants, and joins the two halves of a renamed tool file.
pub fn changed_files(
    repo: &Repo,
    baseline: &Baseline,
    changes: &BTreeMap<String, Current>,
    settings: &Settings,
    mut keep: impl FnMut(&mut ChangedFile) -> bool,
) -> Vec<ChangedFile> {
    let is_bulky = |path: &str| {
        std::fs::metadata(repo.root.join(path)).is_ok_and(|about| about.len() > limits::MAX_FILE_BYTES as u64)
    };
    let is_candidate = |path: &str| {
        let may_be_data = is_data_file(path) || !(has_extension(path, &PROSE_EXTENSIONS) || is_bulky(path));
        may_be_data && path != FILE_NAME && !settings.excludes(path)
    };
    let candidates = changes.iter().filter(|(path, _)| is_candidate(path));
    let loaded = candidates.map(|(path, current)| ChangedFile::load(repo, baseline, path, current));
    renames::join(loaded.filter_map(|mut file| keep(&mut file).then_some(file)).collect())
}

pub fn neighbours_of(files: &[ChangedFile], speaks_for_new_files: bool) -> Neighbours {
    let ready = files.iter().filter_map(|file| match file.reading() {
        Reading::Ready(versions) => Some(versions),
        _ => None,
    });
    Neighbours::of(&ready.collect::<Vec<_>>(), speaks_for_new_files)
}
