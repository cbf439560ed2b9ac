//! Which commit to compare with.

use git2::{ErrorCode, Oid};

use super::{Repo, failure};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baseline {
    /// `None` before the first commit.
    pub commit: Option<String>,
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

    pub fn description(&self) -> String {
        match (self.commit.as_deref().and_then(|commit| commit.get(..7)), self.label.as_str()) {
            (None, _) => "HEAD (no commits yet)".to_owned(),
            (Some(short), base) if base == self.head_label || !self.is_merge_base => {
                format!("{base} ({short})")
            }
            (Some(short), base) => format!("the merge base of {base} and {} ({short})", self.head_label),
        }
    }
}

impl Repo {
    /// HEAD, or its merge base with `base`.
    pub fn baseline(&self, base: Option<&str>) -> Result<Baseline, Error> {
        self.baseline_for(base, None)
    }

    /// The same for another head.
    pub fn baseline_for(&self, base: Option<&str>, head: Option<&str>) -> Result<Baseline, Error> {
        let head_label = head.unwrap_or("HEAD").to_owned();
        let head = head.map_or_else(|| self.head(), |name| self.known(name).map(Some))?;
        let base = base.unwrap_or("HEAD");
        if base == head_label {
            return Ok(Baseline {
                commit: head.clone(),
                head,
                label: base.to_owned(),
                head_label,
                is_merge_base: false,
            });
        }
        let other = self.known(base)?;
        let tip =
            head.as_deref().ok_or_else(|| failure(format!("HEAD has no commit to compare with `{base}`")))?;
        let found = self.ask(|library| library.merge_base(Oid::from_str(&other)?, Oid::from_str(tip)?));
        let commit = match found {
            Some(commit) => Some(commit.to_string()),
            None => self.git_lookup(&["merge-base", &other, tip])?,
        };
        let commit = commit.ok_or_else(|| {
            self.missing(format!("`{base}` and {head_label} have no commit in common"), base)
        })?;
        Ok(Baseline { commit: Some(commit), head, label: base.to_owned(), head_label, is_merge_base: true })
    }

    /// `base` itself, even if the head does not descend from it.
    pub fn exact_baseline(&self, base: &str, head: Option<&str>) -> Result<Baseline, Error> {
        Ok(Baseline {
            commit: Some(self.known(base)?),
            label: base.to_owned(),
            ..self.baseline_for(head, head)?
        })
    }

    fn known(&self, revision: &str) -> Result<String, Error> {
        self.commit(revision)?.ok_or_else(|| self.missing(format!("unknown revision `{revision}`"), revision))
    }

    /// The lines that the commits after the baseline added to these files, the latest first.
    pub fn lines_added(&self, range: &Baseline, paths: &[String]) -> Option<Vec<String>> {
        let range = format!("{}..{}", range.commit.as_ref()?, range.head.as_ref()?);
        let log =
            ["log", "--format=", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", &range, "--"];
        let patches =
            self.git_text(&Vec::from_iter(log.into_iter().chain(paths.iter().map(String::as_str)))).ok()?;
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

    /// The commit of a full name such as `MERGE_HEAD`. No process is started to learn that there is none.
    pub fn reference(&self, name: &str) -> Option<String> {
        match self.library {
            Some(_) => self.ask(|library| library.refname_to_id(name)).map(|id| id.to_string()),
            None => self.commit(name).ok().flatten(),
        }
    }

    fn head(&self) -> Result<Option<String>, Error> {
        let known = self.ask(|library| match library.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(Some(head?.peel_to_commit()?.id().to_string())),
        });
        match known {
            Some(head) => Ok(head),
            None => match self.git_lookup(&["rev-parse", "--quiet", "--verify", "HEAD"])? {
                Some(head) => Ok(Some(head)),
                // Fails for a damaged ref, which is not the same as a branch with no commits.
                None => self.git(&["symbolic-ref", "HEAD"]).map(|_| None),
            },
        }
    }

    fn commit(&self, revision: &str) -> Result<Option<String>, Error> {
        match self.ask(|library| Ok(library.revparse_single(revision)?.peel_to_commit()?.id())) {
            Some(commit) => Ok(Some(commit.to_string())),
            None => {
                let commit = format!("{revision}^{{commit}}");
                let found =
                    self.git_lookup(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]);
                found.or_else(|error| if self.library.is_some() { Ok(None) } else { Err(error) })
            }
        }
    }

    fn missing(&self, what: String, base: &str) -> Error {
        if !self.git_dirs[1].join("shallow").exists() {
            return failure(what);
        }
        let refspec = match base.strip_prefix("origin/") {
            Some(branch) => format!(" {branch}:refs/remotes/origin/{branch}"),
            None => String::new(),
        };
        failure(format!(
            "{what}. This clone is shallow: run `git fetch --unshallow origin{refspec}`, or in GitHub Actions \
             check out with `fetch-depth: 0`"
        ))
    }
}
