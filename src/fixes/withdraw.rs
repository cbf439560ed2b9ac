//! Taking acceptances out of comments and of the settings.

use super::patch::Patch;
use super::{Fix, subject};
use crate::acceptance::{Acceptance, in_comments, split_word};
use crate::analysis::Workspace;
use crate::checks::{FilePair, Finding};
use crate::settings::FILE_NAME;
use crate::syntax::edit::Script;
use crate::syntax::{Node, Tree};
use crate::text::{Edit, Span, line_end, line_start, next_line_start, starts_line};

/// A comment on a line of its own goes with that line.
fn removal(text: &str, comment: Span) -> Edit {
    match starts_line(text, comment.start) && text[comment.end..line_end(text, comment.end)].trim().is_empty()
    {
        true => Edit::new(line_start(text, comment.start), next_line_start(text, comment.end), ""),
        false => Edit::new(text[..comment.start].trim_end_matches([' ', '\t']).len(), comment.end, ""),
    }
}

impl Patch {
    /// Removes the comments that `is_chosen`, which sees them in their order.
    pub(super) fn remove_comments(
        &mut self,
        tree: &Tree,
        mut is_chosen: impl FnMut(&Acceptance) -> bool,
    ) -> Option<()> {
        let chosen =
            in_comments(tree).into_iter().filter(|(_, read)| read.as_ref().is_ok_and(&mut is_chosen));
        let edits: Vec<Edit> = chosen.map(|(span, _)| removal(tree.text(), span)).collect();
        let result = self.edit(tree.file(), tree.text(), &edits)?.tree().ok()?;
        result.stream().same_meaning(tree.stream()).then_some(())
    }

    /// The same for the items of the settings, each with the path that it names.
    pub(super) fn remove_settings(
        &mut self,
        tree: &Tree,
        mut is_chosen: impl FnMut(&str, &Acceptance) -> bool,
    ) -> Option<()> {
        let Some(list) = tree.stream().items().find_map(|root| root.list("accept")) else { return Some(()) };
        let is_chosen = |item: &Node<'_>| {
            split_word(item.text())
                .is_some_and(|(path, words)| Acceptance::parse(words).is_ok_and(|one| is_chosen(&path, &one)))
        };
        let mut script = Script {
            removals: list.items().filter(is_chosen).map(|item| item.id).collect(),
            ..Script::default()
        };
        if script.removals.len() == list.items().len()
            && list.parent().is_some_and(|root| root.entries().len() > 1)
        {
            script.removals = [list.id].into_iter().collect();
        }
        self.write(&script, tree, tree)
    }
}

/// Removes every acceptance of this finding, from wherever one counts.
pub fn withdraw(workspace: &Workspace, pair: &FilePair, finding: &Finding) -> Option<Fix> {
    finding.accepted.as_ref()?;
    let tree_of = |path| workspace.files().read(path).ok()??.tree().ok();
    let mut patch = Patch::default();
    let other = Some(finding.range.file).filter(|&file| file != pair.file && !finding.is_from_search());
    let paths: Vec<&str> =
        [pair.file, pair.old_file].into_iter().chain(other).map(|file| file.path()).collect();
    for tree in [pair.new.tree.clone()].into_iter().chain(other.and_then(|file| tree_of(file.path()))) {
        patch.remove_comments(&tree, |acceptance| acceptance.target == finding.target)?;
    }
    if let Some(tree) = tree_of(FILE_NAME) {
        patch.remove_settings(&tree, |path, acceptance| {
            acceptance.target == finding.target && paths.contains(&path)
        })?;
    }
    (!patch.change.is_empty())
        .then(|| Fix::new(format!("Withdraw the acceptance of {}", subject(finding)), patch))
}
