//! Which deleted file is which new one. Git's own detection sees only what is staged.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changed_file::ChangedFile;
use super::version::Version;
use crate::checks::description_key;
use crate::files::{file_name, goes_out_of_use};
use crate::syntax::Node;

/// The share of text that makes two files one. It is git's default.
const MIN_LIKENESS: f64 = 0.5;
/// Up to this many pairs of a deleted and a new file, every pair is scored.
const MAX_SCORED_PAIRS: usize = 10_000;
/// Past that, a deleted file is scored against this many new files for each key that they share,
const CANDIDATES_FOR_EACH_KEY: usize = 4;
/// and against this many in all.
const MAX_CANDIDATES: usize = 16;

/// A file that only one side has.
struct OneSided<'f> {
    /// Its position among the changed files.
    index: usize,
    path: &'f str,
    text: &'f str,
    /// How many bytes each distinct line makes up.
    line_bytes: FxHashMap<&'f str, usize>,
    total_bytes: usize,
    tool_names: BTreeSet<String>,
}

/// What a renamed file is likely to have kept.
#[derive(PartialEq, Eq, Hash)]
enum Key<'f> {
    Text(&'f str),
    FileName(&'f str),
    Tool(&'f str),
}

impl<'f> OneSided<'f> {
    fn new(index: usize, version: &'f Version) -> Self {
        let (path, text) = (version.source.path(), version.source.text());
        let mut line_bytes = FxHashMap::default();
        for line in text.lines().map(str::trim) {
            *line_bytes.entry(line).or_default() += line.len();
        }
        let tool_names = match version.tools() {
            Some(file) => {
                let all = file.tools.iter().chain(&file.prompts_and_resources().listed);
                all.map(|tool| file.name_of(tool).to_owned()).collect()
            }
            None => BTreeSet::new(),
        };
        Self { index, path, text, total_bytes: line_bytes.values().sum(), line_bytes, tool_names }
    }

    /// The strongest evidence comes first.
    fn keys(&self) -> impl Iterator<Item = Key<'_>> {
        let tools = self.tool_names.iter().map(|name| Key::Tool(name));
        [Key::Text(self.text), Key::FileName(file_name(self.path))].into_iter().chain(tools)
    }

    /// `None` unless the two are mostly the same text, or the same tools in another format.
    fn likeness(&self, new: &OneSided<'_>) -> Option<f64> {
        // Its tools are then reported as moved.
        if goes_out_of_use(self.path, new.path) {
            return None;
        }
        let mut shared_bytes = 0;
        for (line, bytes) in &self.line_bytes {
            shared_bytes += new.line_bytes.get(line).map_or(0, |other| *bytes.min(other));
        }
        let of_text = shared_bytes as f64 / self.total_bytes.max(new.total_bytes).max(1) as f64;
        let most_tools = self.tool_names.len().max(new.tool_names.len()).max(1);
        let of_tools = self.tool_names.intersection(&new.tool_names).count() as f64 / most_tools as f64;
        if of_text < MIN_LIKENESS && of_tools <= MIN_LIKENESS {
            return None;
        }
        Some(of_text + of_tools)
    }
}

/// Gives each renamed file the old side of its deleted half, and leaves that half out. `is_copy` tells whether an
/// unchanged file has a tool with the same data as this entry.
pub(super) fn join(
    mut files: Vec<Arc<ChangedFile>>,
    is_copy: &dyn Fn(Node<'_>) -> bool,
) -> Vec<Arc<ChangedFile>> {
    let mut joined = FxHashSet::default();
    for (deleted, added) in find_renames(&files) {
        if copies_another_file(&files[added], &files[deleted], is_copy) {
            continue;
        }
        files[added] = Arc::new(files[added].renamed_from(&files[deleted]));
        joined.insert(files[deleted].file);
    }
    files.retain(|file| !joined.contains(&file.file));
    files
}

/// Whether all the new file's tools are copies of unchanged ones, and share no description with the deleted file's.
fn copies_another_file(
    added: &ChangedFile,
    deleted: &ChangedFile,
    is_copy: &dyn Fn(Node<'_>) -> bool,
) -> bool {
    let Some(old) = Version::of(&deleted.old).and_then(Version::tools) else { return false };
    let Some(new) = Version::of(&added.new).and_then(Version::tools) else { return false };
    let old_descriptions: FxHashSet<String> =
        old.tools.iter().map(|tool| description_key(old, tool)).collect();
    if new.tools.is_empty()
        || new.tools.iter().any(|tool| old_descriptions.contains(&description_key(new, tool)))
    {
        return false;
    }
    new.tools.iter().all(|tool| is_copy(new.node(tool.entry)))
}

/// The positions of the deleted and the new half of each renamed file.
fn find_renames(files: &[Arc<ChangedFile>]) -> Vec<(usize, usize)> {
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        match (&file.old, &file.new) {
            (Ok(Some(old)), Ok(None)) if old.may_hold_tools() => deleted.push((index, old)),
            (Ok(None), Ok(Some(new))) if new.may_hold_tools() => added.push((index, new)),
            _ => {}
        }
    }
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let deleted = Vec::from_iter(deleted.into_iter().map(|(index, old)| OneSided::new(index, old)));
    let added = Vec::from_iter(added.into_iter().map(|(index, new)| OneSided::new(index, new)));
    if deleted.len() * added.len() <= MAX_SCORED_PAIRS {
        best_of_all_pairs(&deleted, &added)
    } else {
        best_by_shared_keys(&deleted, &added)
    }
}

fn best_of_all_pairs(deleted: &[OneSided<'_>], added: &[OneSided<'_>]) -> Vec<(usize, usize)> {
    let mut scored = Vec::new();
    for old in deleted {
        for new in added {
            if let Some(likeness) = old.likeness(new) {
                scored.push((likeness, old.index, new.index));
            }
        }
    }
    // The sort is stable, so equal scores stay in the order of their paths.
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut taken, mut renames) = (FxHashSet::default(), Vec::new());
    for (_, old, new) in scored {
        if !taken.contains(&old) && !taken.contains(&new) {
            taken.extend([old, new]);
            renames.push((old, new));
        }
    }
    renames
}

/// Takes linear time, even if all the files are copies of one.
fn best_by_shared_keys(deleted: &[OneSided<'_>], added: &[OneSided<'_>]) -> Vec<(usize, usize)> {
    // The positions in `added` that are not taken yet.
    let mut free: FxHashMap<Key<'_>, BTreeSet<usize>> = FxHashMap::default();
    for (position, new) in added.iter().enumerate() {
        for key in new.keys() {
            free.entry(key).or_default().insert(position);
        }
    }
    // The files that moved unchanged choose first, so that an edited one cannot take their place.
    let mut in_order = Vec::from_iter(deleted);
    in_order.sort_by_cached_key(|old| !free.contains_key(&Key::Text(old.text)));

    let mut renames = Vec::new();
    for old in in_order {
        let with_shared_key = old.keys().filter_map(|key| free.get(&key));
        let candidates = with_shared_key.flat_map(|positions| positions.iter().take(CANDIDATES_FOR_EACH_KEY));
        let mut best: Option<(f64, usize)> = None;
        for &position in candidates.take(MAX_CANDIDATES) {
            if let Some(likeness) = old.likeness(&added[position])
                && best.is_none_or(|(highest, _)| likeness > highest)
            {
                best = Some((likeness, position));
            }
        }
        let Some((_, position)) = best else { continue };
        for key in added[position].keys() {
            free.entry(key).or_default().remove(&position);
        }
        renames.push((old.index, added[position].index));
    }
    renames
}
