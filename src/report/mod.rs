//! A list of changes, and its formats. In each, text from the user's file stays text.

mod cards;
#[cfg(feature = "cli")]
pub(crate) mod changelog;
mod github;
pub(crate) mod html;
mod json;
#[cfg(feature = "cli")]
pub(crate) mod log;
pub(crate) mod markdown;
pub(crate) mod rule_text;
mod sarif;
mod side_by_side;
mod terminal;
pub(crate) mod tokens;

pub(crate) use json::{error_json, inert, unread_json};

use crate::acceptance::{Acceptance, REASON_PLACEHOLDER};
use crate::analysis::{UnusedChanges, Workspace, WorkspaceFindings};
use crate::change::{Change, Unread};
use crate::error::Error;
use crate::rules::Severity;
use crate::text::{count, line_number};

/// How a [`Report`] is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A card for each tool, without colour. Neutral changes are listed only if there are no others, or if
    /// `min_severity` asks for them. See also [`Report::render_terminal`].
    #[default]
    Terminal,
    /// A GitHub table for each tool, with each rationale folded away.
    Markdown,
    /// For scripts.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// GitHub Actions annotations.
    Github,
    /// One page for a browser, which makes no request.
    Html,
}

/// The changes between two versions, and what was compared.
///
/// ```
/// use toolwatch::{Change, Format, Report, Rule};
///
/// let report = Report::from(vec![Change::new(Rule::ToolRemoved, "refund", "tool removed")]);
/// assert!(report.render(Format::Terminal).contains("✖ BREAKING  refund: tool removed"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Every change, in all four severities.
    pub changes: Vec<Change>,
    /// What could not be compared.
    pub errors: Vec<Error>,
    /// The changed files that seem to hold tools, and were not judged.
    pub unread: Vec<Unread>,
    /// Remarks on the run as a whole.
    pub notes: Vec<String>,
    /// How many tools the old side has.
    pub tools_old: usize,
    /// How many tools the new side has.
    pub tools_new: usize,
    /// The tokens of each tool in the compared files. Only the commands count them.
    pub(crate) tokens: Option<tokens::CountedTools>,
    /// How many files were compared.
    pub files_compared: usize,
    /// What the old side is: a revision or a file.
    pub baseline: String,
    /// What to call the old and the new side, for changes with no labels of their own.
    pub labels: (String, String),
    /// The severity at which a gate fails. A failing report says how to accept each change.
    pub fail_on: Option<Severity>,
    /// Whether the gate also fails on what could not be judged: an `unproven-change`, or an edit to an unread file.
    pub fail_on_unproven: bool,
    /// Lesser changes are left out of the listing, but are still counted and still fail a gate.
    pub min_severity: Option<Severity>,
    /// The tool that the report is limited to, if that is just one.
    pub only_tool: Option<String>,
    /// Whether it is limited to several tools.
    pub(crate) has_chosen_tools: bool,
    /// What `uses` in the settings left out of `changes`.
    pub(crate) unused: UnusedChanges,
    /// Whether `changes` are the faults of one version, with no baseline.
    pub(crate) is_audit: bool,
}

/// What fails a gate.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    /// The least severity that fails.
    pub severity: Option<Severity>,
    /// Whether what could not be judged fails too.
    pub unproven: bool,
}

impl Threshold {
    pub fn is_reached_by(self, severity: Severity, is_unproven: bool) -> bool {
        self.severity.is_some_and(|least| severity >= least) || (self.unproven && is_unproven)
    }

    pub fn is_reached_by_unread(self, unread: &Unread) -> bool {
        unread.edit.as_ref().is_some_and(|edit| self.is_reached_by(edit.severity, edit.is_unproven))
    }
}

impl Default for Report {
    fn default() -> Self {
        let (baseline, labels) = ("the old version".to_owned(), ("before".to_owned(), "after".to_owned()));
        Self {
            changes: Default::default(),
            errors: Default::default(),
            unread: Default::default(),
            notes: Default::default(),
            tools_old: Default::default(),
            tools_new: Default::default(),
            tokens: None,
            files_compared: Default::default(),
            baseline,
            labels,
            fail_on: Default::default(),
            fail_on_unproven: false,
            min_severity: Default::default(),
            only_tool: Default::default(),
            has_chosen_tools: false,
            unused: UnusedChanges::default(),
            is_audit: false,
        }
    }
}

impl From<Vec<Change>> for Report {
    fn from(changes: Vec<Change>) -> Self {
        let files: rustc_hash::FxHashSet<_> = changes.iter().map(|change| &change.file).collect();
        Self { files_compared: files.len(), changes, ..Self::default() }
    }
}

