//! Which commit to compare with.

use super::Repo;
use crate::error::{Error, ErrorKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baseline {
    /// `None` before the first commit.
    pub commit: Option<String>,
    /// The commit that the new side is, or is based on.
    pub head: Option<String>,
    /// `HEAD`, or the revision that was asked for.
    pub label: String,
    /// What the head is called: `HEAD`, or the revision that was asked for.
    pub head_label: String,
    /// False if it is the very revision that was asked for.
    pub is_merge_base: bool,
}

impl Baseline {
    pub fn is_head(&self) -> bool {
        self.commit == self.head
    }

    /// For reports: `HEAD (1a2b3c4)`, or `the merge base of main and HEAD (1a2b3c4)`.
    pub fn description(&self) -> String {
        let Some(short_id) = self.commit.as_deref().and_then(|commit| commit.get(..7)) else {
            return "HEAD (no commits yet)".to_owned();
        };
        if self.is_merge_base && self.label != self.head_label {
            format!("the merge base of {} and {} ({short_id})", self.label, self.head_label)
        } else {
            format!("{} ({short_id})", self.label)
        }
    }
}

impl Repo {
    /// HEAD, or its merge base with `base`.
    pub fn baseline(&self, base: Option<&str>) -> Result<Baseline, Error> {
        self.baseline_for(base, None)
    }

    /// The merge base of the revisions `base` and `head`. Each is HEAD if it is not given.
    pub fn baseline_for(&self, base: Option<&str>, head: Option<&str>) -> Result<Baseline, Error> {
        let label = base.unwrap_or("HEAD").to_owned();
        let head_label = head.unwrap_or("HEAD").to_owned();
        let head = match head {
            Some(revision) => Some(self.commit_of(revision)?),
            None => self.backends.objects.head()?,
        };
        if label == head_label {
            return Ok(Baseline { commit: head.clone(), head, label, head_label, is_merge_base: false });
        }
        let base_commit = self.commit_of(&label)?;
        let Some(head_commit) = &head else {
            return Err(Error::new(
                ErrorKind::Usage,
                format!("HEAD has no commit to compare with `{label}`"),
            ));
        };
        let Some(commit) = self.backends.changes.merge_base(&base_commit, head_commit)? else {
            return Err(
                self.not_in_history(format!("`{label}` and {head_label} have no commit in common"), &label)
            );
        };
        Ok(Baseline { commit: Some(commit), head, label, head_label, is_merge_base: true })
    }

    /// `base` itself, even if the head does not descend from it.
    pub fn exact_baseline(&self, base: &str, head: Option<&str>) -> Result<Baseline, Error> {
        Ok(Baseline {
            commit: Some(self.commit_of(base)?),
            label: base.to_owned(),
            ..self.baseline_for(head, head)?
        })
    }

    fn commit_of(&self, revision: &str) -> Result<String, Error> {
        let commit = self.backends.changes.resolve(revision)?;
        commit.ok_or_else(|| self.not_in_history(format!("unknown revision `{revision}`"), revision))
    }

    /// The lines that the commits after the baseline added to these files, the latest first.
    pub fn lines_added(&self, range: &Baseline, paths: &[String]) -> Option<Vec<String>> {
        let range = format!("{}..{}", range.commit.as_ref()?, range.head.as_ref()?);
        let mut arguments = vec![
            "log",
            "--format=",
            "--unified=0",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            &range,
            "--",
        ];
        arguments.extend(paths.iter().map(String::as_str));
        let patches = self.program.text(&arguments).ok()?;
        Some(patches.lines().filter_map(|line| line.strip_prefix('+')).map(str::to_owned).collect())
    }

    /// The name and the commit of the branch that changes are merged into, if this clone has one.
    pub fn default_branch(&self) -> Option<(&'static str, String)> {
        const NAMES: [(&str, &str); 5] = [
            ("origin/HEAD", "refs/remotes/origin/HEAD"),
            ("origin/main", "refs/remotes/origin/main"),
            ("origin/master", "refs/remotes/origin/master"),
            ("main", "refs/heads/main"),
            ("master", "refs/heads/master"),
        ];
        NAMES.iter().find_map(|&(name, reference)| Some((name, self.reference(reference)?)))
    }

    /// The commit of a full name such as `MERGE_HEAD`.
    pub fn reference(&self, name: &str) -> Option<String> {
        self.backends.objects.reference(name)
    }

    /// The error for a revision that cannot be used. In a shallow clone it says how to fetch `revision`.
    fn not_in_history(&self, cause: String, revision: &str) -> Error {
        if !self.is_shallow() {
            return Error::new(ErrorKind::Usage, cause);
        }
        let refspec = match revision.strip_prefix("origin/") {
            Some(branch) => format!(" {branch}:refs/remotes/origin/{branch}"),
            None => String::new(),
        };
        let message = format!(
            "{cause}. This clone is shallow: run `git fetch --unshallow origin{refspec}`, or in GitHub Actions \
             check out with `fetch-depth: 0`"
        );
        Error::new(ErrorKind::Usage, message)
    }
}
