//! Taking out the acceptances that the baseline has already, which no longer count.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::patch::Patch;
use crate::analysis::Workspace;
use crate::error::{Error, ErrorKind};
use crate::files::{Content, Source, SourceKind};
use crate::index::tools_in;
use crate::settings::FILE_NAME;
use crate::syntax::edit::DIRECTIVE;
use crate::text::{FileId, SourceChange};

/// Gives the edits, and how many acceptances they remove. An old acceptance stays beside a new one of the same
/// finding, which would otherwise be taken for the old.
pub fn prune(
    workspace: &Workspace,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Result<(SourceChange, usize), Error> {
    let found = Mutex::new(Vec::new());
    workspace.files().scan(
        &|path| is_wanted(path) && !SourceKind::of(path).is_prose(),
        &|path, content| {
            if let Content::Bytes(bytes) = content
                && encoding_rs::UTF_8.decode(bytes).0.contains(DIRECTIVE)
            {
                found.lock().unwrap_or_else(PoisonError::into_inner).push(Source::from_bytes(bytes, path));
            }
        },
    )?;
    let (mut patch, mut removed, mut new) = (Patch::default(), 0, FxHashMap::default());
    let mut is_spent = |file: FileId, target: &_| {
        let is_spent = !new.entry(file).or_insert_with(|| workspace.newly_accepted(file)).contains(target);
        removed += usize::from(is_spent);
        is_spent
    };
    let refusal = |path: &str| {
        Error::new(
            ErrorKind::Ambiguous,
            "its old acceptances cannot be taken out safely; delete them by hand",
        )
        .in_file(path)
    };
    let settings = &workspace.policy().settings;
    for source in found.into_inner().unwrap_or_default() {
        // A script or a test may quote such a comment.
        let is_yaml = SourceKind::of(source.path()).is_data() || tools_in(&source, settings).is_some();
        let Some(tree) = source
            .tree()
            .ok()
            .filter(|_| is_yaml && source.path() != FILE_NAME && !settings.excludes(source.path()))
        else {
            continue;
        };
        patch
            .remove_comments(&tree, |acceptance| is_spent(source.file, &acceptance.target))
            .ok_or_else(|| refusal(source.path()))?;
    }
    if let Some(source) = workspace.files().read(FILE_NAME)? {
        let tree = source.tree()?;
        let pruned = patch.remove_settings(&tree, |path, acceptance| {
            is_wanted(path) && is_spent(FileId::new(path), &acceptance.target)
        });
        pruned.ok_or_else(|| refusal(FILE_NAME))?;
    }
    Ok((patch.change, removed))
}
