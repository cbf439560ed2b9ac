//! Where the names of tools and parameters are declared and mentioned, and which files refer to which.
//!
//! [`Searcher`] finds the mentions in one file. [`Lookalikes`] then weighs each against the rest of the
//! repository, where a parameter or another server's tool may have the same name.

mod copies;
mod cursor;
mod declarations;
mod declared_tools;
mod examples;
mod in_code;
mod in_source;
mod in_text;
mod lists;
mod literals;
mod lookalikes;
mod other_matches;
mod outline;
mod paths;
mod prose;
mod references;
mod referrers;
mod regions;
mod rename;
mod search;
mod searcher;
mod servers;
mod tool_patterns;
mod used_tools;
mod values;
mod words;

pub use copies::{OutlinedTool, is_kept_current, may_hold_copies};
pub use cursor::symbol_at;
pub use declarations::{parameters, uses_in_own_tool};
pub use declared_tools::DeclaredTools;
pub use in_source::{SourceFacts, ToolsInCode, place_of_name, uses_in_own_source, written_name};
pub use literals::{count_definitions, may_offer_tool};
pub use lookalikes::Lookalikes;
pub use other_matches::{OtherMatches, other_matches};
pub use outline::{Outline, Part, PartPath, STRUCTURAL_KEYWORDS, Section};
pub use paths::{example_folder, is_fixture, is_history, is_not_ours_to_edit};
pub use references::{References, SymbolQuery, side_of};
pub use referrers::{ReferrerStore, Referrers};
pub use rename::{keeps_structure, replace_mentions};
pub use search::{is_binary, is_searched, scan, snapshots_in, tools_in};
pub use searcher::Searcher;
pub use servers::{PrefixOwner, normalized, prefix_owner, server_names};
pub use tool_patterns::{ListEntry, list_entries, patterns_in_text};
pub use used_tools::UsedTools;
pub use values::ParameterValue;
pub use words::{could_be_a_word, is_name_char, whole_words};

use crate::diff::Step;
use crate::text::{FileRange, Span};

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

    /// The tool's name, and its new one if it was renamed.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.tool.as_str()).chain(self.new_tool.as_deref())
    }

    /// The same tool or parameter under another name.
    pub fn with_name(&self, name: &str) -> Self {
        let mut renamed = self.clone();
        match renamed.path.last_mut() {
            Some(step) => *step = Step::Name(name.to_owned()),
            None => renamed.tool = name.to_owned(),
        }
        renamed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MentionKind {
    Declaration,
    /// In a recorded call.
    Call,
    /// An entry of a list of tool names, or another value in data that is just the name.
    List,
    Prose,
    /// In source code, outside a prompt.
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

/// How sure it is that a word means the tool or parameter that is looked for. The surest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A rename edits it. It is reported when the name is gone.
    Sure,
    /// A rename asks before it edits it. It is reported when the name is gone.
    Likely,
    /// A rename asks before it edits it. It is never reported.
    Possible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// Empty where the file holds the name in an encoded form.
    pub range: FileRange,
    pub kind: MentionKind,
    pub certainty: Certainty,
    /// Whether only its spelling ties it to the tool, so that a parameter of that name could be meant as well.
    pub is_by_spelling: bool,
    /// The server in the client's prefix of the tool's name: `shop` in `mcp__shop__refund`.
    pub server: Option<Span>,
    /// In a cassette or a stream, which is recorded again and never edited.
    pub is_recording: bool,
    /// In a file that records calls, whose text is never shown.
    pub is_in_log: bool,
}

impl Mention {
    pub fn new(range: FileRange, kind: MentionKind) -> Self {
        Self {
            range,
            kind,
            certainty: Certainty::Sure,
            is_by_spelling: false,
            server: None,
            is_recording: range.span.start == range.span.end,
            is_in_log: false,
        }
    }

    pub fn is_sure(&self) -> bool {
        self.certainty == Certainty::Sure
    }

    /// Lowers its certainty to `limit`, unless it is lower already.
    pub fn at_most(self, limit: Certainty) -> Self {
        Self { certainty: self.certainty.max(limit), ..self }
    }

    fn by_spelling(self) -> Self {
        Self { is_by_spelling: true, ..self }
    }
}

#[cfg(test)]
mod tests;
