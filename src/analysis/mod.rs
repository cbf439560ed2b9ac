//! Two versions of a file tree in, findings out. The editor, the commands and the library all come
//! through [`Workspace`], so they cannot disagree.

mod accepted;
mod changed;
mod changes;
mod driver;
mod findings;
mod renames;

pub use accepted::Remark;
pub use driver::{Cancellation, FixInput, Witnesses};
pub use findings::{FileFindings, WorkspaceFindings};

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use self::changed::{ChangedFiles, State};
use crate::checks::{FilePair, MoveIndex};
use crate::contract::Links;
use crate::dialects::{ParseOutcome, ToolFile};
use crate::error::{Error, ErrorKind};
use crate::files::{Content, FileTree, Overlay, Source, SourceKind};
use crate::index::{ReferrerStore, Referrers};
use crate::settings::Policy;
use crate::text::FileId;

/// What a workspace is compared with. Its versions share it.
pub struct OldTree {
    pub files: Arc<dyn FileTree>,
    /// What errors call it.
    pub label: String,
    /// Found when an edit first needs it.
    pub referrers: OnceLock<Result<Referrers, Error>>,
    store: Option<Box<dyn ReferrerStore>>,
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
        Arc::new(Self { files, label: label.to_owned(), referrers: OnceLock::new(), store })
    }
}

/// Never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Workspace(Arc<Inner>);

struct Inner {
    old: Arc<OldTree>,
    new: Arc<dyn FileTree>,
    policy: Arc<Policy>,
    /// The paths at which the two trees may differ.
    paths: Arc<BTreeSet<String>>,
    changed: ChangedFiles,
    /// What each changed file amounts to, in the order of their paths.
    states: Vec<(FileId, State)>,
    moves: OnceLock<Arc<MoveIndex>>,
    cache: Mutex<driver::Cache>,
}

impl Workspace {
    /// `paths` are those at which the two trees may differ. A tool file among them is compared even if they do not.
    pub fn new(
        old: Arc<OldTree>,
        new: Arc<dyn FileTree>,
        paths: BTreeSet<String>,
        policy: Arc<Policy>,
    ) -> Self {
        let mut changed = ChangedFiles::default();
        changed.load(&old, &*new, &policy.settings, paths.iter().map(String::as_str));
        Self::of(Inner {
            states: changed.states(&old.label),
            old,
            new,
            policy,
            paths: Arc::new(paths),
            changed,
            moves: OnceLock::new(),
            cache: Mutex::default(),
        })
    }

    /// Two files that were named to be compared, whatever their names. The trees hold what they refer to.
    pub fn of_pair(
        old: Arc<dyn FileTree>,
        new: Arc<dyn FileTree>,
        pair: FilePair,
        policy: Arc<Policy>,
    ) -> Result<Self, Error> {
        let refers = |file: &ToolFile| {
            !file.references.is_empty()
                && [&old, &new]
                    .iter()
                    .any(|files| Links::follow(file.tree.clone(), &***files).sources().next().is_some())
        };
        let is_empty_list = |file: &ToolFile| file.root_list().is_some_and(|list| list.items().len() == 0);
        let states_tools =
            |file: &ToolFile| !file.tools.is_empty() || !file.withheld.is_empty() || refers(file);
        let sides = [&pair.old, &pair.new];
        if !sides.iter().any(|file| states_tools(file)) && !sides.iter().all(|file| is_empty_list(file)) {
            return Err(Error::new(ErrorKind::NoTools, "no tools were recognised on either side"));
        }
        let old = OldTree::new(old, "the old version");
        old.referrers.get_or_init(|| Ok(Referrers::default()));
        Ok(Self::of(Inner {
            old,
            new,
            policy,
            paths: Arc::new([pair.path().to_owned()].into()),
            changed: ChangedFiles::everything(),
            states: vec![(pair.file, State::Tools(pair))],
            moves: OnceLock::new(),
            cache: Mutex::default(),
        }))
    }

    fn of(inner: Inner) -> Self {
        Self(Arc::new(inner))
    }

    /// With another new tree, which differs from this one's only at `paths`. What those do not bear on is kept.
    pub fn edited(&self, new: Arc<dyn FileTree>, paths: &BTreeSet<String>) -> Self {
        let Inner { old, policy, .. } = &*self.0;
        let mut changed = self.0.changed.clone();
        changed.load(old, &*new, &policy.settings, paths.iter().map(String::as_str));
        let mut all_paths = self.0.paths.clone();
        if !paths.iter().all(|path| all_paths.contains(path)) {
            Arc::make_mut(&mut all_paths).extend(paths.iter().cloned());
        }
        Self::of(Inner {
            states: changed.states(&old.label),
            old: old.clone(),
            new,
            policy: policy.clone(),
            paths: all_paths,
            changed,
            moves: OnceLock::new(),
            cache: Mutex::new(self.cache().without(paths)),
        })
    }

    /// With these texts in place of their files'.
    pub fn with_sources(&self, sources: impl IntoIterator<Item = Arc<Source>>) -> Self {
        let mut overlay = Overlay::over(self.0.new.clone());
        sources.into_iter().for_each(|source| overlay.insert(source));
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
            Arc::new(MoveIndex::of(self.0.states.iter().filter_map(|(file, _)| self.pair(*file))))
        })
    }

    /// The current tool files that declare `name`, changed or not, in the order of their paths.
    pub fn files_declaring(&self, name: &str) -> Result<Vec<Arc<ToolFile>>, Error> {
        let (settings, found) = (&self.0.policy.settings, Mutex::new(Vec::new()));
        self.0.new.scan(
            &|path| !SourceKind::of(path).is_prose() && !settings.excludes(path),
            &|path, content| {
                if let Content::Bytes(bytes) = content
                    && encoding_rs::UTF_8.decode(bytes).0.contains(name)
                    && let ParseOutcome::Tools(file) =
                        ParseOutcome::of(&Source::from_bytes(bytes, path), settings.includes(path))
                    && let (true, Ok(mut found)) = (file.has_tool(name), found.lock())
                {
                    found.push(file);
                }
            },
        )?;
        let mut found = found.into_inner().unwrap_or_default();
        found.sort_by_key(|file| file.tree.file().path());
        Ok(found)
    }
}
