//! The lists of paths in the settings, such as `exclude`.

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

    /// Each pattern by itself.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.globs.iter().filter_map(|glob| Self::new(vec![glob.clone()]).ok())
    }

    /// The folder that all matches of the first pattern lie under.
    pub fn folder(&self) -> &str {
        let glob = self.globs().next().unwrap_or("");
        let literal = &glob[..glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len())];
        literal.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Whether a pattern matches the path, or a folder that holds it.
    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !self.is_empty() && folders.chain([path]).any(|path| self.set.is_match(path))
    }
}

impl std::fmt::Display for Patterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&Vec::from_iter(self.globs().map(|glob| glob.trim_start_matches("**/"))).join(", "))
    }
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.globs().eq(other.globs())
    }
}
