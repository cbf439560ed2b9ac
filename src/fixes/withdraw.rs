//! Takes acceptances out of comments and out of the settings.

use std::sync::Arc;

use super::patch::Patch;
use super::{Fix, subject};
use crate::acceptance::{Acceptance, in_code, in_comments, split_word};
use crate::analysis::Workspace;
use crate::checks::{FilePair, Finding};
use crate::files::Source;
use crate::settings::FILE_NAME;
use crate::syntax::Tree;
use crate::syntax::edit::Script;
use crate::text::{Edit, FileId, Span, line_end, line_start, next_line_start, starts_line};

/// A comment that is alone on its line takes the line with it.
fn removal(text: &str, comment: Span) -> Edit {
    let rest_of_line = &text[comment.end..line_end(text, comment.end)];
    if starts_line(text, comment.start) && rest_of_line.trim().is_empty() {
        return Edit::new(line_start(text, comment.start), next_line_start(text, comment.end), "");
    }
    Edit::new(text[..comment.start].trim_end_matches([' ', '\t']).len(), comment.end, "")
}

impl Patch {
    /// Removes each acceptance comment that `is_chosen`, which is asked in the order of the text.
    pub(super) fn remove_comments(
        &mut self,
        tree: &Tree,
        mut is_chosen: impl FnMut(&Acceptance) -> bool,
    ) -> Option<()> {
        let mut edits = Vec::new();
        for (span, acceptance) in in_comments(tree) {
            if acceptance.as_ref().is_ok_and(&mut is_chosen) {
                edits.push(removal(tree.text(), span));
            }
        }
        let result = self.edit(tree.file(), tree.text(), &edits)?.tree().ok()?;
        result.stream().same_meaning(tree.stream()).then_some(())
    }

    /// As [`Self::remove_comments`], for source code.
    pub(super) fn remove_comments_in_code(
        &mut self,
        source: &Source,
        mut is_chosen: impl FnMut(&Acceptance) -> bool,
    ) -> Option<()> {
        let mut edits = Vec::new();
        for (span, acceptance) in in_code(source) {
            if acceptance.as_ref().is_ok_and(&mut is_chosen) {
                edits.push(removal(source.text(), span));
            }
        }
        if !edits.is_empty() {
            self.edit(source.file, source.text(), &edits)?;
        }
        Some(())
    }

    /// For a file of any kind. One that is absent or does not parse has no comments.
    pub(super) fn remove_comments_in(
        &mut self,
        workspace: &Workspace,
        file: FileId,
        is_chosen: impl FnMut(&Acceptance) -> bool,
    ) -> Option<()> {
        let Some(source) = workspace.source(file) else { return Some(()) };
        if workspace.is_code(file) {
            return self.remove_comments_in_code(&source, is_chosen);
        }
        let Ok(tree) = source.tree() else { return Some(()) };
        self.remove_comments(&tree, is_chosen)
    }

    /// Removes each item of the settings' `accept` that `is_chosen`, which also gets the path that the item names.
    /// The key goes with the last item.
    pub(super) fn remove_settings(
        &mut self,
        tree: &Tree,
        mut is_chosen: impl FnMut(&str, &Acceptance) -> bool,
    ) -> Option<()> {
        let Some(list) = tree.stream().items().find_map(|root| root.list("accept")) else { return Some(()) };
        let mut script = Script::default();
        for item in list.items() {
            if let Some((path, words)) = split_word(item.text())
                && let Ok(acceptance) = Acceptance::parse(words)
                && is_chosen(&path, &acceptance)
            {
                script.removals.insert(item.id);
            }
        }
        if script.removals.is_empty() {
            return Some(());
        }
        if script.removals.len() == list.items().len() {
            if list.parent()?.entries().len() == 1 {
                return self.remove_all_but_comments(tree);
            }
            script.removals = [list.id].into_iter().collect();
        }
        self.write(&script, tree, tree)
    }
}

fn tree_of(workspace: &Workspace, file: FileId) -> Option<Arc<Tree>> {
    workspace.source(file)?.tree().ok()
}

/// Removes every acceptance of this finding, from wherever one counts.
pub fn withdraw(workspace: &Workspace, pair: &FilePair, finding: &Finding) -> Option<Fix> {
    finding.accepted.as_ref()?;
    let is_for_finding = |acceptance: &Acceptance| acceptance.target == finding.target;
    let mut patch = Patch::default();
    let mut paths = vec![pair.path(), pair.old_file.path()];
    patch.remove_comments_in(workspace, pair.file, is_for_finding)?;

    // An edit in a file that the tool refers to may be accepted there.
    let marked_file = finding.range.file;
    if marked_file != pair.file && !finding.is_from_search() {
        paths.push(marked_file.path());
        patch.remove_comments_in(workspace, marked_file, is_for_finding)?;
    }
    if let Some(settings) = tree_of(workspace, FileId::new(FILE_NAME)) {
        patch.remove_settings(&settings, |path, acceptance| {
            is_for_finding(acceptance) && paths.contains(&path)
        })?;
    }
    if patch.change.is_empty() {
        return None;
    }
    Some(Fix::new(format!("Withdraw the acceptance of {}", subject(finding)), patch))
}
