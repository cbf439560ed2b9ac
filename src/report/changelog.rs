//! Release notes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::cards::grouped;
use super::markdown::{self, code, literal, sentence};
use super::{Report, error_json, inert, unread_json};
use crate::acceptance::DEFAULT_REASON;
use crate::change::Change;
use crate::rules::{Rule, Severity};
use crate::text::{clip, count};

const SECTIONS: [&str; 3] = ["Removed", "Changed", "Added"];
/// From this many on, tools that were removed for one reason share a line.
const MANY_TOOLS: usize = 4;

/// One line: a change, or the same change to several tools.
struct Line<'r>(Vec<&'r Change>);

fn section(change: &Change) -> &'static str {
    match change.rule {
        Rule::ToolRemoved | Rule::ParamRemoved | Rule::OutputRemoved => "Removed",
        Rule::ToolAdded
        | Rule::OptionalParamAdded
        | Rule::EnumBroadened
        | Rule::VariantAdded
        | Rule::OutputExtended => "Added",
        _ => "Changed",
    }
}

fn is_instruction(change: &Change) -> bool {
    matches!(change.rule, Rule::ImperativeAdded | Rule::ImperativeRemoved)
}

/// Someone who gave a reason, or raised a rule to breaking, wants it said.
fn is_wording(change: &Change) -> bool {
    (is_instruction(change) || matches!(change.rule, Rule::DescriptionEdited | Rule::MetadataEdited))
        && change.accepted.is_none()
        && change.severity < Severity::Breaking
}

fn distinct<'r>(names: impl Iterator<Item = &'r str>) -> Vec<&'r str> {
    Vec::from_iter(BTreeSet::from_iter(names))
}

fn distinct_tools<'r>(changes: impl IntoIterator<Item = &'r Change>) -> Vec<&'r str> {
    distinct(changes.into_iter().map(|change| change.tool.as_str()))
}

fn plural(names: &[&str]) -> &'static str {
    if names.len() > 1 { "s" } else { "" }
}

fn names(tools: &[&str]) -> String {
    Vec::from_iter(tools.iter().map(|tool| code(tool))).join(", ")
}

fn first_sentence(text: &str) -> String {
    let is_end = |&(at, _): &(usize, &str)| {
        text[at + 2..].starts_with(char::is_uppercase)
            && text[..at].matches('(').count() == text[..at].matches(')').count()
    };
    let first = clip(text.match_indices(". ").find(is_end).map_or(text, |(at, _)| &text[..=at]), 240);
    if first.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')') { first + "." } else { first }
}

/// The change as a reader of release notes would have it, where a reviewer's summary would not do.
fn phrase(change: &Change) -> Option<String> {
    let param = code(change.param.as_ref().filter(|_| change.summary.starts_with("parameter"))?);
    let values =
        |all: &Value| FxHashSet::from_iter(all.as_array().into_iter().flatten().map(Value::to_string));
    let only_in = |own: &Value, other: &Value| {
        let known = values(other);
        let only = Vec::from_iter(
            own.as_array()?.iter().filter(|value| !known.contains(&value.to_string())).map(markdown::value),
        );
        (other.is_array() && !only.is_empty()).then(|| only.join(", "))
    };
    let (before, after) = (&change.before, &change.after);
    let predicate = match change.rule {
        Rule::ParamRemoved => return Some(format!("parameter {param}")),
        Rule::RequiredParamAdded => return Some(format!("new required parameter {param}")),
        Rule::TypeChanged | Rule::TypeWidened => {
            let [was, is] =
                [before.as_str()?, after.as_str()?].map(|types| literal(&types.replace(" | ", " or ")));
            format!("is now {is} (was {was})")
        }
        Rule::EnumBroadened => format!("also takes {}", only_in(after, before)?),
        Rule::EnumNarrowed => format!("no longer takes {}", only_in(before, after)?),
        Rule::ConstraintTightened if before.as_object()?.is_empty() => {
            format!("now has {}", markdown::value(after))
        }
        _ => return None,
    };
    Some(format!("parameter {param} {predicate}"))
}

