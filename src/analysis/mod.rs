//! Two versions of a file tree in, findings out. The editor, the commands and the library all come
//! through [`Workspace`], so they cannot disagree.

mod accepted;
mod audit;
mod baseline_tools;
mod cache;
mod changed;
mod changed_file;
mod changes;
mod code;
mod code_tools;
mod driver;
mod findings;
mod fix_input;
mod includes;
mod merge;
mod other_languages;
mod renames;
mod template;
mod unread;
mod unused;
mod version;

pub use accepted::Remark;
pub use code_tools::{CodeTools, program_files, tools_of_program};
pub use driver::Witnesses;
pub use findings::{FileFindings, WorkspaceFindings};
pub use fix_input::{Cancellation, FixInput};
pub use merge::MergedBranch;
pub use unused::UnusedChanges;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use self::baseline_tools::BaselineTools;
use self::cache::Cache;
use self::changed::ChangedFiles;
use self::changed_file::State;
use self::code::CodeCache;
use crate::acceptance::Target;
use crate::checks::{FilePair, MoveIndex};
use crate::contract::Links;
use crate::dialects::{ParseOutcome, ToolFile};
use crate::error::{Error, ErrorKind};
use crate::files::{Content, FileTree, Overlay, Source, SourceKind};
use crate::index::{ReferrerStore, Referrers};
use crate::settings::Policy;
use crate::text::FileId;

/// The files of the baseline. The workspaces that follow from each other by edits share one.
pub struct OldTree {
    pub files: Arc<dyn FileTree>,
    /// What errors call it.
    pub label: String,
    /// Which of its files refer to which. It is found when an edit first needs it.
    pub referrers: OnceLock<Result<Referrers, Error>>,
    store: Option<Box<dyn ReferrerStore>>,
    code: CodeCache,
    /// Found when a tool seems to have moved and has another description.
    tools: OnceLock<BaselineTools>,
}

impl OldTree {
    pub fn new(files: Arc<dyn FileTree>, label: &str) -> Arc<Self> {
        Self::with_store(files, label, None)
    }

    pub fn with_store(
        files: Arc<dyn FileTree>,
        label: &str,
        store: Option<Box<dyn ReferrerStore>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            files,
            label: label.to_owned(),
            referrers: OnceLock::new(),
            store,
            code: CodeCache::default(),
            tools: OnceLock::new(),
        })
    }
}

/// Both sides of a file tree, and the settings. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Workspace(Arc<Inner>);

struct Inner {
    old: Arc<OldTree>,
    new: Arc<dyn FileTree>,
    policy: Arc<Policy>,
    /// The paths at which the two trees may differ.
    paths: Arc<BTreeSet<String>>,
    changed: ChangedFiles,
    /// Each changed file that has to do with tools, in the order of their paths.
    states: Vec<(FileId, State)>,
    /// Those of the states that come from source code.
    code_states: Arc<Vec<(FileId, State)>>,
    code_tools: OnceLock<Result<CodeTools, Error>>,
    moves: OnceLock<Arc<MoveIndex>>,
    cache: Mutex<Cache>,
    merged: Option<Arc<MergedBranch>>,
    /// During a merge, what is found between the merged branch and the new tree.
    targets_since_merged: OnceLock<FxHashSet<Target>>,
}

/// Whether the file declares tools, or refers to a file in one of the `trees` that may.
fn states_tools(file: &ToolFile, trees: [&dyn FileTree; 2]) -> bool {
    if !file.tools.is_empty() || !file.withheld.is_empty() || file.has_prompts_or_resources() {
        return true;
    }
    !file.references.is_empty()
        && trees.iter().any(|files| Links::follow(file.tree.clone(), *files).sources().next().is_some())
}

fn has_empty_tool_list(file: &ToolFile) -> bool {
    file.root_list().is_some_and(|list| list.items().len() == 0)
}

impl Workspace {
    /// `paths` are those at which the two trees may differ. A tool file among them is compared even if they do not.
    pub fn new(
        old: Arc<OldTree>,
        new: Arc<dyn FileTree>,
        paths: BTreeSet<String>,
        policy: Arc<Policy>,
    ) -> Self {
        Self::with_merge(old, new, paths, policy, None)
    }

    /// As [`Self::new`]. The changes that `merged` brings into the new tree are left out of the findings.
    pub fn with_merge(
        old: Arc<OldTree>,
        new: Arc<dyn FileTree>,
        paths: BTreeSet<String>,
        policy: Arc<Policy>,
        merged: Option<Arc<MergedBranch>>,
    ) -> Self {
        let mut changed = ChangedFiles::default();
        changed.load(&old, &*new, &policy.settings, &paths);
        let code_states = Arc::new(code::states(&old, &new, &paths, &policy.settings));
        Self(Arc::new(Inner {
            states: code::join(changed.states(&old), &code_states),
            code_states,
            code_tools: OnceLock::new(),
            old,
            new,
            policy,
            paths: Arc::new(paths),
            changed,
            moves: OnceLock::new(),
            cache: Mutex::default(),
            merged,
            targets_since_merged: OnceLock::new(),
        }))
    }

