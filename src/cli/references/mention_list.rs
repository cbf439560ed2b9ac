//! Mentions as `references`, `rename` and `update-references` list them.

use std::sync::Arc;

use ropey::Rope;

use crate::files::Source;
use crate::index::{Mention, MentionKind, OtherMatches};
use crate::text::{Encoding, FileId, clip, position_at, printable};

/// How many characters of its line are shown before a mention.
const EXCERPT_LEAD: usize = 50;
const EXCERPT_LENGTH: usize = 120;

/// Lines and columns count from 1.
pub struct MentionRow {
    pub mention: Mention,
    pub line: usize,
    pub column: usize,
    excerpt: String,
}

/// The mentions of each file must stand together.
pub fn rows(mentions: &[Mention], source_of: &dyn Fn(FileId) -> Option<Arc<Source>>) -> Vec<MentionRow> {
    let mut rows = Vec::new();
    for in_file in mentions.chunk_by(|a, b| a.range.file == b.range.file) {
        let Some(source) = source_of(in_file[0].range.file) else { continue };
        let rope = Rope::from_str(source.text());
        for &mention in in_file {
            let at = position_at(&rope, mention.range.span.start, Encoding::Characters);
            let shown = rope.line(at.line).chars_at(at.column.saturating_sub(EXCERPT_LEAD));
            let excerpt = clip(String::from_iter(shown.take(2 * EXCERPT_LENGTH)).trim(), EXCERPT_LENGTH);
            rows.push(MentionRow { mention, line: at.line + 1, column: at.column + 1, excerpt });
        }
    }
    rows
}

impl MentionRow {
    pub fn render(&self) -> String {
        let (path, kind) = (self.mention.range.file.path(), self.mention.kind);
        // A recorded call holds people's data.
        let excerpt = if kind == MentionKind::Call || self.mention.is_in_log { "" } else { &self.excerpt };
        let doubt = if self.mention.is_sure() { "" } else { "?" };
        let row = format!("{path}:{}:{}  {}{doubt}  {excerpt}", self.line, self.column, kind.as_str());
        printable(row.trim_end()) + "\n"
    }
}

/// `  docs/a.md:3,9  history`, with at most `max_lines` line numbers.
pub fn render_other(other: &OtherMatches, max_lines: usize) -> String {
    let mut place = other.path.clone();
    for (index, line) in other.lines.iter().take(max_lines).enumerate() {
        place += &format!("{}{line}", if index == 0 { ':' } else { ',' });
    }
    if other.lines.len() > max_lines {
        place += &format!(" and {} more", other.lines.len() - max_lines);
    }
    format!("  {}  {}\n", printable(&place), other.reason.as_str())
}

/// What a command edited under `heading`, and then what it left and why.
pub fn render_outcome(heading: &str, rows: &[MentionRow], with_unsure: bool) -> String {
    let (mut edited, mut in_code, mut unsure, mut recorded) = Default::default();
    for row in rows {
        let list: &mut String = if row.mention.is_recording {
            &mut recorded
        } else if with_unsure || row.mention.is_sure() {
            &mut edited
        } else if row.mention.kind == MentionKind::Code {
            &mut in_code
        } else {
            &mut unsure
        };
        *list += &format!("  {}", row.render());
    }
    let mut text = format!("{}\n{edited}\n", printable(heading));
    let left = [
        ("Left in source code, for you to edit (--unsure edits them):", in_code),
        ("Left because they may mean something else (--unsure edits them):", unsure),
        ("Left in recordings, to be recorded again:", recorded),
    ];
    for (heading, list) in left.iter().filter(|(_, list)| !list.is_empty()) {
        text += &format!("{heading}\n{list}\n");
    }
    text
}
