//! The changed tool files on disk. Listing them takes a `git status`, so it is done only when a
//! tool came or went or a report is asked for, and never while the user is idle.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::project::Standing;
use crate::error::Error;
use crate::git::Compared;
use crate::workspace::{ChangedFile, changed_files};

/// A survey stands for this many times as long as it took, which bounds its share of the time.
const REUSE_FACTOR: u32 = 20;
/// A keystroke waits for a survey only where the last one took less than this.
const UNNOTICED: Duration = Duration::from_millis(25);
/// How long after a survey was last used it is still kept up to date.
const ATTENTION: Duration = Duration::from_secs(3);

pub(super) struct Survey {
    pub files: Result<Vec<ChangedFile>, Error>,
    standing: Arc<Standing>,
    taken_at: Instant,
    cost: Duration,
}

impl Survey {
    fn take(standing: &Arc<Standing>) -> Self {
        let started = Instant::now();
        let files = standing.git.as_ref().map_err(Error::clone).and_then(|(repo, baseline)| {
            let changes = repo.changes(baseline, Compared::WorkTree)?;
            Ok(changed_files(repo, baseline, &changes, &standing.policy.settings, |file| file.is_tool_file()))
        });
        Self { files, standing: standing.clone(), taken_at: started, cost: started.elapsed() }
    }

    fn is_recent(&self) -> bool {
        self.taken_at.elapsed() < self.cost * REUSE_FACTOR
    }

    fn contents(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.files
            .iter()
            .flatten()
            .map(|file| (file.path.as_str(), file.new.as_deref().map(|new| new.text())))
    }
}

#[derive(Default)]
struct Kept {
    survey: Option<Arc<Survey>>,
    used_at: Option<Instant>,
    changed_at: Option<Instant>,
    is_catching_up: bool,
}

#[derive(Default)]
pub(super) struct Surveyor(Mutex<Kept>);

impl Surveyor {
    pub fn fresh(&self, standing: &Arc<Standing>) -> Arc<Survey> {
        let survey = Arc::new(Survey::take(standing));
        self.0.lock().survey = Some(survey.clone());
        survey
    }

    /// In a large repository this may be behind the disk until [`Self::catch_up`] has run.
    pub fn prompt(&self, standing: &Arc<Standing>) -> Arc<Survey> {
        let mut kept = self.0.lock();
        kept.used_at = Some(Instant::now());
        let usable = kept.survey.clone().filter(|survey| {
            let is_current =
                Arc::ptr_eq(&survey.standing, standing) && kept.changed_at < Some(survey.taken_at);
            survey.standing.baseline() == standing.baseline()
                && (survey.cost > UNNOTICED || (is_current && survey.is_recent()))
        });
        drop(kept);
        usable.unwrap_or_else(|| self.fresh(standing))
    }

    pub fn expire(&self) {
        self.0.lock().changed_at = Some(Instant::now());
    }

    /// The survey to take again, if one is in use and may be behind the disk.
    pub fn claim_due(&self) -> Option<Arc<Survey>> {
        let mut kept = self.0.lock();
        let is_in_use = kept.used_at.is_some_and(|used_at| used_at.elapsed() < ATTENTION);
        let due = kept.survey.clone().filter(|survey| {
            let was_used_stale = kept.used_at > Some(survey.taken_at + survey.cost * 2);
            let is_known_stale = is_in_use && kept.changed_at > Some(survey.taken_at);
            !kept.is_catching_up && (is_known_stale || ((is_in_use || was_used_stale) && !survey.is_recent()))
        })?;
        kept.is_catching_up = true;
        Some(due)
    }

    /// Says whether anything differs from the `last` survey.
    pub fn catch_up(&self, last: &Survey, standing: &Arc<Standing>) -> bool {
        let differs = !self.fresh(standing).contents().eq(last.contents());
        self.0.lock().is_catching_up = false;
        differs
    }
}
