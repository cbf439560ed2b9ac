//! What the files of a repository are compared with, and by which settings.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ropey::Rope;

use crate::error::Error;
use crate::git::{Baseline, FileStamp, Repo, Stamp, current_settings};
use crate::settings::{FILE_NAME, Policy, Settings};

/// What repairs a failure of git, such as a deeper fetch, need not move any ref.
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(1400);

#[derive(PartialEq)]
pub(super) struct Inputs {
    editor_base: Option<String>,
    /// The settings as the editor has them, if that is newer than the file.
    draft: Option<Rope>,
    /// The settings file, and git's `HEAD` file, which shows a repository that was replaced.
    files: [FileStamp; 2],
}

impl Inputs {
    pub fn new(root: &Path, editor_base: Option<String>, draft: Option<Rope>) -> Self {
        Self {
            editor_base,
            draft,
            files: [FILE_NAME, ".git/HEAD"].map(|name| FileStamp::of(&root.join(name))),
        }
    }
}

pub(super) struct RepoState {
    pub git: Result<(Arc<Repo>, Baseline), Error>,
    pub policy: Arc<Policy>,
    /// Why the settings file is not in force.
    pub settings_error: Option<Error>,
    inputs: Inputs,
    base: Option<String>,
    stamp: Option<Stamp>,
    merge_stamp: Option<FileStamp>,
    read_at: Instant,
}

impl RepoState {
    pub fn read(root: &Path, inputs: Inputs) -> Self {
        let repo = Repo::open(root);
        let committed = |repo: &Arc<Repo>, baseline: &Baseline, current: &Settings| {
            repo.committed_settings(baseline.commit.as_deref(), &[FILE_NAME], current)
                .map(|(settings, _)| settings)
        };
        // A draft that is half typed leaves the saved settings in force.
        let drafted = inputs.draft.as_ref().and_then(|draft| Settings::parse(&draft.to_string()).ok());
        let (settings, settings_error) = match drafted.map_or_else(|| current_settings(root), Ok) {
            Ok(settings) => (settings, None),
            Err(error) => {
                let at_head =
                    |repo: &Arc<Repo>| committed(repo, &repo.baseline(None).ok()?, &Settings::default()).ok();
                (repo.as_ref().ok().and_then(at_head).unwrap_or_default(), Some(error))
            }
        };
        let base = inputs.editor_base.clone().or(settings.base.clone());
        // Taken first: a commit that comes in between then causes one reading too many, and not too few.
        let stamp = repo.as_ref().ok().map(|repo| repo.stamp(base.as_deref()));
        let merge_stamp = repo.as_ref().ok().map(|repo| repo.merge_stamp());
        let mut policy = Policy { settings, baseline: Settings::default() };
        let git = repo.and_then(|repo| {
            let baseline = repo.baseline(base.as_deref())?;
            policy.baseline = committed(&repo, &baseline, &policy.settings)?;
            Ok((repo, baseline))
        });
        tracing::debug!(?root, baseline = ?git.as_ref().map(|git| &git.1), "read the repository");
        Self {
            git,
            policy: Arc::new(policy),
            settings_error,
            inputs,
            base,
            stamp,
            merge_stamp,
            read_at: Instant::now(),
        }
    }

    /// Whether nothing has moved since it was read.
    pub fn holds(&self, inputs: &Inputs) -> bool {
        self.inputs == *inputs
            && match &self.git {
                Ok((repo, _)) => {
                    self.stamp == Some(repo.stamp(self.base.as_deref()))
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
