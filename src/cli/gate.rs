//! What every comparing command shares: its options, its report and its exit status.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::sides::{committed_settings, named_logs, named_settings};
use super::{Status, output};
use crate::analysis::WorkspaceFindings;
use crate::error::{Error, ErrorKind};
use crate::git::{Repo, current_settings, root_of};
use crate::report::{Format, Report};
use crate::rules::Severity;
use crate::settings::{Policy, Settings};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum FormatName {
    #[default]
    Terminal,
    Markdown,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Threshold {
    #[default]
    Breaking,
    Risky,
    Additive,
    Neutral,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Breaking,
    Risky,
    Additive,
    Neutral,
}

#[derive(clap::Args, Default)]
pub(super) struct Gate {
    /// How to write the report
    #[arg(short, long, value_enum, default_value_t, ignore_case = true)]
    format: FormatName,
    /// Exit 1 on a finding of this severity or worse
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Threshold,
    /// List only changes of this severity or worse; the counts and the exit status take in all
    #[arg(long, value_enum, value_name = "SEVERITY", ignore_case = true)]
    min_severity: Option<Level>,
    /// When to colour the terminal format (auto heeds NO_COLOR)
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: clap::ColorChoice,
    /// Report on this tool only
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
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

impl Gate {
    /// For a comparison of two files: the settings in `root`, which name the new file `name`.
    pub fn local_policy(&self, root: &Path, name: &str) -> Result<Policy, Error> {
        let config = self.config.as_deref();
        let mut settings = config.map_or_else(|| current_settings(root), named_settings)?;
        settings.named_logs = named_logs(&self.calls);
        // Git is asked only if the answer matters.
        let baseline = match root_of(root).filter(|_| settings.acceptances([name; 2]).next().is_some()) {
            Some(root) => {
                let repo = Repo::open(root)?;
                let commit = repo.baseline(settings.base.as_deref())?.commit;
                committed_settings(&repo, commit.as_deref(), config, &settings)?.0
            }
            None => Settings::default(),
        };
        Ok(Policy { settings, baseline })
    }

    fn threshold(&self) -> Option<Severity> {
        Severity::ALL.get(self.fail_on as usize).copied()
    }

    pub fn fails(&self, checked: &WorkspaceFindings) -> bool {
        let mut counted = checked.findings().filter(|finding| finding.accepted.is_none());
        self.threshold().is_some_and(|least| counted.any(|finding| finding.severity >= least))
    }

    pub fn unknown_tool(&self) -> Error {
        Error::new(
            ErrorKind::NoTools,
            format!("there is no tool named `{}`", self.tool.as_deref().unwrap_or("")),
        )
    }

    /// Prints the report. `outcome` is an error where nothing at all could be compared.
    pub fn finish(&self, report: Report, outcome: Result<(), Error>) -> Result<Status, Error> {
        // The process ends soon, which is quicker than freeing each change.
        let mut report = ManuallyDrop::new(report);
        match outcome {
            Err(error) if self.format == FormatName::Terminal => return Err(error),
            outcome => report.errors.extend(outcome.err()),
        }
        self.shape(&mut report);
        output::print(&match self.format {
            FormatName::Terminal => report.render_terminal(output::width(), output::wants_color(self.color)),
            FormatName::Markdown => report.render(Format::Markdown),
            FormatName::Json => report.render(Format::Json),
            FormatName::Sarif => report.render(Format::Sarif),
            FormatName::Github => report.render(Format::Github),
        })?;
        // Whoever sent the report to a file or a program should still see these.
        if !output::is_terminal() {
            report.errors.iter().for_each(output::complain);
        }
        Ok(match (report.errors.is_empty(), report.failures().next()) {
            (false, _) => Status::NotCompared,
            (true, Some(_)) => Status::Failed,
            (true, None) => Status::Passed,
        })
    }

    fn shape(&self, report: &mut Report) {
        report.fail_on = self.threshold();
        report.min_severity = self.min_severity.map(|least| Severity::ALL[least as usize]);
        if let Some(name) = &self.tool {
            report.changes.retain(|change| change.tool == *name || change.new_tool.as_ref() == Some(name));
            report.only_tool = Some(name.clone());
        }
        let own = report.changes.iter_mut().filter_map(|change| change.labels.as_mut());
        for (before, after) in own.chain([&mut report.labels]) {
            self.before_label.iter().for_each(|label| before.clone_from(label));
            self.after_label.iter().for_each(|label| after.clone_from(label));
        }
    }
}
