//! Which files a change affects, and running the checks over them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::changed_file::State;
use super::unread::UnreadFile;
use super::{Cancellation, FileFindings, FixInput, Workspace, WorkspaceFindings};
use crate::checks::{self, Context, FileAnalysis, FilePair, Finding};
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

pub(super) fn find_witnesses(comparisons: &[Comparison], findings: &mut [Finding]) {
    let mut witnesses: Vec<_> = comparisons.iter().map(validate::Witnesses::new).collect();
    for finding in findings {
        if finding.rule() == Rule::ToolAdded
            && let Some(tool) = finding.new_tool
        {
            finding.preview = Some(Arc::new(ToolPreview::of(&comparisons[finding.comparison].new, &tool)));
        }
        if finding.rule().default_severity() >= Severity::Risky
            && let Some(difference) = finding.difference()
        {
            finding.witness = witnesses[finding.comparison].find(difference);
        }
    }
}

/// The files that a change bears on.
#[derive(Default)]
struct Affected {
    /// The changed tool files and those that refer to an edited file, in the order of their paths.
    pairs: Vec<FilePair>,
    unread: BTreeMap<&'static str, UnreadFile>,
}

impl Workspace {
    fn with_context<T>(&self, check: impl FnOnce(&Context<'_>) -> T) -> T {
        check(&Context {
            old: &*self.0.old.files,
            new: &*self.0.new,
            policy: &self.0.policy,
            paths: &self.0.paths,
            is_edited: &|file| self.is_edited(file),
            is_in_use: &|path| self.is_in_use(path),
            is_of_two_files: self.0.changed.is_everything(),
            moves: &|| self.moves().clone(),
            code_tools: &|| self.code_for_search(),
        })
    }

    /// Searches the repository at the first call for a baseline.
    pub fn referrers(&self) -> &Result<Referrers, Error> {
        let old = &self.0.old;
        old.referrers.get_or_init(|| {
            Referrers::of_baseline(&*old.files, &*self.0.new, &self.0.paths, old.store.as_deref())
        })
    }

    fn is_in_use(&self, path: &str) -> bool {
        let was_named_to_compare = self.0.changed.is_everything();
        if was_named_to_compare || self.0.policy.settings.includes(path) {
            return true;
        }
        match self.referrers() {
            Ok(referrers) => referrers.reaching([path]).into_iter().any(|referrer| referrer != path),
            Err(_) => true,
        }
    }

    fn is_unchanged(&self, path: &str) -> bool {
        !self.0.paths.contains(path) && self.state(FileId::new(path)).is_none()
    }

    /// An unchanged file, if it has tools.
    fn unchanged_pair(&self, path: &str) -> Option<FilePair> {
        if self.0.policy.settings.excludes(path) {
            return None;
        }
        match self.load_file(path).state(&self.0.old.label)? {
            State::Tools(pair) => Some(pair.clone()),
            State::Unread(_) | State::Failed(_) => None,
        }
    }

    /// Errors and notes go into `checked`.
    fn affected(&self, checked: &mut WorkspaceFindings) -> Affected {
        let mut affected = Affected::default();
        for (file, state) in &self.0.states {
            match state {
                State::Tools(pair) => affected.pairs.push(pair.clone()),
                State::Unread(unread) => _ = affected.unread.insert(file.path(), unread.clone()),
                State::Failed(error) => checked.errors.push(error.clone()),
            }
        }
        for (file, state) in self.0.code_states.iter() {
            if let State::Unread(unread) = state {
                affected.unread.insert(file.path(), unread.clone());
            }
        }
        if self.0.changed.reference_targets().next().is_none() {
            return affected;
        }
        match self.referrers() {
            Ok(referrers) => {
                checked.notes.extend(self.note_on_unsearched_files(referrers));
                self.add_referrers(referrers, &mut affected);
            }
            Err(error) => checked.errors.push(error.clone()),
        }
        affected
    }

    fn note_on_unsearched_files(&self, referrers: &Referrers) -> Option<String> {
        let unsearched = Vec::from_iter(referrers.unsearched.iter().filter(|path| self.is_unchanged(path)));
        let first = unsearched.first()?;
        let files = count(unsearched.len(), "unchanged file");
        Some(format!("{files} could not be read, and may refer to a changed one (first: {first})"))
    }

    fn add_referrers(&self, referrers: &Referrers, affected: &mut Affected) {
        for path in referrers.reaching(self.0.changed.reference_targets()) {
            if self.0.policy.settings.excludes(path) {
                continue;
            }
            for unread in self.unfollowed_edits(&self.load_file(path), referrers.has_includes) {
                affected.unread.insert(unread.file.path(), unread);
            }
            if self.is_unchanged(path)
                && let Some(pair) = self.unchanged_pair(path)
                && self.refers_to_an_edit(&pair)
            {
                affected.pairs.push(pair);
            }
        }
        affected.pairs.sort_by_cached_key(FilePair::path);
    }

    pub(super) fn check_file(&self, pair: &FilePair) -> Result<FileAnalysis, Error> {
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
        self.apply_acceptances(&mut file);
        self.take_unused_changes(&mut file);
        file.findings.retain(|finding| !self.is_left_to_merged_branch(finding));
        Ok(FixInput { workspace: self.clone(), file, cancellation: Cancellation::default() })
    }

    /// The checks that need no search, over all affected files. After an edit, only the files that it bears on
    /// are compared again.
    pub fn check_files(&self) -> WorkspaceFindings {
        self.check_files_except(None)
    }

    pub fn check_files_except(&self, skipped: Option<FileId>) -> WorkspaceFindings {
        let mut checked = WorkspaceFindings::default();
        let Affected { pairs, unread } = self.affected(&mut checked);
        for pair in pairs.iter().filter(|pair| Some(pair.file) != skipped) {
            match self.cached_findings(pair) {
                Ok(findings) => checked.files.push(findings),
                Err(error) => checked.add_failure(pair.file, error),
            }
        }
        self.finish(checked, unread)
    }

    /// Every check, over all affected files.
    pub fn check(&self, witnesses: Witnesses) -> WorkspaceFindings {
        let mut checked = self.check_with(witnesses, checks::check_repository);
        checked.notes.extend(self.notes_on_misdirected_acceptances());
        checked
    }

    /// The checks of each affected file, and then `check_together` over all of them. That gives notes for the report.
    pub(super) fn check_with(
        &self,
        witnesses: Witnesses,
        check_together: impl FnOnce(&mut [FileAnalysis], &Context<'_>) -> Result<Vec<String>, Error>,
    ) -> WorkspaceFindings {
        let mut checked = WorkspaceFindings::default();
        let Affected { pairs, unread } = self.affected(&mut checked);
        let mut analyses = Vec::new();
        for pair in &pairs {
            match self.check_file(pair) {
                Ok(analysis) => analyses.push(analysis),
                Err(error) => checked.add_failure(pair.file, error),
            }
        }
        match self.with_context(|context| check_together(&mut analyses, context)) {
            Ok(notes) => checked.notes.extend(notes),
            Err(error) => checked.errors.push(error),
        }
        for mut analysis in analyses {
            if witnesses == Witnesses::Found {
                find_witnesses(&analysis.comparisons, &mut analysis.findings);
            }
            checked.files.push(Arc::new(FileFindings::of(analysis, self)));
        }
        self.finish(checked, unread)
    }

    /// The steps that need the findings of all files.
    fn finish(
        &self,
        mut checked: WorkspaceFindings,
        mut unread: BTreeMap<&'static str, UnreadFile>,
    ) -> WorkspaceFindings {
        for part in checked.files.iter().filter_map(|file| file.unread_part.as_ref()) {
            unread.insert(part.file.path(), part.clone());
        }
        checked.unread = unread.values().map(|file| self.report_unread(file)).collect();
        checked.notes.extend(self.notes_on_uses());
        checked.drop_repeats();
        self.drop_merged_changes(&mut checked);
        checked
    }
}