impl Line<'_> {
    fn tools(&self) -> Vec<&str> {
        distinct_tools(self.0.iter().copied())
    }

    fn text(&self) -> String {
        let (change, tools) = (self.0[0], self.tools());
        let params = distinct(self.0.iter().filter_map(|change| change.param.as_deref()));
        let summary = match change.rule {
            Rule::OptionalParamAdded => format!("optional parameter{} {}", plural(&params), names(&params)),
            _ => phrase(change).unwrap_or_else(|| sentence(change.own_summary())),
        };
        let named = names(&tools);
        let description = change.outline.as_ref().map(|outline| first_sentence(&outline.description));
        let mut text = match (change.rule, description.filter(|text| !text.is_empty())) {
            (Rule::ToolAdded, Some(description)) => format!("Tool {named}: {}", sentence(&description)),
            (Rule::ToolAdded | Rule::ToolRemoved, _) => {
                format!("Tool{} {named}", plural(&tools))
            }
            _ if tools.len() >= MANY_TOOLS => format!("{} tools: {summary} ({named})", tools.len()),
            _ => format!("{named}: {summary}"),
        };
        if change.severity == Severity::Breaking && section(change) != "Removed" {
            text.insert_str(0, "**Breaking:** ");
        }
        text.extend(
            change
                .accepted
                .as_deref()
                .filter(|reason| !matches!(*reason, "" | DEFAULT_REASON))
                .map(|reason| format!(" — {}", literal(reason))),
        );
        text
    }

    fn to_json(&self) -> Value {
        let change = self.0[0];
        json!({
            "tools": self.tools(),
            "param": change.param,
            "rule": change.rule.id(),
            "severity": change.severity.id(),
            "summary": change.own_summary(),
            "reason": change.accepted,
        })
    }
}

/// New optional parameters of the same tools share a line.
fn joined(lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let key = |(index, line): &(usize, Line<'_>)| {
        let change = line.0[0];
        let is_plain = change.rule == Rule::OptionalParamAdded && change.accepted.is_none();
        if is_plain { Ok((change.severity, line.tools().join("\n"))) } else { Err(*index) }
    };
    let groups = grouped(lines.into_iter().enumerate(), key).into_iter();
    groups.map(|group| Line(group.into_iter().flat_map(|(_, line)| line.0).collect())).collect()
}

impl Report {
    fn bump(&self) -> &'static str {
        match self.changes.iter().map(|change| change.severity).max() {
            Some(Severity::Breaking) => "major",
            Some(Severity::Risky | Severity::Additive) => "minor",
            Some(Severity::Neutral) => "patch",
            None => "none",
        }
    }

    /// Whole tools first, then the worst.
    fn lines(&self, heading: &str) -> Vec<Line<'_>> {
        let listed = self.changes.iter().filter(|change| section(change) == heading && !is_wording(change));
        let alike = grouped(listed, |&change| {
            let own = (change.rule == Rule::ToolAdded).then_some(&change.tool);
            (change.rule, change.severity, change.own_summary(), &change.accepted, own)
        });
        let lines = alike.into_iter().flat_map(|changes| match changes[0].rule {
            Rule::ToolRemoved if changes.len() < MANY_TOOLS => grouped(changes, |&change| &change.tool),
            _ => vec![changes],
        });
        let mut lines = Vec::from_iter(lines.map(Line));
        lines.sort_by_cached_key(|line| {
            let is_whole = matches!(line.0[0].rule, Rule::ToolAdded | Rule::ToolRemoved | Rule::ToolRenamed);
            (!is_whole, std::cmp::Reverse(line.0[0].severity), line.tools()[0].to_owned())
        });
        lines
    }

    fn wording(&self) -> Option<String> {
        let edits = Vec::from_iter(self.changes.iter().filter(|change| is_wording(change)));
        let tools = distinct_tools(edits.iter().copied()).len();
        let mut text =
            format!("Wording and metadata: {} in {}.", count(edits.len(), "edit"), count(tools, "tool"));
        let instructed = distinct_tools(edits.iter().copied().filter(|change| is_instruction(change)));
        text.extend(
            (!instructed.is_empty())
                .then(|| format!(" Instructions to the model changed in {}.", names(&instructed))),
        );
        (!edits.is_empty()).then_some(text)
    }

    pub(crate) fn changelog_markdown(&self) -> String {
        let (from, to) = &self.labels;
        let mut text = format!("## Tool changes, {} to {}\n\n", literal(from), literal(to));
        text += &match self.changes.is_empty() {
            true => format!("{}\n", self.when_empty()),
            false => format!("Version bump: **{}**.\n", self.bump()),
        };
        let gaps =
            self.errors.iter().map(ToString::to_string).chain(self.unread.iter().map(ToString::to_string));
        text.extend(gaps.map(|gap| format!("\n> **Not compared:** {}\n", sentence(&gap))));
        for heading in SECTIONS {
            let lines: String =
                joined(self.lines(heading)).iter().map(|line| format!("- {}\n", line.text())).collect();
            text.extend((!lines.is_empty()).then(|| format!("\n### {heading}\n\n{lines}")));
        }
        text.extend(self.wording().map(|wording| format!("\n{wording}\n")));
        text
    }

    pub(crate) fn changelog_json(&self) -> String {
        let mut document = json!({"from": self.labels.0, "to": self.labels.1, "bump": self.bump()});
        for heading in SECTIONS {
            document[heading.to_lowercase()] = self.lines(heading).iter().map(Line::to_json).collect();
        }
        document["wording"] = self.changes.iter().filter(|change| is_wording(change)).count().into();
        document["errors"] = self.errors.iter().map(error_json).collect();
        document["unread"] = self.unread.iter().map(unread_json).collect();
        inert(&document)
    }
}
