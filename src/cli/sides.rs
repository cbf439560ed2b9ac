//! Choosing the two sides of a repository that are compared, and the settings that judge them.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::Workspace;
use crate::error::{Error, ErrorKind};
use crate::files::{Log, LogContent, folder_of};
use crate::git::{self, Baseline, Compared, CurrentTree, Repo, real_path};
use crate::report::Report;
use crate::settings::{FILE_NAME, Patterns, Policy, Settings};

/// What a command was asked to compare.
#[derive(Clone, Copy, Default)]
pub(super) struct Request<'a> {
    pub base: Option<&'a str>,
    /// A commit, in place of the work tree.
    pub head: Option<&'a str>,
    pub staged: bool,
    /// Whether the baseline is `base` itself, and not its merge base with the head.
    pub is_exact: bool,
    /// Whether the head's settings hold in full, as for release notes, where no gate could be switched off.
    pub trusts_head: bool,
    /// A settings file, in place of the repository's.
    pub config: Option<&'a Path>,
    /// Files, folders or patterns of recorded calls.
    pub calls: &'a [String],
    /// Whether the tools that the agent does not use are reported too, as when the command line names a tool.
    pub ignores_uses: bool,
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
    Repo::around(&real_path(start)).unwrap_or(Err(Error::new(ErrorKind::Usage, outside)))
}

/// The settings that `--config` names.
pub(super) fn named_settings(config: &Path) -> Result<Settings, Error> {
    let name = config.to_string_lossy();
    git::read_settings(config, &name)?.ok_or(Error::new(ErrorKind::Settings, "no such file").in_file(&name))
}

/// The files that each `--calls` names. A shell may have left a pattern as it was.
pub(super) fn named_logs(paths: &[String]) -> Vec<(String, Vec<Log>)> {
    paths.iter().map(|path| (path.clone(), logs_named_by(path))).collect()
}

fn logs_named_by(argument: &str) -> Vec<Log> {
    let path = Path::new(argument);
    if path.is_dir() {
        return git::logs_under(path, argument);
    }
    if path.exists() {
        return vec![Log { path: argument.to_owned(), content: LogContent::OnDisk(path.to_owned()) }];
    }
    let Some(wildcard) = argument.find(['*', '?', '[']) else { return Vec::new() };
    let Ok(glob) = globset::GlobBuilder::new(argument).literal_separator(true).build() else {
        return Vec::new();
    };
    let (glob, folder) = (glob.compile_matcher(), folder_of(&argument[..wildcard]));
    let mut logs = git::logs_under(&Path::new(".").join(folder), folder);
    logs.retain(|log| glob.is_match(&log.path));
    logs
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

/// The `base` setting that holds in place of the branch's own.
struct TrustedBase {
    base: Option<String>,
    /// Whose settings it is from, as in "main's".
    owner: String,
}

fn note_on_overruled(keys: &str, owner: &str) -> String {
    format!(
        "{FILE_NAME} differs from {owner} copy in `{keys}`; {owner} is used until the change lands \
         (`--config {FILE_NAME}` uses the new one)"
    )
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

    /// A branch cannot choose its own baseline. `None` if the `base` of its `current` settings may stand.
    fn trusted_base(&self, repo: &Arc<Repo>, current: &Settings) -> Result<Option<TrustedBase>, Error> {
        let base_at = |commit: Option<&str>| -> Result<Option<String>, Error> {
            Ok(committed_settings(repo, commit, None, current)?.0.base)
        };
        if let Some((branch, tip)) = repo.default_branch() {
            let base = base_at(Some(&tip))?;
            if base == current.base {
                return Ok(None);
            }
            if base.is_some() || !self.may_introduce_base(repo, current, &tip) {
                return Ok(Some(TrustedBase { base, owner: format!("{branch}'s") }));
            }
        }
        let base = base_at(repo.baseline_for(current.base.as_deref(), self.head)?.commit.as_deref())?;
        if base.is_none() || base == current.base {
            return Ok(None);
        }
        Ok(Some(TrustedBase { base, owner: "the baseline's".to_owned() }))
    }

    /// Where the default branch, at `tip`, names no base: whether the one that `current` names hides nothing.
    /// That is so on the default branch itself, and where it gives the same baseline as the default branch.
    fn may_introduce_base(&self, repo: &Repo, current: &Settings, tip: &str) -> bool {
        let Ok(fork) = repo.baseline_for(Some(tip), self.head) else { return true };
        fork.head.as_deref() == Some(tip)
            || repo
                .baseline_for(current.base.as_deref(), self.head)
                .is_ok_and(|named| named.commit == fork.commit)
    }

    fn baseline(
        &self,
        repo: &Arc<Repo>,
        settings: &Settings,
        notes: &mut Vec<String>,
    ) -> Result<Baseline, Error> {
        let mut base = self.base.map(str::to_owned).or(settings.base.clone());
        if self.base.is_none()
            && self.config.is_none()
            && let Some(trusted) = self.trusted_base(repo, settings)?
        {
            notes.push(note_on_overruled("base", &trusted.owner));
            base = trusted.base;
        }
        match base.as_deref() {
            Some(base) if self.is_exact => repo.exact_baseline(base, self.head),
            base => repo.baseline_for(base, self.head),
        }
    }

    /// A change cannot switch off its own gate, so the baseline's settings overrule the current ones.
    pub fn open(&self, repo: Arc<Repo>) -> Result<Sides, Error> {
        if repo.is_bare && self.head.is_none() {
            let cause = "a bare repository has no work tree; name two revisions with `--base A --head B`";
            return Err(Error::new(ErrorKind::Usage, cause));
        }
        let mut settings = self.current_settings(&repo)?;
        let mut notes = Vec::new();
        let baseline = self.baseline(&repo, &settings, &mut notes)?;
        let (committed, error) =
            committed_settings(&repo, baseline.commit.as_deref(), self.config, &settings)?;
        if let Some(error) = error {
            notes.push(format!("the baseline's settings are not valid, so the defaults apply ({error})"));
        }
        if self.config.is_none() && baseline.commit.is_some() && !self.trusts_head {
            let overruled_keys = settings.overrule_with(&committed);
            if !overruled_keys.is_empty() {
                notes.push(note_on_overruled(&overruled_keys.join("`, `"), "the baseline's"));
            }
        }
        settings.named_logs = named_logs(self.calls);
        if self.ignores_uses || self.trusts_head {
            settings.uses = Patterns::default();
        }
        let policy = Arc::new(Policy { settings, baseline: committed });
        let compared = self.compared();
        let current = repo.current_tree(&baseline, compared)?;
        Ok(Sides { repo, baseline, current, compared, policy, notes })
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
        let merged = match self.compared {
            Compared::WorkTree | Compared::Index => self.repo.merged_branch(&self.baseline),
            Compared::Commit => None,
        };
        Workspace::with_merge(old, Arc::new(self.current), paths, self.policy, merged)
    }
}
