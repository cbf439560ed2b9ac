//! A server that runs as a child process, and is gone afterwards with all that it started.

use std::ffi::{OsStr, OsString};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::time::{sleep, timeout};

use super::lines::Lines;
use super::session::{Handshake, Patience, converse};
use super::{Failure, Snapshot};
use crate::text::clip;

/// How long a server gets at each step of being stopped.
const GRACE: Duration = Duration::from_millis(500);
const STDERR_BYTES: usize = 16 * 1024;
const STDERR_LINES: usize = 20;

/// A process group, or a job on Windows: launchers such as `npx` run the server as their own child.
struct Family(Box<dyn ChildWrapper>);

impl Family {
    fn start(program: &OsStr, arguments: &[OsString]) -> std::io::Result<Self> {
        // Windows does not find `npx.cmd` by the name `npx`.
        #[cfg(windows)]
        let program = which::which(program).unwrap_or_else(|_| program.into());
        let mut command = CommandWrap::with_new(program, |command| {
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        command.spawn().map(Self)
    }

    /// How the first process ended, whatever the others do.
    async fn exit(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().wait().await.ok()
    }

    /// Ends only if the server fails. Its output may never end, if a child of its holds the pipe.
    async fn crash(&mut self) -> Failure {
        if self.exit().await.is_none_or(|status| status.success()) {
            std::future::pending::<()>().await;
        }
        // What it wrote before may still be in the pipe.
        sleep(GRACE).await;
        Failure { is_disconnection: true, ..Failure::default() }
    }

    /// Its input is closed by now. Gives the exit status if that was enough.
    async fn stop(mut self) -> Option<ExitStatus> {
        let status = timeout(GRACE, self.exit()).await.ok().flatten();
        #[cfg(unix)]
        if self.0.signal(rustix::process::Signal::TERM.as_raw()).is_ok() {
            let _ = timeout(GRACE, self.exit()).await;
        }
        let _ = self.0.start_kill();
        let _ = timeout(GRACE, self.exit()).await;
        status
    }
}

/// Reads all along, or a talkative server would block on a full pipe.
async fn keep_end(stderr: &mut ChildStderr, end: &mut Vec<u8>) {
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        end.extend_from_slice(&chunk[..length]);
        end.drain(..end.len().saturating_sub(STDERR_BYTES));
    }
}

fn last_lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(STDERR_LINES)..].iter().map(|line| clip(line, 400)).collect()
}

async fn talk(
    mut family: Family,
    handshake: Handshake,
    patience: &mut Patience,
) -> Result<Snapshot, Failure> {
    let error = Arc::new(OnceLock::new());
    let outcome = match family.0.stdin().take().zip(family.0.stdout().take()) {
        Some((stdin, stdout)) => tokio::select! {
            outcome = converse(Lines::new(stdin, stdout, Arc::clone(&error)), handshake) => outcome,
            failure = family.crash() => Err(failure),
            failure = patience.runs_out() => Err(failure),
        },
        None => Err(Failure::new("cannot open pipes to the server")),
    };
    let status = family.stop().await;
    outcome.map_err(|failure| match (error.get(), status) {
        _ if !failure.is_disconnection => failure,
        (Some(error), _) => Failure { cause: error.clone(), ..failure },
        (None, Some(status)) => Failure {
            cause: format!("the server exited before it had listed its tools ({status})"),
            ..failure
        },
        (None, None) => failure,
    })
}

pub(super) async fn ask(
    program: &OsStr,
    arguments: &[OsString],
    handshake: Handshake,
    patience: &mut Patience,
) -> Result<Snapshot, Failure> {
    let mut family = Family::start(program, arguments).map_err(|error| {
        Failure::new(match error.kind() {
            std::io::ErrorKind::NotFound => "cannot start the server: no such program".to_owned(),
            _ => format!("cannot start the server: {error}"),
        })
    })?;
    let Some(mut stderr) = family.0.stderr().take() else {
        return talk(family, handshake, patience).await;
    };
    let mut end = Vec::new();
    let listen = async {
        keep_end(&mut stderr, &mut end).await;
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = talk(family, handshake, patience) => outcome,
        never = listen => never,
    };
    // The pipe ends when the last of the family is gone.
    let _ = timeout(GRACE, keep_end(&mut stderr, &mut end)).await;
    outcome.map_err(|failure| Failure { stderr: last_lines(&end), ..failure })
}
