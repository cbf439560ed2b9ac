//! Which findings are accepted. Only an acceptance that the baseline lacks counts, so that an old
//! one never hides a later break.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use super::unread::UnreadFile;
use crate::acceptance::{Acceptance, Digest, Target, in_code, in_comments};
use crate::change::{UnjudgedEdit, Unread};
use crate::checks::{FileAnalysis, FilePair, Finding};
use crate::files::{FileTree, SourceKind};
use crate::rules::Rule;
use crate::settings::{FILE_NAME, Policy};
use crate::syntax::Tree;
use crate::text::{FileId, Span, clip};

/// A hint about an acceptance that has no effect.
#[derive(Clone, Debug)]
pub struct Remark {
    /// `None` if the acceptance is in the settings.
    pub span: Option<Span>,
    /// `None` if the acceptance could not be read.
    pub target: Option<Target>,
    pub message: String,
}

impl Remark {
    /// Whether a search of the repository may yet find what the acceptance names.
    pub fn awaits_search(&self) -> bool {
        self.target
            .as_ref()
            .is_some_and(|target| matches!(target.rule, Rule::StaleReference | Rule::CopyDiffers))
    }
}

/// A comment or an item of the settings that is meant as an acceptance.
struct Written {
    /// `None` in the settings.
    span: Option<Span>,
    /// The error says what is wrong with its words.
    acceptance: Result<Acceptance, String>,
}

/// All of an acceptance but its reason, since a reworded reason does not make it new.
type Identity = Result<(Target, Vec<Digest>), String>;

impl Written {
    fn identity(&self) -> Identity {
        self.acceptance.clone().map(|acceptance| (acceptance.target, acceptance.digests))
    }

    fn in_comments_of(tree: &Tree) -> impl Iterator<Item = Self> {
        in_comments(tree).into_iter().map(|(span, acceptance)| Self { span: Some(span), acceptance })
    }

    /// Nothing if the file is absent.
    fn in_code_of(files: &dyn FileTree, file: FileId) -> Vec<Self> {
        let Ok(Some(source)) = files.read(file.path()) else { return Vec::new() };
        in_code(&source).into_iter().map(|(span, acceptance)| Self { span: Some(span), acceptance }).collect()
    }

    fn in_settings(acceptance: &Acceptance) -> Self {
        Self { span: None, acceptance: Ok(acceptance.clone()) }
    }
}

/// The acceptances of one file that the baseline does not have. `paths` are its new and old name.
fn new_acceptances(old: &[&Arc<Tree>], new: &Tree, paths: [&str; 2], policy: &Policy) -> Vec<Written> {
    let committed = || old.iter().flat_map(|tree| Written::in_comments_of(tree)).collect();
    without_committed(Written::in_comments_of(new).collect(), committed, paths, policy)
}

/// `current` and `committed` are the comments of each side. Those of the settings are added.
fn without_committed(
    mut current: Vec<Written>,
    committed: impl FnOnce() -> Vec<Written>,
    paths: [&str; 2],
    policy: &Policy,
) -> Vec<Written> {
    current.extend(policy.settings.acceptances(paths).map(Written::in_settings));
    if current.is_empty() {
        return current;
    }
    let mut committed = committed();
    committed.extend(policy.baseline.acceptances(paths).map(Written::in_settings));

    // How many more of each there are than in the baseline.
    let mut surplus: FxHashMap<Identity, isize> = FxHashMap::default();
    for written in &current {
        *surplus.entry(written.identity()).or_default() += 1;
    }
    for written in &committed {
        *surplus.entry(written.identity()).or_default() -= 1;
    }

    // Of several with one identity, the new one is that with a new reason, or else the last.
    let committed = committed.iter().filter_map(|written| written.acceptance.as_ref().ok());
    let old_reasons: FxHashSet<_> = committed.map(|old| (&old.target, &old.reason)).collect();
    current.reverse();
    current.sort_by_key(|written| {
        written.acceptance.as_ref().is_ok_and(|one| old_reasons.contains(&(&one.target, &one.reason)))
    });
    current.retain(|written| {
        let left = surplus.entry(written.identity()).or_default();
        *left -= 1;
        *left >= 0
    });
    current
}

type ByTarget = FxHashMap<Target, Vec<Acceptance>>;

