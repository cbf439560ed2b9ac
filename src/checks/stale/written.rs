//! Whether the change itself wrote a name where it stands. Its author then knew.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Gone;
use crate::checks::Context;
use crate::files::{Source, SourceKind};
use crate::index::{Mention, MentionKind, definitions, is_fixture, is_word_char};
use crate::syntax::Tree;
use crate::text::{FileId, Span};

/// In a longer line, only this many bytes on each side of a name are looked at.
const REACH: usize = 120;
/// A changed line is compared with no more old ones than this.
const MAX_COMPARED: usize = 200;

fn line_around(text: &str, name: Span) -> &str {
    let from = text.floor_char_boundary(name.start.saturating_sub(REACH));
    let to = text.floor_char_boundary(name.end + REACH);
    let start = text[from..name.start].rfind(['\n', '\r']).map_or(from, |at| from + at + 1);
    text[start..text[name.end..to].find(['\n', '\r']).map_or(to, |at| name.end + at)].trim()
}

fn lines_with<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.match_indices(name).map(move |(start, _)| line_around(text, Span::new(start, start + name.len())))
}

fn words(line: &str) -> FxHashSet<&str> {
    line.split(|c| !is_word_char(c) && c != '-').filter(|word| !word.trim_matches('-').is_empty()).collect()
}

/// Whether `line` is one of `old` with other edits than to the name.
fn is_kept(line: &str, old: &FxHashSet<String>, new_name: Option<&str>) -> bool {
    let own = words(line);
    let is_alike = |old: &String| {
        let old = words(old);
        let gains_new_name = new_name.is_some_and(|name| own.contains(name) && !old.contains(name));
        !gains_new_name && 2 * own.intersection(&old).count() > own.len().min(old.len()).max(own.len() / 2)
    };
    old.len() > MAX_COMPARED || old.iter().any(is_alike)
}

/// The lines that had a name in the baseline.
pub struct OldLines<'c> {
    context: &'c Context<'c>,
    /// By file and name. With no file, those of all changed files, from which a line may have been moved.
    lines: FxHashMap<(Option<FileId>, String), FxHashSet<String>>,
    changed: OnceCell<Vec<Arc<Source>>>,
}

impl<'c> OldLines<'c> {
    pub fn new(context: &'c Context<'c>) -> Self {
        Self { context, lines: FxHashMap::default(), changed: OnceCell::new() }
    }

    fn of_changed_files(&mut self, name: &str) -> &FxHashSet<String> {
        let Self { context, lines, changed } = self;
        lines.entry((None, name.to_owned())).or_insert_with(|| {
            let sources = changed.get_or_init(|| {
                context.paths.iter().filter_map(|path| context.old.read(path).ok()?).collect()
            });
            sources.iter().flat_map(|source| lines_with(source.text(), name)).map(str::to_owned).collect()
        })
    }

    /// `text` is that of the mention's file. A tool file comes with its `old` version, which may have another path.
    pub fn wrote(&mut self, gone: &Gone, mention: &Mention, text: &str, old: Option<&Tree>) -> bool {
        let (file, context) = (mention.range.file, self.context);
        if mention.kind == MentionKind::Call || !context.paths.contains(file.path()) {
            return false;
        }
        let (name, line) = (mention.range.span.of(text), line_around(text, mention.range.span));
        let own = self.lines.entry((Some(file), name.to_owned())).or_insert_with(|| {
            let source = old.map_or_else(|| context.old.read(file.path()).ok().flatten(), |_| None);
            let text = old.map(Tree::text).or(source.as_deref().map(Source::text)).unwrap_or("");
            lines_with(text, name).map(str::to_owned).collect()
        });
        // A line that the change commented out is read by nobody.
        let is_commented_out =
            line.starts_with(['#', '/']) && own.contains(line.trim_start_matches(['#', '/', ' ']));
        if is_commented_out && !SourceKind::of(file.path()).is_prose() {
            return true;
        }
        let is_old = own.contains(line) || is_kept(line, own, gone.new_name.as_deref());
        // A tool file's findings must hold whatever other files do.
        !is_old && (old.is_some() || !self.of_changed_files(name).contains(line))
    }

    /// The source file that gains this name of a tool, which may so have moved there.
    pub fn code_that_gains(&mut self, name: &str) -> Option<&'c str> {
        let context = self.context;
        let mut paths =
            context.paths.iter().filter(|path| SourceKind::of(path).is_code() && !is_fixture(path));
        let gains = |path: &&String| {
            let Ok(Some(new)) = context.new.read(path) else { return false };
            let had =
                || context.old.read(path).ok().flatten().map_or(0, |old| definitions(old.text(), path, name));
            let has = definitions(new.text(), path, name);
            has > 0 && has > had() && {
                let old = self.of_changed_files(name);
                lines_with(new.text(), name).any(|line| !old.contains(line))
            }
        };
        paths.find(gains).map(String::as_str)
    }
}
