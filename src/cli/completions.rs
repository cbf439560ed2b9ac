//! `toolwatch completions`.

use clap::CommandFactory;

use super::{Cli, Status, output};
use crate::error::Error;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(toolwatch completions bash)
  toolwatch completions zsh > ~/.zfunc/_toolwatch
  toolwatch completions fish > ~/.config/fish/completions/toolwatch.fish")]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "toolwatch", &mut script);
    output::print(&String::from_utf8_lossy(&script)).map(|()| Status::Passed)
}
