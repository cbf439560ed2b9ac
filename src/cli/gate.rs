//! What every comparing command shares: its options, its report and its exit status.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::{Status, output};
use crate::analysis::Analysis;
use crate::error::{Error, ErrorKind};
use crate::git::{Baseline, Repo, real_path, root_of};
use crate::report::{Format, Report};
use crate::rules::Severity;
use crate::settings::{FILE_NAME, Policy, Settings};
use crate::workspace::{committed_settings, current_settings, read_settings};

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
    /// Take the settings from this file, in place of .toolwatch.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Gate {
    /// The settings that `--config` names.
    pub fn named_settings(&self) -> Result<Option<Settings>, Error> {
        let read = |path: &Path| {
            let name = path.to_string_lossy();
            read_settings(path, &name)?.ok_or(Error::new(ErrorKind::Settings, "no such file").in_file(&name))
        };
        self.config.as_deref().map(read).transpose()
    }

    /// The baseline's copy of the settings file that is in use.
    pub fn baseline_settings(&self, repo: &Repo, baseline: &Baseline) -> Result<Settings, Error> {
        let named = self.config.as_ref().and_then(|path| repo.relative(&real_path(path)));
        let own = named.map(|path| committed_settings(repo, baseline, &path)).transpose()?.flatten();
        own.map_or_else(|| committed_settings(repo, baseline, FILE_NAME).map(Option::unwrap_or_default), Ok)
    }

    /// For a comparison of two files: the settings of the folder that the command runs in, and the
    /// name that they have for `file`.
    pub fn local_policy(&self, file: &Path) -> Result<(Policy, String), Error> {
        let here = real_path(Path::new("."));
        let root = root_of(&here);
        let settings = self.named_settings()?.map_or_else(|| current_settings(root.unwrap_or(&here)), Ok)?;
        let name =
            real_path(file).strip_prefix(root.unwrap_or(&here)).map_or(file.to_owned(), Path::to_owned);
        let name = name.to_string_lossy().replace('\\', "/");
        // Git is asked only if the answer matters.
        let baseline = match root.filter(|_| settings.acceptances([&name; 2]).next().is_some()) {
            Some(root) => {
                let repo = Repo::open(root)?;
                self.baseline_settings(&repo, &repo.baseline(settings.base.as_deref())?).unwrap_or_default()
            }
            None => Settings::default(),
        };
        Ok((Policy { settings, baseline }, name))
    }

    /// Whether `--tool`, if given, names a tool on either side.
    pub fn finds_tool_in(&self, analysis: &Analysis) -> bool {
        let sides = [&analysis.versions.old, &analysis.versions.new];
        self.tool.as_ref().is_none_or(|name| sides.iter().any(|file| file.has_tool(name)))
    }

    pub fn unknown_tool(&self) -> Error {
        Error::new(
            ErrorKind::NoTools,
            format!("there is no tool named `{}`", self.tool.as_deref().unwrap_or("")),
        )
    }

    /// Prints the report. `outcome` is an error where nothing at all could be compared.
    pub fn finish(&self, mut report: Report, outcome: Result<(), Error>) -> Result<Status, Error> {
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
        report.fail_on = Severity::ALL.get(self.fail_on as usize).copied();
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
