//! Choosing the two sides of a repository that are compared, and the settings that judge them.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::Workspace;
use crate::error::{Error, ErrorKind};
use crate::files::{Log, LogContent};
use crate::git::{self, Baseline, Compared, CurrentTree, Repo, real_path};
use crate::report::Report;
use crate::settings::{FILE_NAME, Policy, Settings};

/// What a command was asked to compare.
#[derive(Clone, Copy, Default)]
pub(super) struct Request<'a> {
    pub base: Option<&'a str>,
    /// A commit, in place of the work tree.
    pub head: Option<&'a str>,
    pub staged: bool,
    /// Whether the baseline is `base` itself, and not its merge base with the head.
    pub is_exact: bool,
    /// Whether the head's settings hold in full. They do where nothing passes or fails.
    pub trusts_head: bool,
    /// A settings file, in place of the repository's.
    pub config: Option<&'a Path>,
    /// Files, folders or patterns of recorded calls.
    pub calls: &'a [String],
}

pub(super) struct Sides {
    pub repo: Arc<Repo>,
    pub baseline: Baseline,
    pub current: CurrentTree,
    pub compared: Compared,
    pub policy: Arc<Policy>,
    /// What the report should say of the settings.
    pub notes: Vec<String>,
}

/// The repository that holds `start`.
pub(super) fn open_repo(start: &Path) -> Result<Arc<Repo>, Error> {
    let outside = "not inside a git repository; to compare two files, use `toolwatch diff OLD NEW`";
    Repo::around(&real_path(start)).unwrap_or(Err(Error::new(ErrorKind::Io, outside)))
}

/// The settings that `--config` names.
pub(super) fn named_settings(config: &Path) -> Result<Settings, Error> {
    let name = config.to_string_lossy();
    git::read_settings(config, &name)?.ok_or(Error::new(ErrorKind::Settings, "no such file").in_file(&name))
}

/// The files that each `--calls` names. A shell may have left a pattern as it was.
pub(super) fn named_logs(paths: &[String]) -> Vec<(String, Vec<Log>)> {
    let logs = |path: &str| match (Path::new(path), path.find(['*', '?', '['])) {
        (folder, _) if folder.is_dir() => git::logs_under(folder, path),
        (file, _) if file.exists() => {
            vec![Log { path: path.to_owned(), content: LogContent::OnDisk(file.to_owned()) }]
        }
        (_, wildcard) => {
            let folder = wildcard.map(|at| path[..at].rsplit_once('/').map_or("", |(folder, _)| folder));
            let glob = globset::GlobBuilder::new(path).literal_separator(true).build().ok();
            let Some((folder, glob)) = folder.zip(glob.map(|glob| glob.compile_matcher())) else {
                return Vec::new();
            };
            git::logs_under(&Path::new(".").join(folder), folder)
                .into_iter()
                .filter(|log| glob.is_match(&log.path))
                .collect()
        }
    };
    paths.iter().map(|path| (path.clone(), logs(path))).collect()
}

/// A commit's copy of the settings file that is in use, and why it is not valid if it is not.
pub(super) fn committed_settings(
    repo: &Arc<Repo>,
    commit: Option<&str>,
    config: Option<&Path>,
    current: &Settings,
) -> Result<(Settings, Option<Error>), Error> {
    let named = config.and_then(|path| repo.relative(&real_path(path)));
    repo.committed_settings(commit, &Vec::from_iter(named.as_deref().into_iter().chain([FILE_NAME])), current)
}

