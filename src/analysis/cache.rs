//! The results that stay true when other files are edited, so that a keystroke compares only what it bears on.

use std::collections::BTreeSet;
use std::sync::{Arc, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::changed_file::ChangedFile;
use super::{FileFindings, Workspace};
use crate::checks::FilePair;
use crate::contract::Links;
use crate::error::Error;
use crate::index::UsedTools;
use crate::text::FileId;

#[derive(Clone, Default)]
pub(super) struct Cache {
    results: FxHashMap<FileId, Arc<CachedResult>>,
    /// Unchanged files that may refer to an edited one.
    referrers: FxHashMap<&'static str, Arc<ChangedFile>>,
    /// Read when a snapshot first needs it.
    pub used_tools: Option<Arc<UsedTools>>,
}

struct CachedResult {
    findings: Arc<FileFindings>,
    /// What the file's references led to. They also keep those files parsed.
    links: Vec<Arc<Links>>,
    /// The files that it lost a tool to or gained one from. `None` if no tool came or went.
    counterparts: Option<Vec<FilePair>>,
}

impl CachedResult {
    fn depends_on(&self, is_chosen: impl Fn(&str) -> bool) -> bool {
        self.links.iter().flat_map(|links| &links.paths).any(|path| is_chosen(path))
    }
}

impl Cache {
    /// A copy without what an edit of `paths` may have made untrue.
    pub fn without(&self, paths: &BTreeSet<String>) -> Self {
        if self.used_tools.as_ref().is_some_and(|used| paths.iter().any(|path| used.depends_on(path))) {
            return Self::default();
        }
        let mut cache = self.clone();
        cache.results.retain(|_, result| !result.depends_on(|path| paths.contains(path)));
        cache.referrers.retain(|path, _| !paths.contains(*path));
        cache
    }
}

impl Workspace {
    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Both sides of any file, changed or not.
    pub(super) fn load_file(&self, path: &str) -> Arc<ChangedFile> {
        if let Some(changed) = self.0.changed.get(path) {
            return changed.clone();
        }
        if let Some(known) = self.cache().referrers.get(path) {
            return known.clone();
        }
        let file = Arc::new(ChangedFile::load(&self.0.old, &*self.0.new, &self.0.policy.settings, path));
        self.cache().referrers.insert(file.file.path(), file.clone());
        file
    }

    /// Whether the file's references lead to an edited file.
    pub(super) fn refers_to_an_edit(&self, pair: &FilePair) -> bool {
        if let Some(result) = self.cache().results.get(&pair.file) {
            return result.depends_on(|path| self.0.changed.is_edited(path));
        }
        let links = Links::follow(pair.new.tree.clone(), &*self.0.new);
        links.paths.iter().any(|path| self.0.changed.is_edited(path))
    }

    fn still_holds(&self, result: &CachedResult, pair: &FilePair) -> bool {
        if !result.findings.pair.is_same(pair) {
            return false;
        }
        let Some(earlier) = &result.counterparts else { return true };
        let current = self.moves().counterparts(pair);
        current.len() == earlier.len() && current.iter().zip(earlier).all(|(now, then)| now.is_same(then))
    }

    pub(super) fn cached_findings(&self, pair: &FilePair) -> Result<Arc<FileFindings>, Error> {
        let known = self.cache().results.get(&pair.file).cloned();
        if let Some(result) = known
            && self.still_holds(&result, pair)
        {
            return Ok(result.findings.clone());
        }
        let analysis = self.check_file(pair)?;
        let sides = analysis.comparisons.iter().flat_map(|comparison| [&comparison.old, &comparison.new]);
        let links = sides.map(|side| side.links().clone()).collect();
        let counterparts = analysis.uses_moves.then(|| self.moves().counterparts(pair));
        let findings = Arc::new(FileFindings::of(analysis, self));
        let result = CachedResult { findings: findings.clone(), links, counterparts };
        self.cache().results.insert(pair.file, Arc::new(result));
        Ok(findings)
    }
}
