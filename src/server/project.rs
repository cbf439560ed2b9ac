//! One repository: its baseline and its settings, kept until their stamps change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ropey::Rope;

use super::survey::Surveyor;
use crate::error::{Error, ErrorKind};
use crate::git::{Baseline, FileStamp, Repo, Stamp};
use crate::settings::{FILE_NAME, Policy, Settings};
use crate::workspace::{committed_settings, current_settings};

/// What mends a failure of git, such as a deeper fetch, need not move any ref.
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(1400);

pub(super) struct Project {
    pub root: PathBuf,
    pub surveyor: Surveyor,
    pub is_being_polled: AtomicBool,
    standing: Mutex<Option<Arc<Standing>>>,
}

#[derive(PartialEq)]
struct Inputs {
    editor_base: Option<String>,
    /// The settings as the editor has them, if that is newer than the file.
    draft: Option<Rope>,
    /// The settings file, and git's `HEAD` file, which shows a repository that was replaced.
    files: [FileStamp; 2],
}

/// What the files of a repository are compared with, and by which settings.
pub(super) struct Standing {
    pub root: PathBuf,
    pub git: Result<(Repo, Baseline), Error>,
    pub policy: Arc<Policy>,
    /// Why the settings file is not in force.
    pub settings_error: Option<Error>,
    inputs: Inputs,
    base: Option<String>,
    stamps: Option<(Stamp, FileStamp)>,
    read_at: Instant,
}

fn stamps(repo: &Repo, base: Option<&str>) -> (Stamp, FileStamp) {
    (repo.stamp(base), repo.index_stamp())
}

impl Standing {
    fn read(root: &Path, inputs: Inputs) -> Self {
        let repo = Repo::open(root);
        // A draft that is half typed leaves the saved settings in force.
        let drafted = inputs.draft.as_ref().and_then(|draft| Settings::parse(&draft.to_string()).ok());
        let (settings, settings_error) = match drafted.map_or_else(|| current_settings(root), Ok) {
            Ok(settings) => (settings, None),
            Err(error) => {
                let at_head =
                    |repo: &Repo| committed_settings(repo, &repo.baseline(None).ok()?, FILE_NAME).ok()?;
                (repo.as_ref().ok().and_then(at_head).unwrap_or_default(), Some(error))
            }
        };
        let base = inputs.editor_base.clone().or(settings.base.clone());
        // Taken first: a commit that comes in between then causes one reading too many, and not too few.
        let stamps = repo.as_ref().ok().map(|repo| stamps(repo, base.as_deref()));
        let mut policy = Policy { settings, baseline: Settings::default() };
        let git = repo.and_then(|repo| {
            let baseline = repo.baseline(base.as_deref())?;
            match committed_settings(&repo, &baseline, FILE_NAME) {
                Err(error) if error.kind == ErrorKind::Io => return Err(error),
                committed => policy.baseline = committed.ok().flatten().unwrap_or_default(),
            }
            Ok((repo, baseline))
        });
        tracing::debug!(?root, baseline = ?git.as_ref().map(|git| &git.1), "read the repository");
        let (root, policy, read_at) = (root.to_owned(), Arc::new(policy), Instant::now());
        Self { root, git, policy, settings_error, inputs, base, stamps, read_at }
    }

    fn holds(&self, inputs: &Inputs) -> bool {
        self.inputs == *inputs
            && match &self.git {
                Ok((repo, _)) => self.stamps == Some(stamps(repo, self.base.as_deref())),
                Err(_) => self.read_at.elapsed() < RETRY_AFTER,
            }
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.git.as_ref().ok().map(|git| &git.1)
    }
}

impl Project {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            surveyor: Default::default(),
            is_being_polled: Default::default(),
            standing: Default::default(),
        }
    }

    /// The same value for as long as nothing has moved.
    pub fn standing(&self, editor_base: Option<String>, draft: Option<Rope>) -> Arc<Standing> {
        let files = [FILE_NAME, ".git/HEAD"].map(|name| FileStamp::of(&self.root.join(name)));
        let inputs = Inputs { editor_base, draft, files };
        let mut kept = self.standing.lock();
        match kept.as_ref().filter(|standing| standing.holds(&inputs)) {
            Some(standing) => standing.clone(),
            None => kept.insert(Arc::new(Standing::read(&self.root, inputs))).clone(),
        }
    }

    /// The name that git has for this real path.
    pub fn relative(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    }

    pub fn last_standing(&self) -> Option<Arc<Standing>> {
        self.standing.try_lock()?.clone()
    }
}
