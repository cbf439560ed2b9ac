//! Tells without a parse that another version of a file differs only in its other tools.

use memchr::memmem;

use crate::contract::refs_in;
use crate::dialects::{Tool, ToolFile};
use crate::syntax::{Format, Node};
use crate::text::{line_start, next_line_start};

/// The parts of a file that decide what one of its tools is.
pub(super) struct Excerpt {
    before_tools: String,
    /// The tool's lines, with the line break before them and the first line of the next tool.
    tool: String,
    /// Whether `tool` runs to the end of the file.
    is_last: bool,
    after_tools: String,
    name: String,
    /// How often the file has the name. Another number may mean that a second copy came or went.
    name_count: usize,
}

fn start_of(tool: &Tool, file: &ToolFile) -> usize {
    let start = file.node(tool.entry).span().start.min(file.node(tool.name).span().start);
    line_start(file.tree.text(), start)
}

fn occurrences(name: &str, text: &str) -> usize {
    memmem::find_iter(text.as_bytes(), name).count()
}

/// Whether an alias or a `$ref` in the tool may lead into another tool.
fn may_use_other_tools(entry: Node<'_>) -> bool {
    let may_have_alias = entry.tree.format() == Format::Yaml
        && entry.source().contains('*')
        && entry.tree.text().contains('&');
    let mut has_other_reference = false;
    refs_in(entry, &mut |reference| {
        let target = reference.text();
        has_other_reference |= !target.starts_with("#/$defs/") && !target.starts_with("#/definitions/");
    });
    may_have_alias || has_other_reference
}

impl Excerpt {
    /// `None` unless the file has one tool of this name, which stands by itself.
    pub fn of(file: &ToolFile, name: &str) -> Option<Self> {
        let namesakes: Vec<&Tool> = file.tools.iter().filter(|tool| file.name_of(tool) == name).collect();
        let [tool] = namesakes[..] else { return None };
        let entry = file.node(tool.entry);
        let list = entry.parent().map(|list| list.id);
        let is_one_list =
            file.tools.iter().all(|other| file.node(other.entry).parent().map(|list| list.id) == list);
        if tool.via != tool.entry || !is_one_list || may_use_other_tools(entry) {
            return None;
        }

        let text = file.tree.text();
        let starts: Vec<usize> = file.tools.iter().map(|tool| start_of(tool, file)).collect();
        let first_start = *starts.iter().min()?;
        let last_end = file.tools.iter().map(|tool| file.node(tool.entry).span().end).max()?;
        let start = start_of(tool, file);
        let end = match starts.iter().filter(|&&other| other >= entry.span().end).min() {
            Some(&next) => next_line_start(text, next),
            None => text.len(),
        };
        Some(Self {
            before_tools: text.get(..first_start)?.to_owned(),
            tool: text.get(start.saturating_sub(1)..end)?.to_owned(),
            is_last: end == text.len(),
            after_tools: text.get(last_end..)?.to_owned(),
            name: name.to_owned(),
            name_count: occurrences(name, text),
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        let Some(start) = memmem::find(text.as_bytes(), self.tool.as_bytes()) else { return false };
        // In YAML, lines that follow the last tool may belong to it.
        let is_whole = !self.is_last || start + self.tool.len() == text.len();
        is_whole
            && text.starts_with(&self.before_tools)
            && text.ends_with(&self.after_tools)
            && occurrences(&self.name, text) == self.name_count
    }
}
