//! Which findings are accepted. Only an acceptance that the baseline lacks counts, so that an old
//! one never hides a later break.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use crate::acceptance::{Acceptance, Target, in_comments};
use crate::checks::FileAnalysis;
use crate::files::FileTree;
use crate::rules::Rule;
use crate::settings::{FILE_NAME, Policy};
use crate::syntax::Tree;
use crate::text::{FileId, Span, clip};

/// A word on an acceptance that has no effect.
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
        self.target.as_ref().is_some_and(|target| target.rule == Rule::StaleReference)
    }
}

/// An acceptance or what is wrong with it, and its place if it is a comment.
type Written = (Option<Span>, Result<Acceptance, String>);

/// The acceptances of one file that the baseline does not have. `paths` are its names in the settings.
fn new_acceptances(old: &[&Arc<Tree>], new: &Tree, paths: [&str; 2], policy: &Policy) -> Vec<Written> {
    let comments = in_comments(new).into_iter().map(|(span, read)| (Some(span), read));
    let in_settings = policy.settings.acceptances(paths).map(|acceptance| (None, Ok(acceptance.clone())));
    let mut current: Vec<Written> = comments.chain(in_settings).collect();
    current.reverse();
    if current.is_empty() {
        return current;
    }
    let mut committed: Vec<_> = old.iter().flat_map(|tree| in_comments(tree)).map(|(_, read)| read).collect();
    committed.extend(policy.baseline.acceptances(paths).cloned().map(Ok));

    let key = |read: &Result<Acceptance, String>| read.clone().map(|acceptance| acceptance.target);
    let mut surplus: FxHashMap<_, isize> = FxHashMap::default();
    for (read, step) in
        current.iter().map(|entry| (&entry.1, 1)).chain(committed.iter().map(|read| (read, -1)))
    {
        *surplus.entry(key(read)).or_default() += step;
    }
    let old_reasons: FxHashSet<_> =
        committed.iter().flatten().map(|old| (&old.target, &old.reason)).collect();
    // Of several that name one finding, the one with a reason of its own is the new one.
    current.sort_by_key(|(_, read)| {
        read.as_ref().is_ok_and(|own| old_reasons.contains(&(&own.target, &own.reason)))
    });
    current.retain(|(_, read)| {
        let left = surplus.entry(key(read)).or_default();
        *left -= 1;
        *left >= 0
    });
    current
}

fn reasons(written: &[Written]) -> FxHashMap<Target, String> {
    let read = written.iter().rev().filter_map(|(_, read)| read.clone().ok());
    read.map(|acceptance| (acceptance.target, acceptance.reason)).collect()
}

fn wildcard_hint(words: &str) -> &'static str {
    if words.contains(['*', '?']) {
        "; there are no wildcards, but `toolwatch accept` writes a line for each change"
    } else {
        ""
    }
}

impl Workspace {
    /// A note for each new acceptance in the settings whose file neither side has.
    pub(super) fn misdirected_acceptances(&self) -> impl Iterator<Item = String> {
        let Policy { settings, baseline } = &**self.policy();
        let is_absent = |path: &str| {
            [&self.old().files, self.files()].iter().all(|files| matches!(files.read(path), Ok(None)))
        };
        let lost = settings
            .accept
            .iter()
            .filter(move |entry| is_absent(&entry.0) && !baseline.accept.contains(entry));
        lost.map(|(path, acceptance)| {
            let words = clip(&format!("{path} {}", acceptance.target), 200);
            format!("{FILE_NAME}: the acceptance `{words}` names no file{}", wildcard_hint(path))
        })
    }

    /// What the acceptances for this file name, in comments or the settings, that the baseline does not have.
    pub fn newly_accepted(&self, file: FileId) -> FxHashSet<Target> {
        let old_file = self.pair(file).map_or(file, |pair| pair.old_file);
        let tree = |files: &dyn FileTree, file: FileId| {
            let tree = files.read(file.path()).ok().flatten().and_then(|source| source.tree().ok());
            tree.unwrap_or_else(|| Arc::new(Tree::empty(file)))
        };
        let (old, new) = (tree(&*self.old().files, old_file), tree(&**self.files(), file));
        reasons(&new_acceptances(&[&old], &new, [file.path(), old_file.path()], self.policy()))
            .into_keys()
            .collect()
    }
}

/// An acceptance counts in the tool's file, and in a file that the tool refers to for the edits made there.
pub(super) fn apply(analysis: &mut FileAnalysis, workspace: &Workspace) -> Vec<Remark> {
    let FileAnalysis { pair, comparisons, findings, .. } = analysis;
    let policy = workspace.policy();
    // A tool that came from another file may have brought that file's old comments along.
    let old_trees: Vec<_> = comparisons.iter().map(|comparison| &comparison.old.file.tree).collect();
    let mut own = new_acceptances(&old_trees, &pair.new.tree, [pair.path(), pair.old_file.path()], policy);
    // Nothing shows which comments are old in a baseline that does not parse, so its text is searched.
    if let Some(old) =
        pair.old_error.as_ref().and_then(|_| workspace.old().files.read(pair.old_file.path()).ok()?)
    {
        own.retain(|(span, _)| span.is_none_or(|span| !old.text().contains(span.of(pair.new.tree.text()))));
    }
    let mut by_file: FxHashMap<FileId, FxHashMap<Target, String>> =
        [(pair.file, reasons(&own))].into_iter().collect();
    for finding in findings.iter_mut() {
        let file = finding.range.file;
        by_file.entry(file).or_insert_with(|| {
            let Some(new) = comparisons[finding.comparison].new.links().tree(file) else {
                return FxHashMap::default();
            };
            let old_file = workspace.pair(file).map_or(file, |pair| pair.old_file);
            let old = workspace
                .old()
                .files
                .read(old_file.path())
                .ok()
                .flatten()
                .and_then(|source| source.tree().ok());
            let old: Vec<_> = old_trees.iter().copied().chain(&old).collect();
            reasons(&new_acceptances(&old, new, [file.path(), old_file.path()], policy))
        });
        finding.accepted =
            [pair.file, file].iter().find_map(|file| by_file[file].get(&finding.target)).cloned();
    }
    let found: FxHashSet<&Target> =
        findings.iter().filter(|_| !own.is_empty()).map(|finding| &finding.target).collect();
    let remark = |(span, read): &Written| match read {
        Ok(Acceptance { target, .. }) => (!found.contains(target)).then(|| {
            let words = target.to_string();
            let message =
                format!("the acceptance `{}` matches no change{}", clip(&words, 200), wildcard_hint(&words));
            Remark { span: *span, target: Some(target.clone()), message }
        }),
        Err(error) => Some(Remark { span: *span, target: None, message: error.clone() }),
    };
    own.iter().filter_map(remark).collect()
}