impl Report {
    /// How many changes have this severity and are not accepted.
    pub fn count(&self, severity: Severity) -> usize {
        self.counted().filter(|change| change.severity == severity).count()
    }

    /// The highest severity among the changes that are not accepted.
    pub fn worst(&self) -> Option<Severity> {
        self.counted().map(|change| change.severity).max()
    }

    /// Whether a change that is not accepted, or an edit to an unread file, fails the gate that `fail_on` and
    /// `fail_on_unproven` set. It does not look at `errors`.
    pub fn fails(&self) -> bool {
        self.changes.iter().any(|change| self.is_failure(change))
            || self.unread.iter().any(|unread| self.threshold().is_reached_by_unread(unread))
    }

    /// The whole report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Terminal => self.render_terminal(None, false),
            Format::Markdown => markdown::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            Format::Html => html::render(self),
        }
    }

    /// The terminal format, wrapped to `width` columns if one is given, with or without colour.
    pub fn render_terminal(&self, width: Option<usize>, color: bool) -> String {
        terminal::render(self, width, color)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn of_audit() -> Self {
        let labels = ("nothing".to_owned(), "work tree".to_owned());
        Self { baseline: "nothing".to_owned(), labels, is_audit: true, ..Self::default() }
    }

    /// Adds all that a check of the workspace found.
    pub(crate) fn add(&mut self, workspace: &Workspace, checked: &WorkspaceFindings) {
        self.errors.extend_from_slice(&checked.errors);
        self.unread.extend_from_slice(&checked.unread);
        self.notes.extend_from_slice(&checked.notes);
        let mut unused = UnusedChanges::default();
        for file in &checked.files {
            unused += file.unused;
            self.changes.extend(workspace.changes(&file.pair, &file.findings));
            self.tools_old += file.tool_counts[0];
            self.tools_new += file.tool_counts[1];
            self.files_compared += 1;
            for remark in &file.remarks {
                let place = remark.span.map_or(crate::settings::FILE_NAME.to_owned(), |span| {
                    format!("{}:{}", file.pair.path(), line_number(file.pair.new.tree.text(), span.start))
                });
                self.notes.push(format!("{place}: {}", remark.message));
            }
        }
        if unused.changes > 0 {
            self.notes.push(note_on_unused(unused));
            self.unused += unused;
        }
        if checked.findings().any(|finding| finding.accepted.as_deref() == Some(REASON_PLACEHOLDER)) {
            self.notes
                .push(format!("an acceptance still says {REASON_PLACEHOLDER}; put the reason in its place"));
        }
    }

    fn counted(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.accepted.is_none())
    }

    /// The changes that `min_severity` leaves in the listing.
    fn listed(&self) -> impl Iterator<Item = &Change> {
        self.listed_from(self.min_severity)
    }

    /// The changes of the severity `least` or worse.
    fn listed_from(&self, least: Option<Severity>) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| least.is_none_or(|least| change.severity >= least))
    }

    /// How the tokens changed, if they were counted and did.
    fn token_sentence(&self) -> Option<String> {
        self.tokens.as_ref()?.sentence()
    }

    fn threshold(&self) -> Threshold {
        Threshold { severity: self.fail_on, unproven: self.fail_on_unproven }
    }

    fn is_failure(&self, change: &Change) -> bool {
        change.accepted.is_none() && self.threshold().is_reached_by(change.severity, change.is_unproven)
    }

    /// Where to write the acceptance of an unread file's edit, and what. `None` if it does not fail the gate.
    fn acceptance_line_of_unread(&self, unread: &Unread) -> Option<(String, String)> {
        if !self.threshold().is_reached_by_unread(unread) {
            return None;
        }
        Some(settings_line(&unread.acceptance(Some(REASON_PLACEHOLDER))?, &unread.file))
    }

    fn labels_of<'a>(&'a self, change: &'a Change) -> &'a (String, String) {
        change.labels.as_ref().unwrap_or(&self.labels)
    }

    /// What to say in place of counts. What was not compared must never read as "no changes".
    fn when_empty(&self) -> &'static str {
        let is_complete = self.errors.is_empty() && self.unread.is_empty();
        if self.is_audit {
            return match self.files_compared {
                _ if !is_complete => "The audit is incomplete.",
                0 => "No tool files found.",
                _ => "No problems found.",
            };
        }
        if !is_complete {
            "The comparison is incomplete."
        } else if self.only_tool.is_some() {
            UNCHANGED
        } else if self.has_chosen_tools {
            "These tools' contracts are unchanged."
        } else if self.unused.changes > 0 {
            "The tools in use are unchanged."
        } else {
            "No contract changes."
        }
    }

    /// The last line of a report: `3 files compared with HEAD; 1 error.`
    fn coverage(&self) -> String {
        self.coverage_from(self.min_severity)
    }

    /// The same for a listing of the changes of the severity `least` or worse.
    fn coverage_from(&self, least: Option<Severity>) -> String {
        let files = count(self.files_compared, "file");
        let mut parts = vec![if self.is_audit {
            format!("{} in {files} audited", count(self.tools_new, "tool"))
        } else {
            format!("{files} compared with {}", self.baseline)
        }];
        if !self.errors.is_empty() {
            parts.push(count(self.errors.len(), "error"));
        }
        if !self.unread.is_empty() {
            parts.push(format!("{} not read", count(self.unread.len(), "file")));
        }
        let unlisted = self.changes.len() - self.listed_from(least).count();
        if unlisted > 0 && self.min_severity.is_some() {
            parts.push(format!("{} not listed", count(unlisted, "lesser change")));
        } else if unlisted > 0 {
            parts.push("`--min-severity neutral` lists all".to_owned());
        }
        parts.join("; ") + "."
    }

    /// For a failing gate: each place, and the lines that would accept its changes there.
    fn acceptance_lines(&self) -> Vec<(String, Vec<String>)> {
        let mut places: Vec<(String, Vec<String>)> = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut failures = Vec::from_iter(self.changes.iter().filter(|change| self.is_failure(change)));
        failures.sort_by_key(|change| !change.takes_comments);
        let of_unread = self.unread.iter().filter_map(|unread| self.acceptance_line_of_unread(unread));
        for (place, line) in failures.into_iter().map(acceptance_line).chain(of_unread) {
            if !seen.insert((place.clone(), line.clone())) {
                continue;
            }
            match places.last_mut() {
                Some(last) if last.0 == place => last.1.push(line),
                _ => places.push((place, vec![line])),
            }
        }
        places
    }
}

