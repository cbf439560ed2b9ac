//! Release notes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::cards::grouped;
use super::markdown::{self, code, literal, sentence};
use super::{Report, error_json, inert, unread_json};
use crate::acceptance::{DEFAULT_REASON, REASON_PLACEHOLDER};
use crate::change::Change;
use crate::primitive::Primitive;
use crate::rules::{Rule, Severity};
use crate::text::{clip, count};

const SECTIONS: [&str; 3] = ["Removed", "Changed", "Added"];
/// From this many on, tools that were removed for one reason share a line.
const MANY_TOOLS: usize = 4;

/// One line: a change, or the same change to several tools.
struct Bullet<'r>(Vec<&'r Change>);

fn section(change: &Change) -> &'static str {
    match change.rule {
        Rule::ToolRemoved
        | Rule::PromptRemoved
        | Rule::ResourceRemoved
        | Rule::ParamRemoved
        | Rule::OutputRemoved => "Removed",
        Rule::ToolAdded
        | Rule::PromptAdded
        | Rule::ResourceAdded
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

/// Edits to wording and metadata are counted and not listed, unless they were accepted or made breaking by a setting.
fn is_only_counted(change: &Change) -> bool {
    (is_instruction(change) || matches!(change.rule, Rule::DescriptionEdited | Rule::MetadataEdited))
        && change.accepted.is_none()
        && change.severity < Severity::Breaking
}

/// Sorted, and each once.
fn distinct<'r>(names: impl Iterator<Item = &'r str>) -> Vec<&'r str> {
    Vec::from_iter(BTreeSet::from_iter(names))
}

fn distinct_tools<'r>(changes: impl IntoIterator<Item = &'r Change>) -> Vec<&'r str> {
    distinct(changes.into_iter().map(|change| change.tool.as_str()))
}

fn plural(names: &[&str]) -> &'static str {
    if names.len() > 1 { "s" } else { "" }
}

fn code_list(tools: &[&str]) -> String {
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

/// A change to an input parameter in the words of release notes. `None` where its summary will do.
fn parameter_phrase(change: &Change) -> Option<String> {
    if change.in_output {
        return None;
    }
    let param = code(change.param.as_ref()?);
    let (before, after) = (&change.before, &change.after);
    let predicate = match change.rule {
        Rule::ParamRemoved => return Some(format!("parameter {param}")),
        Rule::RequiredParamAdded => return Some(format!("new required parameter {param}")),
        Rule::TypeChanged | Rule::TypeWidened => {
            let [was, is] =
                [before.as_str()?, after.as_str()?].map(|types| literal(&types.replace(" | ", " or ")));
            format!("is now {is} (was {was})")
        }
        Rule::EnumBroadened => format!("also takes {}", values_missing_from(before, after)?),
        Rule::EnumNarrowed => format!("no longer takes {}", values_missing_from(after, before)?),
        Rule::ConstraintTightened if before.as_object()?.is_empty() => {
            format!("now has {}", markdown::value(after))
        }
        _ => return None,
    };
    Some(format!("parameter {param} {predicate}"))
}

/// The items of `other` that `list` lacks, as text. `None` if there are none, or if either is no list.
fn values_missing_from(list: &Value, other: &Value) -> Option<String> {
    let known: FxHashSet<String> = list.as_array()?.iter().map(Value::to_string).collect();
    let missing: Vec<String> = other
        .as_array()?
        .iter()
        .filter(|value| !known.contains(&value.to_string()))
        .map(markdown::value)
        .collect();
    if missing.is_empty() { None } else { Some(missing.join(", ")) }
}

impl Bullet<'_> {
    fn tools(&self) -> Vec<&str> {
        distinct_tools(self.0.iter().copied())
    }

    fn text(&self) -> String {
        let (change, tools) = (self.0[0], self.tools());
        let params = distinct(self.0.iter().filter_map(|change| change.param.as_deref()));
        let summary = match change.rule {
            Rule::OptionalParamAdded => {
                format!("optional parameter{} {}", plural(&params), code_list(&params))
            }
            _ => parameter_phrase(change).unwrap_or_else(|| sentence(change.unshared_summary())),
        };
        let named = code_list(&tools);
        let description = change.preview.as_ref().map(|preview| first_sentence(&preview.description));
        let mut text = match (change.rule, description.filter(|text| !text.is_empty())) {
            (Rule::ToolAdded, Some(description)) => format!("Tool {named}: {}", sentence(&description)),
            (Rule::ToolAdded | Rule::ToolRemoved, _) => {
                format!("Tool{} {named}", plural(&tools))
            }
            (Rule::PromptAdded | Rule::PromptRemoved, _) => format!("Prompt{} {named}", plural(&tools)),
            (Rule::ResourceAdded | Rule::ResourceRemoved, _) => format!("Resource{} {named}", plural(&tools)),
            _ if tools.len() >= MANY_TOOLS => {
                format!("{}: {summary} ({named})", count(tools.len(), change.primitive.noun()))
            }
            _ if change.primitive.is_prompt_or_resource() => {
                format!("{named} ({}{}): {summary}", change.primitive.noun(), plural(&tools))
            }
            _ => format!("{named}: {summary}"),
        };
        if change.severity == Severity::Breaking && section(change) != "Removed" {
            text.insert_str(0, "**Breaking:** ");
        }
        if let Some(reason) = change.accepted.as_deref()
            && !matches!(reason, "" | DEFAULT_REASON | REASON_PLACEHOLDER)
        {
            text += &format!(" — {}", literal(reason));
        }
        text
    }

    fn to_json(&self) -> Value {
        let change = self.0[0];
        json!({
            "tools": self.tools(),
            "primitive": change.primitive.id(),
            "param": change.param,
            "rule": change.rule.id(),
            "severity": change.severity.id(),
            "summary": change.unshared_summary(),
            "reason": change.accepted,
        })
    }
}

