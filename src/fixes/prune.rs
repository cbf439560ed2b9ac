//! Taking out the acceptances that the baseline has already, which no longer count.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::Patch;
use crate::acceptance::Target;
use crate::analysis::Workspace;
use crate::error::{Error, ErrorKind};
use crate::files::{Content, PathFilter, Source, SourceKind};
use crate::index::tools_in;
use crate::settings::FILE_NAME;
use crate::syntax::edit::DIRECTIVE;
use crate::text::{FileId, SourceChange};

/// Decides which acceptances go, and counts them.
struct Pruner<'w> {
    workspace: &'w Workspace,
    newly_accepted: FxHashMap<FileId, FxHashSet<Target>>,
    /// The acceptances that an audit needs, each with its file.
    kept: &'w FxHashSet<(FileId, Target)>,
    removed: usize,
}

impl Pruner<'_> {
    /// An old acceptance stays beside a new one of the same target, which would otherwise be taken for the old.
    fn removes(&mut self, file: FileId, target: &Target) -> bool {
        let new = self.newly_accepted.entry(file).or_insert_with(|| self.workspace.newly_accepted(file));
        if new.contains(target) || self.kept.contains(&(file, target.clone())) {
            return false;
        }
        self.removed += 1;
        true
    }
}

fn refusal(path: &str) -> Error {
    let cause = "its old acceptances cannot be taken out safely; delete them by hand";
    Error::new(ErrorKind::Ambiguous, cause).in_file(path)
}

fn files_with_directives(workspace: &Workspace, is_wanted: PathFilter<'_>) -> Result<Vec<Source>, Error> {
    let settings = &workspace.policy().settings;
    let is_searched = |path: &str| {
        is_wanted(path)
            && path != FILE_NAME
            && !SourceKind::of(path).only_quotes_tools()
            && !settings.excludes(path)
    };
    let found = Mutex::new(Vec::new());
    workspace.files().scan(&is_searched, &|path, content| {
        if let Content::Bytes(bytes) = content
            && encoding_rs::UTF_8.decode(bytes).0.contains(DIRECTIVE)
        {
            found.lock().unwrap_or_else(PoisonError::into_inner).push(Source::from_bytes(bytes, path));
        }
    })?;
    Ok(found.into_inner().unwrap_or_default())
}

/// Gives the edits, and how many acceptances they remove. Those in `kept` stay.
pub fn prune(
    workspace: &Workspace,
    is_wanted: PathFilter<'_>,
    kept: &FxHashSet<(FileId, Target)>,
) -> Result<(SourceChange, usize), Error> {
    let mut patch = Patch::default();
    let mut pruner = Pruner { workspace, newly_accepted: FxHashMap::default(), kept, removed: 0 };
    for source in files_with_directives(workspace, is_wanted)? {
        if workspace.is_code(source.file) {
            patch
                .remove_comments_in_code(&source, |acceptance| {
                    pruner.removes(source.file, &acceptance.target)
                })
                .ok_or_else(|| refusal(source.path()))?;
            continue;
        }
        // A script or a test may only quote such a comment.
        if !SourceKind::of(source.path()).is_data()
            && tools_in(&source, &workspace.policy().settings).is_none()
        {
            continue;
        }
        let Ok(tree) = source.tree() else { continue };
        patch
            .remove_comments(&tree, |acceptance| pruner.removes(source.file, &acceptance.target))
            .ok_or_else(|| refusal(source.path()))?;
    }
    if let Some(source) = workspace.files().read(FILE_NAME)? {
        let tree = source.tree()?;
        let pruned = patch.remove_settings(&tree, |path, acceptance| {
            is_wanted(path) && pruner.removes(FileId::new(path), &acceptance.target)
        });
        pruned.ok_or_else(|| refusal(FILE_NAME))?;
    }
    Ok((patch.change, pruner.removed))
}
