//! The card of one tool, or of one change that many tools share.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::outline;
use super::page::{escape, marked, sentence};
use crate::change::Change;
use crate::report::cards::{Card, Repeat, weight};
use crate::report::tokens::{CountedTool, label, with_commas};
use crate::report::{Report, standing, tally, value_text};
use crate::rules::{JsonPath, Rule, Severity};
use crate::text::clip;

const MAX_VALUE_CHARS: usize = 20_000;
const MAX_CALL_CHARS: usize = 2000;

/// The class that colours and filters a severity. `None` stands for an accepted change.
pub(super) fn class_of(severity: Option<Severity>) -> &'static str {
    severity.map_or("accepted", Severity::id)
}

/// One side's tools by file and name. A name that a file has twice leads to neither.
type ToolIndex<'r> = FxHashMap<(&'r str, &'r str), Option<&'r CountedTool>>;

fn index_of(tools: &[CountedTool]) -> ToolIndex<'_> {
    let mut index = ToolIndex::default();
    for tool in tools {
        index.entry((&tool.file, &tool.name)).and_modify(|namesake| *namesake = None).or_insert(Some(tool));
    }
    index
}

pub(super) struct CardWriter<'r> {
    report: &'r Report,
    old: ToolIndex<'r>,
    new: ToolIndex<'r>,
}

impl<'r> CardWriter<'r> {
    pub fn new(report: &'r Report) -> Self {
        let (old, new) = match &report.tokens {
            Some(counted) => (index_of(&counted.old), index_of(&counted.new)),
            None => Default::default(),
        };
        Self { report, old, new }
    }

    /// The old and the new version of the tool that `changes` are about.
    fn versions(&self, changes: &[&Change]) -> [Option<&'r CountedTool>; 2] {
        let first = changes[0];
        if first.primitive.is_prompt_or_resource() {
            return [None, None];
        }
        let file = first.settings_path.as_ref().or(first.tool_file.as_ref()).map_or("", String::as_str);
        let new_name = changes.iter().find_map(|change| change.new_tool.as_ref()).unwrap_or(&first.tool);
        let old = self.old.get(&(file, first.tool.as_str())).copied().flatten();
        let new = self.new.get(&(file, new_name.as_str())).copied().flatten();
        [old, new]
    }

    pub fn card(&self, card: &Card<'_>) -> String {
        let changes = card.changes();
        let [old, new] = match card {
            Card::Tool(_) => self.versions(changes),
            Card::Repeat(_) => [None, None],
        };
        let class = class_of(weight(changes[0]));
        let mut html =
            format!("<article class=\"card {class}\">\n<header><h2>{}</h2>", escape(&card.subject()));
        for (severity, text) in tally(changes.iter().copied().map(standing)) {
            html += &format!(" <span class=\"badge {}\">{text}</span>", class_of(severity));
        }
        let mut about = Vec::new();
        if let Some((before, after)) = &changes[0].labels
            && (before, after) != (&self.report.labels.0, &self.report.labels.1)
        {
            about.push(format!("{} → {}", clip(before, 80), clip(after, 80)));
        }
        match (old, new) {
            (_, Some(new)) => about.push(label(old.map(|old| old.tokens), new.tokens)),
            (Some(old), None) => about.push(format!("was ~{} tokens", with_commas(old.tokens))),
            (None, None) => {}
        }
        html += &format!(" <span class=\"about\">{}</span></header>\n", escape(&about.join(" · ")));

        match card {
            Card::Tool(_) => {
                for change in changes {
                    let whole = match change.rule {
                        Rule::ToolAdded => new,
                        Rule::ToolRemoved => old,
                        _ => None,
                    };
                    html += &self.change(change, None, whole);
                }
            }
            Card::Repeat(repeat) => html += &self.change(changes[0], Some(repeat), None),
        }
        match [old, new].map(|tool| tool?.outline.as_ref()) {
            [Some(old), Some(new)] if old != new => {
                html +=
                    &folded("The whole tool, before and after", &outline::side_by_side(old, new, changes));
            }
            [_, Some(tool)] if self.report.is_audit => {
                html +=
                    &folded("The whole tool", &format!("<div class=\"tool\">{}</div>", outline::alone(tool)));
            }
            _ => {}
        }
        html + "</article>\n"
    }

