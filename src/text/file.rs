//! Which file something is in.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::Span;

/// A path from the root of a file tree, interned. Both versions of a file have the same id.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

struct Interner {
    paths: Vec<&'static str>,
    ids: FxHashMap<&'static str, FileId>,
}

/// It starts with the empty path, which names a text that is in no file.
static INTERNER: LazyLock<RwLock<Interner>> =
    LazyLock::new(|| RwLock::new(Interner { paths: vec![""], ids: FxHashMap::from_iter([("", FileId(0))]) }));

impl FileId {
    pub fn new(path: &str) -> Self {
        let mut interner = INTERNER.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = interner.ids.get(path) {
            return id;
        }
        let (id, path) = (Self(interner.paths.len() as u32), &*String::leak(path.to_owned()));
        interner.paths.push(path);
        interner.ids.insert(path, id);
        id
    }

    pub fn path(self) -> &'static str {
        INTERNER.read().unwrap_or_else(PoisonError::into_inner).paths[self.0 as usize]
    }

    pub fn range(self, span: Span) -> FileRange {
        FileRange { file: self, span }
    }
}

impl std::fmt::Debug for FileId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileRange {
    pub file: FileId,
    pub span: Span,
}
