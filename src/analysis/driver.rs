//! Which files a change affects, and running the checks over them.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::changed::{ChangedFile, State};
use super::{FileFindings, Workspace, WorkspaceFindings, accepted};
use crate::change::Unread;
use crate::checks::{self, Context, FileAnalysis, FilePair, Finding};
use crate::contract::Links;
use crate::diff::{Comparison, ToolPreview};
use crate::error::Error;
use crate::index::Referrers;
use crate::rules::{Rule, Severity};
use crate::text::{FileId, count};
use crate::validate;

/// Witnesses, and the previews of new tools, cost far more than findings, so they are left out where nobody looks at them.
#[derive(Clone, Copy, PartialEq)]
pub enum Witnesses {
    Found,
    LeftOut,
}

/// The analysis of one tool file, with the workspace that it is of. Fixes start from this.
pub struct FixInput {
    pub workspace: Workspace,
    pub file: FileAnalysis,
    /// Once it is requested, the search for a fix gives up.
    pub cancellation: Cancellation,
}

#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Deref for FixInput {
    type Target = FileAnalysis;

    fn deref(&self) -> &FileAnalysis {
        &self.file
    }
}

impl FixInput {
    /// Copies of its own findings, with their witnesses.
    pub fn with_witnesses<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Finding> {
        let mut findings: Vec<Finding> = findings.into_iter().cloned().collect();
        find_witnesses(&self.comparisons, &mut findings);
        findings
    }

    /// This analysis's own copy of a finding from another run over the same workspace.
    pub fn find(&self, finding: &Finding) -> Option<&Finding> {
        let key =
            |of: &Finding| (of.range, of.old_tool.map(|tool| tool.via), of.new_tool.map(|tool| tool.via));
        let mut alike =
            self.findings.iter().filter(|own| own.target == finding.target && key(own) == key(finding));
        alike.find(|own| {
            (&own.fact().before, &own.fact().after) == (&finding.fact().before, &finding.fact().after)
        })
    }
}

/// What stays true when other files are edited.
#[derive(Clone, Default)]
pub(super) struct Cache {
    results: FxHashMap<FileId, Arc<Cached>>,
    /// Unchanged files that may refer to an edited one.
    referrers: FxHashMap<&'static str, Arc<ChangedFile>>,
}

struct Cached {
    result: Arc<FileFindings>,
    /// What its references led to. They also keep those files parsed.
    links: Vec<Arc<Links>>,
    /// The files that it lost a tool to or gained one from, if a tool came or went.
    counterparts: Option<Vec<FilePair>>,
}

impl Cache {
    pub fn without(&self, paths: &BTreeSet<String>) -> Self {
        let mut cache = self.clone();
        let reads = |links: &Arc<Links>| links.paths.iter().any(|path| paths.contains(path));
        cache.results.retain(|_, cached| !cached.links.iter().any(reads));
        cache.referrers.retain(|path, _| !paths.contains(*path));
        cache
    }
}

fn find_witnesses(comparisons: &[Comparison], findings: &mut [Finding]) {
    let mut witnesses: Vec<_> = comparisons.iter().map(validate::Witnesses::new).collect();
    for finding in findings {
        finding.preview = finding
            .new_tool
            .filter(|_| finding.rule() == Rule::ToolAdded)
            .map(|tool| Arc::new(ToolPreview::of(&comparisons[finding.comparison].new, &tool)));
        let difference =
            finding.difference().filter(|_| finding.rule().default_severity() >= Severity::Risky);
        finding.witness = difference.and_then(|difference| witnesses[finding.comparison].find(difference));
    }
}

