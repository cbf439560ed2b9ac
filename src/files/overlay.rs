//! Files in memory, alone or in front of another tree: unsaved buffers, or the result of a fix.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Content, Entry, FileTree, Log, LogContent, PathFilter, Source, Visitor};
use crate::error::Error;

#[derive(Clone, Default)]
pub struct Overlay {
    base: Option<Arc<dyn FileTree>>,
    files: BTreeMap<&'static str, Arc<Source>>,
}

impl Overlay {
    pub fn over(base: Arc<dyn FileTree>) -> Self {
        Self { base: Some(base), files: BTreeMap::new() }
    }

    pub fn insert(&mut self, source: Arc<Source>) {
        self.files.insert(source.path(), source);
    }

    /// The paths at which it may differ from its base.
    pub fn paths(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.files.keys().copied()
    }
}

impl FromIterator<Arc<Source>> for Overlay {
    fn from_iter<I: IntoIterator<Item = Arc<Source>>>(sources: I) -> Self {
        Self { base: None, files: sources.into_iter().map(|source| (source.path(), source)).collect() }
    }
}

impl FileTree for Overlay {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        match (self.files.get(path), &self.base) {
            (Some(source), _) => Ok(Entry::File(source.clone())),
            (None, Some(base)) => base.entry(path),
            (None, None) => Ok(Entry::Absent),
        }
    }

    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        for source in self.files.values().filter(|source| wanted(source.path())) {
            visit(source.path(), Content::Bytes(source.text().as_bytes()));
        }
        let is_uncovered = |path: &str| wanted(path) && !self.files.contains_key(path);
        self.base.as_ref().map_or(Ok(Vec::new()), |base| base.scan(&is_uncovered, visit))
    }

    fn logs(&self, folder: &str, wanted: PathFilter<'_>) -> Vec<Log> {
        let is_uncovered = |path: &str| wanted(path) && !self.files.contains_key(path);
        let own = self.files.values().filter(|source| wanted(source.path())).map(|source| Log {
            path: source.path().to_owned(),
            content: LogContent::Bytes(source.text().as_bytes().into()),
        });
        own.chain(self.base.iter().flat_map(|base| base.logs(folder, &is_uncovered))).collect()
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.base.as_ref().is_some_and(|base| base.is_ignored(path))
    }

    fn is_binary(&self, path: &str) -> bool {
        self.base.as_ref().is_some_and(|base| base.is_binary(path))
    }

    fn is_filtered(&self, path: &str) -> bool {
        self.base.as_ref().is_some_and(|base| base.is_filtered(path))
    }
}
