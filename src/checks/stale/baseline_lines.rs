//! Whether the change itself wrote an old name where it stands. Its author then meant it, as in "once `old`".

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Gone;
use crate::checks::Context;
use crate::files::{Source, SourceKind};
use crate::index::{Mention, MentionKind, ToolsInCode, count_definitions, is_fixture, is_name_char};
use crate::syntax::Tree;
use crate::text::{FileId, Span};

/// In a longer line, only this many bytes on each side of a name are looked at.
const REACH: usize = 120;
/// With more old lines than this, a changed line is taken to be one of them, and is compared with none.
const MAX_COMPARED: usize = 200;

fn line_around(text: &str, name: Span) -> &str {
    let from = text.floor_char_boundary(name.start.saturating_sub(REACH));
    let to = text.floor_char_boundary(name.end + REACH);
    let start = text[from..name.start].rfind(['\n', '\r']).map_or(from, |at| from + at + 1);
    let end = text[name.end..to].find(['\n', '\r']).map_or(to, |at| name.end + at);
    text[start..end].trim()
}

fn lines_with<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.match_indices(name).map(move |(start, _)| line_around(text, Span::new(start, start + name.len())))
}

fn words(line: &str) -> FxHashSet<&str> {
    line.split(|c| !is_name_char(c)).filter(|word| !word.trim_matches('-').is_empty()).collect()
}

/// Whether `line` is `old_line` with edits that have nothing to do with the rename to `new_name`.
fn is_edit_of(line: &str, old_line: &str, new_name: Option<&str>) -> bool {
    let (new_words, old_words) = (words(line), words(old_line));
    if new_name.is_some_and(|name| new_words.contains(name) && !old_words.contains(name)) {
        return false;
    }
    // They share over half of the shorter line, and over a quarter of the new one.
    let shared = new_words.intersection(&old_words).count();
    2 * shared > new_words.len().min(old_words.len()).max(new_words.len() / 2)
}

/// The lines that had a name in the baseline. Each file is read when it is first asked about.
pub(super) struct BaselineLines<'c> {
    context: &'c Context<'c>,
    by_file_and_name: FxHashMap<(FileId, String), FxHashSet<String>>,
    /// The lines of all changed files, since a line may have been moved from one to another.
    by_name: FxHashMap<String, FxHashSet<String>>,
    changed_files: OnceCell<Vec<Arc<Source>>>,
}

impl<'c> BaselineLines<'c> {
    pub fn new(context: &'c Context<'c>) -> Self {
        Self {
            context,
            by_file_and_name: FxHashMap::default(),
            by_name: FxHashMap::default(),
            changed_files: OnceCell::new(),
        }
    }

    fn in_changed_files(&mut self, name: &str) -> &FxHashSet<String> {
        let context = self.context;
        let sources = self
            .changed_files
            .get_or_init(|| context.paths.iter().filter_map(|path| context.old.read(path).ok()?).collect());
        self.by_name.entry(name.to_owned()).or_insert_with(|| {
            sources.iter().flat_map(|source| lines_with(source.text(), name)).map(str::to_owned).collect()
        })
    }

    fn in_file(&mut self, file: FileId, name: &str, old_tree: Option<&Tree>) -> &FxHashSet<String> {
        let old_files = self.context.old;
        self.by_file_and_name.entry((file, name.to_owned())).or_insert_with(|| {
            if let Some(tree) = old_tree {
                return lines_with(tree.text(), name).map(str::to_owned).collect();
            }
            match old_files.read(file.path()) {
                Ok(Some(source)) => lines_with(source.text(), name).map(str::to_owned).collect(),
                _ => FxHashSet::default(),
            }
        })
    }

    /// `text` is that of the mention's file. A tool file comes with its `old_tree`, which may have another path.
    pub fn change_wrote(
        &mut self,
        gone: &Gone,
        mention: &Mention,
        text: &str,
        old_tree: Option<&Tree>,
    ) -> bool {
        let file = mention.range.file;
        // A call or a placeholder with a dead name fails, whoever wrote it.
        let must_work = matches!(mention.kind, MentionKind::Call | MentionKind::Declaration);
        if must_work || !self.context.paths.contains(file.path()) {
            return false;
        }
        let (name, line) = (mention.range.span.of(text), line_around(text, mention.range.span));
        let old_lines = self.in_file(file, name, old_tree);
        // A line that the change commented out is read by nobody.
        let is_commented_out =
            line.starts_with(['#', '/']) && old_lines.contains(line.trim_start_matches(['#', '/', ' ']));
        if is_commented_out && !SourceKind::of(file.path()).is_prose() {
            return true;
        }
        if old_lines.contains(line)
            || old_lines.len() > MAX_COMPARED
            || old_lines.iter().any(|old_line| is_edit_of(line, old_line, gone.new_name.as_deref()))
        {
            return false;
        }
        // A tool file's findings are cached, so they must not depend on other files.
        old_tree.is_some() || !self.in_changed_files(name).contains(line)
    }

    /// The source file that the change adds this name of a tool to. The tool may have moved there. It is looked
    /// for only in the languages whose tools `code` does not know.
    pub fn code_that_gains(&mut self, name: &str, code: &ToolsInCode) -> Option<&'c str> {
        let context = self.context;
        for path in context.paths.iter().filter(|path| SourceKind::of(path).is_code() && !is_fixture(path)) {
            if code.covers_language_of(path) {
                continue;
            }
            let Ok(Some(new)) = context.new.read(path) else { continue };
            let count_now = count_definitions(new.text(), path, name);
            if count_now == 0 {
                continue;
            }
            if let Ok(Some(old)) = context.old.read(path)
                && count_definitions(old.text(), path, name) >= count_now
            {
                continue;
            }
            // Lines that only moved here from another file add nothing.
            let old_lines = self.in_changed_files(name);
            if lines_with(new.text(), name).any(|line| !old_lines.contains(line)) {
                return Some(path);
            }
        }
        None
    }
}