impl Workspace {
    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_context<T>(&self, check: impl FnOnce(&Context<'_>) -> T) -> T {
        check(&Context {
            old: &*self.0.old.files,
            new: &*self.0.new,
            policy: &self.0.policy,
            paths: &self.0.paths,
            is_edited: &|file| self.is_edited(file),
            moves: &|| self.moves().clone(),
        })
    }

    /// Searches the repository at the first call for a baseline.
    pub fn referrers(&self) -> &Result<Referrers, Error> {
        let old = &self.0.old;
        old.referrers.get_or_init(|| {
            Referrers::of_baseline(&*old.files, &*self.0.new, &self.0.paths, old.store.as_deref())
        })
    }

    /// An unchanged file, if it has tools.
    fn unchanged_pair(&self, path: &str) -> Option<FilePair> {
        let known = self.cache().referrers.get(path).cloned();
        let file = known.unwrap_or_else(|| {
            Arc::new(ChangedFile::load(&self.0.old, &*self.0.new, &self.0.policy.settings, path))
        });
        self.cache().referrers.insert(file.file.path(), file.clone());
        match file.state(&self.0.old.label) {
            Some(State::Tools(pair)) if !self.0.policy.settings.excludes(path) => Some(pair.clone()),
            _ => None,
        }
    }

    /// The changed tool files and those that refer to an edited file, in the order of their paths. What stands in
    /// the way goes into `checked`.
    fn affected(&self, checked: &mut WorkspaceFindings) -> Vec<FilePair> {
        let mut pairs = Vec::new();
        for (file, state) in &self.0.states {
            match state {
                State::Tools(pair) => pairs.push(pair.clone()),
                State::Unread(why) => {
                    checked.unread.push(Unread { file: file.path().to_owned(), message: why.clone() })
                }
                State::Failed(error) => checked.errors.push(error.clone()),
            }
        }
        if self.0.changed.targets().next().is_none() {
            return pairs;
        }
        let referrers = match self.referrers() {
            Ok(referrers) => referrers,
            Err(error) => {
                checked.errors.push(error.clone());
                return pairs;
            }
        };
        let unchanged =
            |path: &&str| !self.0.paths.contains(*path) && self.state(FileId::new(path)).is_none();
        let unsearched: Vec<&str> =
            referrers.unsearched.iter().map(String::as_str).filter(unchanged).collect();
        checked.notes.extend(unsearched.first().map(|first| {
            let files = count(unsearched.len(), "unchanged file");
            format!("{files} could not be read, and may refer to a changed one (first: {first})")
        }));
        let reaches_an_edit = |pair: &FilePair| {
            let is_edited = |links: &Links| links.paths.iter().any(|path| self.0.changed.is_edited(path));
            let known = self
                .cache()
                .results
                .get(&pair.file)
                .map(|cached| cached.links.iter().any(|links| is_edited(links)));
            known.unwrap_or_else(|| is_edited(&Links::follow(pair.new.tree.clone(), &*self.0.new)))
        };
        let candidates = referrers.reaching(self.0.changed.targets()).into_iter().filter(unchanged);
        pairs.extend(candidates.filter_map(|path| self.unchanged_pair(path)).filter(reaches_an_edit));
        pairs.sort_by_cached_key(FilePair::path);
        pairs
    }

    fn check_file(&self, pair: &FilePair) -> Result<FileAnalysis, Error> {
        self.with_context(|context| checks::check_file(pair, context))
            .map_err(|error| error.in_file(pair.path()))
    }

    /// The checks of one file that need no search. `None` if neither side holds tools.
    pub fn analyse(&self, file: FileId) -> Result<Option<FixInput>, Error> {
        let pair = match self.state(file) {
            Some(State::Tools(pair)) => Some(pair.clone()),
            Some(State::Failed(error)) => return Err(error.clone()),
            Some(State::Unread(_)) => None,
            None if self.0.paths.contains(file.path()) => None,
            None => self.unchanged_pair(file.path()),
        };
        pair.map(|pair| self.analyse_pair(&pair)).transpose()
    }

    pub fn analyse_pair(&self, pair: &FilePair) -> Result<FixInput, Error> {
        let mut file = self.check_file(pair)?;
        accepted::apply(&mut file, self);
        Ok(FixInput { workspace: self.clone(), file, cancellation: Cancellation::default() })
    }

    fn cached_result(&self, pair: &FilePair) -> Result<Arc<FileFindings>, Error> {
        let holds = |cached: &Arc<Cached>| {
            cached.result.pair.is_same(pair)
                && cached.counterparts.as_ref().is_none_or(|then| {
                    let now: Vec<_> = self.moves().counterparts(pair).collect();
                    now.len() == then.len() && now.iter().zip(then).all(|(now, then)| now.is_same(then))
                })
        };
        let known = self.cache().results.get(&pair.file).cloned();
        if let Some(cached) = known.filter(holds) {
            return Ok(cached.result.clone());
        }
        let analysis = self.check_file(pair)?;
        let sides = analysis.comparisons.iter().flat_map(|comparison| [&comparison.old, &comparison.new]);
        let cached = Cached {
            links: sides.map(|side| side.links().clone()).collect(),
            counterparts: analysis.uses_moves.then(|| self.moves().counterparts(pair).cloned().collect()),
            result: Arc::new(FileFindings::of(analysis, self)),
        };
        let result = cached.result.clone();
        self.cache().results.insert(pair.file, Arc::new(cached));
        Ok(result)
    }

    /// The checks that need no search, over all affected files. After an edit, only the files that it bears on
    /// are compared again.
    pub fn check_files(&self) -> WorkspaceFindings {
        self.check_files_except(None)
    }

    pub fn check_files_except(&self, skipped: Option<FileId>) -> WorkspaceFindings {
        let mut checked = WorkspaceFindings::default();
        for pair in self.affected(&mut checked).into_iter().filter(|pair| Some(pair.file) != skipped) {
            match self.cached_result(&pair) {
                Ok(result) => checked.files.push(result),
                Err(error) => checked.stop(pair.file, error),
            }
        }
        checked.join_files();
        checked
    }

    /// Every check, over all affected files.
    pub fn check(&self, witnesses: Witnesses) -> WorkspaceFindings {
        let (mut checked, mut analyses) = (WorkspaceFindings::default(), Vec::new());
        for pair in self.affected(&mut checked) {
            match self.check_file(&pair) {
                Ok(analysis) => analyses.push(analysis),
                Err(error) => checked.stop(pair.file, error),
            }
        }
        match self.with_context(|context| checks::check_repository(&mut analyses, context)) {
            Ok(notes) => checked.notes.extend(notes),
            Err(error) => checked.errors.push(error),
        }
        checked.notes.extend(self.misdirected_acceptances());
        for mut analysis in analyses {
            if witnesses == Witnesses::Found {
                find_witnesses(&analysis.comparisons, &mut analysis.findings);
            }
            checked.files.push(Arc::new(FileFindings::of(analysis, self)));
        }
        checked.join_files();
        checked
    }
}