    /// `whole` is the tool that the change adds or removes.
    fn change(&self, change: &Change, repeat: Option<&Repeat<'_>>, whole: Option<&CountedTool>) -> String {
        let class = class_of(weight(change));
        let icon =
            if change.accepted.is_some() { "✓".to_owned() } else { change.severity.icon().to_string() };
        let summary = repeat.map_or_else(|| change.summary.clone(), Repeat::summary);
        let mut html = format!(
            "<section class=\"change {class}\" data-severity=\"{class}\">\n\
         <span class=\"severity\"><span aria-hidden=\"true\">{icon}</span> {class}</span>\n\
         <div><h3>{}</h3>\n",
            sentence(&summary)
        );
        if let Some(repeat) = repeat {
            let places: Vec<_> =
                repeat.places().iter().map(|place| format!("<code>{}</code>", escape(place))).collect();
            html += &format!("<p>In {}.</p>\n", places.join(", "));
        }
        if change.rule == Rule::StaleReference
            && let Some(place) = change.place()
        {
            html += &format!("<p>At <code>{}</code></p>\n", escape(&place));
        }
        if let Some(whole) = whole.and_then(|tool| tool.outline.as_ref()) {
            html += &format!("<div class=\"tool\">{}</div>\n", outline::alone(whole));
        } else if let Some(preview) = &change.preview {
            let lines: String =
                preview.lines().iter().map(|line| format!("<p>{}</p>", sentence(line))).collect();
            html += &format!("<div class=\"tool\">{lines}</div>\n");
        } else if repeat.is_none_or(Repeat::has_same_values) {
            html += &values(change, self.report.is_audit);
        }
        if let Some(call) = change.failing_call() {
            let call = escape(&clip(&call, MAX_CALL_CHARS)).replace(",&quot;", ",<wbr>&quot;");
            html += &format!("<p class=\"call\"><span>This call now fails</span> <code>{call}</code></p>\n");
        }
        if let Some(label) = change.recorded_calls_label() {
            html += &format!("<p><strong>It {}.</strong></p>\n", escape(&label));
        }
        if let Some(note) = &change.note {
            html += &format!("<p class=\"quiet\">{}</p>\n", sentence(note));
        }
        if let Some(reason) = &change.accepted {
            html +=
                &format!("<p>This {} change is accepted: <q>{}</q></p>\n", change.severity, escape(reason));
        }
        html += &format!(
            "<details class=\"why\"><summary><span>Why it matters</span> <span class=\"place\">{} · {}</span></summary>\
         <p>{}</p><p>{}</p></details>\n",
            change.rule,
            escape(&change.place().unwrap_or_default()),
            sentence(change.rule.rationale()),
            sentence(change.rule.advice()),
        );
        html + "</div>\n</section>\n"
    }
}

fn folded(summary: &str, html: &str) -> String {
    format!("<details class=\"whole\"><summary>{summary}</summary>\n{html}</details>\n")
}

/// Empty for a side that has nothing.
fn text_of(value: &Value) -> String {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim().is_empty() => String::new(),
        Value::Array(items) if !items.is_empty() => {
            Vec::from_iter(items.iter().map(Value::to_string)).join(", ")
        }
        other => value_text(other),
    };
    clip(&text, MAX_VALUE_CHARS)
}

fn values(change: &Change, is_audit: bool) -> String {
    let (before, after) = (text_of(&change.before), text_of(&change.after));
    // The summary has the names, and nothing has changed at the place itself.
    let is_about_a_name = matches!(change.rule, Rule::StaleReference | Rule::NameCollision);
    if before == after || is_about_a_name || (is_audit && before.is_empty()) {
        return String::new();
    }
    let [old, new] = marked(&before, &after);
    let is_prose = matches!(change.rule.entry().path, JsonPath::Description);
    let labels = if is_audit { ["Elsewhere", "Here"] } else { outline::BEFORE_AND_AFTER };
    outline::row(if is_prose { "" } else { "code" }, labels, &old, &new)
}
