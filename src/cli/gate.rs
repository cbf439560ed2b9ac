//! What every comparing command shares: its options, its report and its exit status.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::sides::{committed_settings, named_logs, named_settings};
use super::{Status, output};
use crate::analysis::{Workspace, WorkspaceFindings};
use crate::error::{Error, ErrorKind};
use crate::git::{Repo, current_settings, root_of};
use crate::report::{Format, Report, Threshold};
use crate::rules::Severity;
use crate::settings::{Patterns, Policy, Settings};
use crate::tokens::{Outlines, count_compared};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum FormatName {
    #[default]
    Terminal,
    Markdown,
    Json,
    Sarif,
    Github,
    Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FailOn {
    Breaking,
    #[default]
    Unproven,
    Risky,
    Additive,
    Neutral,
    None,
}

impl FailOn {
    fn threshold(self) -> Threshold {
        let severity = match self {
            Self::Breaking | Self::Unproven => Some(Severity::Breaking),
            Self::Risky => Some(Severity::Risky),
            Self::Additive => Some(Severity::Additive),
            Self::Neutral => Some(Severity::Neutral),
            Self::None => None,
        };
        Threshold { severity, unproven: matches!(self, Self::Unproven) }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum SeverityName {
    Breaking,
    Risky,
    Additive,
    Neutral,
}

impl From<SeverityName> for Severity {
    fn from(name: SeverityName) -> Self {
        match name {
            SeverityName::Breaking => Self::Breaking,
            SeverityName::Risky => Self::Risky,
            SeverityName::Additive => Self::Additive,
            SeverityName::Neutral => Self::Neutral,
        }
    }
}

#[derive(clap::Args, Default)]
pub(super) struct Gate {
    /// How to write the report
    #[arg(short, long, value_enum, default_value_t, ignore_case = true)]
    format: FormatName,
    /// Exit 1 on a finding of this level or worse. `unproven` adds to `breaking` the edits that could not be judged
    #[arg(long, value_enum, default_value_t, value_name = "LEVEL", ignore_case = true)]
    fail_on: FailOn,
    /// List only changes of this severity or worse. The others are still counted, and can still fail the run
    /// [default: the terminal lists neutral changes only if there are no others]
    #[arg(long, value_enum, value_name = "SEVERITY", ignore_case = true)]
    min_severity: Option<SeverityName>,
    /// When to colour the terminal format (auto heeds NO_COLOR)
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: clap::ColorChoice,
    /// Report on this tool only, whether or not the agent uses it. Can be repeated
    #[arg(id = "tool", long = "tool", value_name = "NAME")]
    pub tools: Vec<String>,
    /// What to call the old side [default: the file's version, else the revision or file name]
    #[arg(long, value_name = "LABEL")]
    before_label: Option<String>,
    /// What to call the new side
    #[arg(long, value_name = "LABEL")]
    after_label: Option<String>,
    /// Replay the recorded calls in this file or folder, besides those of the settings
    #[arg(long, value_name = "PATH")]
    pub calls: Vec<String>,
    /// Take the settings from this file, in place of .toolwatch.yaml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

pub(super) fn unknown_tool(name: &str) -> Error {
    Error::new(ErrorKind::NoTools, format!("there is no tool named `{name}`"))
}

impl Gate {
    /// For a comparison of two files: the settings in `root`. `name` is the path that they know the new file by.
    pub fn local_policy(&self, root: &Path, name: &str) -> Result<Policy, Error> {
        let config = self.config.as_deref();
        let mut settings = config.map_or_else(|| current_settings(root), named_settings)?;
        settings.named_logs = named_logs(&self.calls);
        if !self.tools.is_empty() {
            settings.uses = Patterns::default();
        }
        // The baseline's settings only tell old acceptances from new ones, so git is asked only if there are any.
        let has_acceptances = settings.acceptances([name; 2]).next().is_some();
        let mut baseline = Settings::default();
        if has_acceptances && let Some(root) = root_of(root) {
            let repo = Repo::open(root)?;
            let commit = repo.baseline(settings.base.as_deref())?.commit;
            baseline = committed_settings(&repo, commit.as_deref(), config, &settings)?.0;
        }
        Ok(Policy { settings, baseline })
    }

    /// Adds all that was found to the report, and the tokens if its format shows them.
    pub fn add(&self, report: &mut Report, workspace: &Workspace, checked: &WorkspaceFindings) {
        report.add(workspace, checked);
        let outlines = match self.format {
            FormatName::Sarif | FormatName::Github => return,
            // These say only the difference, and an audit has none.
            FormatName::Terminal | FormatName::Markdown if report.is_audit => return,
            FormatName::Terminal | FormatName::Markdown | FormatName::Json => Outlines::LeftOut,
            FormatName::Html => Outlines::Kept,
        };
        report.tokens = Some(count_compared(workspace, checked, outlines));
    }

    pub fn fails(&self, checked: &WorkspaceFindings) -> bool {
        let threshold = self.fail_on.threshold();
        let mut unaccepted = checked.findings().filter(|finding| finding.accepted.is_none());
        unaccepted.any(|finding| threshold.is_reached_by(finding.severity, finding.is_unproven))
            || checked.unread.iter().any(|unread| threshold.is_reached_by_unread(unread))
    }

    /// An error unless the compared files have each tool that `--tool` names.
    pub fn require_tools(&self, checked: &WorkspaceFindings) -> Result<(), Error> {
        match self.tools.iter().find(|name| !checked.has_tool(name)) {
            Some(name) => Err(unknown_tool(name)),
            None => Ok(()),
        }
    }

    /// Prints the report. `outcome` is an error where nothing at all could be compared.
    pub fn finish(&self, mut report: Report, outcome: Result<(), Error>) -> Result<Status, Error> {
        if let Err(error) = outcome {
            // A program that reads another format needs a report even then.
            if self.format == FormatName::Terminal {
                return Err(error);
            }
            report.errors.push(error);
        }
        self.apply_options(&mut report);
        output::print(&match self.format {
            FormatName::Terminal => report.render_terminal(output::width(), output::wants_color(self.color)),
            FormatName::Markdown => report.render(Format::Markdown),
            FormatName::Json => report.render(Format::Json),
            FormatName::Sarif => report.render(Format::Sarif),
            FormatName::Github => report.render(Format::Github),
            FormatName::Html => report.render(Format::Html),
        })?;
        // Whoever sent the report to a file or a program should still see these.
        if !output::is_terminal() {
            report.errors.iter().for_each(output::complain);
        }
        if !report.errors.is_empty() {
            return Ok(Status::NotCompared);
        }
        Ok(if report.fails() { Status::Failed } else { Status::Passed })
    }

    fn apply_options(&self, report: &mut Report) {
        let threshold = self.fail_on.threshold();
        report.fail_on = threshold.severity;
        report.fail_on_unproven = threshold.unproven;
        report.min_severity = self.min_severity.map(Severity::from);
        if !self.tools.is_empty() {
            report.changes.retain(|change| {
                self.tools.iter().any(|name| change.tool == *name || change.new_tool.as_ref() == Some(name))
            });
        }
        match &self.tools[..] {
            [] => {}
            [name] => report.only_tool = Some(name.clone()),
            _ => report.has_chosen_tools = true,
        }
        let labels_of_changes = report.changes.iter_mut().filter_map(|change| change.labels.as_mut());
        for (before, after) in labels_of_changes.chain([&mut report.labels]) {
            if let Some(label) = &self.before_label {
                before.clone_from(label);
            }
            if let Some(label) = &self.after_label {
                after.clone_from(label);
            }
        }
    }
}
