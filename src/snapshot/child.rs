//! A server that runs as a child process, and is gone afterwards with all that it started.

use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::time::{sleep, timeout};

use super::deadline::Deadline;
use super::failure::{Failure, FailureKind};
use super::launch::Launch;
use super::session::{Answer, Handshake, converse};
use super::stdio::StdioTransport;

/// How long a server gets at each step of being stopped.
const GRACE: Duration = Duration::from_millis(500);
const STDERR_BYTES: usize = 16 * 1024;
/// The longest wait for an answer to `server/discover` before `initialize` is tried. The SDK's own is 10 s.
const MAX_DISCOVER_TIME: Duration = Duration::from_secs(9);

/// A process group, or a job on Windows: launchers such as `npx` run the server as their own child.
struct ProcessGroup(Box<dyn ChildWrapper>);

impl ProcessGroup {
    fn start(launch: &Launch) -> std::io::Result<Self> {
        let mut command = launch.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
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

    /// Ends only if the server exits with an error. The end of its output does not always tell, since one of
    /// its own children may hold the pipe open.
    async fn crash(&mut self) -> Failure {
        if self.exit().await.is_none_or(|status| status.success()) {
            std::future::pending::<()>().await;
        }
        // What it wrote before may still be in the pipe.
        sleep(GRACE).await;
        // It is not known how far the server got, so the next handshake is tried.
        Failure::closed_connection().of_kind(FailureKind::HandshakeBroken)
    }

    /// Ends the whole group. Gives the exit status if the server ended by itself, once its input was closed.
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

/// Reads to the end, and keeps the last `STDERR_BYTES` in `tail`.
async fn read_tail(stderr: &mut ChildStderr, tail: &mut Vec<u8>) {
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        tail.extend_from_slice(&chunk[..length]);
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
    }
}

/// A line whose start was dropped is left out: the rest of a secret in it would not be found.
fn whole_lines(tail: &[u8]) -> String {
    let text = String::from_utf8_lossy(tail);
    if tail.len() < STDERR_BYTES {
        return text.into_owned();
    }
    text.split_once('\n').map_or("", |(_, rest)| rest).to_owned()
}

async fn converse_and_stop(
    mut group: ProcessGroup,
    handshake: Handshake,
    deadline: &mut Deadline,
) -> Result<Answer, Failure> {
    let (Some(stdin), Some(stdout)) = (group.0.stdin().take(), group.0.stdout().take()) else {
        group.stop().await;
        return Err(Failure::new("cannot open pipes to the server"));
    };
    let discover_timeout = match handshake {
        // Most of a short timeout must be left for `initialize`.
        Handshake::DiscoverOrInitialize => Some(MAX_DISCOVER_TIME.min(deadline.limit() / 3)),
        Handshake::Initialize | Handshake::Discover => None,
    };
    let output_error = Arc::new(OnceLock::new());
    let transport = StdioTransport::new(stdin, stdout, Arc::clone(&output_error), discover_timeout);
    let outcome = tokio::select! {
        outcome = converse(transport, handshake) => outcome,
        failure = group.crash() => Err(failure),
        failure = deadline.expired() => Err(failure),
    };
    let status = group.stop().await;
    let mut failure = match outcome {
        Err(failure) if failure.is_disconnection => failure,
        outcome => return outcome,
    };
    if let Some(error) = output_error.get() {
        failure.cause.clone_from(error);
    } else if let Some(status) = status {
        failure.cause = format!("the server exited before it had listed its tools ({status})");
    }
    Err(failure)
}

pub(super) async fn ask(
    launch: &Launch,
    handshake: Handshake,
    deadline: &mut Deadline,
) -> Result<Answer, Failure> {
    let mut group = ProcessGroup::start(launch).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Failure::new("cannot start the server: no such program"),
        _ => Failure::new(format!("cannot start the server: {error}")),
    })?;
    let Some(mut stderr) = group.0.stderr().take() else {
        return converse_and_stop(group, handshake, deadline).await;
    };
    let mut tail = Vec::new();
    // Read during the conversation, or a server that logs much would block on a full pipe.
    let read_forever = async {
        read_tail(&mut stderr, &mut tail).await;
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = converse_and_stop(group, handshake, deadline) => outcome,
        never = read_forever => never,
    };
    // The pipe ends when the last of the group is gone.
    let _ = timeout(GRACE, read_tail(&mut stderr, &mut tail)).await;
    outcome.map_err(|failure| Failure { stderr: whole_lines(&tail), ..failure })
}