impl Request<'_> {
    fn compared(&self) -> Compared {
        match (self.head, self.staged) {
            (Some(_), _) => Compared::Commit,
            (None, true) => Compared::Index,
            (None, false) => Compared::WorkTree,
        }
    }

    fn current_settings(&self, repo: &Arc<Repo>) -> Result<Settings, Error> {
        match (self.config, self.compared()) {
            (Some(config), _) => named_settings(config),
            (None, Compared::WorkTree) => git::current_settings(&repo.root),
            (None, compared) => {
                git::settings_in(&repo.current_tree(&repo.baseline_for(self.head, self.head)?, compared)?)
            }
        }
    }

    /// A branch cannot choose its own baseline. Gives the `base` that holds in place of its own, and whose it is.
    fn overruling_base(
        &self,
        repo: &Arc<Repo>,
        own: &Settings,
    ) -> Result<Option<(Option<String>, String)>, Error> {
        let base_at =
            |commit: Option<&str>| committed_settings(repo, commit, None, own).map(|(copy, _)| copy.base);
        let baseline = |base: Option<&str>| repo.baseline_for(base, self.head);
        if let Some((branch, tip)) = repo.default_branch() {
            let trusted = base_at(Some(&tip))?;
            if trusted == own.base {
                return Ok(None);
            }
            // Where the default branch names no base, a branch may name the default branch.
            let fork = baseline(Some(&tip)).ok();
            let is_harmless = trusted.is_none()
                && fork.is_none_or(|fork| {
                    fork.head == Some(tip.clone())
                        || baseline(own.base.as_deref()).is_ok_and(|own| own.commit == fork.commit)
                });
            if !is_harmless {
                return Ok(Some((trusted, format!("{branch}'s"))));
            }
        }
        let committed = base_at(baseline(own.base.as_deref())?.commit.as_deref())?;
        Ok((committed.is_some() && committed != own.base).then(|| (committed, "the baseline's".to_owned())))
    }

    /// A change cannot switch off its own gate, so the baseline's settings overrule the current ones.
    pub fn open(&self, repo: Arc<Repo>) -> Result<Sides, Error> {
        if repo.is_bare && self.head.is_none() {
            let cause = "a bare repository has no work tree; name two revisions with `--base A --head B`";
            return Err(Error::new(ErrorKind::Io, cause));
        }
        let (mut settings, mut notes) = (self.current_settings(&repo)?, Vec::new());
        let overruled = |keys: &str, whose: &str| {
            format!(
                "{FILE_NAME} differs from {whose} copy in `{keys}`; {whose} is used until the change lands \
                 (`--config {FILE_NAME}` uses the new one)"
            )
        };
        let mut base = self.base.map(str::to_owned).or(settings.base.clone());
        if self.base.is_none()
            && self.config.is_none()
            && let Some((trusted, whose)) = self.overruling_base(&repo, &settings)?
        {
            notes.push(overruled("base", &whose));
            base = trusted;
        }
        let baseline = match base.as_deref().filter(|_| self.is_exact) {
            Some(base) => repo.exact_baseline(base, self.head)?,
            None => repo.baseline_for(base.as_deref(), self.head)?,
        };
        let (committed, error) =
            committed_settings(&repo, baseline.commit.as_deref(), self.config, &settings)?;
        notes.extend(
            error.map(|error| {
                format!("the baseline's settings are not valid, so the defaults apply ({error})")
            }),
        );
        if self.config.is_none() && baseline.commit.is_some() && !self.trusts_head {
            let keys = settings.guarded_by(&committed);
            notes.extend((!keys.is_empty()).then(|| overruled(&keys.join("`, `"), "the baseline's")));
        }
        settings.named_logs = named_logs(self.calls);
        let (compared, policy) = (self.compared(), Arc::new(Policy { settings, baseline: committed }));
        Ok(Sides {
            current: repo.current_tree(&baseline, compared)?,
            repo,
            baseline,
            compared,
            policy,
            notes,
        })
    }
}

impl Sides {
    /// An empty report that says what is compared.
    pub fn report(&self) -> Report {
        let current = match self.compared {
            Compared::WorkTree => "work tree",
            Compared::Index => "staged",
            Compared::Commit => &self.baseline.head_label,
        };
        Report {
            baseline: self.baseline.description(),
            labels: (self.baseline.label.clone(), current.to_owned()),
            notes: self.notes.clone(),
            ..Default::default()
        }
    }

    pub fn workspace(self) -> Workspace {
        let old = self.repo.old_tree(&self.baseline);
        let paths = self.current.changed_paths();
        Workspace::new(old, Arc::new(self.current), paths, self.policy)
    }
}