/// Gives the new optional parameters of the same tools one bullet.
fn join_optional_parameters(bullets: Vec<Bullet<'_>>) -> Vec<Bullet<'_>> {
    #[derive(PartialEq, Eq, Hash)]
    enum Key {
        OptionalParameterOf(Severity, Primitive, String),
        Alone(usize),
    }
    let groups = grouped(bullets.into_iter().enumerate(), |(index, bullet)| {
        let change = bullet.0[0];
        if change.rule == Rule::OptionalParamAdded && change.accepted.is_none() {
            Key::OptionalParameterOf(change.severity, change.primitive, bullet.tools().join("\n"))
        } else {
            Key::Alone(*index)
        }
    });
    groups
        .into_iter()
        .map(|group| Bullet(group.into_iter().flat_map(|(_, bullet)| bullet.0).collect()))
        .collect()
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

    /// The bullets under one heading: those about whole tools first, then the worst.
    fn lines(&self, heading: &str) -> Vec<Bullet<'_>> {
        let listed =
            self.changes.iter().filter(|change| section(change) == heading && !is_only_counted(change));
        let alike = grouped(listed, |&change| {
            // Each new tool has a bullet to itself, for its description.
            let new_tool = (change.rule == Rule::ToolAdded).then_some(&change.tool);
            (
                change.rule,
                change.primitive,
                change.severity,
                change.unshared_summary(),
                &change.accepted,
                new_tool,
            )
        });
        let lines = alike.into_iter().flat_map(|changes| match changes[0].rule {
            Rule::ToolRemoved if changes.len() < MANY_TOOLS => grouped(changes, |&change| &change.tool),
            _ => vec![changes],
        });
        let mut lines = Vec::from_iter(lines.map(Bullet));
        lines.sort_by_cached_key(|line| {
            let is_whole = matches!(line.0[0].rule, Rule::ToolAdded | Rule::ToolRemoved | Rule::ToolRenamed);
            (!is_whole, std::cmp::Reverse(line.0[0].severity), line.tools()[0].to_owned())
        });
        lines
    }

    /// The sentence that counts the edits which are not listed.
    fn wording(&self) -> Option<String> {
        let edits: Vec<&Change> = self.changes.iter().filter(|change| is_only_counted(change)).collect();
        if edits.is_empty() {
            return None;
        }
        let mut places = Vec::new();
        for noun in [Primitive::Tool, Primitive::Prompt, Primitive::Resource].map(Primitive::noun) {
            let names =
                distinct_tools(edits.iter().copied().filter(|change| change.primitive.noun() == noun));
            if !names.is_empty() {
                places.push(count(names.len(), noun));
            }
        }
        let mut text =
            format!("Wording and metadata: {} in {}.", count(edits.len(), "edit"), places.join(", "));
        let instructed = distinct_tools(edits.iter().copied().filter(|change| is_instruction(change)));
        if !instructed.is_empty() {
            text += &format!(" Instructions to the model changed in {}.", code_list(&instructed));
        }
        Some(text)
    }

    pub(crate) fn changelog_markdown(&self) -> String {
        let (from, to) = &self.labels;
        let mut text = format!("## Tool changes, {} to {}\n\n", literal(from), literal(to));
        if self.changes.is_empty() {
            text += &format!("{}\n", self.when_empty());
        } else {
            text += &format!("Version bump: **{}**.\n", self.bump());
        }
        let errors = self.errors.iter().map(ToString::to_string);
        for gap in errors.chain(self.unread.iter().map(ToString::to_string)) {
            text += &format!("\n> **Not compared:** {}\n", sentence(&gap));
        }
        for heading in SECTIONS {
            let bullets = join_optional_parameters(self.lines(heading));
            if !bullets.is_empty() {
                text += &format!("\n### {heading}\n\n");
            }
            for bullet in bullets {
                text += &format!("- {}\n", bullet.text());
            }
        }
        if let Some(wording) = self.wording() {
            text += &format!("\n{wording}\n");
        }
        text
    }

    pub(crate) fn changelog_json(&self) -> String {
        let mut document = json!({"from": self.labels.0, "to": self.labels.1, "bump": self.bump()});
        for heading in SECTIONS {
            document[heading.to_lowercase()] = self.lines(heading).iter().map(Bullet::to_json).collect();
        }
        document["wording"] = self.changes.iter().filter(|change| is_only_counted(change)).count().into();
        document["errors"] = self.errors.iter().map(error_json).collect();
        document["unread"] = self.unread.iter().map(unread_json).collect();
        inert(&document)
    }
}
