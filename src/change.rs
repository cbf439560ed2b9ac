//! One change to one tool, as reports and library users see it.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::acceptance::{Acceptance, EditDigests, REASON_PLACEHOLDER, Target};
use crate::calls::CallCount;
use crate::checks::subject;
use crate::diff::ToolPreview;
use crate::primitive::Primitive;
use crate::rules::{Effect, Rule, Severity};

/// One change to a tool's contract.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The tool or the prompt, by its old name, or the resource, by its old URI.
    pub tool: String,
    /// Which of those it is.
    pub primitive: Primitive,
    /// The parameter's dotted path by its old names, such as `files[].path`. `None` for the tool itself.
    pub param: Option<String>,
    /// The whole path, such as `tools.read_file.properties.encoding.enum`.
    pub path: String,
    /// The kind of change.
    pub rule: Rule,
    /// How much it matters, after the settings.
    pub severity: Severity,
    /// One line for people, without the tool's name.
    pub summary: String,
    /// A remark to show under the summary.
    pub note: Option<String>,
    /// The old value, or null.
    pub before: Value,
    /// The new value, or null.
    pub after: Value,
    /// Further facts, which depend on the rule.
    pub details: Map<String, Value>,
    /// What tells this copy of the tool from others of the same name.
    pub scope: Option<String>,
    /// The file that holds the change.
    pub file: Option<String>,
    /// The file that declares the tool.
    pub tool_file: Option<String>,
    /// Where the change is in the new text.
    pub location: Option<Location>,
    /// Arguments that worked and now fail.
    pub witness: Option<Value>,
    /// What it does to the recorded calls of its tool, if there are any.
    pub calls: Option<CallCount>,
    /// The reason given, if the change has been accepted. Such a change is listed, but not counted.
    pub accepted: Option<String>,
    /// What to call the old and the new version, where that is not what the report calls them.
    pub labels: Option<(String, String)>,
    /// What the model is shown of a new tool.
    pub(crate) preview: Option<Arc<ToolPreview>>,
    /// Whether it is in the output schema.
    pub(crate) in_output: bool,
    /// If the same edit reaches other tools: the summary without their names.
    pub(crate) unshared_summary: Option<String>,
    /// If it is an edit of annotations such as `title`: their keys.
    pub(crate) metadata_keys: Vec<String>,
    /// The tool's name in the new version, if it has another.
    pub(crate) new_tool: Option<String>,
    /// The file as the settings name it, where that is not `file`.
    pub(crate) settings_path: Option<String>,
    /// Whether the file can hold an acceptance as a comment.
    pub(crate) takes_comments: bool,
    /// Whether `--fail-on unproven` fails on it, whatever its severity.
    pub(crate) is_unproven: bool,
    /// What its acceptance would remember of the edit.
    pub(crate) edit_digests: EditDigests,
}

/// A changed file that seems to hold tools, and was not judged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unread {
    /// Its path from the root of the repository.
    pub file: String,
    /// Why it was not read.
    pub message: String,
    /// `None` if the change cannot have touched its tools, or is accepted.
    pub(crate) edit: Option<UnjudgedEdit>,
}

/// An edit to an unread file. A gate takes it for an `unproven-change`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UnjudgedEdit {
    pub severity: Severity,
    /// Whether `--fail-on unproven` fails on it, whatever its severity.
    pub is_unproven: bool,
    pub digests: EditDigests,
}

impl Unread {
    /// Whether its edit counts as breaking or risky, and is not accepted.
    pub(crate) fn is_problem(&self) -> bool {
        self.edit.as_ref().is_some_and(|edit| edit.severity >= Severity::Risky)
    }

    /// What would accept its edit. It goes into the settings.
    pub(crate) fn acceptance(&self, reason: Option<&str>) -> Option<Acceptance> {
        Some(Acceptance::new(Target::unknown_tools_of(&self.file), &self.edit.as_ref()?.digests, reason))
    }
}

impl std::fmt::Display for Unread {
    /// `file: message`, safe to print on a terminal.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::printable(&format!("{}: {}", self.file, self.message)))
    }
}

/// A range on one line. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The column after the last.
    pub end_column: usize,
}

impl Location {
    /// One character.
    pub fn new(line: usize, column: usize) -> Self {
        Self { line, column, end_column: column.saturating_add(1) }
    }
}

impl Change {
    /// A change of your own, with the rule's default severity. Set the other fields as needed.
    pub fn new(rule: Rule, tool: impl Into<String>, summary: impl Into<String>) -> Self {
        let tool = tool.into();
        Self {
            path: format!("tools.{tool}"),
            tool,
            primitive: Primitive::Tool,
            param: None,
            rule,
            severity: rule.default_severity(),
            summary: summary.into(),
            note: None,
            before: Value::Null,
            after: Value::Null,
            details: Map::new(),
            scope: None,
            file: None,
            tool_file: None,
            location: None,
            witness: None,
            calls: None,
            accepted: None,
            labels: None,
            preview: None,
            in_output: false,
            unshared_summary: None,
            metadata_keys: Vec::new(),
            new_tool: None,
            settings_path: None,
            takes_comments: true,
            is_unproven: rule == Rule::UnprovenChange,
            edit_digests: EditDigests::default(),
        }
    }

    /// What would accept it, once someone has put in a reason.
    pub(crate) fn acceptance(&self) -> Acceptance {
        let target = Target { rule: self.rule, tool: self.tool.clone(), param: self.param.clone() };
        Acceptance::new(target, &self.edit_digests, Some(REASON_PLACEHOLDER))
    }

    /// The tool with its scope.
    pub(crate) fn subject(&self) -> String {
        subject(&self.tool, self.primitive, self.scope.as_deref())
    }

    /// `file:line:column`, as far as they are known.
    pub(crate) fn place(&self) -> Option<String> {
        match (&self.file, self.location) {
            (Some(file), Some(at)) => Some(format!("{file}:{}:{}", at.line, at.column)),
            (None, Some(at)) => Some(format!("line {}", at.line)),
            (file, None) => file.clone(),
        }
    }

    /// The summary without the list of other tools that the same edit reaches.
    pub(crate) fn unshared_summary(&self) -> &str {
        self.unshared_summary.as_ref().unwrap_or(&self.summary)
    }

    /// Whether its values are an old and a new name. The summary has both then.
    pub(crate) fn is_rename(&self) -> bool {
        matches!(self.rule, Rule::ToolRenamed | Rule::ParamRenamed)
            && self.before.is_string()
            && self.after.is_string()
    }

    /// "breaks 3 of 200 recorded calls". A count of zero is shown only for a change that could have broken a call.
    pub(crate) fn recorded_calls_label(&self) -> Option<String> {
        let calls = self.calls.as_ref()?;
        let could_break_calls = self.severity >= Severity::Risky && self.rule.entry().effect != Effect::None;
        if calls.failed == 0 && !could_break_calls {
            return None;
        }
        Some(calls.to_string())
    }

    /// The witness written as a call: `refund({"order":"a"})`.
    pub(crate) fn failing_call(&self) -> Option<String> {
        self.witness.as_ref().map(|arguments| format!("{}({arguments})", self.tool))
    }
}

impl std::fmt::Display for Change {
    /// `breaking execute_sql: parameter renamed …`, safe to print on a terminal.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::printable(&format!(
            "{} {}: {}",
            self.severity,
            self.subject(),
            self.summary
        )))
    }
}
