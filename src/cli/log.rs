//! `toolwatch log`.

use std::num::NonZeroUsize;
use std::path::Path;

use super::sides::open_repo;
use super::{Status, output};
use crate::error::Error;
use crate::git::{current_settings, settings_in};
use crate::history;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Terminal,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch log refund                  Every change to the tool
  toolwatch log refund reason -n 1      Who last changed this parameter?")]
pub(super) struct Args {
    /// The tool, by its name in HEAD or the last name that it had
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    tool: String,
    /// One of its parameters, such as `reason` or `files[].path`
    param: Option<String>,
    /// Stop after this many commits
    #[arg(short = 'n', long, value_name = "NUMBER")]
    max_count: Option<NonZeroUsize>,
    /// How to write the history
    #[arg(short, long, value_enum, default_value_t, ignore_case = true)]
    format: LogFormat,
    /// When to colour the terminal format (auto heeds NO_COLOR)
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: clap::ColorChoice,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let repo = open_repo(Path::new("."))?;
    let settings = if repo.is_bare {
        settings_in(&repo.commit_tree(repo.baseline(None)?.head.as_deref()))?
    } else {
        current_settings(&repo.root)?
    };
    let limit = args.max_count.map(NonZeroUsize::get);
    let log = history::log(repo, settings, &args.tool, args.param.as_deref(), limit)?;
    output::print(&match args.format {
        LogFormat::Terminal => log.render_terminal(output::wants_color(args.color)),
        LogFormat::Json => log.render_json(),
    })?;
    log.errors.iter().for_each(output::complain);
    Ok(if log.errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
