//! What is wrong with the tools as they are now. The workspace of an audit has an empty baseline.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::changed_file::State;
use super::unread::UnreadFile;
use super::{CodeTools, OldTree, Witnesses, Workspace, WorkspaceFindings, code};
use crate::checks::{FilePair, audit_repository};
use crate::dialects::ParseOutcome;
use crate::error::Error;
use crate::files::{Content, FileTree, Overlay, PathFilter, Source, SourceKind};
use crate::index::{Referrers, UsedTools, is_binary, is_fixture};
use crate::settings::{Policy, Settings};
use crate::text::FileId;

/// The `wanted` files that hold tools or seem to, and those that could not be searched.
fn candidates(
    files: &dyn FileTree,
    settings: &Settings,
    wanted: PathFilter<'_>,
) -> Result<BTreeSet<String>, Error> {
    let found = Mutex::new(BTreeSet::new());
    let unreadable = files.scan(wanted, &|path, content| {
        let may_hold_tools = match content {
            Content::Bytes(bytes) if !SourceKind::of(path).is_data() && is_binary(bytes) => false,
            Content::Bytes(bytes) => {
                let outcome = ParseOutcome::of(&Source::from_bytes(bytes, path), settings.includes(path));
                !matches!(outcome, ParseOutcome::NoTools)
            }
            // What it leads to is found under its own name.
            Content::Link(_) => false,
        };
        if may_hold_tools {
            found.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        }
    })?;
    let mut found = found.into_inner().unwrap_or_default();
    found.extend(unreadable);
    Ok(found)
}

/// Each source file as if it were new. An error comes last, and takes the place of the file's tools.
fn states_of_code(code: &CodeTools) -> Vec<(FileId, State)> {
    let mut states = Vec::new();
    for (path, why) in &code.unread {
        let file = FileId::new(path);
        states.push((file, State::Unread(UnreadFile::notice(file, why))));
    }
    for tools in &code.files {
        let file = tools.tree.file();
        states.push((file, State::Tools(FilePair::new([file; 2], None, Some(tools.clone())))));
    }
    for error in &code.errors {
        states.push((FileId::new(error.file.as_deref().unwrap_or("")), State::Failed(error.clone())));
    }
    states
}

impl Workspace {
    /// Of all the tool files in `files`. Those of tests are often wrong on purpose, so they are left out unless
    /// `is_named` holds for them or the settings include them.
    pub fn for_audit(
        files: Arc<dyn FileTree>,
        settings: Settings,
        is_named: PathFilter<'_>,
    ) -> Result<Self, Error> {
        let is_wanted = |path: &str| {
            let is_left_out =
                SourceKind::of(path).only_quotes_tools() || (is_fixture(path) && !is_named(path));
            !settings.excludes(path) && (settings.includes(path) || !is_left_out)
        };
        let is_wanted_data = |path: &str| SourceKind::of(path).language().is_none() && is_wanted(path);
        let paths = candidates(&*files, &settings, &is_wanted_data)?;
        let code_tools = CodeTools::of(&*files, &settings)?;
        let mut code_states = states_of_code(&code_tools);
        code_states.retain(|(file, _)| is_wanted(file.path()));

        let old = OldTree::new(Arc::new(Overlay::default()), "nothing");
        // Every tool file is among the paths, so none has to be found by what it refers to.
        old.referrers.get_or_init(|| Ok(Referrers::default()));
        // With no settings in the baseline, each acceptance counts however old it is.
        let policy = Arc::new(Policy { settings, baseline: Settings::default() });
        let mut workspace = Self::new(old, files, paths, policy);
        if let Some(inner) = Arc::get_mut(&mut workspace.0) {
            inner.states = code::join(std::mem::take(&mut inner.states), &code_states);
            inner.code_states = Arc::new(code_states);
            inner.code_tools = OnceLock::from(Ok(code_tools));
        }
        workspace.cache().used_tools = Some(Arc::new(UsedTools::all()));
        Ok(workspace)
    }

    /// The faults of a workspace that [`Self::for_audit`] made.
    pub fn audit(&self) -> WorkspaceFindings {
        let mut checked = self.check_with(Witnesses::LeftOut, audit_repository);
        // A source file may have tools that were read, and others that could not be.
        if let Ok(code) = self.code_tools() {
            for file in &checked.files {
                if let Some(why) = code.unread.get(file.pair.path()) {
                    checked.unread.push(self.report_unread(&UnreadFile::notice(file.pair.file, why)));
                }
            }
        }
        for file in &mut checked.files {
            // An acceptance that matches no fault may be for a change.
            Arc::make_mut(file).remarks.retain(|remark| remark.target.is_none());
        }
        checked
    }
}
