//! Where the names of tools and parameters are declared and mentioned, and which files refer to which.

mod cursor;
mod declarations;
mod lists;
mod literals;
mod mentions;
mod paths;
mod prose;
mod references;
mod referrers;
mod regions;
mod rename;
mod search;
mod words;

pub use cursor::{mention_at, query_at};
pub use declarations::{in_descriptions, parameters};
pub use literals::{definitions, may_offer_tool};
pub use mentions::Searcher;
pub use paths::{example_folder, is_fixture};
pub use references::{Query, References, side_of};
pub use referrers::{ReferrerStore, Referrers};
pub use rename::{keeps_structure, replace_mentions};
pub use search::{is_searched, scan, tools_in};
pub use words::is_word_char;

use crate::diff::Step;
use crate::text::FileRange;

/// A tool, or one of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub tool: String,
    /// The tool's name since a rename. It is no mention itself, but says whose parameter is meant.
    pub new_tool: Option<String>,
    /// Empty for the tool.
    pub path: Vec<Step>,
}

impl Symbol {
    pub fn tool(name: &str) -> Self {
        Self { tool: name.to_owned(), new_tool: None, path: Vec::new() }
    }

    pub fn param(&self) -> Option<&str> {
        match self.path.last() {
            Some(Step::Name(name)) => Some(name),
            _ => None,
        }
    }

    pub fn name(&self) -> &str {
        self.param().unwrap_or(&self.tool)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MentionKind {
    Declaration,
    /// In a recorded call.
    Call,
    /// An entry of a list of tool names.
    List,
    Prose,
    /// A string literal in source code.
    Code,
}

impl MentionKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declaration => "declaration",
            Self::Call => "call",
            Self::List => "list",
            Self::Prose => "prose",
            Self::Code => "code",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// Empty where the file holds the name in an encoded form.
    pub range: FileRange,
    pub kind: MentionKind,
    /// In a cassette or a stream, which is recorded again and never edited.
    pub is_recording: bool,
    /// In a file that records calls, whose text is never shown.
    pub is_in_log: bool,
}

impl Mention {
    pub fn new(range: FileRange, kind: MentionKind) -> Self {
        Self { range, kind, is_recording: range.span.start == range.span.end, is_in_log: false }
    }
}

#[cfg(test)]
mod tests;
