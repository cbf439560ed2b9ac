//! Standard output and error.

use std::io::{IsTerminal, Write};

use crate::error::{Error, ErrorKind};
use crate::text::printable;

/// Writes to standard output. A closed pipe, as in `toolwatch list | head`, is no error.
pub(super) fn print(text: &str) -> Result<(), Error> {
    // The text already has its colours, or none. `AutoStream` only translates them for old Windows consoles.
    let mut stdout = anstream::AutoStream::always(std::io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Io, format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes an error to standard error.
pub(super) fn complain(error: &Error) {
    let _ = writeln!(std::io::stderr(), "toolwatch: {}", printable(&error.to_string()));
}

pub(super) fn is_terminal() -> bool {
    std::io::stdout().is_terminal()
}

/// `None` for a pipe, unless `COLUMNS` asks for a width.
pub(super) fn width() -> Option<usize> {
    let asked =
        std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|&width| width > 0);
    asked
        .or_else(|| terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0)))
}

pub(super) fn wants_color(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => {
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == clap::ColorChoice::Always,
    }
}