pub(crate) const UNCHANGED: &str = "This tool's contract is unchanged.";

fn note_on_unused(unused: UnusedChanges) -> String {
    let changes = count(unused.changes, "change");
    let breaking =
        if unused.breaking > 0 { format!(" ({} breaking)", unused.breaking) } else { String::new() };
    format!("left out {changes}{breaking} in {} that the agent does not use", count(unused.tools, "tool"))
}

/// Where to write a change's acceptance, and what.
fn acceptance_line(change: &Change) -> (String, String) {
    let file = change.tool_file.as_ref().or(change.file.as_ref()).map_or("the file", String::as_str);
    if change.takes_comments {
        return (file.to_owned(), change.acceptance().comment_in(file));
    }
    settings_line(&change.acceptance(), change.settings_path.as_deref().unwrap_or(file))
}

fn settings_line(acceptance: &Acceptance, file: &str) -> (String, String) {
    (format!("`accept:` in {}", crate::settings::FILE_NAME), format!("- {}", acceptance.setting(file)))
}

/// Texts such as `3 breaking`, worst first, each with its severity. The last counts the accepted changes, and has
/// none. `changes` gives each change's severity and whether it is accepted.
pub(crate) fn tally(
    changes: impl Iterator<Item = (Severity, bool)> + Clone,
) -> Vec<(Option<Severity>, String)> {
    let mut counts = Vec::new();
    for &severity in Severity::ALL {
        let number = changes.clone().filter(|&change| change == (severity, false)).count();
        if number > 0 {
            counts.push((Some(severity), format!("{number} {severity}")));
        }
    }
    let accepted = changes.filter(|&(_, is_accepted)| is_accepted).count();
    if accepted > 0 {
        counts.push((None, format!("{accepted} accepted")));
    }
    counts
}

/// `3 breaking · 1 risky`.
pub(crate) fn tally_text(changes: impl Iterator<Item = (Severity, bool)> + Clone) -> String {
    tally(changes).into_iter().map(|part| part.1).collect::<Vec<_>>().join(" · ")
}

/// What [`tally`] needs of a change.
pub(crate) fn standing(change: &Change) -> (Severity, bool) {
    (change.severity, change.accepted.is_some())
}

/// A value on one line: text as it is, nothing as a dash, and the rest as compact JSON.
pub(crate) fn value_text(value: &serde_json::Value) -> String {
    use serde_json::Value;
    match value {
        Value::String(text) if !text.trim().is_empty() => {
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        }
        Value::Array(items) if !items.is_empty() => {
            format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) if !entries.is_empty() => {
            entries.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", ")
        }
        Value::Number(_) | Value::Bool(_) | Value::Array(_) => value.to_string(),
        _ => "—".to_owned(),
    }
}
