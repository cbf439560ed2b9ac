//! Which deleted file is which new one. Git's own detection sees only what is staged.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changed::{ChangedFile, Version};
use crate::files::{SourceKind, is_test_file};

/// Git's default threshold.
const ALIKE: f64 = 0.5;
/// Past this many pairs, only files that share a tool's name are weighed.
const MAX_WEIGHED_PAIRS: usize = 10_000;

struct Content<'s> {
    lines: FxHashMap<&'s str, usize>,
    size: usize,
    tools: FxHashSet<String>,
}

impl<'s> Content<'s> {
    fn of(version: &'s Version) -> Self {
        let mut lines = FxHashMap::default();
        version
            .source
            .text()
            .lines()
            .map(str::trim)
            .for_each(|line| *lines.entry(line).or_default() += line.len());
        let file = version.parsed().ok();
        let names = file.iter().flat_map(|file| file.tools.iter().map(|tool| file.name_of(tool).to_owned()));
        Self { size: lines.values().sum(), lines, tools: names.collect() }
    }

    /// `None` unless the two are mostly the same text, or the same tools in another format.
    fn likeness(&self, other: &Content<'_>) -> Option<f64> {
        let shared = self.lines.iter().filter_map(|(line, size)| Some(*size.min(other.lines.get(line)?)));
        let text = shared.sum::<usize>() as f64 / self.size.max(other.size).max(1) as f64;
        let most = self.tools.len().max(other.tools.len()).max(1);
        let tools = self.tools.intersection(&other.tools).count() as f64 / most as f64;
        (text >= ALIKE || tools > ALIKE).then_some(text + tools)
    }
}

/// A file that goes where nothing loads it is not renamed: its tools have moved.
fn stays_in_use(old: &str, new: &str) -> bool {
    (SourceKind::of(new).is_data() || !SourceKind::of(old).is_data())
        && (is_test_file(old) || !is_test_file(new))
}

pub(super) fn join(mut files: Vec<Arc<ChangedFile>>) -> Vec<Arc<ChangedFile>> {
    let mut absorbed = FxHashSet::default();
    for (gone, come) in pairs(&files) {
        files[come] = Arc::new(files[come].renamed_from(&files[gone]));
        absorbed.insert(gone);
    }
    files
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !absorbed.contains(index))
        .map(|entry| entry.1)
        .collect()
}

fn pairs(files: &[Arc<ChangedFile>]) -> Vec<(usize, usize)> {
    let one_sided = |is_gone: bool| -> Vec<(usize, Content<'_>)> {
        let contents =
            files.iter().enumerate().filter_map(|(index, file)| match (&file.old, &file.new, is_gone) {
                (Ok(Some(only)), Ok(None), true) | (Ok(None), Ok(Some(only)), false) => {
                    only.is_tool_file().then(|| (index, Content::of(only)))
                }
                _ => None,
            });
        contents.collect()
    };
    let gone = one_sided(true);
    let come = if gone.is_empty() { Vec::new() } else { one_sided(false) };
    let mut by_tool: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (position, (_, content)) in come.iter().enumerate() {
        content.tools.iter().for_each(|name| by_tool.entry(name).or_default().push(position));
    }
    let mut weighed = Vec::new();
    for (old_index, old) in &gone {
        let rivals: FxHashSet<usize> = match gone.len() * come.len() <= MAX_WEIGHED_PAIRS {
            true => (0..come.len()).collect(),
            false => {
                old.tools.iter().filter_map(|name| by_tool.get(name.as_str())).flatten().copied().collect()
            }
        };
        weighed.extend(
            rivals.into_iter().filter_map(|at| Some((old.likeness(&come[at].1)?, *old_index, come[at].0))),
        );
    }
    weighed.retain(|&(_, old, new)| stays_in_use(files[old].file.path(), files[new].file.path()));
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let mut taken = FxHashSet::default();
    let mut is_free = |old, new| !taken.contains(&old) && taken.insert(new) && taken.insert(old);
    weighed.into_iter().map(|(_, old, new)| (old, new)).filter(|&(old, new)| is_free(old, new)).collect()
}
