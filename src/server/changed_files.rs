//! The files on disk that differ from the baseline. Listing them takes a `git status`, so a keystroke
//! waits for that only in a small repository, and an idle server never does it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::repo_state::{RETRY_AFTER, RepoState};
use crate::error::Error;
use crate::git::{Baseline, Compared, CurrentTree, FileStamp};
use crate::settings::FILE_NAME;

/// A listing stands for this many times as long as it took, which bounds its share of the time.
const REUSE_FACTOR: u32 = 20;
/// A keystroke waits for a listing only where the last one took less than this.
const UNNOTICED: Duration = Duration::from_millis(25);
/// How long after the last edit the listing is still kept up to date.
const ATTENTION: Duration = Duration::from_secs(3);
/// How many of the changed files an idle server looks at.
const MAX_WATCHED: usize = 200;

pub(super) struct Listing {
    pub tree: Result<Arc<CurrentTree>, Error>,
    stamps: BTreeMap<String, FileStamp>,
    baseline: Option<Baseline>,
    index: Option<FileStamp>,
    taken_at: (Instant, SystemTime),
    cost: Duration,
}

impl Listing {
    fn take(state: &RepoState) -> Self {
        let (taken_at, mut stamps) = ((Instant::now(), SystemTime::now()), BTreeMap::new());
        let index = state.git.as_ref().ok().map(|(repo, _)| repo.index_stamp());
        let tree = state.git.as_ref().map_err(Error::clone).and_then(|(repo, baseline)| {
            let mut tree = repo.current_tree(baseline, Compared::WorkTree)?;
            // Acceptances are written there even if git ignores it.
            tree.add(FILE_NAME.to_owned());
            stamps.extend(
                tree.changed_paths()
                    .into_iter()
                    .map(|path| (path.clone(), FileStamp::of(&repo.root.join(path)))),
            );
            Ok(Arc::new(tree))
        });
        Self {
            tree,
            stamps,
            baseline: state.baseline().cloned(),
            index,
            taken_at,
            cost: taken_at.0.elapsed(),
        }
    }

    /// The paths at which the disk may differ from what it was for `earlier`.
    pub fn changes_since(&self, earlier: &Listing) -> BTreeSet<String> {
        let is_same = |path: &&String| {
            earlier.stamps.get(*path).is_some_and(|stamp| {
                self.stamps.get(*path) == Some(stamp) && stamp.is_settled_at(earlier.taken_at.1)
            })
        };
        self.stamps.keys().chain(earlier.stamps.keys()).filter(|path| !is_same(path)).cloned().collect()
    }

    fn age(&self) -> Duration {
        self.taken_at.0.elapsed()
    }

    fn is_outdated(&self, state: &RepoState) -> bool {
        let Ok((repo, _)) = &state.git else { return false };
        let has_moved = |(path, stamp): (&String, &FileStamp)| FileStamp::of(&repo.root.join(path)) != *stamp;
        self.index != Some(repo.index_stamp())
            || self.stamps.iter().take(MAX_WATCHED).any(has_moved)
            || (self.tree.is_err() && self.age() > RETRY_AFTER)
    }
}

/// How current a listing has to be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freshness {
    /// Any will do, unless files are known to have changed.
    Known,
    Recent,
    /// Taken anew, unless that takes long.
    Cheap,
    Exact,
}

#[derive(Default)]
struct Kept {
    listing: Option<Arc<Listing>>,
    edited_at: Option<Instant>,
    changed_at: Option<Instant>,
}

#[derive(Default)]
pub(super) struct ChangedFiles(Mutex<Kept>);

impl ChangedFiles {
    fn fresh(&self, state: &RepoState) -> Arc<Listing> {
        let (listing, mut kept) = (Arc::new(Listing::take(state)), self.0.lock());
        if kept.listing.as_ref().is_none_or(|other| other.taken_at.0 <= listing.taken_at.0) {
            kept.listing = Some(listing.clone());
        }
        listing
    }

    /// In a large repository this may be behind the disk until [`Self::catch_up`] has run.
    pub fn cached(&self, state: &RepoState, freshness: Freshness) -> Arc<Listing> {
        let kept = self.0.lock();
        let usable = kept.listing.clone().filter(|listing| {
            let is_current = kept.changed_at < Some(listing.taken_at.0)
                && (freshness == Freshness::Known
                    || (freshness == Freshness::Recent && listing.age() < listing.cost * REUSE_FACTOR));
            listing.baseline.as_ref() == state.baseline()
                && (listing.tree.is_ok() || listing.age() < RETRY_AFTER)
                && freshness != Freshness::Exact
                && (is_current || listing.cost > UNNOTICED)
        });
        drop(kept);
        usable.unwrap_or_else(|| self.fresh(state))
    }

    pub fn expire(&self) {
        self.0.lock().changed_at = Some(Instant::now());
    }

    pub fn note_edit(&self) {
        self.0.lock().edited_at = Some(Instant::now());
    }

    /// Lists the files again if they may have changed, and says whether it did.
    pub fn catch_up(&self, state: &RepoState) -> bool {
        let kept = self.0.lock();
        let Some(listing) = kept.listing.clone() else { return false };
        let is_in_use = kept.edited_at.is_some_and(|edited_at| edited_at.elapsed() < ATTENTION);
        let is_due = kept.changed_at > Some(listing.taken_at.0)
            || (is_in_use && listing.age() > listing.cost * REUSE_FACTOR);
        drop(kept);
        (is_due || listing.is_outdated(state)).then(|| self.fresh(state)).is_some()
    }
}
