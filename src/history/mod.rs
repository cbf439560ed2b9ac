//! One tool through the commits of a repository.
//!
//! The walk goes from HEAD to the parents of each commit, and carries a [`Trail`]: what the tool is called there and
//! which files it comes from. A commit is compared with its parent only if it may have changed the tool.

mod excerpt;
mod parameter;
mod start;
mod step;
mod trail;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::trail::Trail;
use crate::analysis::{OldTree, Workspace, WorkspaceFindings};
use crate::change::Change;
use crate::error::{Error, ErrorKind};
use crate::git::{Commit, Repo};
use crate::index::Referrers;
use crate::report::log::{Log, LoggedCommit};
use crate::settings::{Policy, Settings};

struct Walk {
    repo: Arc<Repo>,
    policy: Arc<Policy>,
    /// Newest first. Everything else names a commit by its position here.
    commits: Vec<Commit>,
    /// The trails that have come to each commit, and are still to be followed.
    waiting: BTreeMap<usize, Vec<Trail>>,
    found: BTreeMap<usize, Vec<Change>>,
    errors: Vec<Error>,
    notes: Vec<String>,
}

/// The commits that changed the tool, or its parameter, up to `limit` of them.
pub fn log(
    repo: Arc<Repo>,
    settings: Settings,
    tool: &str,
    param: Option<&str>,
    limit: Option<usize>,
) -> Result<Log, Error> {
    let Some(head) = repo.baseline(None)?.head else {
        return Err(Error::new(ErrorKind::Usage, "the repository has no commits yet"));
    };
    let mut walk = Walk {
        commits: repo.commits(&head)?,
        repo,
        // With the same settings on both sides, today's acceptances cover no change of the past.
        policy: Arc::new(Policy { baseline: settings.clone(), settings }),
        waiting: BTreeMap::new(),
        found: BTreeMap::new(),
        errors: Vec::new(),
        notes: Vec::new(),
    };
    walk.start(tool, param)?;
    while limit.is_none_or(|limit| walk.found.len() < limit)
        && let Some((position, trails)) = walk.waiting.pop_first()
    {
        for trail in trails {
            walk.follow(position, trail)?;
        }
    }
    if let Some(param) = param
        && walk.found.is_empty()
        && walk.errors.is_empty()
    {
        return Err(Error::new(
            ErrorKind::NoTools,
            format!("`{tool}` never had a parameter named `{param}`"),
        ));
    }
    walk.into_log()
}

impl Walk {
    /// Compares `paths` between two commits. `old` is `None` before the first commit.
    fn compare(
        &self,
        old: Option<usize>,
        new: usize,
        paths: BTreeSet<String>,
    ) -> (Workspace, WorkspaceFindings) {
        let old = old.map(|position| &self.commits[position]);
        let old_files = self.repo.commit_tree(old.map(|commit| commit.id.as_str()));
        let old_tree = OldTree::new(Arc::new(old_files), old.map_or("", Commit::short_id));
        // The tool's own file is always among the paths, so no tree is searched for the files that refer to them.
        old_tree.referrers.get_or_init(|| Ok(Referrers::default()));
        let new_files = Arc::new(self.repo.commit_tree(Some(&self.commits[new].id)));
        let workspace = Workspace::new(old_tree, new_files, paths, self.policy.clone());
        let checked = workspace.check_files();
        (workspace, checked)
    }

    fn wait_at(&mut self, position: usize, trail: Trail) {
        let trails = self.waiting.entry(position).or_default();
        if !trails.iter().any(|other| other.is_same(&trail)) {
            trails.push(trail);
        }
    }

    /// Records what the commit did to the tool, and passes the trail on to its parents.
    fn follow(&mut self, position: usize, mut trail: Trail) -> Result<(), Error> {
        let parents = self.commits[position].parents.clone();
        // As in `git log`, a merge that took the tool from one parent is followed to that parent only.
        for &parent in &parents {
            if trail.advance_if_unchanged(&self.repo, &self.commits[parent])? {
                self.wait_at(parent, trail);
                return Ok(());
            }
        }

        let mut changes = self.step_to(parents.first().copied(), position, &trail)?;
        for &parent in parents.iter().skip(1) {
            // A merge itself made only the changes that no parent had.
            let against_other = self.step_to(Some(parent), position, &trail)?;
            changes.retain(|change| against_other.iter().any(|other| is_same_edit(change, other)));
        }
        for change in changes {
            let recorded = self.found.entry(position).or_default();
            if !recorded.contains(&change) {
                recorded.push(change);
            }
        }
        Ok(())
    }

    fn into_log(mut self) -> Result<Log, Error> {
        let ids: Vec<&str> = self.found.keys().map(|&position| self.commits[position].id.as_str()).collect();
        let mut authorships = self.repo.authorships(&ids)?;
        let mut commits = Vec::new();
        for (position, changes) in self.found {
            let commit = &self.commits[position];
            let Some(authorship) = authorships.remove(&commit.id) else {
                return Err(Error::new(ErrorKind::Io, format!("git has no author for {}", commit.id)));
            };
            if commit.parents.is_empty() && self.repo.is_shallow() {
                self.notes.push(format!(
                    "this clone is shallow, and its history ends at {}; `git fetch --unshallow` gets the rest",
                    commit.short_id()
                ));
            }
            commits.push(LoggedCommit {
                id: commit.id.clone(),
                author: authorship.author,
                date: authorship.date,
                subject: authorship.subject,
                changes,
            });
        }
        Ok(Log { commits, errors: self.errors, notes: self.notes })
    }
}

fn is_same_edit(one: &Change, other: &Change) -> bool {
    (one.rule, &one.param, &one.after) == (other.rule, &other.param, &other.after)
}
