//! Which files of the baseline may refer to which. It goes by file names in the raw text, so that nothing is
//! parsed, and gives too many files rather than too few.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::files::{Content, Entry, FileTree, SourceKind, is_data_template};

/// The key of a file name that is written with escapes, and so may be any name.
const ANY_NAME: &str = "";
/// The start of YAML's `!include` and `!inc`.
const INCLUDE_TAG: &str = "!inc";

#[derive(Default, Serialize, Deserialize)]
pub struct Referrers {
    /// The paths that hold a reference, by the key of each file name in them.
    by_name: FxHashMap<String, BTreeSet<String>>,
    /// Whether any file has an `!include`.
    pub has_includes: bool,
    /// How many files were looked at.
    pub searched: usize,
    /// The files that could not be read.
    pub unsearched: Vec<String>,
}

/// Where the referrers of a baseline are kept between runs.
pub trait ReferrerStore: Send + Sync {
    /// Those of a version close to the baseline, and the paths at which the two differ.
    fn load(&self) -> Option<(Referrers, Vec<String>)>;
    fn save(&self, referrers: &Referrers);
}

/// What the index knows a file by: the plain characters at the end of its name, without the extension.
fn name_key(stem: &str) -> String {
    let rest = stem.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if rest.ends_with(['%', '\\']) { ANY_NAME.to_owned() } else { stem[rest.len()..].to_ascii_lowercase() }
}

fn key_of_path(path: &str) -> String {
    name_key(path.rsplit_once('.').map_or(path, |(stem, _)| stem))
}

fn may_refer(path: &str) -> bool {
    SourceKind::of(path).is_data() || is_data_template(path)
}

/// The files that one file names.
#[derive(Default)]
struct Named {
    keys: Vec<String>,
    has_include: bool,
}

impl Named {
    fn in_content(content: Content<'_>) -> Self {
        static MARKERS: LazyLock<[Finder<'_>; 3]> =
            LazyLock::new(|| ["$ref", "file:", INCLUDE_TAG].map(Finder::new));
        static EXTENSIONS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
            AhoCorasick::builder().ascii_case_insensitive(true).build([".json", ".yaml", ".yml"]).ok()
        });
        let text = match content {
            Content::Link(target) => return Self { keys: vec![key_of_path(target)], has_include: false },
            Content::Bytes(bytes) => encoding_rs::UTF_8.decode(bytes).0,
        };
        if MARKERS.iter().all(|marker| marker.find(text.as_bytes()).is_none()) {
            return Self::default();
        }
        let extensions = EXTENSIONS.iter().flat_map(|extensions| extensions.find_iter(&*text));
        let keys = extensions.map(|extension| name_key(&text[..extension.start()])).collect();
        Self { keys, has_include: text.contains(INCLUDE_TAG) }
    }
}

impl Referrers {
    /// The files that are not `changed` are read from `new`, which is the quicker to search.
    pub fn of_baseline(
        old: &dyn FileTree,
        new: &dyn FileTree,
        changed: &BTreeSet<String>,
        store: Option<&dyn ReferrerStore>,
    ) -> Result<Self, Error> {
        if let Some((mut index, changed_since)) = store.and_then(ReferrerStore::load) {
            index.add_files(old, &changed_since);
            return Ok(index);
        }
        let index = Mutex::new(Self::default());
        let unsearched = new.scan(&|path| may_refer(path) && !changed.contains(path), &|path, content| {
            let named = Named::in_content(content);
            index.lock().unwrap_or_else(PoisonError::into_inner).insert(path, named);
        })?;
        let mut index = Self { unsearched, ..index.into_inner().unwrap_or_else(PoisonError::into_inner) };
        index.add_files(old, changed);
        if let Some(store) = store {
            store.save(&index);
        }
        Ok(index)
    }

    fn add_files<'a>(&mut self, files: &dyn FileTree, paths: impl IntoIterator<Item = &'a String>) {
        for path in paths.into_iter().filter(|path| may_refer(path)) {
            match files.entry(path) {
                Ok(Entry::File(source)) => {
                    self.insert(path, Named::in_content(Content::Bytes(source.text().as_bytes())))
                }
                Ok(Entry::Link(target)) => self.insert(path, Named::in_content(Content::Link(&target))),
                Ok(Entry::Absent | Entry::Submodule) => {}
                Err(_) => self.unsearched.push(path.to_owned()),
            }
        }
    }

    fn insert(&mut self, path: &str, named: Named) {
        self.searched += 1;
        self.has_includes |= named.has_include;
        for key in named.keys {
            self.by_name.entry(key).or_default().insert(path.to_owned());
        }
    }

    /// The files that may lead to one of `paths`, directly or through others. A path with no YAML or JSON name
    /// stands for a folder, to which any file may lead.
    pub fn reaching<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> BTreeSet<&str> {
        let mut found = BTreeSet::new();
        if self.by_name.is_empty() {
            return found;
        }
        let mut keys_to_visit = vec![ANY_NAME.to_owned()];
        for path in paths {
            if !SourceKind::of(path).is_data() {
                return self.by_name.values().flatten().map(String::as_str).collect();
            }
            keys_to_visit.push(key_of_path(path));
        }
        let mut visited = FxHashSet::default();
        while let Some(key) = keys_to_visit.pop() {
            let Some(referrers) = self.by_name.get(&key) else { continue };
            if !visited.insert(key) {
                continue;
            }
            for path in referrers {
                if found.insert(path.as_str()) {
                    keys_to_visit.push(key_of_path(path));
                }
            }
        }
        found
    }
}
