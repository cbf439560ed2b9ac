//! The history of one tool, for the terminal and as JSON.

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::side_by_side::{Word, marked};
use super::{Report, error_json, inert};
use crate::change::Change;
use crate::error::Error;
use crate::rules::{JsonPath, Severity};
use crate::text::printable;

/// The width of `  ✖ breaking  `.
const INDENT: &str = "              ";

pub(crate) struct Log {
    /// Newest first.
    pub commits: Vec<LoggedCommit>,
    /// What could not be compared.
    pub errors: Vec<Error>,
    pub notes: Vec<String>,
}

pub(crate) struct LoggedCommit {
    pub id: String,
    pub author: String,
    /// In ISO 8601.
    pub date: String,
    pub subject: String,
    pub changes: Vec<Change>,
}

fn paint(style: Style, text: &str, color: bool) -> String {
    if color { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

fn paint_words(words: &[Word], color: bool) -> String {
    words.iter().map(|(style, word)| paint(*style, word, color)).collect::<Vec<_>>().join(" ")
}

fn change_lines(change: &Change, color: bool) -> String {
    let style = match change.severity {
        Severity::Breaking => AnsiColor::Red.on_default().bold(),
        Severity::Risky => AnsiColor::Yellow.on_default().bold(),
        Severity::Additive => AnsiColor::Green.on_default(),
        Severity::Neutral => Style::new().dimmed(),
    };
    let badge = paint(style, &format!("{} {:<9}", change.severity.icon(), change.severity.id()), color);
    let headline = printable(&format!("{}: {}", change.subject(), change.unshared_summary()));
    let file = paint(Style::new().dimmed(), &printable(change.file.as_deref().unwrap_or("")), color);
    let mut text = format!("  {badge} {headline}  {file}\n");
    if matches!(change.rule.entry().path, JsonPath::Description) && change.before != change.after {
        let [before, after] = [&change.before, &change.after].map(|side| side.as_str().unwrap_or(""));
        let [old, new] = marked(before, after, color);
        text += &format!("{INDENT}- {}\n{INDENT}+ {}\n", paint_words(&old, color), paint_words(&new, color));
    }
    if let Some(reason) = &change.accepted {
        text += &format!("{INDENT}accepted: {}\n", printable(reason));
    }
    text
}

impl Log {
    pub fn render_terminal(&self, color: bool) -> String {
        let mut paragraphs = Vec::new();
        for commit in &self.commits {
            let id = paint(AnsiColor::Yellow.on_default(), commit.id.get(..7).unwrap_or(&commit.id), color);
            let day = commit.date.split('T').next().unwrap_or("");
            let subject = paint(Style::new().bold(), &printable(&commit.subject), color);
            let mut paragraph = format!("{id}  {day}  {}  {subject}\n", printable(&commit.author));
            for change in &commit.changes {
                paragraph += &change_lines(change, color);
            }
            paragraphs.push(paragraph);
        }
        for note in &self.notes {
            paragraphs.push(format!("note: {}\n", printable(note)));
        }
        paragraphs.join("\n")
    }

    pub fn render_json(&self) -> String {
        let labels = Report::default();
        let mut commits = Vec::new();
        for commit in &self.commits {
            let changes: Vec<_> =
                commit.changes.iter().map(|change| super::json::entry(&labels, change)).collect();
            commits.push(json!({
                "commit": commit.id,
                "author": commit.author,
                "date": commit.date,
                "subject": commit.subject,
                "changes": changes,
            }));
        }
        let errors: Vec<Value> = self.errors.iter().map(error_json).collect();
        inert(&json!({"commits": commits, "errors": errors, "notes": self.notes}))
    }
}