    /// Two files that were named to be compared, whatever their names. The trees hold what they refer to.
    pub fn of_pair(
        old: Arc<dyn FileTree>,
        new: Arc<dyn FileTree>,
        pair: FilePair,
        policy: Arc<Policy>,
    ) -> Result<Self, Error> {
        let sides = [&pair.old, &pair.new];
        let has_tools = sides.iter().any(|file| states_tools(file, [&*old, &*new]));
        if !has_tools && !sides.iter().all(|file| has_empty_tool_list(file)) {
            return Err(Error::new(ErrorKind::NoTools, "no tools were recognised on either side"));
        }
        let old = OldTree::new(old, "the old version");
        // No other file is compared, so the tree need not be searched.
        old.referrers.get_or_init(|| Ok(Referrers::default()));
        Ok(Self(Arc::new(Inner {
            old,
            new,
            policy,
            paths: Arc::new([pair.path().to_owned()].into()),
            changed: ChangedFiles::everything(),
            states: vec![(pair.file, State::Tools(pair))],
            code_states: Arc::default(),
            code_tools: OnceLock::new(),
            moves: OnceLock::new(),
            cache: Mutex::default(),
            merged: None,
            targets_since_merged: OnceLock::new(),
        })))
    }

    /// With another new tree, which differs from this one's only at `paths`. What those do not bear on is kept.
    pub fn edited(&self, new: Arc<dyn FileTree>, paths: &BTreeSet<String>) -> Self {
        let Inner { old, policy, merged, .. } = &*self.0;
        let mut changed = self.0.changed.clone();
        changed.load(old, &*new, &policy.settings, paths);
        let mut all_paths = self.0.paths.clone();
        if !paths.is_subset(&all_paths) {
            Arc::make_mut(&mut all_paths).extend(paths.iter().cloned());
        }
        let mut code_states = self.0.code_states.clone();
        if paths.iter().any(|path| code::may_change_code_tools(path)) {
            code_states = Arc::new(code::states(old, &new, &all_paths, &policy.settings));
        }
        Self(Arc::new(Inner {
            states: code::join(changed.states(old), &code_states),
            code_states,
            code_tools: OnceLock::new(),
            old: old.clone(),
            new,
            policy: policy.clone(),
            paths: all_paths,
            changed,
            moves: OnceLock::new(),
            cache: Mutex::new(self.cache().without(paths)),
            merged: merged.clone(),
            targets_since_merged: OnceLock::new(),
        }))
    }

    /// With these texts in place of their files'.
    pub fn with_sources(&self, sources: impl IntoIterator<Item = Arc<Source>>) -> Self {
        let mut overlay = Overlay::over(self.0.new.clone());
        for source in sources {
            overlay.insert(source);
        }
        self.with_overlay(overlay)
    }

    /// `overlay` lies over this workspace's files.
    pub fn with_overlay(&self, overlay: Overlay) -> Self {
        let paths = overlay.paths().map(str::to_owned).collect();
        self.edited(Arc::new(overlay), &paths)
    }

    pub fn old(&self) -> &Arc<OldTree> {
        &self.0.old
    }

    pub fn files(&self) -> &Arc<dyn FileTree> {
        &self.0.new
    }

    /// The paths at which the two trees may differ.
    pub fn changed_paths(&self) -> &BTreeSet<String> {
        &self.0.paths
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.0.policy
    }

    /// The current version of a file. `None` if it is absent or cannot be fetched.
    pub fn source(&self, file: FileId) -> Option<Arc<Source>> {
        self.0.new.read(file.path()).ok().flatten()
    }

    /// Whether the two versions of this file differ.
    pub fn is_edited(&self, file: FileId) -> bool {
        self.0.changed.is_edited(file.path())
    }

    /// The two sides of a changed tool file.
    pub fn pair(&self, file: FileId) -> Option<&FilePair> {
        match self.state(file)? {
            State::Tools(pair) => Some(pair),
            State::Unread(_) | State::Failed(_) => None,
        }
    }

    fn state(&self, file: FileId) -> Option<&State> {
        let position = self.0.states.binary_search_by_key(&file.path(), |(file, _)| file.path()).ok()?;
        Some(&self.0.states[position].1)
    }

    /// The tools that came and went in the changed files.
    pub fn moves(&self) -> &Arc<MoveIndex> {
        self.0.moves.get_or_init(|| {
            let pairs = self.0.states.iter().filter_map(|(file, _)| self.pair(*file));
            Arc::new(MoveIndex::of(pairs, &|entry| {
                self.0.changed.is_copy_of_unchanged_tool(&self.0.old, entry)
            }))
        })
    }

    /// The current tool files that declare `name`, changed or not, in the order of their paths.
    pub fn files_declaring(&self, name: &str) -> Result<Vec<Arc<ToolFile>>, Error> {
        let settings = &self.0.policy.settings;
        let found = Mutex::new(Vec::new());
        let is_wanted = |path: &str| !SourceKind::of(path).only_quotes_tools() && !settings.excludes(path);
        self.0.new.scan(&is_wanted, &|path, content| {
            if let Content::Bytes(bytes) = content
                && encoding_rs::UTF_8.decode(bytes).0.contains(name)
                && let ParseOutcome::Tools(file) =
                    ParseOutcome::of(&Source::from_bytes(bytes, path), settings.includes(path))
                && file.has_tool(name)
            {
                found.lock().unwrap_or_else(PoisonError::into_inner).push(file);
            }
        })?;
        let mut found = found.into_inner().unwrap_or_default();
        let code = self.code_tools().as_ref().map_err(Error::clone)?;
        found.extend(code.files.iter().filter(|file| file.has_tool(name)).cloned());
        found.sort_by_key(|file| file.tree.file().path());
        Ok(found)
    }
}
