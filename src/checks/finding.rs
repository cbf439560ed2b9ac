//! One thing that a check found: its rule, its subject, its place and its cause.

use std::sync::Arc;

use serde_json::Value;

use super::{FileAnalysis, Stale, StaleCopy, Violation};
use crate::acceptance::{Digest, Target};
use crate::calls::CallCount;
use crate::dialects::Tool;
use crate::diff::{Difference, Fact, ToolPreview, Undo};
use crate::primitive::Primitive;
use crate::rules::{Rule, Severity};
use crate::syntax::NodeId;
use crate::text::{FileId, FileRange, clip};

#[derive(Clone)]
pub struct Finding {
    pub target: Target,
    pub severity: Severity,
    /// Whether `--fail-on unproven` fails on it, whatever its severity. It does not if the settings give the rule one.
    pub is_unproven: bool,
    /// The new schema or tool that holds the edit, where the old and new value do not show all of it.
    pub surroundings: Option<Digest>,
    /// Where the edit is, in the new version.
    pub range: FileRange,
    /// Other places that bear on it, each with a label.
    pub related: Vec<(FileRange, String)>,
    /// The file whose analysis it belongs to, and where its acceptance goes.
    pub tool_file: FileId,
    /// Whether that file is source code. Its nodes are then those of generated JSON, and no places in any file.
    pub is_in_code: bool,
    /// Which of that analysis's comparisons its nodes belong to.
    pub comparison: usize,
    pub old_tool: Option<Tool>,
    pub new_tool: Option<Tool>,
    /// The whole entry, where it is about a tool or a parameter that the baseline does not have.
    pub new_entry: Option<FileRange>,
    /// What tells this copy of the tool from others of the same name.
    pub scope: Option<String>,
    /// The other tools that the same edit reaches.
    pub also_reaches: Option<OtherTools>,
    pub accepted: Option<String>,
    /// Arguments that worked and now fail, where those were looked for.
    pub witness: Option<Value>,
    /// For a new tool, where witnesses were looked for.
    pub preview: Option<Arc<ToolPreview>>,
    /// What it does to the recorded calls of its tool, if there are any.
    pub calls: Option<CallCount>,
    pub cause: Cause,
}

/// The first few of some tools, and how many more there are.
#[derive(Clone)]
pub struct OtherTools {
    pub named: Vec<String>,
    pub more: usize,
}

impl std::fmt::Display for OtherTools {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let named: Vec<String> = self.named.iter().map(|tool| format!("`{}`", clip(tool, 60))).collect();
        match self.more {
            0 => write!(f, "{}", named.join(", ")),
            more => write!(f, "{} and {more} more", named.join(", ")),
        }
    }
}

/// What a check saw. It decides which fixes the finding has.
#[derive(Clone)]
pub enum Cause {
    Difference(Difference),
    Violation(Arc<Violation>),
    Mention(Stale),
    Copy(Arc<StaleCopy>),
    /// Tools are gone whose names are not known: with this old reference, or with an old file that could not be read.
    UnknownTools {
        reference: Option<NodeId>,
        successor: Option<NodeId>,
        fact: Arc<Fact>,
    },
}

impl Finding {
    pub fn rule(&self) -> Rule {
        self.target.rule
    }

    pub fn primitive(&self) -> Primitive {
        self.old_tool.or(self.new_tool).map_or(Primitive::Tool, |tool| tool.primitive)
    }

    /// Whether it is breaking or risky, and not accepted.
    pub fn is_problem(&self) -> bool {
        self.severity >= Severity::Risky && self.accepted.is_none()
    }

    pub fn difference(&self) -> Option<&Difference> {
        match &self.cause {
            Cause::Difference(difference) => Some(difference),
            _ => None,
        }
    }

    pub fn violation(&self) -> Option<&Violation> {
        match &self.cause {
            Cause::Violation(violation) => Some(violation),
            _ => None,
        }
    }

    pub fn mention(&self) -> Option<&Stale> {
        match &self.cause {
            Cause::Mention(stale) => Some(stale),
            _ => None,
        }
    }

    pub fn copy(&self) -> Option<&StaleCopy> {
        match &self.cause {
            Cause::Copy(stale) => Some(stale),
            _ => None,
        }
    }

