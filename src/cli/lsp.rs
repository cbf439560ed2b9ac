//! `toolwatch lsp`.

use std::path::PathBuf;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::{Status, output};
use crate::error::{Error, ErrorKind};
use crate::server;

#[derive(clap::Args)]
#[command(after_help = "Editors start this themselves. TOOLWATCH_LOG=debug logs to standard error.")]
pub(super) struct Args {
    /// Do not serve: print `true` if these files, or the repositories of these folders, have tools
    #[arg(long, value_name = "PATH", num_args = 1..)]
    probe: Vec<PathBuf>,
    /// Has no effect; some editors pass it
    #[arg(long)]
    stdio: bool,
    /// Has no effect; some editors pass it
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    if !args.probe.is_empty() {
        output::print(&format!("{}\n", args.probe.iter().any(|path| server::has_tools(path))))?;
        return Ok(Status::Passed);
    }
    let asked = std::env::var("TOOLWATCH_LOG").ok().filter(|filter| !filter.is_empty());
    let filter = asked.and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or(Targets::new().with_target("toolwatch", tracing::Level::WARN));
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    let _ = tracing_subscriber::registry().with(log).with(filter).try_init();

    let was_shut_down = server::serve(std::io::stdin(), std::io::stdout())
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot start the server: {error}")))?;
    Ok(if was_shut_down { Status::Passed } else { Status::Failed })
}
