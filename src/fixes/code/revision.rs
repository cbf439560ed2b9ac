//! The changed source files, with all the steps that lead back to the baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Tree;

use super::differ::{Differ, Sides};
use super::faults;
use super::items::{Code, Items};
use super::names::{bound, parse_file, uses};
use super::pieces::{Binding, Chosen, Piece, Step};
use crate::analysis::Workspace;
use crate::code::MAX_SOURCE_BYTES;
use crate::files::{Source, SourceKind};
use crate::fixes::patch::Patch;
use crate::text::{FileId, Span, edits_between};

/// One side of a file. Its text is empty if that side does not have it.
struct Version {
    source: Arc<Source>,
    tree: Tree,
}

impl Version {
    fn parse(file: FileId, source: Option<Arc<Source>>) -> Option<Self> {
        let source = source.unwrap_or_else(|| Arc::new(Source::new(String::new(), file.path())));
        if source.defect().is_some() || source.text().len() > MAX_SOURCE_BYTES {
            return None;
        }
        Some(Self { tree: parse_file(file, source.text())?, source })
    }
}

pub(super) struct ParsedFile {
    file: FileId,
    old: Version,
    new: Version,
    is_deleted: bool,
}

impl ParsedFile {
    /// `None` unless it is source code whose two sides differ.
    pub fn of(workspace: &Workspace, file: FileId) -> Option<Self> {
        SourceKind::of(file.path()).language()?;
        let (old, new) = (workspace.old().files.read(file.path()).ok()?, workspace.source(file));
        if old.as_deref().map(Source::text) == new.as_deref().map(Source::text) {
            return None;
        }
        let is_deleted = new.is_none();
        Some(Self { file, old: Version::parse(file, old)?, new: Version::parse(file, new)?, is_deleted })
    }

    fn sides(&self) -> Sides<'_> {
        let [old, new] =
            [&self.old, &self.new].map(|side| Code { file: self.file, text: side.source.text() });
        Sides { old, new }
    }

    fn statements(&self) -> [Items<'_>; 2] {
        [&self.old, &self.new].map(|side| Items::of_file(side.tree.root_node(), side.source.text()))
    }

    /// Whether a compiler would refuse `text` for more reasons than either side.
    fn is_damaged_by(&self, text: &str) -> bool {
        let (Some(language), Some(tree)) =
            (SourceKind::of(self.file.path()).language(), parse_file(self.file, text))
        else {
            return true;
        };
        let found = faults::count(tree.root_node(), text, language);
        let has_fewer =
            |side: &Version| faults::count(side.tree.root_node(), side.source.text(), language) < found;
        found > 0 && has_fewer(&self.new) && has_fewer(&self.old)
    }
}

pub(super) struct Revision<'t> {
    pub steps: Vec<Step>,
    files: BTreeMap<FileId, (&'t ParsedFile, Piece<'t>)>,
}

/// Git may store a file with other line breaks than the work tree has.
fn with_line_breaks_of(model: &str, text: String) -> String {
    let (breaks, windows_breaks) = (model.matches('\n').count(), model.matches("\r\n").count());
    match windows_breaks {
        _ if breaks == 0 => text,
        0 => text.replace("\r\n", "\n"),
        _ if windows_breaks == breaks => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => text,
    }
}

impl<'t> Revision<'t> {
    pub fn of(parsed: &'t [ParsedFile]) -> Self {
        let mut differ = Differ::default();
        for file in parsed {
            differ.note_lost_statements(file.sides(), &file.statements());
        }
        let mut files = BTreeMap::new();
        for file in parsed {
            let piece = if file.is_deleted {
                differ.either(file.sides(), Span::new(0, file.old.source.text().len()), Span::default())
            } else {
                differ.list(file.sides(), &file.statements())
            };
            files.insert(file.file, (file, piece));
        }
        Self { steps: differ.steps, files }
    }

    /// The files that the steps edit, each with its text afterwards.
    fn texts(&self, chosen: &Chosen) -> Vec<(&'t ParsedFile, String)> {
        let edited: BTreeSet<FileId> = chosen.iter().map(|&step| self.steps[step].new.file).collect();
        let mut texts = Vec::new();
        for (file, piece) in edited.iter().filter_map(|file| self.files.get(file)) {
            let mut text = String::new();
            piece.write(chosen, &mut text);
            texts.push((*file, with_line_breaks_of(file.new.source.text(), text)));
        }
        texts
    }

    /// `None` if the steps change nothing, or give code that a compiler refuses.
    pub fn patch(&self, chosen: &Chosen) -> Option<Patch> {
        let mut patch = Patch::default();
        for (file, text) in self.texts(chosen) {
            if file.is_damaged_by(&text) {
                return None;
            }
            let current = file.new.source.text();
            patch.edit(file.file, current, &edits_between(current, &text))?;
        }
        if patch.change.is_empty() { None } else { Some(patch) }
    }

    /// Adds the steps that bring back the imports and definitions which restored code uses, and those that remove
    /// the new imports which only removed code used.
    pub fn with_imports(&self, mut chosen: Chosen) -> Chosen {
        loop {
            let mut changes: FxHashMap<FileId, NameChanges> = FxHashMap::default();
            for (file, text) in self.texts(&chosen) {
                changes.extend(NameChanges::between(file, &text).map(|names| (file.file, names)));
            }
            let count_before = chosen.len();
            chosen.extend((0..self.steps.len()).filter(|&step| follows_from(&self.steps[step], &changes)));
            if chosen.len() == count_before {
                return chosen;
            }
        }
    }
}

/// What some steps do to the names of one file.
struct NameChanges {
    /// The names that it uses only afterwards, and only before.
    gained: FxHashSet<String>,
    lost: FxHashSet<String>,
    /// The names that it imports or defines afterwards.
    bound: FxHashSet<String>,
}

impl NameChanges {
    fn between(file: &ParsedFile, text: &str) -> Option<Self> {
        let tree = parse_file(file.file, text)?;
        let before = uses(file.new.tree.root_node(), file.new.source.text());
        let after = uses(tree.root_node(), text);
        Some(Self { gained: &after - &before, lost: &before - &after, bound: bound(tree.root_node(), text) })
    }
}

fn follows_from(step: &Step, changes: &FxHashMap<FileId, NameChanges>) -> bool {
    let Some(Binding { names, is_import }) = &step.binding else { return false };
    let own = changes.get(&step.new.file);
    if step.old.is_none() {
        let is_unused = |name: &String| own.is_some_and(|own| own.lost.contains(name));
        return *is_import && !names.is_empty() && names.iter().all(is_unused);
    }
    let mut unbound = names.iter().filter(|name| own.is_none_or(|own| !own.bound.contains(*name)));
    unbound.any(|name| {
        let is_imported_anew =
            changes.values().any(|file| file.gained.contains(name) && file.bound.contains(name));
        own.is_some_and(|own| own.gained.contains(name))
            || (is_imported_anew && !is_import && !step.is_alternative)
    })
}