    /// Its difference, or for a violation the old and new schemas around it.
    pub fn site(&self) -> Option<&Difference> {
        self.difference().or(self.violation().map(|violation| &violation.own))
    }

    pub fn in_output(&self) -> bool {
        self.site().is_some_and(|site| site.in_output)
    }

    /// Whether a fix that causes it must not be offered.
    pub fn is_harm(&self) -> bool {
        self.severity >= Severity::Risky || self.violation().is_some()
    }

    /// Its note, values and details.
    pub fn fact(&self) -> &Fact {
        match &self.cause {
            Cause::Difference(difference) => &difference.fact,
            Cause::Violation(violation) => &violation.own.fact,
            Cause::Copy(stale) => &stale.fact,
            Cause::UnknownTools { fact, .. } | Cause::Mention(Stale { fact, .. }) => fact,
        }
    }

    /// Whether only a search of the repository finds it.
    pub fn is_from_search(&self) -> bool {
        self.copy().is_some() || self.mention().is_some_and(|stale| stale.is_from_search)
    }

    pub fn summary(&self) -> String {
        match &self.also_reaches {
            Some(others) => format!("{} (shared: also reaches {others})", self.unshared_summary()),
            None => self.unshared_summary(),
        }
    }

    /// The summary without the other tools that the same edit reaches.
    pub fn unshared_summary(&self) -> String {
        match &self.cause {
            Cause::Difference(difference) => difference.summary(),
            Cause::Violation(violation) => violation.own.summary(),
            Cause::UnknownTools { .. } | Cause::Mention(_) | Cause::Copy(_) => {
                Difference::of_tool(None, None, self.fact().clone()).summary()
            }
        }
    }

    /// The tool with its scope.
    pub fn subject(&self) -> String {
        subject(&self.target.tool, self.primitive(), self.scope.as_deref())
    }

    /// The summary after the tool's name, for where nothing else names the tool.
    pub fn message(&self) -> String {
        format!("{}: {}", self.subject(), self.summary())
    }

    /// Whether it is about this current tool.
    pub fn concerns(&self, tool: &Tool) -> bool {
        self.new_tool.is_some_and(|own| (own.entry, own.via) == (tool.entry, tool.via))
    }

    /// Whether a reference to a list of tools made it. All that one such edit gives comes and goes together.
    pub fn is_from_reference(&self) -> bool {
        matches!(self.fact().undo[..], [Undo::Reference { .. }])
    }

    /// Equal for the findings that one edit to a shared definition gives.
    pub fn edit(&self) -> Option<impl std::hash::Hash + Eq + use<>> {
        let difference = self.site()?;
        let fact = &difference.fact;
        let values = (fact.before.to_string(), fact.after.to_string());
        // Each tool has its own copy of what code shares, so only the place tells that it is one edit.
        if self.is_in_code && !difference.path.is_empty() {
            return Some((Some((self.range, self.rule(), fact.step.clone())), None, values));
        }
        let in_contract = fact.origin.is_some() || (fact.at.is_some() && !difference.path.is_empty());
        if !in_contract {
            return None;
        }
        Some((None, Some((self.comparison, fact.origin, fact.at)), values))
    }
}

/// A prompt may have a tool's name, so all but a tool say what they are.
pub fn subject(tool: &str, primitive: Primitive, scope: Option<&str>) -> String {
    let tool = clip(tool, 200);
    if primitive.is_prompt_or_resource() {
        return format!("{tool} ({})", primitive.noun());
    }
    match scope {
        Some(scope) => format!("{tool} ({})", clip(scope, 80)),
        None => tool,
    }
}

impl FileAnalysis {
    /// A finding of the file's own comparison, about no tool yet. `None` if the settings switch its rule off.
    pub(super) fn finding(&self, target: Target, range: FileRange, cause: Cause) -> Option<Finding> {
        Some(Finding {
            severity: self.settings.severity(target.rule)?,
            is_unproven: target.rule == Rule::UnprovenChange && !self.settings.sets(target.rule),
            surroundings: None,
            target,
            range,
            related: Vec::new(),
            tool_file: self.pair.file,
            is_in_code: self.pair.is_code(),
            comparison: 0,
            old_tool: None,
            new_tool: None,
            new_entry: None,
            scope: None,
            also_reaches: None,
            accepted: None,
            witness: None,
            preview: None,
            calls: None,
            cause,
        })
    }
}
