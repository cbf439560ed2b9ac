//! What the files of a repository are compared with, and by which settings.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ropey::Rope;

use crate::error::Error;
use crate::git::{Baseline, FileStamp, Repo, Stamp, current_settings};
use crate::settings::{FILE_NAME, Policy, Settings};

/// How soon a failure of git is tried again. Its cure, such as a deeper fetch, need not move any ref.
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(1400);

/// What a [`RepoState`] depends on, apart from git's refs. It is read again when this differs.
#[derive(PartialEq)]
pub(super) struct RepoStateKey {
    /// The revision to compare with, if the editor's settings name one.
    editor_base: Option<String>,
    unsaved_settings: Option<Rope>,
    settings_stamp: FileStamp,
    /// Differs if the repository was replaced by another.
    head_stamp: FileStamp,
}

impl RepoStateKey {
    pub fn new(root: &Path, editor_base: Option<String>, unsaved_settings: Option<Rope>) -> Self {
        Self {
            editor_base,
            unsaved_settings,
            settings_stamp: FileStamp::of(&root.join(FILE_NAME)),
            head_stamp: FileStamp::of(&root.join(".git/HEAD")),
        }
    }
}

pub(super) struct RepoState {
    pub git: Result<(Arc<Repo>, Baseline), Error>,
    pub policy: Arc<Policy>,
    /// The mistake in the settings file. While there is one, the settings of `HEAD` apply.
    pub settings_error: Option<Error>,
    key: RepoStateKey,
    /// The revision to compare with, from the editor or the settings file.
    base: Option<String>,
    refs_stamp: Option<Stamp>,
    /// Differs once a merge has begun or ended.
    merge_stamp: Option<FileStamp>,
    read_at: Instant,
}

/// Unsaved settings count if they are valid. While they are half typed, the saved ones stay in force.
fn user_settings(root: &Path, key: &RepoStateKey) -> Result<Settings, Error> {
    if let Some(text) = &key.unsaved_settings
        && let Ok(settings) = Settings::parse(&text.to_string())
    {
        return Ok(settings);
    }
    current_settings(root)
}

fn committed_settings(repo: &Arc<Repo>, baseline: &Baseline, current: &Settings) -> Result<Settings, Error> {
    let (settings, _) = repo.committed_settings(baseline.commit.as_deref(), &[FILE_NAME], current)?;
    Ok(settings)
}

fn settings_at_head(repo: &Arc<Repo>) -> Option<Settings> {
    committed_settings(repo, &repo.baseline(None).ok()?, &Settings::default()).ok()
}

impl RepoState {
    pub fn read(root: &Path, key: RepoStateKey) -> Self {
        let repo = Repo::open(root);
        let (settings, settings_error) = match user_settings(root, &key) {
            Ok(settings) => (settings, None),
            Err(error) => (repo.as_ref().ok().and_then(settings_at_head).unwrap_or_default(), Some(error)),
        };
        let base = key.editor_base.clone().or(settings.base.clone());
        // Taken before the baseline is read, so that a commit in between is noticed at the next poll.
        let refs_stamp = repo.as_ref().ok().map(|repo| repo.stamp(base.as_deref()));
        let merge_stamp = repo.as_ref().ok().map(|repo| repo.merge_stamp());
        let mut policy = Policy { settings, baseline: Settings::default() };
        let git = repo.and_then(|repo| {
            let baseline = repo.baseline(base.as_deref())?;
            policy.baseline = committed_settings(&repo, &baseline, &policy.settings)?;
            Ok((repo, baseline))
        });
        tracing::debug!(?root, baseline = ?git.as_ref().map(|git| &git.1), "read the repository");
        Self {
            git,
            policy: Arc::new(policy),
            settings_error,
            key,
            base,
            refs_stamp,
            merge_stamp,
            read_at: Instant::now(),
        }
    }

    /// Whether reading it again would give the same.
    pub fn is_current(&self, key: &RepoStateKey) -> bool {
        if self.key != *key {
            return false;
        }
        match &self.git {
            Ok((repo, _)) => {
                self.refs_stamp == Some(repo.stamp(self.base.as_deref()))
                    && self.merge_stamp == Some(repo.merge_stamp())
            }
            Err(_) => self.read_at.elapsed() < RETRY_AFTER,
        }
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.git.as_ref().ok().map(|git| &git.1)
    }

    /// What to call the two sides, where a file states no versions.
    pub fn labels(&self) -> (String, String) {
        (self.baseline().map_or("HEAD", |baseline| &baseline.label).to_owned(), "now".to_owned())
    }
}
