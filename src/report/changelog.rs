//! Release notes.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::cards::grouped;
use super::markdown::{code, literal, sentence};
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

fn distinct_tools<'r>(changes: impl IntoIterator<Item = &'r Change>) -> Vec<&'r str> {
    let mut tools =
        Vec::from_iter(FxHashSet::from_iter(changes.into_iter().map(|change| change.tool.as_str())));
    tools.sort_unstable();
    tools
}

fn names(tools: &[&str]) -> String {
    Vec::from_iter(tools.iter().map(|tool| code(tool))).join(", ")
}

fn first_sentence(text: &str) -> String {
    let is_end = |&(at, _): &(usize, &str)| text[at + 2..].starts_with(char::is_uppercase);
    clip(text.match_indices(". ").find(is_end).map_or(text, |(at, _)| &text[..=at]), 200)
}

impl Line<'_> {
    fn tools(&self) -> Vec<&str> {
        distinct_tools(self.0.iter().copied())
    }

    fn text(&self) -> String {
        let (change, tools) = (self.0[0], self.tools());
        let (summary, named) = (sentence(change.own_summary()), names(&tools));
        let description = change.outline.as_ref().map(|outline| first_sentence(&outline.description));
        let mut text = match (change.rule, description.filter(|text| !text.is_empty())) {
            (Rule::ToolAdded, Some(description)) => format!("Tool {named}: {}", sentence(&description)),
            (Rule::ToolAdded | Rule::ToolRemoved, _) => {
                format!("Tool{} {named}", if tools.len() > 1 { "s" } else { "" })
            }
            _ if tools.len() >= MANY_TOOLS => format!("In {} tools, {summary}: {named}", tools.len()),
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
                self.lines(heading).iter().map(|line| format!("- {}\n", line.text())).collect();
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
