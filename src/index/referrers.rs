//! Which files of the baseline may refer to which. It goes by file names in the raw text, so that nothing is
//! parsed, and gives too many files rather than too few.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::files::{Content, Entry, FileTree, SourceKind};

/// The key of a name that is written with escapes, and so may be any.
const ANY: &str = "";

#[derive(Default, Serialize, Deserialize)]
pub struct Referrers {
    /// The paths that hold a reference, by the key of each file name in them.
    by_name: FxHashMap<String, BTreeSet<String>>,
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

/// The plain characters at the end of a name without its extension.
fn key(stem: &str) -> String {
    let rest = stem.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if rest.ends_with(['%', '\\']) { ANY.to_owned() } else { stem[rest.len()..].to_ascii_lowercase() }
}

fn key_of_path(path: &str) -> String {
    key(path.rsplit_once('.').map_or(path, |(stem, _)| stem))
}

fn keys_in(content: Content<'_>) -> Vec<String> {
    static MARKERS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| ["$ref", "file:"].map(Finder::new));
    static EXTENSIONS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder().ascii_case_insensitive(true).build([".json", ".yaml", ".yml"]).ok()
    });
    let text = match content {
        Content::Link(target) => return vec![key_of_path(target)],
        Content::Bytes(bytes) => encoding_rs::UTF_8.decode(bytes).0,
    };
    if MARKERS.iter().all(|marker| marker.find(text.as_bytes()).is_none()) {
        return Vec::new();
    }
    let names = EXTENSIONS.iter().flat_map(|extensions| extensions.find_iter(&*text));
    names.map(|extension| key(&text[..extension.start()])).collect()
}

impl Referrers {
    /// The files that are not `changed` are read from `new`, which is the quicker to search.
    pub fn of_baseline(
        old: &dyn FileTree,
        new: &dyn FileTree,
        changed: &BTreeSet<String>,
        store: Option<&dyn ReferrerStore>,
    ) -> Result<Self, Error> {
        if let Some((mut index, since)) = store.and_then(ReferrerStore::load) {
            index.read(old, since.iter().map(String::as_str));
            return Ok(index);
        }
        let index = Mutex::new(Self::default());
        let unsearched =
            new.scan(&|path| SourceKind::of(path).is_data() && !changed.contains(path), &|path, content| {
                let keys = keys_in(content);
                index.lock().unwrap_or_else(PoisonError::into_inner).insert(path, keys);
            })?;
        let mut index = Self { unsearched, ..index.into_inner().unwrap_or_else(PoisonError::into_inner) };
        index.read(old, changed.iter().map(String::as_str));
        store.inspect(|store| store.save(&index));
        Ok(index)
    }

    /// Adds what these files refer to.
    fn read<'a>(&mut self, files: &dyn FileTree, paths: impl IntoIterator<Item = &'a str>) {
        for path in paths.into_iter().filter(|path| SourceKind::of(path).is_data()) {
            match files.entry(path) {
                Ok(Entry::File(source)) => {
                    self.insert(path, keys_in(Content::Bytes(source.text().as_bytes())))
                }
                Ok(Entry::Link(target)) => self.insert(path, keys_in(Content::Link(&target))),
                Ok(Entry::Absent | Entry::Submodule) => {}
                Err(_) => self.unsearched.push(path.to_owned()),
            }
        }
    }

    fn insert(&mut self, path: &str, keys: Vec<String>) {
        self.searched += 1;
        for key in keys {
            self.by_name.entry(key).or_default().insert(path.to_owned());
        }
    }

    /// The files that may lead to one of `paths`, directly or through others. A path with no YAML or JSON name
    /// stands for a folder, to which any file may lead.
    pub fn reaching<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> BTreeSet<&str> {
        let mut open = vec![ANY.to_owned()];
        for path in paths.into_iter().filter(|_| !self.by_name.is_empty()) {
            if !SourceKind::of(path).is_data() {
                return self.by_name.values().flatten().map(String::as_str).collect();
            }
            open.push(key_of_path(path));
        }
        let (mut found, mut seen) = (BTreeSet::new(), rustc_hash::FxHashSet::default());
        while let Some(key) = open.pop() {
            let referrers = self.by_name.get(&key).filter(|_| seen.insert(key)).into_iter().flatten();
            open.extend(referrers.filter(|path| found.insert(path.as_str())).map(|path| key_of_path(path)));
        }
        found
    }
}