fn by_target(all: &[Written]) -> ByTarget {
    let mut grouped = ByTarget::default();
    for acceptance in all.iter().filter_map(|written| written.acceptance.as_ref().ok()) {
        grouped.entry(acceptance.target.clone()).or_default().push(acceptance.clone());
    }
    grouped
}

fn reason_for(finding: &Finding, acceptances: &ByTarget) -> Option<String> {
    let with_target = acceptances.get(&finding.target)?;
    Some(finding.edit_digests().covered_by(with_target)?.reason.clone())
}

fn wildcard_hint(words: &str) -> &'static str {
    if words.contains(['*', '?']) {
        "; there are no wildcards, but `toolwatch accept` writes a line for each change"
    } else {
        ""
    }
}

/// `None` if the file is absent or does not parse.
fn tree_in(files: &dyn FileTree, file: FileId) -> Option<Arc<Tree>> {
    files.read(file.path()).ok()??.tree().ok()
}

/// The old versions of the file's tools. One that came from another file may have brought old comments along.
fn old_trees(analysis: &FileAnalysis) -> Vec<&Arc<Tree>> {
    analysis.comparisons.iter().map(|comparison| &comparison.old.file.tree).collect()
}

impl Workspace {
    /// A note for each new acceptance in the settings whose file neither side has.
    pub(super) fn notes_on_misdirected_acceptances(&self) -> Vec<String> {
        let Policy { settings, baseline } = &**self.policy();
        let mut notes = Vec::new();
        for entry @ (path, acceptance) in &settings.accept {
            let is_absent =
                [&self.old().files, self.files()].iter().all(|files| matches!(files.read(path), Ok(None)));
            if is_absent && !baseline.accept.contains(entry) {
                let words = clip(&format!("{path} {}", acceptance.target), 200);
                notes.push(format!(
                    "{FILE_NAME}: the acceptance `{words}` names no file{}",
                    wildcard_hint(path)
                ));
            }
        }
        notes
    }

    fn old_file_of(&self, file: FileId) -> FileId {
        self.pair(file).map_or(file, |pair| pair.old_file)
    }

    /// Whether the file's comments are those of a programming language.
    pub fn is_code(&self, file: FileId) -> bool {
        SourceKind::of(file.path()).language().is_some() && self.pair(file).is_none_or(FilePair::is_code)
    }

    fn new_acceptances_in_code(&self, file: FileId) -> Vec<Written> {
        let current = Written::in_code_of(&**self.files(), file);
        without_committed(current, || self.old_comments_for(file), [file.path(); 2], self.policy())
    }

    /// The baseline's comments in this file, and those that other files have lost, which moved code may have brought.
    fn old_comments_for(&self, file: FileId) -> Vec<Written> {
        let mut comments = Written::in_code_of(&*self.old().files, file);
        let language = SourceKind::of(file.path()).language();
        for path in self.changed_paths() {
            if path == file.path() || SourceKind::of(path).language() != language {
                continue;
            }
            let mut lost = Written::in_code_of(&*self.old().files, FileId::new(path));
            if lost.is_empty() {
                continue;
            }
            for kept in Written::in_code_of(&**self.files(), FileId::new(path)) {
                if let Some(position) = lost.iter().position(|old| old.identity() == kept.identity()) {
                    lost.remove(position);
                }
            }
            comments.extend(lost);
        }
        comments
    }

    /// The targets of this file's acceptances, in comments or the settings, that the baseline does not have.
    pub fn newly_accepted(&self, file: FileId) -> FxHashSet<Target> {
        if self.is_code(file) {
            return by_target(&self.new_acceptances_in_code(file)).into_keys().collect();
        }
        let old_file = self.old_file_of(file);
        let old = tree_in(&*self.old().files, old_file);
        let new = tree_in(&**self.files(), file).unwrap_or_else(|| Arc::new(Tree::empty(file)));
        let paths = [file.path(), old_file.path()];
        by_target(&new_acceptances(&Vec::from_iter(&old), &new, paths, self.policy())).into_keys().collect()
    }

