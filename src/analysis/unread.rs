//! Files that may hold tools and are not judged. An edit that may have touched their tools fails the gate.

use super::Workspace;
use super::template::lines_of_tools;
use super::version::{Side, Version};
use crate::acceptance::{Digest, EditDigests};
use crate::change::Unread;
use crate::checks::FilePair;
use crate::dialects::{ParseOutcome, ToolFile, may_hold_tools};
use crate::error::ErrorKind;
use crate::files::Source;
use crate::syntax::canonical;
use crate::text::FileId;

#[derive(Clone)]
pub(super) struct UnreadFile {
    pub file: FileId,
    pub why: String,
    /// `None` if the change cannot have touched a tool of the baseline.
    pub edit: Option<EditDigests>,
}

impl UnreadFile {
    /// One that is named in the report, and fails no gate.
    pub fn notice(file: FileId, why: &str) -> Self {
        Self { file, why: why.to_owned(), edit: None }
    }

    pub fn edited(file: FileId, why: String, old: &str, new: &str) -> Self {
        Self { file, why, edit: Some(EditDigests::of_parts([Digest::of([old, new])])) }
    }

    pub fn between(file: FileId, why: String, old: &Side, new: &Side) -> Self {
        let (old_part, new_part) = (part_with_tools(old), part_with_tools(new));
        let had_readable_tools = Version::of(old).and_then(Version::tools).is_some();
        let is_harmless = match &old_part {
            None => false,
            Some(part) => part.is_empty() || (old_part == new_part && !had_readable_tools),
        };
        if is_harmless {
            return Self::notice(file, &why);
        }
        Self::edited(file, why, &old_part.unwrap_or_default(), &new_part.unwrap_or_default())
    }

    /// For a file that is compared, and also holds another tool file in a string that was edited.
    pub fn embedded_in(pair: &FilePair) -> Option<Self> {
        let old = embedded_tools(&pair.old);
        if old.is_empty() {
            return None;
        }
        let new = embedded_tools(&pair.new);
        if old == new {
            return None;
        }
        Some(Self::edited(pair.file, pair.old.why_embedded_is_unread()?, &old, &new))
    }
}

impl Workspace {
    /// For a caller which knows that the tools behind `path` may have changed, though the file does not show it.
    /// `edit` is any text that tells this change from a later one.
    pub fn unjudged_edit(&self, path: &str, why: String, edit: &str) -> Unread {
        self.report_unread(&UnreadFile::edited(FileId::new(path), why, "", edit))
    }
}

/// The part of one side that may hold tools, as a text that changes whenever they do. `None` if that is not known.
pub(super) fn part_with_tools(side: &Side) -> Option<String> {
    let Some(version) = side.as_ref().ok()? else { return Some(String::new()) };
    let source = &version.source;
    if let ParseOutcome::NoTools = version.outcome {
        return Some(String::new());
    }
    if let Some(defect) = source.defect() {
        return text_of_defective(source, defect.kind);
    }
    match version.parsed() {
        Ok(file) => Some(data_of_possible_tools(&file, source)),
        Err(_) => Some(lines_of_tools(source.text())),
    }
}

fn text_of_defective(source: &Source, defect: ErrorKind) -> Option<String> {
    if source.text().is_empty() {
        return None;
    }
    // Without its NULs, UTF-16 shows the keys that would name tools. Other encodings show them anyway.
    let text = source.text().replace(['\0', '\r'], "");
    if defect == ErrorKind::Syntax && !may_hold_tools(&text, source.path()) {
        return Some(String::new());
    }
    Some(text)
}

/// The entries that would be tools if the settings included the file, or all of its data if there are none.
fn data_of_possible_tools(file: &ToolFile, source: &Source) -> String {
    let mut data = embedded_tools(file);
    if !data.is_empty() && file.doubtful.is_none() {
        return data;
    }
    if let Ok(included) = ToolFile::read(source, true) {
        for tool in &included.tools {
            data += included.name_of(tool);
            data += &canonical(&included.node(tool.entry).to_value());
        }
    }
    if data.is_empty() { canonical(&file.tree.stream().to_value()) } else { data }
}

fn embedded_tools(file: &ToolFile) -> String {
    let mut text = String::new();
    for string in file.embedded_tool_files() {
        text += string.key_text();
        text += &lines_of_tools(string.text());
    }
    text
}
