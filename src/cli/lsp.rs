//! `toolwatch lsp`.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::Status;
use crate::error::{Error, ErrorKind};
use crate::server;

/// Run the language server on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Editors start this themselves. TOOLWATCH_LOG=debug logs to standard error.")]
pub(super) struct Args {
    /// Has no effect; some editors pass it
    #[arg(long)]
    stdio: bool,
    /// Has no effect; some editors pass it
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,
}

pub(super) fn run() -> Result<Status, Error> {
    let asked = std::env::var("TOOLWATCH_LOG").ok().filter(|filter| !filter.is_empty());
    let filter = asked.and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or(Targets::new().with_target("toolwatch", tracing::Level::WARN));
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    let _ = tracing_subscriber::registry().with(log).with(filter).try_init();

    let was_shut_down = server::serve(std::io::stdin(), std::io::stdout())
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot start the server: {error}")))?;
    Ok(if was_shut_down { Status::Passed } else { Status::Failed })
}
