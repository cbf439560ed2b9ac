use globset::{Glob, GlobSet};

/// Path patterns in the style of `.gitignore`, from the repository's root.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    globs: Vec<Glob>,
    set: GlobSet,
}

impl Patterns {
    pub(super) fn new(globs: Vec<Glob>) -> Result<Self, globset::Error> {
        Ok(Self { set: GlobSet::new(&globs)?, globs })
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// Each pattern as a glob from the root: `*.jsonl` is `**/*.jsonl`.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().map(Glob::glob)
    }

    /// Whether a pattern matches the path, or a folder that holds it.
    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !self.is_empty() && folders.chain([path]).any(|path| self.set.is_match(path))
    }
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.globs().eq(other.globs())
    }
}