    /// An unread file as reports show it. Its acceptance is in the settings, since its comments are not read.
    pub(super) fn report_unread(&self, unread: &UnreadFile) -> Unread {
        let path = unread.file.path();
        let notice = Unread { file: path.to_owned(), message: unread.why.clone(), edit: None };
        let settings = self.policy().settings.for_file(path);
        let (Some(digests), Some(severity)) = (&unread.edit, settings.severity(Rule::UnprovenChange)) else {
            return notice;
        };
        let acceptances =
            by_target(&new_acceptances(&[], &Tree::empty(unread.file), [path; 2], self.policy()));
        let with_target = acceptances.get(&Target::unknown_tools_of(path));
        if let Some(acceptance) = with_target.and_then(|all| digests.covered_by(all)) {
            return Unread { message: format!("{} (accepted: {})", unread.why, acceptance.reason), ..notice };
        }
        let is_unproven = !settings.sets(Rule::UnprovenChange);
        Unread { edit: Some(UnjudgedEdit { severity, is_unproven, digests: digests.clone() }), ..notice }
    }

    fn acceptances_of_tool_file(&self, analysis: &FileAnalysis) -> Vec<Written> {
        let pair = &analysis.pair;
        if pair.is_code() {
            return self.new_acceptances_in_code(pair.file);
        }
        let paths = [pair.path(), pair.old_file.path()];
        let mut acceptances = new_acceptances(&old_trees(analysis), &pair.new.tree, paths, self.policy());
        // A baseline that does not parse has no comments to compare with, so its text is searched.
        if pair.old_error.is_some()
            && let Ok(Some(old)) = self.old().files.read(pair.old_file.path())
        {
            let is_in_old_text = |span: Span| old.text().contains(span.of(analysis.text()));
            acceptances.retain(|written| !written.span.is_some_and(is_in_old_text));
        }
        acceptances
    }

    /// For a finding that stands in a file that its tool refers to: the new acceptances of that file.
    fn acceptances_of_referenced_file(&self, analysis: &FileAnalysis, finding: &Finding) -> ByTarget {
        let file = finding.range.file;
        if finding.is_in_code && self.is_code(file) {
            return by_target(&self.new_acceptances_in_code(file));
        }
        let Some(new) = analysis.comparisons[finding.comparison].new.links().tree(file) else {
            return ByTarget::default();
        };
        let old_file = self.old_file_of(file);
        let old = tree_in(&*self.old().files, old_file);
        let mut all_old = old_trees(analysis);
        all_old.extend(&old);
        by_target(&new_acceptances(&all_old, new, [file.path(), old_file.path()], self.policy()))
    }

    /// Marks the accepted findings. An acceptance counts in the tool's file, and in a file that the tool refers to
    /// for the edits made there.
    pub(super) fn apply_acceptances(&self, analysis: &mut FileAnalysis) -> Vec<Remark> {
        let written = self.acceptances_of_tool_file(analysis);
        let in_tool_file = by_target(&written);
        let mut in_other_files: FxHashMap<FileId, ByTarget> = FxHashMap::default();
        for index in 0..analysis.findings.len() {
            let finding = &analysis.findings[index];
            let mut reason = reason_for(finding, &in_tool_file);
            if reason.is_none() && finding.range.file != analysis.pair.file {
                let in_other_file = in_other_files
                    .entry(finding.range.file)
                    .or_insert_with(|| self.acceptances_of_referenced_file(analysis, finding));
                reason = reason_for(finding, in_other_file);
            }
            analysis.findings[index].accepted = reason;
        }
        remarks(written, analysis)
    }
}

fn remarks(acceptances: Vec<Written>, analysis: &FileAnalysis) -> Vec<Remark> {
    if acceptances.is_empty() {
        return Vec::new();
    }
    // For each target that was found, whether any of its findings is accepted.
    let mut is_accepted: FxHashMap<&Target, bool> = FxHashMap::default();
    for finding in &analysis.findings {
        *is_accepted.entry(&finding.target).or_default() |= finding.accepted.is_some();
    }
    let of_unread_part = Target::unknown_tools_of(analysis.pair.path());
    let mut remarks = Vec::new();
    for Written { span, acceptance } in acceptances {
        let target = match acceptance {
            Ok(acceptance) => acceptance.target,
            Err(message) => {
                remarks.push(Remark { span, target: None, message });
                continue;
            }
        };
        let words = clip(&target.to_string(), 200);
        let message = match is_accepted.get(&target) {
            Some(true) => continue,
            None if target == of_unread_part => continue,
            Some(false) => {
                format!("the acceptance `{words}` was written for another edit; accept this one anew")
            }
            None => format!("the acceptance `{words}` matches no change{}", wildcard_hint(&words)),
        };
        remarks.push(Remark { span, target: Some(target), message });
    }
    remarks
}
