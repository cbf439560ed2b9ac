//! The files on disk that differ from the baseline. Listing them takes a `git status`, so a keystroke
//! waits for that only in a small repository, and an idle server never does it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::repo_state::{RETRY_AFTER, RepoState};
use crate::error::Error;
use crate::git::{Baseline, Compared, CurrentTree, FileStamp};
use crate::settings::FILE_NAME;
use crate::text::FileId;

/// A listing counts as recent for this many times as long as it took, which bounds the time spent in git.
const REUSE_FACTOR: u32 = 20;
/// A keystroke waits for a new listing only where the last one took no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(25);
/// For this long after an edit, the listing is taken again whenever it is no longer recent.
const ACTIVE_FOR: Duration = Duration::from_secs(3);
/// How many changed files, and how many files with diagnostics, an idle server looks at.
const MAX_WATCHED: usize = 200;
/// File times lag behind the clock by up to this much.
const FILE_TIME_LAG: Duration = Duration::from_millis(20);

/// The result of one `git status`.
pub(super) struct Listing {
    pub tree: Result<Arc<CurrentTree>, Error>,
    /// One for each changed file.
    stamps: BTreeMap<String, FileStamp>,
    baseline: Option<Baseline>,
    index_stamp: Option<FileStamp>,
    started: Instant,
    /// `started`, in a form that can be compared with file times.
    started_by_clock: SystemTime,
    took: Duration,
}

impl Listing {
    fn take(state: &RepoState) -> Self {
        let (started, started_by_clock) = (Instant::now(), SystemTime::now());
        let index_stamp = state.git.as_ref().ok().map(|(repo, _)| repo.index_stamp());
        let mut stamps = BTreeMap::new();
        let tree = state.git.as_ref().map_err(Error::clone).and_then(|(repo, baseline)| {
            let mut tree = repo.current_tree(baseline, Compared::WorkTree)?;
            // Acceptances are written there even if git ignores it.
            tree.add(FILE_NAME.to_owned());
            for path in tree.changed_paths() {
                let stamp = FileStamp::of(&repo.root.join(&path));
                stamps.insert(path, stamp);
            }
            Ok(Arc::new(tree))
        });
        let baseline = state.baseline().cloned();
        Self { tree, stamps, baseline, index_stamp, started, started_by_clock, took: started.elapsed() }
    }

    /// The paths at which the disk may differ from what it was for `earlier`.
    pub fn changes_since(&self, earlier: &Listing) -> BTreeSet<String> {
        let mut changed = BTreeSet::new();
        for path in self.stamps.keys().chain(earlier.stamps.keys()) {
            let is_same = match (earlier.stamps.get(path), self.stamps.get(path)) {
                (Some(then), Some(now)) => then == now && then.is_settled_at(earlier.started_by_clock),
                _ => false,
            };
            if !is_same {
                changed.insert(path.clone());
            }
        }
        changed
    }

    fn is_recent(&self) -> bool {
        self.started.elapsed() < self.took * REUSE_FACTOR
    }

    fn is_failure_to_retry(&self) -> bool {
        self.tree.is_err() && self.started.elapsed() > RETRY_AFTER
    }

    /// Whether the index, a changed file or one of the `marked` files has been written since.
    fn is_behind_disk(&self, state: &RepoState, marked: &BTreeSet<FileId>) -> bool {
        let Ok((repo, _)) = &state.git else { return false };
        let mut changed = self.stamps.iter().take(MAX_WATCHED);
        let mut marked = marked.iter().take(MAX_WATCHED);
        self.is_failure_to_retry()
            || self.index_stamp != Some(repo.index_stamp())
            || changed.any(|(path, stamp)| FileStamp::of(&repo.root.join(path)) != *stamp)
            || marked.any(|file| was_written_since(&repo.root.join(file.path()), self.started_by_clock))
    }
}

/// A deleted file shows in the time of its folder. A time in the future is ignored, or it would never stop counting.
fn was_written_since(path: &Path, since: SystemTime) -> bool {
    let written = path.ancestors().find_map(|path| path.metadata().ok()?.modified().ok());
    written.is_some_and(|written| written >= since - FILE_TIME_LAG && written <= SystemTime::now())
}

/// How current a listing has to be. For all but `Exact`, the last one will do where git is slow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freshness {
    /// The last one, unless files are known to have changed.
    Known,
    /// The last one, if it is also recent.
    Recent,
    /// A new one, if that is quick.
    Cheap,
    /// A new one.
    Exact,
}

/// The last listing of a repository, and what decides when to take the next.
#[derive(Default)]
pub(super) struct ListingCache {
    latest: Mutex<Option<Arc<Listing>>>,
    buffer_edited_at: Mutex<Option<Instant>>,
    disk_changed_at: Mutex<Option<Instant>>,
}

impl ListingCache {
    /// In a large repository this may be behind the disk until [`Self::refresh_if_due`] has run.
    pub fn get(&self, state: &RepoState, freshness: Freshness) -> Arc<Listing> {
        let latest = self.latest.lock().clone();
        match latest {
            Some(listing) if self.can_reuse(&listing, state, freshness) => listing,
            _ => self.refresh(state),
        }
    }

    fn can_reuse(&self, listing: &Listing, state: &RepoState, freshness: Freshness) -> bool {
        if listing.baseline.as_ref() != state.baseline() || listing.is_failure_to_retry() {
            return false;
        }
        let is_git_slow = listing.took > MAX_WAIT;
        match freshness {
            Freshness::Known => is_git_slow || !self.has_expired(listing),
            Freshness::Recent => is_git_slow || (!self.has_expired(listing) && listing.is_recent()),
            Freshness::Cheap => is_git_slow,
            Freshness::Exact => false,
        }
    }

    fn has_expired(&self, listing: &Listing) -> bool {
        self.disk_changed_at.lock().is_some_and(|changed_at| changed_at >= listing.started)
    }

    fn refresh(&self, state: &RepoState) -> Arc<Listing> {
        let listing = Arc::new(Listing::take(state));
        let mut latest = self.latest.lock();
        // Another thread may have started a listing later and finished it sooner.
        if latest.as_ref().is_none_or(|other| other.started <= listing.started) {
            *latest = Some(listing.clone());
        }
        listing
    }

    pub fn note_disk_change(&self) {
        *self.disk_changed_at.lock() = Some(Instant::now());
    }

    pub fn note_buffer_edit(&self) {
        *self.buffer_edited_at.lock() = Some(Instant::now());
    }

    /// Lists the files again if they may have changed, and says whether it did. `marked` are the files that
    /// have findings. One such as a prompt with a stale name may be unchanged, and so in no listing.
    pub fn refresh_if_due(&self, state: &RepoState, marked: &BTreeSet<FileId>) -> bool {
        let Some(listing) = self.latest.lock().clone() else { return false };
        let is_user_active = self.buffer_edited_at.lock().is_some_and(|at| at.elapsed() < ACTIVE_FOR);
        let is_due = self.has_expired(&listing)
            || (is_user_active && !listing.is_recent())
            || listing.is_behind_disk(state, marked);
        if is_due {
            self.refresh(state);
        }
        is_due
    }
}
